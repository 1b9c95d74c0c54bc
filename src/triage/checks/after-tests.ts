import type { Run } from '../../shared/model/evidence.js';
import { unique } from '../../shared/util/collections.js';
import { findRunOfPasses } from '../complaints.js';
import { withoutNoise, withoutNumbers } from '../failure/noise.js';
import { withoutRoots } from '../failure/text.js';
import {
  aboutPackage,
  awaiting,
  type Judgement,
  type Need,
  type PackageTriage,
  stepFor,
  unverified,
} from '../judgement.js';
import { failedFunctions, isFirstRun, ownFailures, passedForSure, runsOf } from '../observe.js';
import { MEANINGS } from '../steps.js';

/** Each run in which yet another test fails hides the package's own failure again. */
const MOST_CHECKS = 3;

/**
 * A leak check in TestMain, and Go's own check for a child that holds the output, speak only when every test has
 * passed. Where one may be at work, the package has to pass once without its failing tests.
 */
export function judgeAfterTests(triage: PackageTriage): Judgement[] {
  const onHead = triage.subject.runs.filter(({ step }) => step.side === 'head');
  const ranAll = ({ step }: Run): boolean =>
    step.tests === null && (step.purpose === 'audit' || step.purpose === 'replay');
  if (onHead.some((run) => ranAll(run) && passedForSure(run)) || !mayHideOwnFailure(triage)) return [];
  const need = askWithoutFailures(triage);
  if (need) return [aboutPackage(awaiting(need))];
  const last = runsOf(onHead, 'head', 'audit').at(-1);
  const cause = last?.notRun ?? last?.untrusted ?? 'other tests then failed each time; fix the failing tests first';
  const reason = `a failure after its tests, as from TestMain, shows only if the package passes without its failing tests, and ${cause}`;
  return [aboutPackage(unverified(reason), last)];
}

/** The run that shows what passing tests print. Null once it was had, or cannot be. */
export function askForPrints(triage: PackageTriage): Need | null {
  const need = findRunOfPasses(triage.subject.runs) ? null : askWithoutFailures(triage);
  return need && { ...need, plain: false };
}

/** Null once there is nothing more to try. Its hard failures are found like those of any other run. */
function askWithoutFailures(triage: PackageTriage): Need | null {
  const { runs } = triage.subject;
  const checks = runsOf(runs, 'head', 'audit');
  if (checks.length >= MOST_CHECKS || checks.some((run) => run.notRun ?? run.untrusted)) return null;
  const onHead = runs.filter(({ step }) => step.side === 'head' && !MEANINGS[step.purpose].isCounted);
  // The siblings of a failing subtest run too, unless their parent then fails.
  const skip =
    checks.length === 0 ? unique(onHead.flatMap(({ result }) => [...ownFailures(result)])) : failedFunctions(onHead);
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
  const harmless = new Set(linesOf(onHead.filter(passedForSure)));
  return linesOf(onHead.filter(isFirstRun)).some((line) => !harmless.has(line));
}
