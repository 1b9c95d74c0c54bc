import { unique } from '../model/collections.js';
import type { Run } from '../model/evidence.js';
import { isTopLevel, topLevelOf } from '../model/test-name.js';
import { without } from './compare-failures.js';
import { type Inquiry, type Judgement, stepFor, unverified } from './judgement.js';
import { failedNames, isPass } from './observe.js';

/** What -failfast, a panic or a failure before the benchmarks kept from running has to run before any green. */
export function judgeCutOff(inquiry: Inquiry): Judgement | null {
  const passes = inquiry.subject.runs.filter(isPass);
  const last = passes.at(-1);
  const subject = { test: null, origin: null };
  if (last?.obstacle) {
    return { ...subject, ...unverified(`the tests that were cut off could not be run: ${last.obstacle}`) };
  }
  if (last && !wasCutShort(last, inquiry)) return null;
  const failed = passes.flatMap((run) => failedNames(run.result).map(topLevelOf));
  const skip = unique([...failed, ...passes.flatMap((run) => finishedIn(run, inquiry))]);
  const conclusion = { ...subject, ...unverified('some of its tests were cut off and have not run') };
  const noProgress = last?.step.purpose === 'rest' && without(skip, last.step.skip).length === 0;
  return noProgress
    ? conclusion
    : { ...conclusion, need: { ...stepFor(inquiry, 'rest', 'head', null), skip, solo: true } };
}

function wasCutShort(run: Run, inquiry: Inquiry): boolean {
  if (failedNames(run.result).length === 0) return false;
  return failedFast(run, inquiry) || inquiry.evidence.benchmarks || run.result.hardFailures.length > 0;
}

function failedFast(run: Run, { evidence }: Inquiry): boolean {
  return evidence.failfast && run.step.purpose === 'first';
}

/** Even a passing test may have lost its later iterations, or under -failfast its subtests. */
function finishedIn(run: Run, inquiry: Inquiry): string[] {
  if (inquiry.evidence.iterates && (failedFast(run, inquiry) || !run.result.ranToEnd)) return [];
  if (failedFast(run, inquiry)) return run.result.endedBeforeFailure;
  return run.result.tests
    .filter(({ name, outcome }) => isTopLevel(name) && outcome !== 'unfinished')
    .map(({ name }) => name);
}
