import type { Run } from '../shared/model/evidence.js';
import { type HardFailure, STOPPED_AFTER, type TestResult } from '../shared/model/results.js';
import { unique } from '../shared/util/collections.js';
import type { Failure } from './failure/complaint.js';
import { readHang, readHardFailure } from './failure/hard.js';
import { withoutNoise } from './failure/noise.js';
import { readFailure } from './failure/read.js';
import { failedNames, isFirstRun, ownFailures, runsOf, stopOf, testIn, wholeTextOf } from './observe.js';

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
  const stop = stopOf(run, test);
  const hang = stop && readHardFailure(stop, { roots, lines: failure.lines });
  if (hang) return { ...failure, complaints: [...hang.complaints, ...readBeforeStop(run, test, roots).complaints] };
  return failure.isGuess && testIn(run, test)?.nearby ? read(run, test, roots, true) : failure;
}

/** A copy of a result that stands for one part of its failure. */
export function withFailure(result: TestResult, outcome: TestResult['outcome'], failure: Failure): TestResult {
  const copy = { ...result, outcome };
  known.set(copy, failure);
  return copy;
}

function read(run: Run, test: string, roots: readonly string[], countsNearby: boolean): Failure {
  const stop = stopOf(run, test);
  if (stop) return readStopped(run, test, stop, roots);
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

/** A stopped test's complaints are those that it had made, and the places at which it waits. */
function readStopped(run: Run, test: string, stop: HardFailure, roots: readonly string[]): Failure {
  const { complaints, lines, isPlain } = readBeforeStop(run, test, roots);
  const places = readHang(stop, { roots, lines });
  return { complaints: [...places, ...complaints], lines, isPlain, isClipped: !!testIn(run, test)?.clipped };
}

function readBeforeStop(run: Run, test: string, roots: readonly string[]): Failure {
  const { lines = {}, outputTypes = {}, failuresOnly: isPlain } = run.result;
  const text = testIn(run, test)?.output ?? '';
  const before = text.slice(0, Math.max(text.lastIndexOf(STOPPED_AFTER), 0));
  return readFailure(before, { roots, lines, outputTypes, isPlain, isExplained: true });
}

/** The lines of a text that were printed directly and are no logger's, without their noise. */
export function printsIn({ result }: Run, text: string | undefined, roots: readonly string[]): string[] {
  if (!text) return [];
  const lines = result.lines ?? {};
  const { complaints } = readFailure(text, { roots, lines, isExplained: true });
  return complaints.flatMap(({ kind, message }) => (kind === 'print' ? withoutNoise(message, lines) : []));
}

/** What was printed while a test ran in each of several -json runs, and that Go filed under another at least once. */
export function steadyNearbyPrints(failing: readonly Run[], test: string, roots: readonly string[]): string[] {
  const runs = failing.filter(({ step }) => !step.plain);
  const nearby = runs.length < 2 ? [] : unique(runs.flatMap((run) => printsIn(run, testIn(run, test)?.nearby, roots)));
  if (nearby.length === 0 || runs.some((run) => failureIn(run, test, roots).suite)) return [];
  const printed = runs.map((run) => new Set(printsIn(run, wholeTextOf(run, test), roots)));
  return nearby.filter((line) => printed.every((lines) => lines.has(line)));
}

/** A failing test's print may be filed under any other, so only a run in which none fails shows what passing tests print. */
export function findRunOfPasses(runs: readonly Run[]): Run | undefined {
  return runsOf(runs, 'head', 'audit').find(({ step, result }) => !step.plain && failedNames(result).length === 0);
}

export function printsOfPasses(runs: readonly Run[], roots: readonly string[]): ReadonlySet<string> {
  const run = findRunOfPasses(runs);
  return new Set(run?.result.tests.flatMap(({ output }) => (output ? printsIn(run, output, roots) : [])));
}
