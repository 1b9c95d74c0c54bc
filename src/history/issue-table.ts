import { DAY_MS, KEPT_DAYS, RECENT_RUNS, type RecordedFailure, type TroubledTest } from '../shared/model/history.js';
import { wasExcused } from '../shared/model/verdict.js';
import { groupBy } from '../shared/util/collections.js';
import { isoTime } from '../shared/util/text.js';
import { keyOf, ranIn } from './known.js';
import type { Observations } from './observations.js';
import { decideState } from './state.js';
import { costliestFirst, letterOf, roundedSeconds } from './table.js';

/** What the standing issue keeps in its own body, for runs that have no history, or less of one than it has. */
export interface IssueState {
  /** The ids of the latest runs that it has counted, so that none counts twice. */
  counted: string[];
  tests: TroubledTest[];
}

export interface RunOnIssue extends Observations {
  id: string;
  startedAt: number;
}

/** The table of a history that holds the run, and the ids of its records. */
export interface HistoryOnIssue {
  tests: TroubledTest[];
  ids: ReadonlySet<string>;
}

const RUNS_REMEMBERED = 20;

/** A failure that stayed red has an owner already, in the author of its change, so it puts no test on the issue. */
export function nextState(state: IssueState, run: RunOnIssue, history: HistoryOnIssue | null): IssueState {
  const isCounted = state.counted.includes(run.id);
  const rows = new Map((isCounted ? state.tests : addRun(state.tests, run)).map((row) => [keyOf(row), row]));
  const hasSeenAll = state.counted.length >= RUNS_REMEMBERED && state.counted.every((id) => history?.ids.has(id));
  for (const row of history?.tests ?? []) {
    const own = rows.get(keyOf(row));
    // A fresh CI machine has a history of one run, which must not replace what the issue has gathered.
    const knowsMore = own
      ? hasSeenAll || (row.runs >= own.runs && row.failures >= own.failures)
      : row.state !== 'recovered';
    if (row.excused > 0 && knowsMore) rows.set(keyOf(row), row);
  }
  // One machine's clock may be a year ahead, so every run that is remembered has to find a row old. An id starts with a time.
  const now = Math.min(run.startedAt, ...state.counted.map((id) => Number.parseInt(id)).filter((time) => time > 0));
  const oldest = isoTime(now - KEPT_DAYS * DAY_MS);
  const recovered = new Map(state.tests.filter((row) => row.state === 'recovered').map((row) => [keyOf(row), row]));
  const tests = costliestFirst(
    [...rows.values()]
      .filter(({ lastSeen }) => lastSeen >= oldest)
      .map((row) => restate(row, recovered.get(keyOf(row)))),
  );
  return {
    counted: isCounted ? state.counted : [...state.counted, run.id].slice(-RUNS_REMEMBERED),
    tests: tests.sort((a, b) => Number(a.state === 'recovered') - Number(b.state === 'recovered')),
  };
}

/** What is worth a comment. A test that had recovered and fails again is new once more. */
export function newsBetween(
  before: TroubledTest[],
  after: TroubledTest[],
): Record<'fresh' | 'recovered', TroubledTest[]> {
  const wasTroubled = new Set(before.filter(({ state }) => state !== 'recovered').map(keyOf));
  return {
    fresh: after.filter((row) => row.state !== 'recovered' && !wasTroubled.has(keyOf(row))),
    recovered: after.filter((row) => row.state === 'recovered' && wasTroubled.has(keyOf(row))),
  };
}

/** A test that has recovered stays so until it fails, though its evidence thins as old runs leave the history. */
function restate(row: TroubledTest, recovered: TroubledTest | undefined): TroubledTest {
  const isStill = recovered && row.lastSeen <= recovered.lastSeen && row.recent.endsWith('P'.repeat(RECENT_RUNS));
  return { ...row, state: isStill ? 'recovered' : decideState(row, row.state === 'broken') };
}

function addRun(tests: TroubledTest[], { failures, packages, cached, startedAt }: RunOnIssue): TroubledTest[] {
  const failed = groupBy(failures, keyOf);
  const lists = groupBy(packages, (list) => list.package);
  const cachedLists = groupBy(cached, (list) => list.package);
  const listed = new Set(tests.map(keyOf));
  const seen = isoTime(startedAt);
  const added = failures
    .filter((failure) => wasExcused(failure) && !listed.has(keyOf(failure)))
    .map(({ package: name, test, dir }): TroubledTest => {
      const counts = { runs: 0, failures: 0, flakes: 0, excused: 0, timeLost: 0 };
      const times = { firstSeen: seen, lastSeen: seen };
      return { package: name, test, ...(dir && { dir }), state: 'flaky', ...counts, ...times, owners: [], recent: '' };
    });
  return [...tests, ...added].map((row) => {
    const [failure] = failed.get(keyOf(row)) ?? [];
    const hasRun = failure ?? lists.get(row.package)?.some((list) => ranIn(list, row.test));
    if (hasRun) return addSample(row, failure, seen);
    const hasPassed = cachedLists.get(row.package)?.some((list) => ranIn(list, row.test));
    return hasPassed ? dropBreakage(row) : row;
  });
}

function dropBreakage(row: TroubledTest): TroubledTest {
  const passing: TroubledTest = { ...row, state: decideState(row, false) };
  delete passing.since;
  return passing;
}

function addSample(before: TroubledTest, failure: RecordedFailure | undefined, seen: string): TroubledTest {
  const row = dropBreakage(before);
  const recent = (row.recent + letterOf(failure)).slice(-RECENT_RUNS);
  // Release 0.2.0 kept no count of them.
  const passes = row.passesInARow ?? row.recent.length - row.recent.search(/P*$/);
  const sampled = { ...row, runs: row.runs + 1, recent, passesInARow: failure ? 0 : passes + 1 };
  if (!failure) return sampled;
  const culprit = failure.flaked ? undefined : (failure.since ?? before.since);
  return {
    ...sampled,
    ...(!failure.flaked && { state: 'broken' }),
    failures: row.failures + 1,
    flakes: row.flakes + Number(failure.flaked),
    excused: row.excused + Number(wasExcused(failure)),
    verdicts: { ...row.verdicts, [failure.verdict]: (row.verdicts?.[failure.verdict] ?? 0) + 1 },
    lastSeen: seen > row.lastSeen ? seen : row.lastSeen,
    timeLost: roundedSeconds(row.timeLost + failure.timeLost),
    owners: failure.owners ?? row.owners,
    ...(culprit && { since: culprit }),
  };
}
