import { type Listener, type RunEvent, unverifiedProblem } from '../shared/model/results.js';
import type { RulesOf } from '../shared/model/verdict.js';
import { childController } from '../shared/system/lifetime.js';
import { ancestorsOf, isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { count } from '../shared/util/text.js';
import { failedNames } from '../triage/observe.js';
import { ruleValue } from '../triage/test-rules.js';
import { runFirstPass } from './first-pass.js';

/** A first pass that ends once `limit` top-level tests have failed. It is then red, whatever else is shown of them. */
export function limitFirstPass(limit: number, rulesOf: RulesOf | undefined): typeof runFirstPass {
  return async (jobs, options) => {
    const controller = childController(options.signal);
    const failed = new Set<string>();
    const counts = failureCounter(rulesOf);
    const isStopped = (): boolean => failed.size >= limit;
    const listener: Listener = (event) => {
      // What Go prints as it dies is of our making.
      const isNoise =
        isStopped() &&
        (event.type === 'textPrinted' ||
          event.type === 'toolPrinted' ||
          (event.type === 'testEnded' && event.result.outcome === 'unfinished'));
      if (!isNoise) options.listener(event);
      for (const [name, test] of failuresIn(event)) if (counts(name, test)) failed.add(`${name} ${test}`);
      if (isStopped()) controller.abort();
    };
    const pass = await runFirstPass(jobs, { ...options, listener, signal: controller.signal }).finally(() =>
      controller.release(),
    );
    if (!isStopped()) return pass;
    // One line stands for all the packages that have no result.
    const problems = new Map([...pass.problems].filter(([{ verdict }]) => verdict !== 'unverified'));
    problems.set(
      unverifiedProblem(`--max-fails stopped it after ${count(limit, 'failing test')}; others may not have run`),
      null,
    );
    return { ...pass, problems, stoppedAt: limit };
  };
}

/** Subtests come before their parents. Under --plain they are known only when their package ends. */
function failuresIn(event: RunEvent): [importPath: string, test: string][] {
  if (event.type === 'testEnded') return event.result.outcome === 'fail' ? [[event.package, event.result.name]] : [];
  if (event.type !== 'packageEnded' || !event.result.failuresOnly) return [];
  return failedNames(event.result)
    .toReversed()
    .map((test) => [event.result.package, test]);
}

/** Takes each failing name as it ends, and is true for a top-level test with a failure that no quarantine covers. */
function failureCounter(rulesOf: RulesOf | undefined): (importPath: string, test: string) => boolean {
  const parents = new Set<string>();
  const uncovered = new Set<string>();
  return (importPath, test) => {
    const key = (name: string): string => `${importPath} ${name}`;
    const isOwn = !parents.has(key(test));
    for (const parent of ancestorsOf(test)) parents.add(key(parent));
    if (isOwn && !ruleValue(rulesOf?.(importPath, null), test, 'quarantine')) uncovered.add(key(topLevelOf(test)));
    return isTopLevel(test) && uncovered.has(key(test));
  };
}
