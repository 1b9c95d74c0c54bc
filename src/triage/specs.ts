import type { Run } from '../shared/model/evidence.js';
import type { Outcome } from '../shared/model/results.js';
import { isGreenVerdict } from '../shared/model/verdict.js';
import { memoised, remembered } from '../shared/util/collections.js';
import { isBelow } from '../shared/util/test-name.js';
import { failureIn, withFailure } from './complaints.js';
import { failedSpecs, type Failure, ofSpec, passedIn } from './failure/complaint.js';
import type { FailedTest, Judgement } from './judgement.js';
import { ownFailures, testIn } from './observe.js';

// One Go test can hold many specs. Each is judged as a test is, on runs in which the test stands for that spec alone.

/** The parts of a test's failure that are judged apart: each spec, and as `undefined` what belongs to none. */
export function partsOf(run: Run, test: string, roots: readonly string[]): (string | undefined)[] {
  const failure = failureIn(run, test, roots);
  const specs = [...failedSpecs(failure)];
  return specs.length === 0 || ofSpec(failure, null).complaints.length > 0 ? [...specs, undefined] : specs;
}

const narrowings = memoised<Run, Map<string, Run>>(() => new Map());

/** A run as it bears on one failure. For a test without specs that is the run itself. */
export function narrowedRun(run: Run, failed: FailedTest, roots: readonly string[]): Run {
  return remembered(narrowings(run), `${failed.test}\n${failed.spec}`, () => narrow(run, failed, roots));
}

function narrow(run: Run, { test, origin, spec }: FailedTest, roots: readonly string[]): Run {
  const result = testIn(run, test);
  const isOwn = result?.outcome === 'fail' && ownFailures(run.result).has(test);
  if (!result || !(isOwn || (result.outcome === 'pass' && spec !== undefined))) return run;
  const failure = failureIn(run, test, roots);
  if (!failure.suite && (spec === undefined || !isOwn)) return run;
  const outcome = outcomeOf(spec, failure, failureIn(origin, test, roots), isOwn);
  // All that the base shows for sure is that it fails in another way.
  if (run.step.side === 'base' && (outcome === 'unfinished' || (outcome === 'pass' && spec === undefined))) return run;
  const narrowed = withFailure(result, outcome, ofSpec(failure, spec ?? null));
  return { ...run, result: { ...run.result, tests: run.result.tests.map((one) => (one === result ? narrowed : one)) } };
}

function outcomeOf(spec: string | undefined, failure: Failure, first: Failure, hasFailed: boolean): Outcome {
  if (spec !== undefined) {
    return failedSpecs(failure).has(spec) ? 'fail' : passedIn(failure, spec, first, hasFailed) ? 'pass' : 'unfinished';
  }
  const isOnlySpecs = failedSpecs(failure).size > 0 && ofSpec(failure, null).complaints.length === 0;
  return hasFailed && !isOnlySpecs ? 'fail' : 'pass';
}

/** A suite's own "a scenario failed" adds nothing to the findings about its specs, nor an old failure of a parent. */
export function withoutEchoes(judgements: Judgement[]): Judgement[] {
  const keyOf = ({ test, verdict, quarantine }: Judgement): string =>
    `${test} ${quarantine ? 'quarantined' : isGreenVerdict(verdict) ? verdict : 'red'}`;
  const told = new Set(judgements.filter(({ spec }) => spec !== undefined).map(keyOf));
  const isOldParent = ({ test, origin, verdict }: Judgement): boolean =>
    verdict === 'inherited' && origin?.step.skip.some((name) => isBelow(name, test ?? '')) === true;
  return judgements.filter((one) => one.spec !== undefined || !(told.has(keyOf(one)) || isOldParent(one)));
}
