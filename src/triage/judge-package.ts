import type { Policy } from '../shared/model/evidence.js';
import { ancestorsOf, isBenchmark } from '../shared/util/test-name.js';
import { judgeOrderAtBase } from './base-order.js';
import { withBaseResults } from './baseline.js';
import { judgeCutOff } from './cut-off.js';
import { findFailedTests, type HardFailureInRun, hardFailuresOf } from './failures.js';
import { judgeHiddenFailures } from './hidden-failures.js';
import { judgeFailedTest } from './judge-head.js';
import { atBase, type Halt, type Judgement, type PackageState, type PackageTriage, unverified } from './judgement.js';
import { isFirstRun, ranNothing } from './observe.js';
import { judgePackageFailures } from './package-failures.js';
import { judgePolluters } from './polluters.js';
import { isExcused, withQuarantine } from './quarantine.js';
import { narrowedTo } from './specs.js';
import { judgeThoroughly } from './thorough/judge-thoroughly.js';

const IDLE_TEST_MAIN = 'its TestMain never calls m.Run, so none of its tests ran; add os.Exit(m.Run())';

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
  const explained = new Set(
    hardFailures.flatMap(({ failure: { test } }) => (test ? [test, ...ancestorsOf(test)] : [])),
  );
  const failures = findFailedTests(triage)
    .filter(({ test }) => !explained.has(test))
    .map((failed): Judgement => ({ ...failed, ...judgeFailedTest(...narrowedTo(triage, failed)) }));
  const judgements = [
    ...(stop ? failures : withChecksBeforeGreen(triage, failures)),
    ...hardFailures.map((failure) => judgeHardFailure(failure, policy)),
    // One that only skips its tests at times, as without a database, is common and passes.
    ...(isIdle(triage) ? [{ test: null, origin: null, ...unverified(IDLE_TEST_MAIN) }] : []),
  ];
  const state = stop ? withoutReruns(triage, judgements, stop) : withThoroughChecks(triage, judgements);
  const judged = state.judgements.map((judgement) => onFairBaseOnly(triage, judgement));
  // What else halts a package keeps the run red by itself.
  return {
    ...state,
    judgements: isBlocked && hardFailures.length === 0 ? judged : judged.map((one) => withQuarantine(triage, one)),
  };
}

/** Build tags are not read, so only the run shows that an idle TestMain was built in. */
function isIdle({ subject: { testMain, runs } }: PackageTriage): boolean {
  return testMain === 'idle' && runs.some(({ step, result }) => step.side === 'head' && ranNothing(result));
}

function withoutReruns(triage: PackageTriage, judgements: Judgement[], halt: Halt): PackageState {
  const halted = ({ test, origin, spec }: Judgement): Judgement => ({
    test,
    origin,
    spec,
    verdict: 'unverified',
    ...halt,
  });
  return withBaseResults(
    triage,
    judgements.map((judgement) => (judgement.need ? halted(judgement) : judgement)),
  );
}

function withThoroughChecks(triage: PackageTriage, judgements: Judgement[]): PackageState {
  const isDue = triage.policy.thorough && judgements.every(({ need }) => !need);
  return isDue ? judgeThoroughly(triage, judgements) : { judgements, checks: [] };
}

/** Each check runs only while everything is still excused, since only a green needs it. */
function withChecksBeforeGreen(triage: PackageTriage, failures: Judgement[]): Judgement[] {
  const areExcused = (some: Judgement[]): boolean => some.length > 0 && some.every((one) => isExcused(triage, one));
  const cutOff = failures.some(({ test }) => isBenchmark(test ?? '')) ? null : judgeCutOff(triage);
  if (cutOff) return [...failures, cutOff];
  if (!areExcused(failures)) return failures;
  const inOrder = failures.map((judgement) => withOtherTests(triage, judgement));
  if (!areExcused(inOrder)) return inOrder;
  const hidden = judgeHiddenFailures(triage, failures);
  const judged = [...inOrder, ...hidden];
  return areExcused(judged) ? [...judged, ...judgePackageFailures(triage)] : judged;
}

/** A result that a test gave alone may differ after the tests that ran before it. */
function withOtherTests(triage: PackageTriage, judgement: Judgement): Judgement {
  const { test, origin, spec, verdict } = judgement;
  const check = verdict === 'flaky' ? judgePolluters : verdict === 'inherited' ? judgeOrderAtBase : null;
  const other = check && test !== null && origin && check(...narrowedTo(triage, { test, origin, spec }));
  return other ? { test, origin, spec, ...other } : judgement;
}

/** A test can fail at the base merely for want of what could not be supplied there. */
function onFairBaseOnly(triage: PackageTriage, judgement: Judgement): Judgement {
  const { test, origin, spec, verdict } = judgement;
  if (verdict !== 'inherited' && verdict !== 'json-only') return judgement;
  const untrusted = triage.subject.runs.find((run) => run.step.side === 'base' && run.untrusted)?.untrusted;
  return untrusted ? { test, origin, spec, ...unverified(`fails ${atBase(triage)} too, but ${untrusted}`) } : judgement;
}

function whyBlocked([first]: HardFailureInRun[]): string {
  const what = { build: 'stopped building', timeout: 'timed out', crash: 'crashed', race: 'has a data race' };
  return `not cleared, because its package ${first ? what[first.failure.verdict] : 'did not finish'}; fix that first`;
}

function judgeHardFailure({ failure, run }: HardFailureInRun, policy: Policy): Judgement {
  const advice = failure.isTestPanic && !policy.streamOnly ? '; --rerun-panics would triage it' : '';
  const reason = `${isFirstRun(run) ? '' : 'in a later run, '}${failure.reason}${advice}`;
  return {
    test: failure.test,
    origin: run,
    verdict: failure.verdict,
    reason,
    output: failure.output,
    ...(failure.isLeak && { shownAs: 'leak' }),
  };
}
