import type { Run, Step } from '../../shared/model/evidence.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count } from '../../shared/util/text.js';
import { type Judgement, type Need, type PackageTriage, stepFor } from '../judgement.js';
import { didNotFail, isFirstRun, observe, ownFailures, runsOf, testIn } from '../observe.js';
import { COUNTS } from '../steps.js';

/** So many runs must fail alone, and pass in the package, for a test to merely need the tests before it. */
const STEADY_RUNS = 3;

/** Repeats the tests that the change adds and that passed at first. One failure is enough. */
export function repeatNewTests(triage: PackageTriage, judged: Judgement[]): { failures: Judgement[]; needs: Need[] } {
  const { runs } = triage.subject;
  const settled = new Set(judged.map(({ test }) => topLevelOf(test ?? '')));
  const unjudged = newTestsThatPassed(triage).filter((name) => !settled.has(name));
  const later = [...runsOf(runs, 'head', 'repeat'), ...runsOf(runs, 'head', 'replay')];
  const failed = unjudged.filter((name) => later.some((run) => observe(run, name) === 'fail'));
  const checks = failed.map((name) => judgeFailed(triage, name, later));
  const open = unrepeatedTests(triage).filter((name) => !settled.has(name));
  const repeat = (name: string): Need => {
    const done = runsOf(runs, 'head', 'repeat', name).length;
    const seconds = { own: (runs[0] && testIn(runs[0], name)?.elapsed) ?? 0, shared: 0 };
    const times = Math.min(Math.max(done, 1), COUNTS[triage.policy.effort].repeats - done);
    return { ...optional(triage, 'repeat', [name]), times, seconds };
  };
  return {
    failures: checks.flatMap(({ failures }) => failures),
    needs: [...checks.flatMap(({ needs }) => needs), ...open.map(repeat)],
  };
}

/** The added tests that have only passed, and were repeated less often than planned. */
export function unrepeatedTests(triage: Pick<PackageTriage, 'subject' | 'policy'>): string[] {
  const { runs } = triage.subject;
  return newTestsThatPassed(triage).filter(
    (name) =>
      runs.every((run) => observe(run, name) !== 'fail') &&
      runsOf(runs, 'head', 'repeat', name).length < COUNTS[triage.policy.effort].repeats,
  );
}

function newTestsThatPassed({
  subject: { runs, change },
  policy,
}: Pick<PackageTriage, 'subject' | 'policy'>): string[] {
  const added = COUNTS[policy.effort].repeats > 0 ? (change?.added ?? []) : [];
  return added.filter((name) => runs.some((run) => isFirstRun(run) && ['pass', 'quiet'].includes(observe(run, name))));
}

function judgeFailed(triage: PackageTriage, name: string, later: Run[]): { failures: Judgement[]; needs: Need[] } {
  const { runs } = triage.subject;
  const failures = new Map<string, Judgement>();
  for (const origin of later) {
    for (const test of ownFailures(origin.result)) {
      if (topLevelOf(test) !== name || failures.has(test)) continue;
      const failed = later.filter((run) => observe(run, test) === 'fail').length;
      const total = failed + later.filter((run) => didNotFail(run, test)).length;
      const reason = `the change adds it, and it passed at first but failed ${failed} of ${count(total, 'more run')}`;
      failures.set(test, { test, origin, verdict: 'newly-flaky', reason });
    }
  }
  const flaky = [...failures.values()];
  const alone = runsOf(runs, 'head', 'repeat', name);
  const inPackage = runsOf(runs, 'head', 'replay', name);
  if (alone.some((run) => observe(run, name) !== 'fail') || inPackage.some((run) => !didNotFail(run, name))) {
    return { failures: flaky, needs: [] };
  }
  if (alone.length < STEADY_RUNS) {
    return { failures: flaky, needs: [{ ...optional(triage, 'repeat', [name]), solo: true }] };
  }
  return inPackage.length < STEADY_RUNS
    ? { failures: flaky, needs: [optional(triage, 'replay', null)] }
    : { failures: [], needs: [] };
}

function optional(triage: PackageTriage, purpose: Step['purpose'], tests: string[] | null): Need {
  return { ...stepFor(triage, purpose, 'head', tests), budget: 'thorough' };
}
