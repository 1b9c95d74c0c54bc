import type { Policy } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import { ancestorsOf, isBenchmark } from '../shared/util/test-name.js';
import { gatherAttempts } from './attempts.js';
import { judgeAfterTests } from './checks/after-tests.js';
import { addBaseResults } from './checks/baseline.js';
import { judgeCutOff, judgeCutOffInOrder, judgeNeverFinished, judgeStoppedParents } from './checks/cut-off.js';
import { judgeWithoutSpecs, judgeWithoutSubtests } from './checks/hidden-failures.js';
import { repeatNewTests } from './checks/new-tests.js';
import { countSamples } from './checks/samples.js';
import { judgeSkippedPackage } from './checks/skipped.js';
import { findFailedTests, type HardFailureInRun, hardFailuresOf, unjudgedFinder } from './failed-tests.js';
import { judgeTest } from './judge-test.js';
import {
  aboutPackage,
  HARD_FAILURES,
  isPending,
  type Judgement,
  type Need,
  type PackageTriage,
  unverified,
} from './judgement.js';
import { isFirstRun, ranNothing, stopOf } from './observe.js';
import { applyQuarantine, isExcused, isQuarantined } from './quarantine.js';
import { COUNTS } from './steps.js';
import { allowedReruns } from './test-rules.js';

/** Why no failure of a package is re-run. */
export type Halt = Pick<Finding, 'reason' | 'overCap' | 'shownAs'>;

export interface PackageState {
  judgements: Judgement[];
  /** Steps that no finding is waiting for. */
  needs: Need[];
}

const IDLE_TEST_MAIN = 'its TestMain never calls m.Run, so none of its tests ran; add os.Exit(m.Run())';

/**
 * What excused failures may hide, in order. Each leaves them out and runs what is left. A test that fails only then is
 * judged as any other, and once that is excused too, the list begins again.
 */
const HIDES_NOTHING: ((triage: PackageTriage, excused: Judgement[]) => Judgement[])[] = [
  judgeCutOffInOrder,
  judgeWithoutSubtests,
  judgeWithoutSpecs,
  judgeNeverFinished,
  judgeStoppedParents,
  judgeAfterTests,
];

/** What one package's evidence says, and what it still needs. With a `halt` nothing of it is re-run. */
export function judgePackage(triage: PackageTriage, halt: Halt | null): PackageState {
  const { subject, policy } = triage;
  const hardFailures = hardFailuresOf(triage);
  const isBlocked =
    hardFailures.length > 0 ||
    subject.runs.some((run) => isFirstRun(run) && !run.notRun && run.result.outcome === 'unfinished');
  // A package that the user's own limit cut short has nothing to fix.
  const stop =
    isBlocked && !policy.streamOnly && halt?.shownAs !== 'failed' ? { reason: whyBlocked(hardFailures) } : halt;
  const failures = judgeFailedTests(triage, hardFailures);
  const judgements = [
    ...(stop ? failures.map((one) => withoutNeeds(one, stop)) : checkBeforeGreen(triage, failures)),
    ...hardFailures.map((failure) => judgeHardFailure(failure, policy)),
    // A TestMain that leaves out m.Run only at times, as without a database, is common and is not idle.
    ...(isIdle(triage) ? [aboutPackage(unverified(IDLE_TEST_MAIN))] : []),
  ];
  const repeated =
    stop || judgements.some(isPending) ? { failures: [], needs: [] } : repeatNewTests(triage, judgements);
  const state = addBaseResults(triage, [...judgements, ...repeated.failures], stop !== null);
  // A package that did not finish, and has no hard failure, has only its tests to keep it red, so no quarantine applies.
  const mayBeCovered = !isBlocked || hardFailures.length > 0;
  return {
    judgements: state.judgements.map((one) => (mayBeCovered ? applyQuarantine(triage, one, stop === null) : one)),
    needs: [...state.needs, ...repeated.needs],
  };
}

function judgeFailedTests(triage: PackageTriage, hardFailures: HardFailureInRun[]): Judgement[] {
  const explained = new Set(
    hardFailures.flatMap(({ failure: { test } }) => (test ? [test, ...ancestorsOf(test)] : [])),
  );
  const failedTests = findFailedTests(triage).filter(({ test }) => !explained.has(test));
  const unjudgedIn = unjudgedFinder(failedTests, triage.evidence.roots);
  return failedTests.map((failed) => {
    // No sample could change the colour of a test that is quarantined, may not run again, or is beside a hard failure.
    const isSettled =
      hardFailures.length > 0 || allowedReruns(triage, failed.test) === 0 || isQuarantined(triage, failed);
    const test = gatherAttempts(triage, failed, COUNTS[isSettled ? 'quick' : triage.policy.effort], unjudgedIn);
    const ruling = judgeTest(test);
    const stop = stopOf(failed.origin, failed.test);
    const reason = stop ? `${stop.reason}; ${ruling.reason}` : ruling.reason;
    return { ...failed, ...ruling, reason, ...countSamples(test) };
  });
}

/** Each check runs only while everything is still excused, since only a green needs it. */
function checkBeforeGreen(triage: PackageTriage, failures: Judgement[]): Judgement[] {
  const cutOff = failures.some(({ test }) => isBenchmark(test ?? '')) ? null : judgeCutOff(triage);
  if (cutOff) return [...failures, cutOff];
  const judged = [...failures];
  for (const check of [...(failures.length > 0 ? HIDES_NOTHING : []), judgeSkippedPackage]) {
    if (judged.every((one) => isExcused(triage, one))) judged.push(...check(triage, failures));
  }
  return judged;
}

function withoutNeeds(judgement: Judgement, halt: Halt): Judgement {
  const { test, origin, spec } = judgement;
  return isPending(judgement) ? { test, origin, spec, verdict: 'unverified', ...halt } : { ...judgement, needs: [] };
}

/** Build tags are not read, so only the run shows that an idle TestMain was built in. */
function isIdle({ subject: { testMain, runs } }: PackageTriage): boolean {
  return testMain === 'idle' && runs.some(({ step, result }) => step.side === 'head' && ranNothing(result));
}

function whyBlocked([first]: HardFailureInRun[]): string {
  return `not cleared, because its package ${first ? HARD_FAILURES[first.failure.verdict] : 'did not finish'}; fix that first`;
}

function judgeHardFailure({ failure, run }: HardFailureInRun, policy: Policy): Judgement {
  const advice = failure.isTestPanic && !policy.streamOnly ? '; --rerun-panics would triage it' : '';
  const reason = `${isFirstRun(run) ? '' : 'in a later run, '}${failure.reason}${advice}`;
  const { test, verdict, output, isLeak } = failure;
  return { test, origin: run, verdict, reason, output, ...(isLeak && { shownAs: 'leak' }) };
}
