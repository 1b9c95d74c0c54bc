import type { History, Known, RecordedFailure, RunRecord, TestList, TestName } from '../shared/model/history.js';
import type { Finding, FindingHistory } from '../shared/model/report.js';
import { addTo, memoised } from '../shared/util/collections.js';
import { isoTime } from '../shared/util/text.js';
import { findEntry } from './package-entries.js';

/** A package's typical time is the median of this many of its latest runs. */
const RUNS_TIMED = 9;

const namesIn = memoised(({ tests }: TestList) => tests && new Set(tests));

export interface FailureInRun {
  failure: RecordedFailure;
  record: RunRecord;
  /** The record's place in the history. */
  at: number;
}

/** Each test's failures by its key, oldest first, and at most one for a run. */
export const failuresOf: (history: History) => Map<string, FailureInRun[]> = memoised(({ records }: History) => {
  const failures = new Map<string, FailureInRun[]>();
  for (const [at, record] of records.entries()) {
    for (const failure of record.failures) {
      if (failures.get(keyOf(failure))?.at(-1)?.at !== at) addTo(failures, keyOf(failure), { failure, record, at });
    }
  }
  return failures;
});

const runsOf = memoised((history: History) =>
  memoised((lists: ReadonlyMap<string, TestList>) =>
    history.records
      .filter(({ onDefaultBranch }) => onDefaultBranch)
      .map((record) => ({
        record,
        list: lists.get(findEntry(record.packages, lists)?.list ?? ''),
        cached: record.cached ? lists.get(findEntry(record.cached, lists)?.list ?? '') : undefined,
      })),
  ),
);

export function keyOf(name: TestName): string {
  return `${name.package} ${name.test}`;
}

export function ranIn(list: TestList, test: string): boolean {
  return namesIn(list)?.has(test) ?? true;
}

/** What the runs of clean commits of the default branch say of a test; null if none of them ran it. */
export function knownOnDefaultBranch(history: History, name: TestName): Known | null {
  const failures = new Map(
    failuresOf(history)
      .get(keyOf(name))
      ?.map(({ record, failure }) => [record, failure]),
  );
  const known: Known = { runs: 0, failures: 0, flakes: [], firstSeen: null, lastPassed: null, firstFailed: null };
  for (const { record, list, cached } of runsOf(history)(history.listsOf(name.package))) {
    const failure = failures.get(record);
    if (failure || (list && ranIn(list, name.test))) known.runs++;
    else if (!(cached && ranIn(cached, name.test))) continue;
    if (failure) {
      known.failures++;
      known.firstSeen ??= record.startedAt;
    }
    if (failure?.flaked) known.flakes.push({ commit: record.commit, cause: failure.cause ?? null });
    if (failure && !failure.flaked) {
      known.firstFailed ??= record.commit;
    } else {
      known.lastPassed = record.commit;
      known.firstFailed = null;
    }
  }
  return known.runs > 0 ? known : null;
}

/** Seconds by import path, for those of the packages that some run of any branch has timed. */
export function typicalTimes(history: History, packages: Iterable<string>): Map<string, number> {
  const times = new Map<string, number>();
  const newestFirst = history.records.toReversed();
  for (const name of packages) {
    const lists = history.listsOf(name);
    const runs: { seconds: number; tests: number }[] = [];
    for (const { packages: packed } of lists.size > 0 ? newestFirst : []) {
      const entry = findEntry(packed, lists);
      if (entry) runs.push({ seconds: entry.seconds, tests: lists.get(entry.list)?.tests?.length ?? NaN });
      if (runs.length === RUNS_TIMED * 5) break;
    }
    // A run of a few of its tests, as with -run, says little of the whole package.
    const most = Math.max(...runs.map(({ tests }) => tests || 0));
    const whole = runs.filter(({ tests }) => !(tests < most / 2)).slice(0, RUNS_TIMED);
    const median = whole.map(({ seconds }) => seconds).sort((a, b) => a - b)[whole.length >> 1];
    if (median !== undefined) times.set(name, median);
  }
  return times;
}

/** `ownCommits` are those of the change; null if they are not known. */
export function findingHistory(known: Known, finding: Finding, ownCommits: ReadonlySet<string> | null): FindingHistory {
  const { runs, failures, firstSeen, flakes } = known;
  const isAlike = (cause: string | null): boolean => !cause || !finding.cause || cause === finding.cause;
  const flakedBefore =
    ownCommits !== null &&
    finding.verdict === 'flaky' &&
    finding.change !== 'adds' &&
    flakes.some(({ commit, cause }) => commit !== null && !ownCommits.has(commit) && isAlike(cause));
  return {
    runs,
    failures,
    firstSeen: firstSeen === null ? null : isoTime(firstSeen),
    flakes: flakes.length,
    ...(flakedBefore && { flakedBefore }),
  };
}
