import { unique, without } from '../shared/util/collections.js';
import type { Run } from '../shared/model/evidence.js';
import { isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { type PackageTriage, type Judgement, stepFor, unverified } from './judgement.js';
import { failedNames, isFirstRun } from './observe.js';

/** What -failfast, a panic or a failure before the benchmarks kept from running has to run before any green. */
export function judgeCutOff(triage: PackageTriage): Judgement | null {
  const passes = triage.subject.runs.filter(isFirstRun);
  const last = passes.at(-1);
  const subject = { test: null, origin: null };
  const notRun = last?.notRun ?? last?.untrusted;
  if (notRun) {
    return { ...subject, ...unverified(`the tests that were cut off could not be run: ${notRun}`) };
  }
  if (last && !wasCutShort(last, triage)) return null;
  const failed = passes.flatMap((run) => failedNames(run.result).map(topLevelOf));
  const skip = unique([...failed, ...passes.flatMap((run) => finishedIn(run, triage))]);
  const conclusion = {
    ...subject,
    ...unverified('some of its tests were cut off and have not run; fix the failure that stops them'),
  };
  const noProgress = last?.step.purpose === 'rest' && without(skip, last.step.skip).length === 0;
  return noProgress
    ? conclusion
    : { ...conclusion, need: { ...stepFor(triage, 'rest', 'head', null), skip, solo: true, waits: true } };
}

function wasCutShort(run: Run, triage: PackageTriage): boolean {
  if (failedNames(run.result).length === 0) return false;
  return failedFast(run, triage) || triage.subject.flags.benchmarks === true || run.result.hardFailures.length > 0;
}

function failedFast(run: Run, { subject }: PackageTriage): boolean {
  return subject.flags.failfast === true && run.step.purpose === 'first';
}

/** Even a passing test may have lost its later iterations, or under -failfast its subtests. */
function finishedIn(run: Run, triage: PackageTriage): string[] {
  if (triage.subject.flags.iterates && (failedFast(run, triage) || !run.result.ranToEnd)) return [];
  if (failedFast(run, triage)) return run.result.endedBeforeFailure;
  return run.result.tests
    .filter(({ name, outcome }) => isTopLevel(name) && outcome !== 'unfinished')
    .map(({ name }) => name);
}
