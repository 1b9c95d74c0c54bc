import type { PackageEvidence, Policy, Step, TimeLimits } from '../shared/model/evidence.js';
import { sum } from '../shared/util/collections.js';
import { topLevelOf } from '../shared/util/test-name.js';
import { isFirstRun } from './observe.js';
import { limitOf, timeLimits } from './test-rules.js';

const SECONDS_TO_START = 10;

/** The limits of a step. They are the head's on both sides. */
export function limitsFor(step: Step, { rules, runs }: PackageEvidence, policy: Policy): TimeLimits | undefined {
  const limits = policy.plain ? undefined : timeLimits(policy, rules);
  if (!limits || !step.plain) return limits;
  // Without -json nothing says which test runs. So one that was stopped gets as long as its process had then.
  for (const { step: earlier, result } of runs.toReversed()) {
    const isAlike = earlier.side === 'head' && !earlier.plain && String(earlier.skip) === String(step.skip);
    const tests = result.hardFailures.flatMap(({ isStopped, test }) =>
      isStopped && test && String(step.tests) === topLevelOf(test) ? { test, seconds: limitOf(limits, test) } : [],
    );
    if (isAlike && tests.length > 0) return { ...limits, plain: { tests, seconds: result.elapsed } };
  }
  const seconds = SECONDS_TO_START + 2 * sum(runs.filter(isFirstRun).map(({ result }) => result.elapsed));
  return { ...limits, plain: { tests: [], seconds } };
}
