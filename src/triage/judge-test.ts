import type { Verdict } from '../shared/model/verdict.js';
import { unique } from '../shared/util/collections.js';
import { isBenchmark } from '../shared/util/test-name.js';
import { askFor, attemptsOf, type TestEvidence, timesFailed, whyNoResult } from './attempts.js';
import {
  failsAsOftenAtBase,
  runsAtBase,
  sameAtBase,
  sameWithOthersAtBase,
  sameWithoutJson,
} from './checks/old-failure.js';
import { failsNoMoreOften } from './checks/rate.js';
import { passesWithOthers } from './checks/replay.js';
import { failureIn } from './complaints.js';
import { hasPanic } from './failure/complaint.js';
import { atBase, awaiting, type Ruling, unverified } from './judgement.js';
import { allowedReruns, ruleValue } from './test-rules.js';

/** It returns the ruling that it is given, perhaps with more said, or another verdict, which ends the list. */
type Check = (test: TestEvidence, soFar: Ruling) => Ruling;

/** What a test has to show for each green verdict, in order. Its package then has to show that it hides nothing. */
const BEFORE_GREEN: Partial<Record<Verdict, Check[]>> = {
  flaky: [passesWithOthers, failsNoMoreOften],
  inherited: [runsAtBase, failsAsOftenAtBase, sameAtBase, sameWithOthersAtBase, sameWithoutJson],
  'json-only': [passesWithOthers],
};

/** The verdict on one failing test, and the steps that could still change it. */
export function judgeTest(test: TestEvidence): Ruling {
  const ruling = runChecks(test, rerun(test));
  // Only the last check of an old failure can show that it passes without -json.
  return ruling.verdict === 'json-only' ? runChecks(test, ruling) : ruling;
}

function runChecks(test: TestEvidence, proposed: Ruling): Ruling {
  let ruling = proposed;
  for (const check of BEFORE_GREEN[proposed.verdict] ?? []) {
    const next = check(test, ruling);
    ruling = { ...next, needs: unique([...(ruling.needs ?? []), ...(next.needs ?? [])]) };
    if (ruling.verdict !== proposed.verdict) break;
  }
  return ruling;
}

/** A test that passes again may be flaky, and one that keeps failing may be inherited. */
function rerun(test: TestEvidence): Ruling {
  const { subject, policy, attempts } = test;
  if (isBenchmark(test.test)) {
    return unverified('a failing benchmark is never re-run or excused; fix it, or narrow -bench');
  }
  const panic = policy.rerunPanics && !policy.streamOnly ? null : findRecoveredPanic(test);
  if (panic) return panic;
  const quiet = attempts.find(({ outcome }) => outcome === 'quiet');
  if (quiet) return awaiting(askFor(test, 'witness', quiet.side));
  const allowed = allowedReruns(test, test.test);
  // A sibling subtest whose rule allows more re-runs gives this one no more.
  const reruns = attemptsOf(test, { purpose: 'rerun' }).slice(0, allowed);
  const passed = reruns.findIndex(({ outcome }) => outcome === 'pass');
  if (passed >= 0) return { verdict: 'flaky', reason: `failed, then passed on attempt ${passed + 2}` };
  const left = allowed - reruns.length;
  if (left > 0) {
    const delay = ruleValue(subject.rules, test.test, 'delay') ?? policy.rerunDelay ?? 0;
    return awaiting({ ...askFor(test, 'rerun', 'head'), delay, waits: left === 1 });
  }
  const last = reruns.at(-1);
  if (last && !reruns.some(({ outcome }) => outcome === 'fail')) {
    return unverified(`failed, and ${whyNoResult(last, test)}`);
  }
  const later = attemptsOf(test, { side: 'head', outcome: 'pass', plain: policy.plain });
  return later.some(({ purpose }) => purpose !== 'rerun')
    ? { verdict: 'flaky', reason: `${timesFailed(test)}, and passed later` }
    : { verdict: 'inherited', reason: `fails in the same way ${atBase(test)}` };
}

/** testify's suites and Ginkgo recover a panic, and report it as an ordinary failure. */
function findRecoveredPanic(test: TestEvidence): Ruling | null {
  const runs = [test.origin, ...attemptsOf(test, { side: 'head', outcome: 'fail' }).map(({ run }) => run)];
  const shownRun = runs.find((run) => hasPanic(failureIn(run, test.test, test.evidence.roots)));
  const advice = test.policy.streamOnly ? '' : '; --rerun-panics would triage it';
  return shownRun ? { verdict: 'crash', reason: `it panicked, and its suite recovered${advice}`, shownRun } : null;
}
