import type { Evidence, PackageEvidence, Policy, Purpose, Run, Side, Step } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import { shortSha } from '../shared/util/text.js';
import type { Verdict } from '../shared/model/verdict.js';
import { MEANINGS } from './purposes.js';
import { seedFor } from './seeds.js';

/** Why no failure of a package is re-run. */
export type Halt = Pick<Finding, 'reason' | 'overCap' | 'shownAs'>;

export interface PackageState {
  judgements: Judgement[];
  /** Steps that no finding is waiting for: a budget bounds them. */
  checks: Need[];
}

/** One package's evidence, and what it is judged by. */
export interface PackageTriage {
  evidence: Evidence;
  subject: PackageEvidence;
  policy: Policy;
}

/** A failing name, and the run in which it first failed. */
export interface FailedTest {
  test: string;
  origin: Run;
  /** Where the test holds many specs: the one that failed. */
  spec?: string | undefined;
}

export interface Need extends Step {
  /** It may not share its process with other tests. */
  solo?: boolean;
  /** It waits for the first pass to end, so that a failure under load gets a try without it. */
  waits?: boolean;
}

/**
 * What the evidence so far says. With a `need` the verdict is the one that stands if that step is never taken,
 * so asking what to run and asking what to conclude cannot disagree.
 */
export interface Judgement extends Pick<
  Finding,
  'atBase' | 'overCap' | 'shownAs' | 'baseOutput' | 'polluters' | 'samples' | 'quarantine'
> {
  test: string | null;
  origin: Run | null;
  verdict: Verdict;
  reason: string;
  need?: Need;
  spec?: string | undefined;
  /** Replaces the test's own text in the origin run. */
  output?: string;
  /** The run whose failure is shown, if not the origin. */
  shownRun?: Run;
  /** The run at the base whose failure is shown beside it. */
  baseRun?: Run;
}

export type Conclusion = Omit<Judgement, 'test' | 'origin' | 'spec'>;

export function stepFor(
  { policy, subject }: PackageTriage,
  purpose: Purpose,
  side: Side,
  tests: string[] | null,
): Need {
  const { mode = policy.plain ? 'plain' : 'json' } = MEANINGS[purpose];
  const seed = seedFor(subject.runs, tests);
  return { purpose, side, tests, skip: [], plain: mode === 'plain', ...(seed && { seed }) };
}

export function awaiting(need: Need): Conclusion {
  return { verdict: 'unverified', reason: 'the run stopped before it could be checked; run it again', need };
}

export function unverified(reason: string): Conclusion {
  return { verdict: 'unverified', reason };
}

export function atBase({ evidence }: PackageTriage): string {
  return evidence.base ? `at base ${shortSha(evidence.base.sha)}` : 'at the base';
}
