import type { Run } from '../model/evidence.js';
import { ancestorsOf, topLevelOf } from '../model/test-name.js';
import { isNewInEvery, newOnHead } from './compare-failures.js';
import { atBase, awaiting, type Conclusion, type Inquiry, stepFor, type Suspect, unverified } from './judgement.js';
import {
  didNotFail,
  isPass,
  isSound,
  observe,
  ownFailures,
  panickedIn,
  runsOf,
  stoppedByAncestor,
  testIn,
  textOf,
} from './observe.js';

/** A test that no attempt on the head has cleared. */
export interface SteadyFailure extends Suspect {
  reruns: Run[];
}

/** Steps 5 to 7: compare with the base, and confirm on both sides before excusing anything. */
export function judgeAgainstBase(inquiry: Inquiry, failure: SteadyFailure): Conclusion {
  const { test, origin, reruns } = failure;
  const { runs } = inquiry.subject;
  const compare = { ...stepFor(inquiry, 'compare', 'base', [topLevelOf(test)]), solo: panickedIn(origin, test) };
  const base = runsOf(runs, 'base', 'compare', test).at(-1);
  if (!base) return awaiting(compare);
  const cutShort =
    base.result.hardFailures.some(({ verdict }) => verdict !== 'build') && observe(base, test) !== 'pass';
  // Another test may have brought the base down.
  if (cutShort && base.step.tests?.length !== 1) return awaiting({ ...compare, solo: true });
  if (!failsSoundly(base, failure)) return judgeUnlikeBase(inquiry, failure, base);
  const otherAttempts = reruns.map((run) => textOf(run, test));
  const texts = { head: textOf(origin, test), base: textOf(base, test), otherAttempts, roots: inquiry.evidence.roots };
  return (
    difference(inquiry, test, origin, base, reruns) ??
    (isNewInEvery(texts) ? changed(inquiry, base, test) : confirm(inquiry, failure))
  );
}

/** Null when the base reports all that the head does. */
export function difference(inquiry: Inquiry, test: string, head: Run, base: Run, others: Run[]): Conclusion | null {
  if (testIn(head, test)?.clipped || testIn(base, test)?.clipped) {
    return unverified(`fails ${atBase(inquiry)} too, but prints too much for the two failures to be compared`);
  }
  const [headText, baseText] = [textOf(head, test), textOf(base, test)];
  // Where only its subtests fail at the base, a failure of its own is new, whatever it logs.
  if (ownFailures(head.result).has(test) && !ownFailures(base.result).has(test)) return changed(inquiry, base, test);
  // Saying nothing is a subset of any failure, so a silent one matches only another silent one. A plain first pass
  // cannot tell whose a direct print is, so there the confirming run decides.
  const isSilent = headText.trim() === '' && !(isPass(head) && head.result.failuresOnly);
  if (isSilent && baseText.trim() !== '') return changed(inquiry, base, test);
  const otherAttempts = others.map((run) => textOf(run, test));
  const fresh = newOnHead({ head: headText, base: baseText, otherAttempts, roots: inquiry.evidence.roots });
  // An example's text is its whole output, so there a missing line is a fault too.
  const lost =
    test.startsWith('Example') && otherAttempts.every((text) => text === headText)
      ? newOnHead({ head: baseText, base: headText, otherAttempts: [], roots: inquiry.evidence.roots })
      : [];
  return fresh.length + lost.length > 0 ? changed(inquiry, base, test) : null;
}

/** A hard failure at the base excuses nothing, unless it is the very panic that is being triaged. */
function failsSoundly(run: Run, { test, origin }: Suspect): boolean {
  if (observe(run, test) !== 'fail') return false;
  return isSound(run) || (panickedIn(origin, test) && panickedIn(run, test) && run.result.hardFailures.length === 1);
}

function judgeUnlikeBase(inquiry: Inquiry, failure: SteadyFailure, base: Run): Conclusion {
  const { test } = failure;
  const [failed, where] = [timesFailed(failure), atBase(inquiry)];
  if (base.obstacle) return unverified(`${failed}, and ${base.obstacle}`);
  if (base.absent) return { verdict: 'new-test', reason: `${failed}; its package has no tests ${where}` };
  const seen = observe(base, test);
  if (seen === 'pass') return { verdict: 'regression', reason: `${failed}, passes ${where}` };
  if (seen === 'quiet') {
    const witness = runsOf(inquiry.subject.runs, 'base', 'witness', test).at(-1);
    if (!witness) return awaiting(stepFor(inquiry, 'witness', 'base', [topLevelOf(test)]));
    if (observe(witness, test) === 'fail') return { verdict: 'regression', reason: `${failed}, passes ${where}` };
    return judgeUnlikeBase(inquiry, failure, witness);
  }
  if (seen === 'fail' && panickedIn(base, test)) return changed(inquiry, base, test);
  const [hard] = base.result.hardFailures;
  if (hard) {
    const what = { build: 'does not build', timeout: 'times out', crash: 'crashes', race: 'has a data race' }[
      hard.verdict
    ];
    return { ...unverified(`${failed}, and its package ${what} ${where}`), baseOutput: hard.output };
  }
  if ([test, ...ancestorsOf(test)].some((name) => observe(base, name) === 'skip')) {
    return unverified(`${failed}, and is skipped ${where}`);
  }
  if (!isSound(base) || stoppedByAncestor(base, test) || (!base.result.ranToEnd && base.result.outcome !== 'skip')) {
    return unverified(`${failed}, and the run ${where} did not reach it`);
  }
  return { verdict: 'new-test', reason: `${failed}, and does not exist ${where}` };
}

function confirm(inquiry: Inquiry, failure: SteadyFailure): Conclusion {
  const { test, origin, reruns } = failure;
  const [head, base] = (['head', 'base'] as const).map((side) =>
    runsOf(inquiry.subject.runs, side, 'confirm', test).at(-1),
  );
  const solo = panickedIn(origin, test);
  if (!head) return awaiting({ ...stepFor(inquiry, 'confirm', 'head', [topLevelOf(test)]), solo });
  if (didNotFail(head, test) && inquiry.policy.plain) {
    return unverified('it did not fail every time, but was never seen to pass');
  }
  if (didNotFail(head, test)) {
    return { verdict: 'json-only', reason: 'fails under -json on both sides, passes without it' };
  }
  if (observe(head, test) !== 'fail') {
    return unverified(`${timesFailed(failure)}, and the confirming run did not reach it`);
  }
  if (!base) return awaiting({ ...stepFor(inquiry, 'confirm', 'base', [topLevelOf(test)]), solo });
  const where = atBase(inquiry);
  if (didNotFail(base, test)) {
    return { verdict: 'regression', reason: `fails every time here; ${where} it failed once, then passed a plain run` };
  }
  if (!failsSoundly(base, failure)) {
    return unverified(
      `failed once ${where} too, but a second run there gave no result${base.obstacle ? `: ${base.obstacle}` : ''}`,
    );
  }
  const differs = difference(inquiry, test, head, base, [origin, ...reruns]);
  if (differs) return { ...differs, output: textOf(head, test) };
  return { verdict: 'inherited', reason: `fails in the same way ${where}` };
}

function changed(inquiry: Inquiry, base: Run, test: string): Conclusion {
  const reason = `fails ${atBase(inquiry)} too, but differently`;
  return { verdict: 'changed-failure', reason, baseOutput: textOf(base, test) };
}

function timesFailed({ reruns }: SteadyFailure): string {
  return reruns.length === 0 ? 'failed once' : `failed ${reruns.length + 1} of ${reruns.length + 1} times`;
}
