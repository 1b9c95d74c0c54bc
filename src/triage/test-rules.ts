import type { TestRule } from '../shared/model/verdict.js';
import { isBelow } from '../shared/util/test-name.js';
import type { PackageTriage } from './judgement.js';

export function namesTest(rule: Pick<TestRule, 'test'>, test: string): boolean {
  return rule.test === null || rule.test === test || isBelow(test, rule.test);
}

/** The value from the first of a package's rules that names the test and sets one. */
export function ruleValue<Key extends 'reruns' | 'delay' | 'quarantine'>(
  rules: readonly TestRule[] | undefined,
  test: string,
  key: Key,
): TestRule[Key] | undefined {
  return rules?.find((rule) => rule[key] !== undefined && namesTest(rule, test))?.[key];
}

export function allowedReruns({ subject, policy }: PackageTriage, test: string): number {
  return ruleValue(subject.rules, test, 'reruns') ?? policy.reruns;
}
