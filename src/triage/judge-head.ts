import type { Run } from '../shared/model/evidence.js';
import { isBelow, isBenchmark, topLevelOf } from '../shared/util/test-name.js';
import { failureIn } from './complaints.js';
import { judgeAgainstBase } from './judge-base.js';
import { awaiting, type Conclusion, type PackageTriage, stepFor, type FailedTest, unverified } from './judgement.js';
import { covers, didNotFail, observe, ownFailures, panickedIn, ranNormally, runsOf } from './observe.js';
import { ruleValue } from './test-rules.js';

/** Re-run the failing function, and clear the failure only by a pass of that exact name. */
export function judgeFailedTest(triage: PackageTriage, failedTest: FailedTest): Conclusion {
  const { test, origin, spec } = failedTest;
  const { subject, policy } = triage;
  if (isBenchmark(test)) return unverified('a failing benchmark is never re-run or excused; fix it, or narrow -bench');
  const attempts = laterAttempts(triage, failedTest);
  let lastWitness: Run | undefined;
  for (const [at, attempt] of attempts.entries()) {
    if (gotPastSetup(triage, failedTest, attempt)) {
      if (attempt.untrusted) return unverified(`failed, then got further, but ${attempt.untrusted}`);
      return { verdict: 'flaky', reason: `failed before its subtests, then ran them on attempt ${at + 2}` };
    }
    if (!didNotFail(attempt, test)) continue;
    // Plain output is as silent about a skip as about a pass, so there a -json run has to show the pass.
    const later = subject.runs.slice(subject.runs.indexOf(attempt));
    const proof =
      observe(attempt, test) === 'pass' ? attempt : (lastWitness = runsOf(later, 'head', 'witness', test)[0]);
    if (!proof) return awaiting(stepFor(triage, 'witness', 'head', [topLevelOf(test)]));
    if (!didNotFail(proof, test)) continue;
    if (proof.untrusted) return unverified(`failed, then passed, but ${proof.untrusted}`);
    return { verdict: 'flaky', reason: `failed, then passed alone on attempt ${at + 2}` };
  }
  const left = rerunsOf(triage, test) - runsOf(subject.runs, 'head', 'rerun', test).length;
  if (left > 0) {
    // A second panic would cut off the tests that share its process.
    const solo = subject.runs.some((run) => panickedIn(run, test));
    return awaiting({
      ...stepFor(triage, 'rerun', 'head', [topLevelOf(test)]),
      delay: ruleValue(subject.rules, test, 'delay') ?? policy.rerunDelay ?? 0,
      solo,
      waits: left === 1,
      hasSpecs: spec !== undefined,
    });
  }
  const reruns = attempts.filter((run) => run.step.purpose === 'rerun');
  const failed = reruns.filter((run) => observe(run, test) === 'fail');
  const last = lastWitness ?? reruns.at(-1);
  if (last && failed.length === 0 && observe(last, test) !== 'fail') return notRunAgain(last, failedTest);
  return judgeAgainstBase(triage, { test, origin, spec, reruns: failed });
}

function rerunsOf({ subject, policy }: PackageTriage, test: string): number {
  return ruleValue(subject.rules, test, 'reruns') ?? policy.reruns;
}

function laterAttempts(triage: PackageTriage, { test, origin }: FailedTest): Run[] {
  const { subject, policy } = triage;
  // A sibling subtest whose rule allows more re-runs gives this one no more.
  let left = rerunsOf(triage, test);
  return subject.runs.slice(subject.runs.indexOf(origin) + 1).filter((run) => {
    const { side, purpose } = run.step;
    // Under --plain the confirming run is like any other attempt.
    return (
      side === 'head' && covers(run, test) && (purpose === 'rerun' ? left-- > 0 : purpose === 'confirm' && policy.plain)
    );
  });
}

/**
 * A suite whose setup failed can fail again through a subtest that only now ran, and that is judged for itself. Before
 * any green, the suite still has to pass without that subtest.
 */
function gotPastSetup({ evidence: { roots } }: PackageTriage, { test, origin }: FailedTest, attempt: Run): boolean {
  if (observe(attempt, test) !== 'fail' || ownFailures(attempt.result).has(test) || !ranNormally(attempt)) return false;
  if (origin.result.tests.some(({ name }) => isBelow(name, test))) return false;
  const [before, now] = [failureIn(origin, test, roots), failureIn(attempt, test, roots)];
  const sites = new Set(before.complaints.map((complaint) => complaint.sites.join()));
  return !before.isGuess && now.complaints.every((one) => one.sites.length === 0 || !sites.has(one.sites.join()));
}

function notRunAgain(run: Run, { test, spec }: FailedTest): Conclusion {
  if (run.notRun) return unverified(`it could not be re-run: ${run.notRun}`);
  if (spec !== undefined && observe(run, test) === 'unfinished') {
    return unverified('failed, and no re-run is known to have reached this spec under the same seed; run it again');
  }
  if (observe(run, test) === 'skip') {
    return unverified('failed, then skipped itself when re-run; a skip is not a pass, so look at its first failure');
  }
  return unverified(
    'failed, and the re-run did not run a test of this name; if its name changes from run to run, give it a fixed one',
  );
}
