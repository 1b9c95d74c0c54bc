import type { Failure } from './failure/complaint.js';
import { readFailure } from './failure/read.js';
import type { Run } from '../shared/model/evidence.js';
import type { TestResult } from '../shared/model/results.js';
import { isFirstRun, ownFailures, testIn } from './observe.js';

const known = new WeakMap<TestResult, Failure>();

/** What a test said in a run, as complaints. `roots` are the folders in which tests ran. */
export function failureIn(run: Run, test: string, roots: readonly string[]): Failure {
  const result = testIn(run, test);
  // Among all the tests of a package, what was printed nearby is too often another's to be compared.
  const failure = (result && known.get(result)) ?? read(run, test, roots, !isFirstRun(run) && !run.step.plain);
  if (result) known.set(result, failure);
  return failure;
}

/** The same for a reader, who is better served by a doubtful line than by none. */
export function failureToShow(run: Run, test: string, roots: readonly string[]): Failure {
  const failure = failureIn(run, test, roots);
  return failure.isGuess && testIn(run, test)?.nearby ? read(run, test, roots, true) : failure;
}

/** A copy of a result that stands for one part of its failure. */
export function withFailure(result: TestResult, outcome: TestResult['outcome'], failure: Failure): TestResult {
  const copy = { ...result, outcome };
  known.set(copy, failure);
  return copy;
}

function read(run: Run, test: string, roots: readonly string[], countsNearby: boolean): Failure {
  const { output = '', nearby = '', outcome, clipped, nearbyClipped } = testIn(run, test) ?? {};
  const { lines = {}, outputTypes = {}, failuresOnly: isPlain } = run.result;
  const isExplained = outcome === 'fail' && !ownFailures(run.result).has(test);
  const context = { roots, lines, outputTypes, isPlain, isExplained };
  const own = readFailure(output, context);
  if (nearby === '' || own.suite || !(isPlain || (countsNearby && own.isGuess))) {
    return { ...own, isClipped: !!clipped };
  }
  const all = readFailure(nearby + output, context);
  // Without -json, all that a suite prints comes before its test's header.
  const counts = all.suite !== undefined || (countsNearby && own.isGuess);
  return counts ? { ...all, isClipped: !!(clipped || nearbyClipped) } : { ...own, isClipped: !!clipped };
}
