import type { PackageEvidence } from '../../model/evidence.js';
import { topLevelOf } from '../../model/test-name.js';
import { type Inquiry, type Judgement, type Need, stepFor } from '../judgement.js';
import { didNotFail, isPass, observe, ownFailures, runsOf } from '../observe.js';
import { tally } from './rates.js';

/** Enough to see a flake of one run in five 99 times in 100. */
export const REPEATS = 20;

/** Repeats the tests that the change adds and that have no finding yet. One failure is enough. */
export function repeatAddedTests(inquiry: Inquiry, judged: Judgement[]): { failures: Judgement[]; need: Need | null } {
  const { runs, addedTests } = inquiry.subject;
  const repeats = runsOf(runs, 'head', 'repeat');
  const failures = new Map<string, Judgement>();
  for (const origin of [...repeats, ...runsOf(runs, 'head', 'replay')]) {
    for (const test of ownFailures(origin.result)) {
      const known =
        failures.has(test) || judged.some((judgement) => topLevelOf(judgement.test ?? '') === topLevelOf(test));
      if (known || !addedTests.includes(topLevelOf(test))) continue;
      const { failed, runs: total } = tally(
        runs.filter(({ step }) => step.side === 'head'),
        test,
      );
      const reason = `the change adds it, and it passed at first but failed ${failed} of ${total} runs`;
      failures.set(test, { test, origin, verdict: 'newly-flaky', reason });
    }
  }
  const settled = new Set([...judged, ...failures.values()].map(({ test }) => topLevelOf(test ?? '')));
  const open = addedTests.filter(
    (name) => !settled.has(name) && runs.some((run) => isPass(run) && ['pass', 'quiet'].includes(observe(run, name))),
  );
  const more = open.length > 0 && repeats.length < REPEATS;
  return {
    failures: [...failures.values()],
    need: more ? { ...stepFor(inquiry, 'repeat', 'head', open), solo: true } : null,
  };
}

/** The added tests that passed, but were repeated less often than planned. */
export function unrepeatedTests({ runs, addedTests }: PackageEvidence): string[] {
  const onlyPassed = (name: string): boolean =>
    runs.some((run) => isPass(run) && didNotFail(run, name)) && runs.every((run) => observe(run, name) !== 'fail');
  return runsOf(runs, 'head', 'repeat').length < REPEATS ? addedTests.filter(onlyPassed) : [];
}
