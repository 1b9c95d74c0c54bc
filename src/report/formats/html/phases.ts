import { groupBy } from '../../../shared/util/collections.js';
import type { Report, RunSpan } from '../../../shared/model/report.js';
import { duration } from '../../../shared/util/text.js';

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

export function phasesOf(report: Report): Phases {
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
  const [during, after] = [busySeconds(triage, startedAt + firstPassEnd * 1000), end - firstPassEnd];
  if (during < LEAST_SECONDS) return `${firstPass} · triage ${duration(after)}`;
  if (after < LEAST_SECONDS) return `${firstPass} · triage ${duration(during)}, all during the first pass`;
  return `${firstPass} · triage ${duration(after)} after it, and ${duration(during)} during it`;
}

/** For how long at least one of these ran, up to a time in milliseconds since the epoch. */
export function busySeconds(spans: readonly RunSpan[], until: number = Infinity): number {
  let [busy, reached] = [0, -Infinity];
  for (const { startedAt, elapsed } of spans.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const end = Math.min(startedAt + elapsed * 1000, until);
    busy += Math.max(0, end - Math.max(startedAt, reached));
    reached = Math.max(reached, end);
  }
  return busy / 1000;
}
