import {
  type DayTally,
  type History,
  RECENT_RUNS,
  type RecordedFailure,
  type RunRecord,
  type TestName,
  type TroubledTest,
} from '../shared/model/history.js';
import { wasExcused } from '../shared/model/verdict.js';
import { compareText, groupBy, memoised, sum, unique } from '../shared/util/collections.js';
import { isoTime } from '../shared/util/text.js';
import { type FailureInRun, failuresOf, keyOf, ranIn } from './known.js';
import { findEntry } from './package-entries.js';
import { dayOf, type RunCounts } from './run-counts.js';
import { decideState } from './state.js';

/** The runs that are known to have tested the same code in the same job. */
const runsByCode = memoised(({ records }: History) => groupBy(records, codeOf));

/** Every test that has failed, the costliest first. Runs of any branch count. */
export function troubledTests(history: History, counts: RunCounts): TroubledTest[] {
  return costliestFirst(
    [...failuresOf(history).values()].flatMap((failures) => rowOf(failures, history, counts) ?? []),
  );
}

export function costliestFirst(tests: readonly TroubledTest[]): TroubledTest[] {
  return tests.toSorted(
    (a, b) => b.timeLost - a.timeLost || b.failures - a.failures || compareText(keyOf(a), keyOf(b)),
  );
}

export function letterOf(failure: RecordedFailure | undefined): string {
  return failure ? (failure.flaked ? 'F' : 'X') : 'P';
}

export function roundedSeconds(seconds: number): number {
  return Math.round(seconds * 1000) / 1000;
}

/** The days on which a test ran, in order. */
export function dayTallies(history: History, counts: RunCounts, name: TestName): DayTally[] {
  const runs = counts.byDay(name);
  const failures = groupBy(failuresOf(history).get(keyOf(name)) ?? [], ({ record }) => dayOf(record.startedAt));
  return unique([...runs.keys(), ...failures.keys()])
    .sort((a, b) => a - b)
    .map((day) => {
      const own = failures.get(day) ?? [];
      const flaked = own.filter(({ failure }) => failure.flaked).length;
      return { day, runs: Math.max(runs.get(day) ?? 0, own.length), flaked, broken: own.length - flaked };
    });
}

function rowOf(failed: FailureInRun[], history: History, counts: RunCounts): TroubledTest | null {
  const first = failed[0];
  const last = failed.at(-1);
  if (!first || !last) return null;
  const failures = failed.map(({ failure }) => failure);
  const name = { package: last.failure.package, test: last.failure.test };
  const latest = new Map(failed.slice(-RECENT_RUNS).map(({ at, failure }) => [at, failure]));
  const recent = unique([...counts.latest(name), ...latest.keys()])
    .sort((a, b) => a - b)
    .slice(-RECENT_RUNS)
    .map((at) => letterOf(latest.get(at)))
    .join('');
  const isBroken = !last.failure.flaked && !hasPassedSince(last, history);
  const figures = {
    // A failure counts as a run even if the list of its tests is lost.
    runs: Math.max(counts.runs(name.package, name.test), failures.length),
    failures: failures.length,
    flakes: failures.filter(({ flaked }) => flaked).length,
    verdicts: Object.fromEntries(
      [...groupBy(failures, ({ verdict }) => verdict)].map(([verdict, own]) => [verdict, own.length]),
    ),
    mixedCommits: countMixedCommits(name, failed, history),
    passesInARow: counts.passesInARow(name),
  };
  const dir = failures.findLast((failure) => failure.dir !== undefined)?.dir;
  const labels = unique(failed.flatMap(({ record }) => record.label ?? [])).sort(compareText);
  // An earlier breakage may have had another culprit.
  const streak = isBroken ? Math.max(recent.length - recent.search(/X*$/), 1) : 0;
  const since = failures.slice(failures.length - streak).findLast((failure) => failure.since)?.since;
  // The spreads come last, since Node is slow to add fields after one.
  return {
    package: name.package,
    test: name.test,
    state: decideState(figures, isBroken),
    runs: figures.runs,
    failures: figures.failures,
    flakes: figures.flakes,
    verdicts: figures.verdicts,
    mixedCommits: figures.mixedCommits,
    passesInARow: figures.passesInARow,
    excused: failures.filter(wasExcused).length,
    firstSeen: isoTime(first.record.startedAt),
    lastSeen: isoTime(last.record.startedAt),
    timeLost: roundedSeconds(sum(failures.map(({ timeLost }) => timeLost))),
    owners: failures.findLast((failure) => failure.owners)?.owners ?? [],
    recent,
    ...(dir !== undefined && { dir }),
    ...(labels.length > 0 && { labels }),
    ...(since && { since }),
  };
}

/** A pass on Linux does not end a failure of the job that is labelled "windows". */
function hasPassedSince({ failure, record: { label }, at }: FailureInRun, history: History): boolean {
  return history.records.some(
    (record, place) =>
      place > at && (label === undefined || record.label === label) && hasRun(record, failure, history),
  );
}

function countMixedCommits(name: TestName, failed: FailureInRun[], history: History): number {
  const failedIn = new Set(failed.map(({ record }) => record));
  const codes = unique(failed.flatMap(({ failure, record }) => (failure.flaked ? [] : (codeOf(record) ?? []))));
  const hasPassed = (record: RunRecord): boolean => !failedIn.has(record) && hasRun(record, name, history);
  return codes.filter((code) => runsByCode(history).get(code)?.some(hasPassed)).length;
}

/** Null if there may have been edits on top of the commit. */
function codeOf({ commit, onDefaultBranch, committed, label = '' }: RunRecord): string | null {
  return commit !== null && (onDefaultBranch || committed) ? `${commit} ${label}` : null;
}

/** A pass from Go's cache counts too. */
function hasRun({ packages, cached = '' }: RunRecord, name: TestName, history: History): boolean {
  const lists = history.listsOf(name.package);
  return [packages, cached].some((packed) => {
    const list = lists.get(findEntry(packed, lists)?.list ?? '');
    return list !== undefined && ranIn(list, name.test);
  });
}
