import type { PackageEvidence, Run } from '../../shared/model/evidence.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { type PackageTriage, type Judgement, type Need, stepFor } from '../judgement.js';
import { didNotFail, isFirstRun, observe, ownFailures, runsOf } from '../observe.js';
import { replayStep } from './order.js';
import { tally } from './rates.js';

/** Enough to see a flake of one run in five 99 times in 100. */
const REPEATS = 20;

/** So many runs must fail alone, and pass in the package, for a test to merely need the tests before it. */
const STEADY_RUNS = 3;

/** Repeats the tests that the change adds and that have no finding yet. One failure is enough. */
export function repeatAddedTests(triage: PackageTriage, judged: Judgement[]): { failures: Judgement[]; needs: Need[] } {
  const { runs, change } = triage.subject;
  const addedTests = change?.added ?? [];
  const settled = new Set(judged.map(({ test }) => topLevelOf(test ?? '')));
  const unjudged = addedTests.filter((name) => !settled.has(name) && passedAtFirst(runs, name));
  const later = [...runsOf(runs, 'head', 'repeat'), ...runsOf(runs, 'head', 'replay')];
  const failed = unjudged.filter((name) => later.some((run) => observe(run, name) === 'fail'));
  const checks = failed.map((name) => checkFailed(triage, name, later));
  const open = unjudged.filter(
    (name) => !failed.includes(name) && runsOf(runs, 'head', 'repeat', name).length < REPEATS,
  );
  // Not solo, so that a list too long for one command line is taken in parts.
  const repeats = open.length > 0 ? [stepFor(triage, 'repeat', 'head', open)] : [];
  return {
    failures: checks.flatMap(({ failures }) => failures),
    needs: [...checks.flatMap(({ need }) => need ?? []), ...repeats],
  };
}

function checkFailed(triage: PackageTriage, name: string, later: Run[]): { failures: Judgement[]; need?: Need } {
  const { runs } = triage.subject;
  const failures = new Map<string, Judgement>();
  for (const origin of later) {
    for (const test of [...ownFailures(origin.result)].filter(
      (own) => topLevelOf(own) === name && !failures.has(own),
    )) {
      const counts = tally(
        runs.filter(({ step }) => step.side === 'head'),
        test,
      );
      const reason = `the change adds it, and it passed at first but failed ${counts.failed} of ${counts.runs} runs`;
      failures.set(test, { test, origin, verdict: 'newly-flaky', reason });
    }
  }
  const flaky = { failures: [...failures.values()] };
  const [alone, inPackage] = [runsOf(runs, 'head', 'repeat', name), runsOf(runs, 'head', 'replay')];
  if (alone.some((run) => observe(run, name) !== 'fail') || inPackage.some((run) => !didNotFail(run, name))) {
    return flaky;
  }
  if (alone.length < STEADY_RUNS) return { ...flaky, need: repeatStep(triage, [name]) };
  return inPackage.length < STEADY_RUNS ? { ...flaky, need: replayStep(triage, 'head') } : { failures: [] };
}

function repeatStep(triage: PackageTriage, tests: string[]): Need {
  return { ...stepFor(triage, 'repeat', 'head', tests), solo: true };
}

function passedAtFirst(runs: Run[], name: string): boolean {
  return runs.some((run) => isFirstRun(run) && ['pass', 'quiet'].includes(observe(run, name)));
}

/** The added tests that passed, but were repeated less often than planned. */
export function unrepeatedTests({ runs, change }: PackageEvidence): string[] {
  const onlyPassed = (name: string): boolean =>
    passedAtFirst(runs, name) && runs.every((run) => observe(run, name) !== 'fail');
  return (change?.added ?? []).filter(
    (name) => onlyPassed(name) && runsOf(runs, 'head', 'repeat', name).length < REPEATS,
  );
}
