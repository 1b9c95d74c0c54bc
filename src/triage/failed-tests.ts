import type { PackageEvidence, Run } from '../shared/model/evidence.js';
import type { HardFailure } from '../shared/model/results.js';
import { groupBy, memoised } from '../shared/util/collections.js';
import { isBelow, topLevelOf } from '../shared/util/test-name.js';
import { failureIn } from './complaints.js';
import { failedSpecs } from './failure/complaint.js';
import type { FailedTest, PackageTriage } from './judgement.js';
import { isFirstRun, observe, ownFailures } from './observe.js';
import { narrowedRun, partsOf } from './specs.js';
import { MEANINGS } from './steps.js';

/** The failures that gate the run. A name that passed before it failed in a narrower run is not one. */
export function findFailedTests(triage: PackageTriage): FailedTest[] {
  const { roots } = triage.evidence;
  const failedTests = new Map<string, FailedTest>();
  const earlier: Run[] = [];
  for (const run of triage.subject.runs.filter(
    ({ step }) => step.side === 'head' && MEANINGS[step.purpose].revealsFailures,
  )) {
    for (const test of ownFailures(run.result)) {
      // A test that the first pass cut off may have passed since, but not after the tests before it.
      const hasOthers = run.step.purpose === 'replay' || run.step.purpose === 'isolate';
      if (hasOthers && !mayHaveBeenCutOff(triage, test)) continue;
      const peers = hasOthers ? earlier.slice(0, 1) : earlier;
      // A parent that fails without its failing subtests may have failed before them too, which is another failure.
      const manner = run.step.skip.some((name) => isBelow(name, test)) ? 'without subtests' : '';
      for (const spec of partsOf(run, test, roots)) {
        const failed = { test, origin: run, spec };
        const key = keyOf(failed) + manner;
        if (failedTests.has(key)) continue;
        const passedIn = (other: Run): boolean =>
          observe(other, test) === 'pass' ||
          (spec !== undefined && observe(narrowedRun(other, failed, roots), test) === 'pass');
        if (isFirstRun(run) || !peers.some(passedIn)) failedTests.set(key, failed);
      }
    }
    earlier.push(run);
  }
  return [...failedTests.values()];
}

/** Finds what failed in a test's function in some run, and is none of these. A sibling that had passed is such a one. */
export function unjudgedFinder(
  judged: FailedTest[],
  roots: readonly string[],
): (run: Run, test: string) => FailedTest[] {
  const keys = new Set(judged.map(keyOf));
  const byFunction = memoised((origin: Run) => {
    const parts = [...ownFailures(origin.result)].flatMap((test) =>
      partsOf(origin, test, roots).map((spec) => ({ test, origin, spec })),
    );
    // A suite's own "a scenario failed" only repeats what its subtests or specs say.
    const isEcho = ({ test, spec }: FailedTest): boolean =>
      spec === undefined && failedSpecs(failureIn(origin, test, roots)).size > 0;
    return groupBy(
      parts.filter((part) => !keys.has(keyOf(part)) && !isEcho(part)),
      ({ test }) => topLevelOf(test),
    );
  });
  return (run, test) => byFunction(run).get(topLevelOf(test)) ?? [];
}

function keyOf({ test, spec }: FailedTest): string {
  return `${test}\n${spec ?? ''}`;
}

function mayHaveBeenCutOff({ subject }: PackageTriage, test: string): boolean {
  return subject.runs.some(({ step }) => step.purpose === 'rest') || failedAtFirst(subject, test);
}

function failedAtFirst({ runs }: PackageEvidence, test: string): boolean {
  return runs.some((run) => isFirstRun(run) && observe(run, topLevelOf(test)) === 'fail');
}

export interface HardFailureInRun {
  failure: HardFailure;
  run: Run;
}

/** The head's first run with a hard failure ends its package's triage, so there is at most one such run. */
export function hardFailuresOf({ subject, policy }: PackageTriage): HardFailureInRun[] {
  const areTestPanicsTriaged = policy.rerunPanics && !policy.streamOnly;
  return subject.runs.flatMap((run) => {
    const { ignores } = MEANINGS[run.step.purpose];
    if (run.step.side !== 'head' || ignores === 'hard failures') return [];
    // A test that passed at first is in a sample only as another's neighbour, and its rare crash counts as little as its rare failure.
    const isNeighbour = (test: string | null): boolean =>
      run.step.purpose === 'replay' && run.step.budget !== undefined && test !== null && !failedAtFirst(subject, test);
    return run.result.hardFailures
      .filter(({ test, isStopped }) => !isStopped && !isNeighbour(test))
      .filter(({ isTestPanic }) => !(isTestPanic && (areTestPanicsTriaged || ignores === 'test panics')))
      .map((failure) => ({ failure, run }));
  });
}
