import { topLevelOf } from '../../shared/util/test-name.js';
import { hasFailed, type TestEvidence, whyNoResult } from '../attempts.js';
import { amend, atBase, awaiting, type Ruling, unverified } from '../judgement.js';
import { compareRates, unlessSettled } from './compare-rates.js';
import { namePolluters } from './polluters.js';
import { askOnce, askSamples, findOtherTests, mayReach, passesAsWhole, samplesOf } from './samples.js';

/** Two failures at the base are needed to call one old, as for any inherited failure. */
const REPLAYS_AT_BASE = 2;
/** With no base nothing can excuse a test that keeps failing, so a flake gets more tries. */
const REPLAYS_WITHOUT_BASE = 12;

/**
 * Passing alone does not clear a test that failed after or beside others, nor do subtests that pass in turn clear a
 * function that never does. It has to pass as a whole as it first ran, or else fail like that at the base too.
 */
export function passesWithOthers(test: TestEvidence, soFar: Ruling): Ruling {
  const others = findOtherTests(test, mayReach(test));
  if (test.counts.replays === 0 || !(others || mayReach(test))) return soFar;
  const setting = { withOthers: others !== null, plain: test.policy.plain || soFar.verdict === 'json-only' };
  if (passesAsWhole(test, setting)) return soFar;
  const tries = samplesOf(test, 'head', setting);
  const last = tries.at(-1);
  if (!last || tries.length < test.counts.replays) {
    return awaiting({ ...askOnce(test, 'head', setting), waits: tries.length === test.counts.replays - 1 });
  }
  const isOrder = others !== null && passesAsWhole(test, { ...setting, withOthers: false });
  const fact = isOrder
    ? 'passes alone, and fails after the tests that ran before it'
    : `${topLevelOf(test.test)} never passes as a whole`;
  // An old failure before it may keep a test from running, which only a re-run then reached.
  const wasNeverReached = !tries.some(hasFailed) && tries.some(({ run }) => !run.notRun && !run.untrusted);
  if (wasNeverReached && test.origin.step.purpose === 'rerun') return soFar;
  if (!tries.some(hasFailed)) {
    return unverified(`passed alone, but was run after the tests before it, and ${whyNoResult(last, test)}`);
  }
  if (!test.evidence.base) {
    const more = askSamples(test, 'head', setting, REPLAYS_WITHOUT_BASE, 'checks');
    return amend(unverified(fact), 'there is no base to compare that with', more);
  }
  const { blame, noResult, evidence, needs } = compareRates(test, setting, true);
  if (noResult?.outcome === 'unknown') return unverified(`${fact}, and ${noResult.why}`);
  const atTheBase = samplesOf(test, 'base', setting);
  if (!noResult && atTheBase.length < REPLAYS_AT_BASE) return awaiting(askOnce(test, 'base', setting));
  if (noResult || blame) {
    const reason = noResult ? `${fact}; it ${whyNoResult(noResult, test)}` : `${fact}: ${evidence}`;
    const blamed: Ruling = { verdict: isOrder ? 'order-dependent' : 'regression', reason, needs };
    return isOrder && needs.length === 0 ? namePolluters(test, blamed) : blamed;
  }
  if (!isOrder || !atTheBase.every(hasFailed)) {
    return amend(soFar, `with the others it ${evidence}${unlessSettled(needs)}`, needs);
  }
  const old: Ruling = { verdict: 'inherited', reason: `${fact}, ${atBase(test)} too` };
  // Every run meets an old failure, so it gets no more samples than one that fails alone.
  const more = askSamples(test, 'base', setting, test.counts.baseSamples, 'checks');
  return test.counts.checksMissed ? namePolluters(test, { ...old, needs: more }) : { ...old, needs: more };
}
