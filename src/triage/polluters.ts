import type { PackageChange, Run } from '../shared/model/evidence.js';
import { memoised, unique } from '../shared/util/collections.js';
import { topLevelOf } from '../shared/util/test-name.js';
import { listOf } from '../shared/util/text.js';
import { awaiting, type Conclusion, type FailedTest, type PackageTriage, stepFor, unverified } from './judgement.js';
import { didNotFail, observe, runsOf, testIn } from './observe.js';

const TRIES = 3;

const changedTests = memoised(({ added, edited, affected }: PackageChange) => [...added, ...edited, ...affected]);

/**
 * A test that passes alone may have been broken by a test of the change that ran before it or beside it.
 * Null if there is none, or the test passes with them.
 */
export function judgePolluters(triage: PackageTriage, { test, origin }: FailedTest): Conclusion | null {
  const { change, runs } = triage.subject;
  const victim = topLevelOf(test);
  if (!change) return null;
  const polluters = startedBefore(origin, test, changedTests(change)).filter((name) => name !== victim);
  if (polluters.length === 0) return null;
  const tests = unique([...polluters, victim]);
  const tries = runsOf(runs, 'head', 'order', test).filter(({ step }) => step.tests?.at(-1) === victim);
  const names = listOf(polluters, 5);
  const passed = tries.find((run) => didNotFail(run, test));
  if (passed) return passed.untrusted ? unverified(`passed with ${names}, but ${passed.untrusted}`) : null;
  const notRun = tries.at(-1)?.notRun;
  if (notRun) return unverified(`passed alone, but could not be run with ${names}: ${notRun}`);
  const waits = tries.length === TRIES - 1;
  if (tries.length < TRIES) return awaiting({ ...stepFor(triage, 'order', 'head', tests), solo: true, waits });
  if (tries.some((run) => observe(run, test) !== 'fail')) {
    return unverified(`passed alone, but never with ${names}, which the change adds or edits; run them together`);
  }
  const reason = `passes alone, and fails ${TRIES} of ${TRIES} times with ${names}, which the change adds or edits`;
  return { verdict: 'order-dependent', reason, polluters };
}

const startOrder = memoised(({ result }: Run) => new Map(result.tests.map(({ name }, at) => [name, at])));

/** Plain output does not list what passed, so there any of them may have. */
function startedBefore(run: Run, test: string, candidates: string[]): string[] {
  if (run.result.failuresOnly) return candidates;
  const [order, end] = [startOrder(run), testIn(run, test)?.startedBefore ?? Infinity];
  return candidates.filter((name) => (order.get(name) ?? Infinity) < end);
}
