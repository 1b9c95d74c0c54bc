import { inert } from '../../report/formats/escape.js';
import { type Paint, type Screen, wrap } from '../../report/formats/terminal/screen.js';
import { rateInterval, rateRuledOutBy, runsToSee } from '../../shared/util/statistics.js';
import { count, duration, listOf, printable, shortSha } from '../../shared/util/text.js';
import type { StressCause } from './causes.js';
import type { Unfinished } from './sampler.js';
import type { StressReport } from './stress.js';

const SIGNIFICANCE = 0.05;
const MOST_SHOWN = 10;
const MOST_NAMED = 3;

/** Each cause with one whole output, the commonest last; then the base, and the rate on the last line. */
export function stressText(report: StressReport, { paint, columns }: Pick<Screen, 'paint' | 'columns'>): string {
  const { causes, failures, processes, unfinished } = report;
  const remarks = [
    ...unfinished.slice(0, MOST_SHOWN).map(describeUnfinished),
    causes.length > MOST_SHOWN &&
      `Not shown: ${count(causes.length - MOST_SHOWN, 'rarer cause')}; --report lists them.`,
    failures > 0 &&
      processes > 1 &&
      `Up to ${processes} processes ran at once. If the tests share a port or a file, pass -p 1.`,
  ].flatMap((remark) => (remark ? wrap(remark, columns).map(paint.dim) : []));
  const paragraphs = [
    ...causes
      .slice(0, MOST_SHOWN)
      .reverse()
      .map((cause) => causeBlock(cause, report, paint)),
    remarks.join('\n'),
    comparison(report)
      .flatMap((line) => wrap(line, columns))
      .join('\n'),
    lastLine(report, paint),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

export function isStressGreen({ runs, causes, failures, interrupted }: StressReport): boolean {
  return runs > 0 && failures === 0 && causes.length === 0 && interrupted === null;
}

function causeBlock(cause: StressCause, { runs }: StressReport, paint: Paint): string {
  const { tests, count: times, output, location, seeds, artifacts, reproduce } = cause;
  const details = [
    location && `at ${location.file}:${location.line}`,
    seeds.length > 0 && `with -shuffle ${listOf(seeds, MOST_NAMED)}`,
    artifacts && `artifacts in ${listOf(artifacts, MOST_NAMED)}`,
  ].filter(Boolean);
  return [
    `${paint.bold(paint.red(runs > 0 ? `${times}×` : 'FAIL'))} ${paint.bold(inert(listOf(tests, MOST_NAMED)))}`,
    ...(details.length > 0 ? [`    ${paint.dim(inert(details.join(', ')))}`] : []),
    ...printable(output)
      .trimEnd()
      .split('\n')
      .map((line) => inert(`    ${line.replace(/^ {4}/, '')}`)),
    `    ${paint.cyan(inert(reproduce))}`,
  ].join('\n');
}

function describeUnfinished({ package: name, tests, side, seconds }: Unfinished): string {
  const what = [name, listOf(tests, MOST_NAMED), side === 'base' && 'at the base'].filter(Boolean).join(' ');
  return inert(`${what} was still running after ${seconds}s. That run is not counted.`);
}

function comparison({ base, runs, failures }: StressReport): string[] {
  if (!base || runs === 0) return [];
  const name = `base ${shortSha(base.sha)}`;
  if (base.runs === 0) return [`No test ran at ${name}, so there is nothing to compare with.`];
  const here = failures / runs;
  const there = base.failures / base.runs;
  const chance = base.chanceIfAlike < 0.001 ? 'p < 0.001' : `p = ${base.chanceIfAlike.toPrecision(2)}`;
  const verdict = (): string => {
    if (base.chanceIfAlike < SIGNIFICANCE) {
      return `It fails ${here < there ? 'less' : 'more'} often here, and the difference is significant (${chance}).`;
    }
    if (here + there === 0) return 'Neither side failed, so this proves no fix; try more --runs, or -race.';
    // Six failures on one side and none on the other are the fewest that are significant.
    const advice = here === 0 ? `; about --runs=${3 * runsToSee(there)} would settle it` : '';
    return `The difference is not significant (${chance})${advice}.`;
  };
  return [`At ${name}, ${rateText(base.failures, base.runs)}.`, verdict()];
}

function lastLine(report: StressReport, paint: Paint): string {
  const { runs, failures, causes, interrupted, failedFast, elapsed } = report;
  const word = paint.bold(isStressGreen(report) ? paint.green('GREEN') : paint.red('RED'));
  const parts = [
    (interrupted ?? failedFast) && `stopped by ${interrupted ?? '-failfast'}`,
    runs > 0 ? rateText(failures, runs) : interrupted ? 'no run ended' : 'no test ran',
    failures > 0 && count(causes.length, 'cause'),
    failures === 0 &&
      causes.length > 0 &&
      `${listOf(
        causes.flatMap(({ tests }) => tests),
        MOST_NAMED,
      )} did not build`,
    runs === 0 && causes.length === 0 && !interrupted && 'check the packages, -run and any skips',
  ];
  return `${word}  ${inert(parts.filter(Boolean).join('; '))}${paint.dim(` · ${duration(elapsed)}`)}`;
}

function rateText(failed: number, runs: number): string {
  if (failed === 0) {
    return `no failure in ${count(runs, 'run')}, which rules out a rate above ${percent(rateRuledOutBy(runs))} (95% confidence)`;
  }
  const [low, high] = rateInterval({ failed, runs });
  return `${failed} of ${count(runs, 'run')} failed: ${percent(failed / runs)} (95% interval ${percent(low)} to ${percent(high)})`;
}

/** Two digits, but never 100% for less. */
function percent(share: number): string {
  const value = 100 * share;
  return `${value > 99 && value < 100 ? Math.floor(value * 10) / 10 : Number(value.toPrecision(2))}%`;
}
