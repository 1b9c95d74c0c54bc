import type { Run } from '../shared/model/evidence.js';
import { memoised } from '../shared/util/collections.js';
import { isTopLevel } from '../shared/util/test-name.js';
import {
  atBase,
  awaiting,
  type Conclusion,
  type FailedTest,
  type PackageTriage,
  stepFor,
  unverified,
} from './judgement.js';
import { didNotFail, observe, runsOf, testIn } from './observe.js';

/**
 * A test may fail alone at the base only because it needs the tests before it, as one that reads what another stored.
 * Null if none passed before it and none was removed, the change cannot reach it, or it fails in its package there too.
 */
export function judgeOrderAtBase(triage: PackageTriage, { test, origin }: FailedTest): Conclusion | null {
  const { change } = triage.subject;
  const mayNeedOthers =
    change?.removesTests ||
    origin.result.failuresOnly ||
    firstPassIn(origin) < (testIn(origin, test)?.startedBefore ?? Infinity);
  return mayNeedOthers && change?.reaches !== false ? judgeWholePackageAtBase(triage, test) : null;
}

/** Null if the test fails there too. */
export function judgeWholePackageAtBase(triage: PackageTriage, test: string): Conclusion | null {
  const [whole] = runsOf(triage.subject.runs, 'base', 'replay');
  if (!whole) return awaiting({ ...stepFor(triage, 'replay', 'base', null), solo: true });
  if (didNotFail(whole, test)) {
    return {
      verdict: 'regression',
      reason: `passes with its whole package ${atBase(triage)}, though it fails alone there`,
    };
  }
  if (observe(whole, test) === 'fail') return null;
  return unverified(
    `fails alone ${atBase(triage)}, but its whole package there did not reach it; fix what stops that package there, or pass another --base`,
  );
}

/** How many tests had started before the first top-level one that passed. */
const firstPassIn = memoised(({ result }: Run) => {
  const at = result.tests.findIndex(({ name, outcome }) => outcome === 'pass' && isTopLevel(name));
  return at < 0 ? Infinity : at;
});
