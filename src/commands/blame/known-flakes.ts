import type { TestedPackage } from '../../go/packages.js';
import { RunCounts } from '../../history/run-counts.js';
import type { EarlierRuns } from '../../history/store/earlier-runs.js';
import { troubledTests } from '../../history/table.js';
import type { Step } from '../../shared/model/evidence.js';
import type { TroubledTest } from '../../shared/model/history.js';
import type { Listener, PackageResult } from '../../shared/model/results.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { runsToSee } from '../../shared/util/statistics.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count, listOf } from '../../shared/util/text.js';
import { failuresIn, type RunFailure } from '../../triage/describe.js';
import type { CommitRunner } from './commit-runner.js';

/** The flaky tests of one package that passed their first run. */
export interface PassedFlakes {
  tested: TestedPackage;
  flakes: TroubledTest[];
}

/** A young history overstates a rate: one flake in one run reads as 100%. */
const LEAST_RUNS = 50;
const MOST_RUNS = 500;
const SECONDS_FOR_ALL = 30;
const MOST_NAMED = 3;

/** By import path. */
export function listKnownFlakes(earlierRuns: Pick<EarlierRuns, 'read'>): Map<string, TroubledTest[]> {
  const history = earlierRuns.read();
  const tests = history?.records.length ? troubledTests(history, new RunCounts(history)) : [];
  return groupBy(
    tests.filter(({ state, flakes }) => state === 'flaky' || (state !== 'recovered' && flakes > 0)),
    (test) => test.package,
  );
}

export function keepPassed(flakes: TroubledTest[], { tests }: PackageResult): TroubledTest[] {
  return flakes.filter(({ test }) => tests.some(({ name, outcome }) => name === test && outcome === 'pass'));
}

/** One pass says little of a flaky test. This runs each until it fails, or often enough to show its recorded rate. */
export async function repeatFlakes(
  all: PassedFlakes[],
  runner: CommitRunner,
  start: string,
  listener: Listener,
): Promise<Map<TestedPackage, RunFailure[]>> {
  const found = new Map<TestedPackage, RunFailure[]>();
  const end = performance.now() + SECONDS_FOR_ALL * 1000;
  for (const [at, passed] of all.entries()) {
    const seconds = (end - performance.now()) / 1000 / (all.length - at);
    found.set(passed.tested, await repeatInPackage(passed, runner, start, seconds, listener));
  }
  return found;
}

async function repeatInPackage(
  { tested, flakes }: PassedFlakes,
  runner: CommitRunner,
  start: string,
  seconds: number,
  listener: Listener,
): Promise<RunFailure[]> {
  const rarest = Math.min(...flakes.map(({ failures, runs }) => failures / runs));
  const wanted = Math.min(Math.max(runsToSee(rarest), LEAST_RUNS), MOST_RUNS);
  const failures: RunFailure[] = [];
  let tests = unique(flakes.map(({ test }) => topLevelOf(test)));
  let done = 0;
  listener({
    type: 'noted',
    text: `the history knows ${listOf(tests, MOST_NAMED)} as flaky, so one pass is not enough`,
  });
  const end = performance.now() + seconds * 1000;
  do {
    listener({ type: 'phaseStarted', description: `repeating ${listOf(tests, MOST_NAMED)} · ${done} of ${wanted}` });
    const step: Step = { purpose: 'sample', side: 'base', tests, skip: [], plain: false };
    const [run] = await runner.take(start, tested, step, Infinity);
    if (!run || run.notRun) break;
    done++;
    const own = failuresIn(run, runner.roots);
    failures.push(...own);
    tests = tests.filter((name) => !own.some(({ test }) => test === null || topLevelOf(test) === name));
  } while (tests.length > 0 && done < wanted && performance.now() < end);
  if (tests.length > 0) {
    listener({ type: 'noted', text: `${listOf(tests, MOST_NAMED)} did not fail in ${count(done, 'more run')}` });
  }
  return failures;
}
