import type { Purpose, Run, Side, Step } from '../shared/model/evidence.js';
import type { HardFailure, Outcome, PackageResult, TestResult } from '../shared/model/results.js';
import { memoised, unique } from '../shared/util/collections.js';
import { allAncestorsOf, ancestorFinder, deepest, topLevelOf } from '../shared/util/test-name.js';
import { MEANINGS } from './steps.js';

/** `quiet` is all that plain output says of a test that did not fail: it passed, was skipped, or is gone. */
export type Observation = Outcome | 'absent' | 'quiet';

const testsByName = memoised((result: PackageResult) => new Map(result.tests.map((test) => [test.name, test])));

export const failedNames: (result: PackageResult) => string[] = memoised((result: PackageResult) =>
  result.tests.filter((test) => test.outcome === 'fail').map((test) => test.name),
);

/** The tests that failed with no failing subtest to explain it. */
export const ownFailures: (result: PackageResult) => Set<string> = memoised(
  (result: PackageResult) => new Set(deepest(failedNames(result))),
);

export function testIn(run: Run, name: string): TestResult | undefined {
  return testsByName(run.result).get(name);
}

/** A test's text with what was printed nearby, for a reader. */
export function wholeTextOf(run: Run, name: string): string {
  const { nearby = '', output = '' } = testIn(run, name) ?? {};
  return nearby + output;
}

export function observe(run: Run, name: string): Observation {
  const test = testIn(run, name);
  if (test) return test.outcome;
  const { result } = run;
  const couldHaveRun = result.failuresOnly && result.ranToEnd && !result.summary.includes('[no tests to run]');
  return couldHaveRun && covers(run, name) && !stoppedByAncestor(run, name) ? 'quiet' : 'absent';
}

export function didNotFail(run: Run, name: string): boolean {
  const seen = observe(run, name);
  return ranNormally(run) && (seen === 'pass' || seen === 'quiet');
}

const failedAncestorIn = memoised((result: PackageResult) => ancestorFinder(ownFailures(result)));

export function stoppedByAncestor(run: Run, name: string): boolean {
  return failedAncestorIn(run.result)(name) !== undefined;
}

/** The process ran to a normal end, so its passes count. */
export function ranNormally({ result, notRun, absent }: Run): boolean {
  return !notRun && !absent && result.outcome !== 'unfinished' && result.hardFailures.length === 0;
}

const namesIn = memoised(({ tests, skip }: Step) => {
  const skipped = new Set(skip);
  return { tests: tests && new Set(tests), skip: skipped, skippedAncestorOf: ancestorFinder(skipped) };
});

export function covers({ step }: Run, name: string): boolean {
  const { tests, skip, skippedAncestorOf } = namesIn(step);
  const isSkipped = skip.size > 0 && (skip.has(name) || skippedAncestorOf(name) !== undefined);
  return (tests === null || tests.has(topLevelOf(name))) && !isSkipped;
}

export function runsOf(runs: readonly Run[], side: Side, purpose: Purpose, name?: string): Run[] {
  return runs.filter(
    (run) => run.step.side === side && run.step.purpose === purpose && (name === undefined || covers(run, name)),
  );
}

/** A run of whole packages, in which tests get their first chance. */
export function isFirstRun({ step }: Run): boolean {
  return MEANINGS[step.purpose].isFirstRun === true;
}

export function panickedIn(run: Run, name: string): boolean {
  return run.result.hardFailures.some(
    ({ isTestPanic, test }) => isTestPanic && topLevelOf(test ?? '') === topLevelOf(name),
  );
}

/** If this very test ran past its time limit. */
export function stopOf({ result }: Run, name: string): HardFailure | undefined {
  return result.hardFailures.find(({ isStopped, test }) => isStopped && test === name);
}

/** One test's own failure, a panic or a stop at its time limit, which also ended the process. */
export function isOfOneTest({ isTestPanic, isStopped }: HardFailure): boolean {
  return isTestPanic === true || isStopped === true;
}

/** A panic or a stop at the time limit in this test's function. */
export function endedProcess(run: Run, name: string): boolean {
  return run.result.hardFailures.some((hard) => isOfOneTest(hard) && topLevelOf(hard.test ?? '') === topLevelOf(name));
}

/** Go calls the package "ok" although its test binary never got to its tests. */
export function ranNothing({ summary, ranToEnd, tests }: PackageResult): boolean {
  return summary.startsWith('ok') && !ranToEnd && tests.length === 0;
}

export function hasPassed(result: PackageResult): boolean {
  const { outcome, hardFailures, tests } = result;
  const isOk = outcome === 'pass' || outcome === 'skip';
  return isOk && hardFailures.length === 0 && !tests.some((test) => test.outcome === 'fail');
}

/** The top-level tests that failed in any of these runs. */
export function failedFunctions(runs: readonly Run[]): string[] {
  return unique(runs.flatMap(({ result }) => failedNames(result).map(topLevelOf)));
}

/** The whole process passed, and nothing casts doubt on that. */
export function passedForSure(run: Run): boolean {
  return ranNormally(run) && run.result.outcome === 'pass' && !run.untrusted;
}

/** Go passes a parent whose subtests all skip, so only tests without subtests count. */
export function passedTests({ tests }: PackageResult): string[] {
  const parents = allAncestorsOf(tests.map(({ name }) => name));
  return tests.flatMap(({ name, outcome }) => (outcome === 'pass' && !parents.has(name) ? name : []));
}

/** It passed no test, and had some to run. One that -run or -skip leaves with none is not meant to. */
export function ranNoTest(result: PackageResult, isFiltered: boolean): boolean {
  const { tests, summary, failuresOnly } = result;
  if (failuresOnly) return ranNothing(result);
  if (tests.length === 0) return ranNothing(result) || (summary.startsWith('ok') && !isFiltered);
  return tests.some(({ outcome }) => outcome === 'skip') && passedTests(result).length === 0;
}

/** The functions that a crash, a timeout or a race is known to be in. */
export function crashedFunctions({ result }: Run): string[] {
  return result.hardFailures.flatMap(({ test }) => (test ? topLevelOf(test) : []));
}
