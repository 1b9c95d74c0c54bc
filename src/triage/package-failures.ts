import { withoutNoise, withoutNumbers } from './failure/noise.js';
import { withoutRoots } from './failure/text.js';
import type { Run } from '../shared/model/evidence.js';
import { awaiting, type Judgement, type Need, type PackageTriage, stepFor, unverified } from './judgement.js';
import { failedFunctions, isFirstRun, ranNormally, runsOf } from './observe.js';

/** Each run in which yet another test fails hides the package's own failure again. */
const MOST_CHECKS = 3;

/**
 * A leak check in TestMain, and Go's own check for a child that holds the output, speak only when every test has
 * passed. Where one may be at work, the package has to pass once without its failing tests.
 */
export function judgePackageFailures(triage: PackageTriage): Judgement[] {
  if (!mayHideOwnFailure(triage)) return [];
  const need = wholePackageCheck(triage);
  if (need) return [{ test: null, origin: null, ...awaiting(need) }];
  const last = runsOf(triage.subject.runs, 'head', 'audit').at(-1);
  if (!last || (hasPassed(last) && !last.untrusted)) return [];
  const cause = last.notRun ?? last.untrusted ?? 'other tests then failed each time; fix the failing tests first';
  const reason = `a failure after its tests, as from TestMain, shows only if the package passes without its failing tests, and ${cause}`;
  return [{ test: null, origin: last, ...unverified(reason) }];
}

/** Null once there is nothing more to try. Its hard failures are found like those of any other run. */
export function wholePackageCheck(triage: PackageTriage): Need | null {
  const { runs } = triage.subject;
  const checks = runsOf(runs, 'head', 'audit');
  if (checks.length >= MOST_CHECKS || checks.some((run) => run.notRun || hasPassed(run))) return null;
  const skip = failedFunctions(runs.filter(({ step }) => step.side === 'head'));
  return { ...stepFor(triage, 'audit', 'head', null), skip, solo: true, waits: checks.length === MOST_CHECKS - 1 };
}

function mayHideOwnFailure({ subject: { runs, testMain }, evidence }: PackageTriage): boolean {
  if (testMain === 'checks' || testMain === 'unknown') return true;
  // The source was read after the first pass, so it may not have been what ran.
  if (runs.some(({ editedFile }) => editedFile?.endsWith('_test.go'))) return true;
  const onHead = runs.filter(({ step }) => step.side === 'head');
  if (onHead.some(({ result }) => result.lingered && result.outcome === 'fail')) return true;
  // What was printed after the first pass, and after no passing run, may be a failure too.
  const linesOf = (some: Run[]): string[] =>
    some.flatMap(({ result }) =>
      withoutNumbers(withoutNoise(withoutRoots(result.epilogue, evidence.roots), {}))
        .split('\n')
        .filter((line) => line.trim() !== ''),
    );
  const harmless = new Set(linesOf(onHead.filter(hasPassed)));
  return linesOf(onHead.filter(isFirstRun)).some((line) => !harmless.has(line));
}

function hasPassed(run: Run): boolean {
  return ranNormally(run) && run.result.outcome === 'pass';
}
