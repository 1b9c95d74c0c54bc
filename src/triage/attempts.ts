import type { Purpose, Run, Side, Step } from '../shared/model/evidence.js';
import { memoised } from '../shared/util/collections.js';
import { ancestorsOf, isBelow, isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { failureIn } from './complaints.js';
import { type Complaint, failedSpecs } from './failure/complaint.js';
import { atBase, type FailedTest, HARD_FAILURES, type Need, type PackageTriage, stepFor } from './judgement.js';
import {
  covers,
  crashedFunctions,
  endedProcess,
  isOfOneTest,
  isFirstRun,
  observe,
  ownFailures,
  ranNormally,
  stoppedByAncestor,
} from './observe.js';
import { narrowedRun } from './specs.js';
import { type CheckCounts, MEANINGS } from './steps.js';

/** How a test was run. Only attempts of one setting are compared. */
export interface Setting {
  /** With the tests that ran before or beside it in the first pass. */
  withOthers: boolean;
  /** Without the side effects of -json. */
  plain: boolean;
}

type Result =
  /** `quiet` is silence in plain output, until a -json run shows whether the test runs at all. */
  | { outcome: 'pass' | 'quiet' | 'skip' | 'absent' | 'fail' }
  /** `why` reads on from "and". */
  | { outcome: 'unknown'; why: string };

/** What one process shows of one failing test. In `run` the test stands for its spec alone. */
export type Attempt = Result &
  Setting & {
    run: Run;
    side: Side;
    purpose: Step['purpose'];
    /** What else failed in the test's function, and is not judged for itself. */
    alsoFailed: FailedTest[];
  };

/** All that is known of one failing test. What a run shows of it, checks take from its attempts. */
export interface TestEvidence extends PackageTriage, FailedTest {
  /** Those after the origin, in order. */
  attempts: Attempt[];
  counts: CheckCounts;
}

const OF_TESTS: readonly Purpose[] = ['rerun', 'witness', 'compare', 'confirm', 'sample', 'replay'];
const PICK_A_BASE = 'fix it, or pass a --base at which it runs';
/** A flake may fail in the -json run that was to show that it is not skipped. */
const MOST_WITNESSES = 3;

/**
 * Turns runs into a test's attempts. Only here is it known what makes a run no evidence: a pass on the head or a failure
 * at the base that cannot be trusted is `unknown`, and so no check can take it for an excuse.
 */
export function gatherAttempts(
  triage: PackageTriage,
  failed: FailedTest,
  counts: CheckCounts,
  unjudgedIn: (run: Run, test: string) => FailedTest[],
): TestEvidence {
  const { subject, evidence, policy } = triage;
  const { test, origin } = failed;
  const isAbout = (run: Run): boolean =>
    OF_TESTS.includes(run.step.purpose) &&
    covers(run, test) &&
    leavesOutSame(run, origin) &&
    (counts.rise !== null || !MEANINGS[run.step.purpose].isCounted || run.step.side === 'base');
  const attempts = subject.runs
    .slice(subject.runs.indexOf(origin) + 1)
    .filter(isAbout)
    .map((whole): Attempt => {
      const run = narrowedRun(whole, failed, evidence.roots);
      const { side, purpose, plain } = run.step;
      const result = side === 'head' ? readOnHead(run, failed, triage) : readAtBase(run, failed, triage);
      if (result.outcome === 'quiet' && !policy.plain) result.outcome = 'pass';
      const alsoFailed = side === 'base' && run.untrusted ? [] : unjudgedIn(whole, test);
      return { run, side, purpose, plain, withOthers: purpose === 'replay', alsoFailed, ...result };
    })
    .filter(({ outcome, run, side }) => !(outcome === 'unknown' && side === 'base' && wasCutShortByOther(run, test)));
  const narrowed = narrowedRun(origin, failed, evidence.roots);
  return { ...triage, ...failed, origin: narrowed, counts, attempts: policy.plain ? resolveQuiet(attempts) : attempts };
}

/** A test that fails only once some subtests or specs are left out is run without them from then on. */
export function leavesOutSame(one: Run, other: Run): boolean {
  return leftOutBy(one.step) === leftOutBy(other.step);
}

const leftOutBy = memoised((step: Step) => JSON.stringify([skippedSubtests(step), step.suiteFlags ?? []]));

function skippedSubtests({ skip }: Step): string[] {
  return skip.filter((name) => !isTopLevel(name));
}

/** Another test of the same process may have brought it down. A replay is repeated without that one, any other run alone. */
function wasCutShortByOther(run: Run, test: string): boolean {
  const { purpose, tests, skip } = run.step;
  if (purpose !== 'replay') {
    return tests?.length !== 1 && run.result.hardFailures.some(({ verdict }) => verdict !== 'build');
  }
  const crashed = crashedFunctions(run);
  return crashed.length > 0 && crashed.every((name) => name !== topLevelOf(test) && !skip.includes(name));
}

function readOnHead(run: Run, failed: FailedTest, { evidence }: PackageTriage): Result {
  if (run.notRun) return unknown(`it could not be re-run: ${run.notRun}`);
  const seen = gotPastSetup(run, failed, evidence.roots) ? 'pass' : observe(run, failed.test);
  if (seen === 'fail' || seen === 'skip' || seen === 'absent') return { outcome: seen };
  if (seen === 'unfinished' && failed.spec !== undefined) {
    return unknown('no re-run is known to have reached this spec under the same seed; run it again');
  }
  if (seen === 'unfinished' || !ranNormally(run)) return unknown('its re-run did not end normally; run it again');
  if (run.editedInFirstPass && isFirstRun(failed.origin)) {
    const cause = `${run.editedInFirstPass} changed during the run, so it may have failed on the new content`;
    return unknown(`then passed, but ${cause}; run again, unless a test writes that file`);
  }
  return run.untrusted ? unknown(`then passed, but ${run.untrusted}`) : { outcome: seen };
}

function readAtBase(run: Run, { test, spec }: FailedTest, triage: PackageTriage): Result {
  if (run.notRun) return unknown(run.notRun);
  if (run.absent) return { outcome: 'absent' };
  const where = atBase(triage);
  const seen = observe(run, test);
  const { hardFailures, ranToEnd, outcome } = run.result;
  if (seen === 'pass' || seen === 'quiet') return { outcome: seen };
  const failsElsewhere =
    seen === 'fail' && spec !== undefined && !failedSpecs(failureIn(run, test, triage.evidence.roots)).has(spec);
  if (failsElsewhere && run.step.purpose === 'replay') {
    return unknown(`its suite ${where} did not reach it; ${PICK_A_BASE}`);
  }
  if (seen === 'fail' && (ranNormally(run) || (endedProcess(run, test) && hardFailures.every(isOfOneTest)))) {
    return run.untrusted ? unknown(`fails ${where} too, but ${run.untrusted}`) : { outcome: 'fail' };
  }
  const [hard] = hardFailures;
  if (hard) {
    const fix =
      hard.verdict === 'build' ? (run.untrusted ?? 'if it needs generated code, give --base-setup') : PICK_A_BASE;
    return unknown(`its package ${HARD_FAILURES[hard.verdict]} ${where}; ${fix}`);
  }
  if ([test, ...ancestorsOf(test)].some((name) => observe(run, name) === 'skip')) return { outcome: 'skip' };
  const wasReached = ranNormally(run) && !stoppedByAncestor(run, test) && (ranToEnd || outcome === 'skip');
  return wasReached ? { outcome: 'absent' } : unknown(`the run ${where} did not reach it; ${PICK_A_BASE}`);
}

function unknown(why: string): Result {
  return { outcome: 'unknown', why };
}

/**
 * A suite whose setup failed can fail again through a subtest that only now ran, and that is judged for itself. Before
 * any green, the suite still has to pass without that subtest.
 */
function gotPastSetup(run: Run, { test, origin }: FailedTest, roots: readonly string[]): boolean {
  if (observe(run, test) !== 'fail' || ownFailures(run.result).has(test) || !ranNormally(run)) return false;
  if (origin.result.tests.some(({ name }) => isBelow(name, test))) return false;
  const before = failureIn(origin, test, roots);
  const sites = new Set(before.complaints.map((complaint) => complaint.sites.join()));
  const isRepeated = (complaint: Complaint): boolean => complaint.sites.length > 0 && sites.has(complaint.sites.join());
  return !before.isGuess && !failureIn(run, test, roots).complaints.some(isRepeated);
}

/** Plain output is as silent about a skip, or a test that is not there, as about a pass. A -json run tells which. */
function resolveQuiet(attempts: Attempt[]): Attempt[] {
  const shownOn = (side: Side): Result | undefined => {
    const witnesses = attempts.filter((attempt) => attempt.side === side && attempt.purpose === 'witness');
    const shown = witnesses.find(({ outcome }) => outcome !== 'fail');
    if (shown) return shown.outcome === 'unknown' ? unknown(shown.why) : { outcome: shown.outcome };
    if (side === 'base') return witnesses.length > 0 ? { outcome: 'pass' } : undefined;
    return witnesses.length < MOST_WITNESSES ? undefined : unknown('it was never seen to pass; run it without --plain');
  };
  const shown = { head: shownOn('head'), base: shownOn('base') };
  return attempts
    .filter(({ purpose }) => purpose !== 'witness')
    .map((attempt) => (attempt.outcome === 'quiet' ? { ...attempt, ...shown[attempt.side] } : attempt));
}

/** The attempts that have all these fields. */
export function attemptsOf(
  { attempts }: TestEvidence,
  wanted: Partial<Pick<Attempt, 'side' | 'purpose' | 'outcome' | keyof Setting>>,
): Attempt[] {
  const { side, purpose, outcome, withOthers, plain } = wanted;
  return attempts.filter(
    (one) =>
      (side ?? one.side) === one.side &&
      (purpose ?? one.purpose) === one.purpose &&
      (outcome ?? one.outcome) === one.outcome &&
      (withOthers ?? one.withOthers) === one.withOthers &&
      (plain ?? one.plain) === one.plain,
  );
}

/** The test, or something else in its function, failed. */
export function hasFailed({ outcome, alsoFailed }: Attempt): boolean {
  return outcome === 'fail' || alsoFailed.length > 0;
}

/** A step for the test's own function. */
export function askFor(test: TestEvidence, purpose: Step['purpose'], side: Side): Need {
  const { subject, origin, spec } = test;
  const { suiteFlags } = origin.step;
  // A panic or a stop would cut off the tests that share its process.
  const solo = subject.runs.some(
    (run) =>
      endedProcess(run, test.test) ||
      (side === 'base' && run.step.side === 'base' && wasCutShortByOther(run, test.test)),
  );
  const step = stepFor(test, purpose, side, [topLevelOf(test.test)]);
  return {
    ...step,
    skip: skippedSubtests(origin.step),
    solo,
    ...(spec !== undefined && { hasSpecs: true }),
    ...(suiteFlags && { suiteFlags }),
  };
}

/** Why an attempt neither passed nor failed. It reads on from "and". */
export function whyNoResult(attempt: Attempt, triage: PackageTriage): string {
  if (attempt.outcome === 'unknown') return attempt.why;
  if (attempt.side === 'base') {
    return attempt.outcome === 'skip'
      ? `is skipped ${atBase(triage)}; fix it, or skip it here too`
      : `does not exist ${atBase(triage)}`;
  }
  return attempt.outcome === 'skip'
    ? 'then skipped itself; a skip is not a pass, so look at its first failure'
    : 'the re-run did not run a test of this name; if its name changes from run to run, give it a fixed one';
}

export function timesFailed(test: TestEvidence): string {
  const times = attemptsOf(test, { purpose: 'rerun', outcome: 'fail' }).length + 1;
  return times === 1 ? 'failed once' : `failed ${times} of ${times} times`;
}
