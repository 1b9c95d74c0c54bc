import type { Report, RunSpan } from '../../../shared/model/report.js';
import { groupBy } from '../../../shared/util/collections.js';
import { busySeconds } from '../../../shared/util/statistics.js';
import { count, duration } from '../../../shared/util/text.js';
import { escapeMarkup } from '../escape.js';
import { shortPackage } from '../wording.js';

/** When a run's processes ran. Times are seconds from `startedAt`. */
export interface Phases {
  startedAt: number;
  /** Each package's first pass. */
  firsts: RunSpan[];
  triage: RunSpan[];
  /** The first pass ends when its last package does. */
  firstPassEnd: number;
  end: number;
}

/** Less than this would be shown as 0.0s. */
const LEAST_SECONDS = 0.05;

interface Row {
  name: string;
  spans: RunSpan[];
  firstPass: number;
  triage: number;
}

const MOST_ROWS = 40;
const TICKS = 4;
const SHORTEST_AXIS = 0.4;

const LEGEND = `<p class="legend">
<span><i class="bar first"></i> first pass</span>
<span><i class="bar head"></i> triage on the head</span>
<span><i class="bar base"></i> triage at the base</span>
<span><i class="bar first fail"></i> failed</span>
<span>A gap is time spent building or waiting.</span>
</p>`;

/** Where the time went: a row per package, with its first pass and its triage. */
export function timelineSection(report: Report): string {
  const phases = phasesOf(report);
  const rows = rowsOf(phases);
  if (rows.length === 0) return '';
  const shown = rows
    .sort((a, b) => b.firstPass + b.triage - a.firstPass - a.triage)
    .slice(0, MOST_ROWS)
    .sort((a, b) => (a.spans[0]?.startedAt ?? 0) - (b.spans[0]?.startedAt ?? 0));
  const cached = new Set(report.packages.filter((entry) => entry.cached).map((entry) => entry.package));
  const length = Math.max(phases.end, SHORTEST_AXIS);
  const percent = (seconds: number): string => `${((100 * seconds) / length).toFixed(2)}%`;
  const bar = ({ side, purpose, outcome, startedAt, elapsed }: RunSpan): string => {
    const label = `${side} ${purpose}: ${outcome}, ${elapsed.toFixed(2)}s`;
    const place = `left:${percent((startedAt - phases.startedAt) / 1000)};width:${percent(elapsed)}`;
    return `<i class="bar ${purpose === 'first' ? 'first' : side} ${outcome}" style="${place}" role="img" title="${label}" aria-label="${label}"></i>`;
  };
  const body = shown.map(({ name, spans, firstPass, triage }) =>
    row('', [
      escapeMarkup(shortPackage(report, name)).replaceAll('/', '/<wbr>'),
      `<div class="track">${spans.map(bar).join('')}</div>`,
      cached.has(name) ? 'cached' : duration(firstPass),
      triage > 0 ? duration(triage) : '–',
    ]),
  );
  const ticks = Array.from({ length: TICKS + 1 }, (_, at) => `<span>${duration((length * at) / TICKS)}</span>`);
  const others = rows.length - shown.length;
  const omitted = others > 0 ? `<p class="quiet">${count(others, 'quicker package')} not drawn.</p>` : '';
  return `<section id="timeline"><h2>Timeline</h2>${LEGEND}
${row('quiet', ['Package', '<div></div>', 'First pass', 'Triage'])}
${body.join('\n')}
${row('quiet', ['', `<div class="axis">${ticks.join('')}</div>`, '', ''])}${omitted}</section>\n`;
}

function rowsOf({ firsts, triage }: Phases): Row[] {
  return [...groupBy([...firsts, ...triage], (span) => span.package)].map(([name, spans]) => ({
    name,
    spans,
    firstPass: busySeconds(spans.filter(({ purpose }) => purpose === 'first')),
    triage: busySeconds(spans.filter(({ purpose }) => purpose !== 'first')),
  }));
}

function row(classes: string, [name, track, firstPass, triage]: [string, string, string, string]): string {
  return `<div class="row ${classes}"><span>${name}</span>${track}<span>${firstPass}</span><span>${triage}</span></div>`;
}

function phasesOf(report: Report): Phases {
  const triage = report.runs.filter(({ startedAt }) => startedAt > 0);
  const rests = groupBy(
    triage.filter(({ purpose }) => purpose === 'rest'),
    (run) => run.package,
  );
  const firsts = report.packages
    .filter(({ startedAt, outcome }) => startedAt > 0 && outcome !== 'skip')
    .map(({ package: name, outcome, startedAt, elapsed }): RunSpan => {
      // A package's time includes its runs of the tests that were cut off, which are triage.
      const untilRest = ((rests.get(name)?.[0]?.startedAt ?? Infinity) - startedAt) / 1000;
      const own = untilRest > 0 ? Math.min(elapsed, untilRest) : elapsed;
      return { package: name, side: 'head', purpose: 'first', outcome, startedAt, elapsed: own };
    });
  // A stream from --stdin may be far older than the run that read it.
  const startedAt = [...firsts, ...triage].reduce((least, span) => Math.min(least, span.startedAt), report.startedAt);
  const endOf = (spans: RunSpan[]): number =>
    spans.reduce((most, span) => Math.max(most, (span.startedAt - startedAt) / 1000 + span.elapsed), 0);
  return { startedAt, firsts, triage, firstPassEnd: endOf(firsts), end: Math.max(endOf(firsts), endOf(triage)) };
}

/** "first pass 8.0s · triage 3.0s after it, and 2.0s during it". The first two add up, whatever overlapped. */
export function phasesLine(report: Report): string | null {
  const { startedAt, firsts, triage, firstPassEnd, end } = phasesOf(report);
  if (firsts.length === 0) return null;
  const firstPass = `first pass ${duration(firstPassEnd)}`;
  if (triage.length === 0) return `${firstPass} · no triage`;
  const during = busySeconds(triage, startedAt + firstPassEnd * 1000);
  const after = end - firstPassEnd;
  if (during < LEAST_SECONDS) return `${firstPass} · triage ${duration(after)}`;
  if (after < LEAST_SECONDS) return `${firstPass} · triage ${duration(during)}, all during the first pass`;
  return `${firstPass} · triage ${duration(after)} after it, and ${duration(during)} during it`;
}
