import type { Evidence, PackageEvidence, Policy, Run, Side, Step } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import type { HardVerdict } from '../shared/model/verdict.js';
import { shortSha } from '../shared/util/text.js';
import { seedFor } from './seeds.js';
import { MEANINGS } from './steps.js';

/** A failing name, and the run in which it first failed. */
export interface FailedTest {
  test: string;
  origin: Run;
  /** Where the test holds many specs: the one that failed. */
  spec?: string | undefined;
}

/** One package's evidence, and what it is judged by. */
export interface PackageTriage {
  evidence: Evidence;
  subject: PackageEvidence;
  policy: Policy;
  /** What the tests print when the package runs without those that fail. It is no complaint. */
  harmlessPrints(): ReadonlySet<string>;
}

/** A step that could change a verdict. One with a `budget` is taken only if that has room. */
export interface Need extends Step {
  /** It may not share its process with other tests. */
  solo?: boolean;
  /** It waits for the first pass to end, so that a failure under load gets a try without it. */
  waits?: boolean;
  /** What one process should take: for this test, and for starting and whatever else it runs. */
  seconds?: { own: number; shared: number };
  /** For the live line, as in "failed 2 of 12 runs here". */
  progress?: string;
}

/**
 * What the evidence so far says. The verdict is the one that stands if its `needs` are never run, so asking what to run
 * and asking what to conclude cannot disagree.
 */
export interface Ruling extends Pick<
  Finding,
  'verdict' | 'reason' | 'atBase' | 'overCap' | 'shownAs' | 'baseOutput' | 'polluters' | 'quarantine'
> {
  needs?: Need[];
  /** Replaces the test's own text in the origin run. */
  output?: string;
  /** The run whose failure is shown, if not the origin. */
  shownRun?: Run;
  /** The run at the base whose failure is shown beside it. */
  baseRun?: Run | undefined;
}

/** A ruling on one test, or with a null `test` on its package. */
export interface Judgement extends Ruling, Pick<Finding, 'samples' | 'replays'> {
  test: string | null;
  origin: Run | null;
  spec?: string | undefined;
}

export function unverified(reason: string): Ruling {
  return { verdict: 'unverified', reason };
}

export function awaiting(need: Need): Ruling {
  return { ...unverified('the run stopped before it could be checked; run it again'), needs: [need] };
}

/** Adds to a ruling's reason, and to the steps that could still change it. */
export function amend(ruling: Ruling, remark: string | null, needs: Need[] = []): Ruling {
  const reason = remark === null ? ruling.reason : `${ruling.reason}; ${remark}`;
  return { ...ruling, reason, needs: [...(ruling.needs ?? []), ...needs] };
}

export function isPending({ needs = [] }: Ruling): boolean {
  return needs.some(({ budget }) => !budget);
}

export function aboutPackage(ruling: Ruling, origin: Run | null = null): Judgement {
  return { test: null, origin, ...ruling };
}

export function atBase({ evidence }: Pick<PackageTriage, 'evidence'>): string {
  return evidence.base ? `at base ${shortSha(evidence.base.sha)}` : 'at the base';
}

/** A step for some functions of the package, or with null all, under the seed with which they first failed. */
export function stepFor(
  { policy, subject }: PackageTriage,
  purpose: Step['purpose'],
  side: Side,
  tests: string[] | null,
): Need {
  const { mode = policy.plain ? 'plain' : 'json' } = MEANINGS[purpose];
  const seed = seedFor(subject.runs, tests);
  return { purpose, side, tests, skip: [], plain: mode === 'plain', ...(seed && { seed }) };
}

/** Each reads on from "its package". */
export const HARD_FAILURES: Record<HardVerdict, string> = {
  build: 'does not build',
  timeout: 'times out',
  crash: 'crashes',
  race: 'has a data race',
};
