import type { Policy, TimeLimits } from '../shared/model/evidence.js';
import type { TestRule } from '../shared/model/verdict.js';
import { isBelow } from '../shared/util/test-name.js';
import type { PackageTriage } from './judgement.js';

export function namesTest(rule: Pick<TestRule, 'test'>, test: string): boolean {
  return rule.test === null || rule.test === test || isBelow(test, rule.test);
}

/** The value from the first of a package's rules that names the test and sets one. */
export function ruleValue<Key extends 'reruns' | 'delay' | 'timeout' | 'quarantine'>(
  rules: readonly TestRule[] | undefined,
  test: string,
  key: Key,
): TestRule[Key] | undefined {
  return rules?.find((rule) => rule[key] !== undefined && namesTest(rule, test))?.[key];
}

/** Undefined if no test of the package has a limit. */
export function timeLimits({ testTimeout = 0 }: Policy, all: readonly TestRule[] = []): TimeLimits | undefined {
  const rules = all.filter(({ timeout }) => timeout !== undefined);
  return testTimeout > 0 || rules.some(({ timeout }) => timeout) ? { seconds: testTimeout, rules } : undefined;
}

/** In seconds. A rule beats --test-timeout, since it is how a slow test is given more time. */
export function limitOf(limits: TimeLimits | undefined, test: string): number {
  return (ruleValue(limits?.rules, test, 'timeout') ?? limits?.seconds) || Infinity;
}

export function allowedReruns({ subject, policy }: PackageTriage, test: string): number {
  return ruleValue(subject.rules, test, 'reruns') ?? policy.reruns;
}
