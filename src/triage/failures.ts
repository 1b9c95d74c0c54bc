import type { Run } from '../shared/model/evidence.js';
import type { HardFailure } from '../shared/model/results.js';
import type { PackageTriage, FailedTest } from './judgement.js';
import { isFirstRun, observe, ownFailures, panickedIn } from './observe.js';
import { MEANINGS } from './purposes.js';
import { narrowedRun, partsOf } from './specs.js';

/** The failures that gate the run. A name that passed before it failed in a narrower run is not one. */
export function findFailedTests(triage: PackageTriage): FailedTest[] {
  const { roots } = triage.evidence;
  const failedTests = new Map<string, FailedTest>();
  const earlier: Run[] = [];
  for (const run of triage.subject.runs.filter((candidate) => canReveal(candidate, triage))) {
    for (const test of ownFailures(run.result)) {
      // A test that passed only once it had been cut off has not run after the tests before it.
      const peers = run.step.purpose === 'replay' ? earlier.slice(0, 1) : earlier;
      for (const spec of partsOf(run, test, roots)) {
        const [key, failed] = [`${test}\n${spec ?? ''}`, { test, origin: run, spec }];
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

function canReveal(run: Run, { subject }: PackageTriage): boolean {
  const { side, purpose, skip } = run.step;
  if (side === 'base') return false;
  // Leaving a subtest out can break its siblings, so that counts only where a panic kept them from running at all.
  if (purpose === 'isolate') {
    return skip.some((name) => subject.runs.some((other) => other !== run && panickedIn(other, name)));
  }
  if (purpose === 'replay') return subject.runs.some((other) => other.step.purpose === 'rest');
  return MEANINGS[purpose].revealsFailures === true;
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
    return run.result.hardFailures
      .filter(({ isTestPanic }) => !(isTestPanic && (areTestPanicsTriaged || ignores === 'test panics')))
      .map((failure) => ({ failure, run }));
  });
}
