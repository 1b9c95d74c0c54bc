import {
  type DayTally,
  type History,
  PASSES_TO_RECOVER,
  type RecordedFailure,
  type TestName,
  type TestState,
  type TroubledTest,
} from '../shared/model/history.js';
import { wasExcused } from '../shared/model/verdict.js';
import { compareText, groupBy, sum, unique } from '../shared/util/collections.js';
import { isoTime } from '../shared/util/text.js';
import { type FailureInRun, failuresOf, keyOf } from './known.js';
import { dayOf, type RunCounts } from './run-counts.js';

/** Every test that has failed, the costliest first. Runs of any branch count. */
export function troubledTests(history: History, counts: RunCounts): TroubledTest[] {
  return costliestFirst([...failuresOf(history).values()].flatMap((failures) => rowOf(failures, counts) ?? []));
}

export function costliestFirst(tests: readonly TroubledTest[]): TroubledTest[] {
  return tests.toSorted(
    (a, b) => b.timeLost - a.timeLost || b.failures - a.failures || compareText(keyOf(a), keyOf(b)),
  );
}

export function stateOf(recent: string): TestState {
  if (recent.endsWith('X')) return 'broken';
  return recent.endsWith('P'.repeat(PASSES_TO_RECOVER)) ? 'recovered' : 'flaky';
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

function rowOf(failed: FailureInRun[], counts: RunCounts): TroubledTest | null {
  const first = failed[0];
  const last = failed.at(-1);
  if (!first || !last) return null;
  const failures = failed.map(({ failure }) => failure);
  const name = { package: last.failure.package, test: last.failure.test };
  const latest = new Map(failed.slice(-PASSES_TO_RECOVER).map(({ at, failure }) => [at, failure]));
  const recent = unique([...counts.latest(name), ...latest.keys()])
    .sort((a, b) => a - b)
    .slice(-PASSES_TO_RECOVER)
    .map((at) => letterOf(latest.get(at)))
    .join('');
  const state = stateOf(recent);
  const dir = failures.findLast((failure) => failure.dir !== undefined)?.dir;
  const labels = unique(failed.flatMap(({ record }) => record.label ?? [])).sort(compareText);
  // An earlier breakage may have had another culprit.
  const streak = recent.length - recent.search(/X*$/);
  const since = failures.slice(failures.length - streak).findLast((failure) => failure.since)?.since;
  // The spreads come last, since Node is slow to add fields after one.
  return {
    package: name.package,
    test: name.test,
    state,
    // A failure counts as a run even if the list of its tests is lost.
    runs: Math.max(counts.runs(name.package, name.test), failures.length),
    failures: failures.length,
    flakes: failures.filter(({ flaked }) => flaked).length,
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
