import type { Failure } from './failure/complaint.js';
import { failedSpecs, ofSpec, passedIn } from './failure/specs.js';
import type { Run } from '../shared/model/evidence.js';
import type { Outcome } from '../shared/model/results.js';
import { isGreenVerdict } from '../shared/model/verdict.js';
import { failureIn, withFailure } from './complaints.js';
import type { FailedTest, Judgement, PackageTriage } from './judgement.js';
import { ownFailures, testIn } from './observe.js';

// One Go test can hold many specs. Each is judged as a test is, on runs in which the test stands for that spec alone.

/** The parts of a test's failure that are judged apart: each spec, and as `undefined` what belongs to none. */
export function partsOf(run: Run, test: string, roots: readonly string[]): (string | undefined)[] {
  const failure = failureIn(run, test, roots);
  const specs = [...failedSpecs(failure)];
  return specs.length === 0 || ofSpec(failure, null).complaints.length > 0 ? [...specs, undefined] : specs;
}

/** The evidence as it bears on one failure. For a test without specs that is the evidence itself. */
export function narrowedTo(triage: PackageTriage, failed: FailedTest): [PackageTriage, FailedTest] {
  const { subject, evidence } = triage;
  const runs = subject.runs.map((run) => narrowedRun(run, failed, evidence.roots));
  if (runs.every((run, at) => run === subject.runs[at])) return [triage, failed];
  const origin = runs[subject.runs.indexOf(failed.origin)] ?? failed.origin;
  return [
    { ...triage, subject: { ...subject, runs } },
    { ...failed, origin },
  ];
}

export function narrowedRun(run: Run, { test, origin, spec }: FailedTest, roots: readonly string[]): Run {
  const result = testIn(run, test);
  const isOwn = result?.outcome === 'fail' && ownFailures(run.result).has(test);
  if (!result || !(isOwn || (result.outcome === 'pass' && spec !== undefined))) return run;
  const failure = failureIn(run, test, roots);
  if (!failure.suite && (spec === undefined || !isOwn)) return run;
  const outcome = outcomeOf(spec, failure, failureIn(origin, test, roots), isOwn);
  // What the base shows beyond untrusted is that it fails in another way.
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

/** A suite's own "a scenario failed" adds nothing to the findings about its specs. */
export function withoutEchoes(judgements: Judgement[]): Judgement[] {
  const keyOf = ({ test, verdict, quarantine }: Judgement): string =>
    `${test} ${quarantine ? 'quarantined' : isGreenVerdict(verdict) ? verdict : 'red'}`;
  const told = new Set(judgements.filter(({ spec }) => spec !== undefined).map(keyOf));
  return judgements.filter((judgement) => judgement.spec !== undefined || !told.has(keyOf(judgement)));
}
