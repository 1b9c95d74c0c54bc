import type { Run } from '../shared/model/evidence.js';
import { unique } from '../shared/util/collections.js';
import { ancestorsOf, topLevelOf } from '../shared/util/test-name.js';
import {
  atBase,
  awaiting,
  type Conclusion,
  type PackageTriage,
  stepFor,
  type FailedTest,
  unverified,
} from './judgement.js';
import { didNotFail, ranNormally, observe, panickedIn, runsOf, stoppedByAncestor } from './observe.js';
import { compareRuns, type Sameness } from './same-failure.js';

const PICK_A_BASE = 'fix it, or pass a --base at which it runs';

/** A test that no attempt on the head has cleared. */
export interface SteadyFailure extends FailedTest {
  reruns: Run[];
}

/** Compare with the base, and confirm on both sides before excusing anything. */
export function judgeAgainstBase(triage: PackageTriage, failure: SteadyFailure): Conclusion {
  const { test, origin } = failure;
  const { runs } = triage.subject;
  const compare = { ...stepFor(triage, 'compare', 'base', [topLevelOf(test)]), solo: panickedIn(origin, test) };
  const base = runsOf(runs, 'base', 'compare', test).at(-1);
  if (!base) return awaiting(compare);
  const cutShort =
    base.result.hardFailures.some(({ verdict }) => verdict !== 'build') && observe(base, test) !== 'pass';
  // Another test may have brought the base down.
  if (cutShort && base.step.tests?.length !== 1) return awaiting({ ...compare, solo: true });
  if (!failsNormally(base, failure)) return judgeUnlikeBase(triage, failure, base);
  const sameness = compareAttempts(triage, failure, base, []);
  // Whether a number is steady shows only in a second run at the base.
  if (sameness === 'same' || sameness === 'unsteady') return confirm(triage, failure, base, sameness);
  return unlike(triage, sameness, base);
}

/** Null when the base reports all that the head does. `others` are the head's other failing runs. */
export function difference(
  triage: PackageTriage,
  test: string,
  head: Run,
  base: Run,
  others: Run[],
): Conclusion | null {
  const fails = (run: Run): boolean => observe(run, test) === 'fail';
  const otherBases = triage.subject.runs.filter((run) => run.step.side === 'base' && fails(run));
  const sameness = compareRuns({
    test,
    head,
    base,
    otherHeads: others.filter(fails),
    otherBases,
    roots: triage.evidence.roots,
  });
  return sameness === 'same' ? null : unlike(triage, sameness, base);
}

/** The first failure has to match the base's, and so has one of the re-runs, which ran alone as the base did. */
function compareAttempts(triage: PackageTriage, failure: SteadyFailure, base: Run, confirming: Run[]): Sameness {
  const { test, origin, reruns } = failure;
  const [otherHeads, otherBases] = [[origin, ...reruns, ...confirming.slice(0, 1)], confirming.slice(1)];
  const compare = (head: Run): Sameness =>
    compareRuns({ test, head, base, otherHeads, otherBases, roots: triage.evidence.roots });
  const first = compare(origin);
  if (first !== 'same' || reruns.length === 0 || reruns.some((run) => compare(run) === 'same')) return first;
  return compare(reruns.at(-1) ?? origin);
}

function unlike(triage: PackageTriage, sameness: Sameness, base: Run): Conclusion {
  if (sameness !== 'too long') return changed(triage, base);
  return unverified(
    `fails ${atBase(triage)} too, but prints too much for the two failures to be compared; make it log less`,
  );
}

/** A hard failure at the base excuses nothing, unless it is the very panic that is being triaged. */
function failsNormally(run: Run, { test, origin }: FailedTest): boolean {
  if (observe(run, test) !== 'fail') return false;
  return (
    ranNormally(run) || (panickedIn(origin, test) && panickedIn(run, test) && run.result.hardFailures.length === 1)
  );
}

function judgeUnlikeBase(triage: PackageTriage, failure: SteadyFailure, base: Run): Conclusion {
  const { test } = failure;
  const [failed, where] = [timesFailed(failure), atBase(triage)];
  if (base.notRun) return unverified(`${failed}, and ${base.notRun}`);
  if (base.absent) return { verdict: 'new-test', reason: `${failed}; its package has no tests ${where}` };
  const seen = observe(base, test);
  // A suite does not name the specs that pass, so one that the change adds looks the same.
  const passes = failure.spec === undefined ? 'passes' : 'does not fail';
  if (seen === 'pass') return { verdict: 'regression', reason: `${failed}, ${passes} ${where}` };
  if (seen === 'quiet') {
    const witness = runsOf(triage.subject.runs, 'base', 'witness', test).at(-1);
    if (!witness) return awaiting(stepFor(triage, 'witness', 'base', [topLevelOf(test)]));
    if (observe(witness, test) === 'fail') return { verdict: 'regression', reason: `${failed}, passes ${where}` };
    return judgeUnlikeBase(triage, failure, witness);
  }
  if (seen === 'fail' && panickedIn(base, test)) return changed(triage, base);
  const [hard] = base.result.hardFailures;
  if (hard) {
    const what = { build: 'does not build', timeout: 'times out', crash: 'crashes', race: 'has a data race' }[
      hard.verdict
    ];
    const fix = hard.verdict === 'build' ? 'if it needs generated code, give --base-setup' : PICK_A_BASE;
    return { ...unverified(`${failed}, and its package ${what} ${where}; ${fix}`), baseOutput: hard.output };
  }
  if ([test, ...ancestorsOf(test)].some((name) => observe(base, name) === 'skip')) {
    return unverified(`${failed}, and is skipped ${where}; fix it, or skip it here too`);
  }
  if (
    !ranNormally(base) ||
    stoppedByAncestor(base, test) ||
    (!base.result.ranToEnd && base.result.outcome !== 'skip')
  ) {
    return unverified(`${failed}, and the run ${where} did not reach it; ${PICK_A_BASE}`);
  }
  return { verdict: 'new-test', reason: `${failed}, and does not exist ${where}` };
}

function confirm(triage: PackageTriage, failure: SteadyFailure, compared: Run, sameness: Sameness): Conclusion {
  const { test, origin, reruns } = failure;
  const [head, base] = (['head', 'base'] as const).map((side) =>
    runsOf(triage.subject.runs, side, 'confirm', test).at(-1),
  );
  const solo = panickedIn(origin, test);
  if (!head) return awaiting({ ...stepFor(triage, 'confirm', 'head', [topLevelOf(test)]), solo });
  if (sameness !== 'same' && observe(head, test) !== 'fail') return changed(triage, compared);
  if (didNotFail(head, test) && triage.policy.plain) {
    return unverified('it did not fail every time, but was never seen to pass; run it without --plain');
  }
  if (didNotFail(head, test)) {
    if (head.untrusted) return unverified(`passed without -json, but ${head.untrusted}`);
    return { verdict: 'json-only', reason: 'fails under -json on both sides, passes without it' };
  }
  if (observe(head, test) !== 'fail') {
    return unverified(
      `${timesFailed(failure)}, and the confirming run did not reach it: ${head.notRun ?? 'run it again'}`,
    );
  }
  if (!base) return awaiting({ ...stepFor(triage, 'confirm', 'base', [topLevelOf(test)]), solo });
  const where = atBase(triage);
  if (didNotFail(base, test)) {
    return { verdict: 'regression', reason: `fails every time here; ${where} it failed once, then passed a plain run` };
  }
  if (!failsNormally(base, failure)) {
    return unverified(
      `failed once ${where} too, but a second run there gave no result: ${base.notRun ?? 'run it again'}`,
    );
  }
  const earlier = compareAttempts(triage, failure, compared, [head, base]);
  if (earlier !== 'same') return unlike(triage, earlier, compared);
  const [otherHeads, otherBases] = [unique([origin, ...reruns, head]), [compared, base]];
  const last = compareRuns({ test, head, base, otherHeads, otherBases, roots: triage.evidence.roots });
  if (last !== 'same') return { ...unlike(triage, last, base), shownRun: head };
  return { verdict: 'inherited', reason: `fails in the same way ${where}`, baseRun: compared };
}

function changed(triage: PackageTriage, baseRun: Run): Conclusion {
  return { verdict: 'changed-failure', reason: `fails ${atBase(triage)} too, but differently`, baseRun };
}

function timesFailed({ reruns }: SteadyFailure): string {
  return reruns.length === 0 ? 'failed once' : `failed ${reruns.length + 1} of ${reruns.length + 1} times`;
}
