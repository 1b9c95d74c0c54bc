import type { Evidence, PackageEvidence, Policy, Purpose, Run } from '../shared/model/evidence.js';
import { isGreenVerdict } from '../shared/model/verdict.js';
import { lazy, memoised, sum } from '../shared/util/collections.js';
import { printsOfPasses } from './complaints.js';
import { type Halt, judgePackage, type PackageState } from './judge-package.js';
import type { Judgement } from './judgement.js';
import { failedFunctions } from './observe.js';
import { unquarantinedFunctions } from './quarantine.js';
import { alignNames } from './subtest-names.js';

export interface JudgedPackage extends PackageState {
  subject: PackageEvidence;
  /** Those of its runs that count. */
  runs: Run[];
}

/** A package is judged again only when its evidence has grown, so that triage takes time in step with the failures. */
const known = new WeakMap<PackageEvidence, { key: string; policy: Policy; judged: JudgedPackage }>();

const functionsFailedIn = memoised((run: Run) => failedFunctions([run]).length);

/** Quarantined tests are expected to fail, so they use up none of the cap. */
function failuresIn(subject: PackageEvidence, purpose: Purpose): number {
  const hasQuarantine = subject.rules?.some(({ quarantine }) => quarantine);
  const runs = subject.runs.filter(({ step }) => step.purpose === purpose);
  return sum(runs.map((run) => (hasQuarantine ? unquarantinedFunctions(subject, run).length : functionsFailedIn(run))));
}

/** The state of each package, in the order of `evidence.packages`. */
export function judgePackages(evidence: Evidence, policy: Policy): JudgedPackage[] {
  const firstRuns = evidence.packages.flatMap(({ runs }) => (runs[0]?.step.purpose === 'first' ? runs[0] : []));
  const failures = sum(evidence.packages.map((subject) => failuresIn(subject, 'first')));
  const haltOfAll = haltBy(firstRuns, failures, policy);
  const judged = evidence.packages.map((subject) => {
    const haltOfRun = haltByUser(evidence, subject, policy) ?? haltOfAll;
    // Only the first pass speaks for other packages: which later run ends first must not matter.
    const halt = haltOfRun ?? haltBy([], failures + failuresIn(subject, 'rest'), policy);
    const key = `${subject.runs.length} ${halt?.reason} ${evidence.base?.sha}`;
    const earlier = known.get(subject);
    if (earlier?.key === key && earlier.policy === policy) return earlier.judged;
    // Re-runs that began before the halt was known count for nothing.
    const kept: Purpose[] = haltOfRun ? ['first', 'baseline'] : ['first', 'rest', 'baseline'];
    const runs = alignNames(subject).filter(({ step }) => !halt || kept.includes(step.purpose));
    const harmlessPrints = lazy(() => printsOfPasses(runs, evidence.roots));
    const triage = { evidence, subject: { ...subject, runs }, policy, harmlessPrints };
    const state = { subject, runs, ...judgePackage(triage, halt) };
    known.set(subject, { key, policy, judged: state });
    return state;
  });
  return honourFailfast(judged, evidence);
}

function haltByUser({ stoppedAt }: Evidence, subject: PackageEvidence, { firstPassOnly }: Policy): Halt | null {
  if (stoppedAt) return { reason: `not re-run after --max-fails=${stoppedAt}`, shownAs: 'failed' };
  // Where only quarantined tests failed the package may be green, and so needs the checks that come before a green.
  const isRed = firstPassOnly && failuresIn(subject, 'first') > 0;
  return isRed ? { reason: 'not re-run or compared', shownAs: 'failed' } : null;
}

function haltBy(firstRuns: Run[], failures: number, policy: Policy): Halt | null {
  if (policy.streamOnly) {
    return { reason: 'failed; a stream from --stdin cannot be re-run or compared, so let gotriage start go test' };
  }
  const hasRace = firstRuns.some(({ result }) => result.hardFailures.some(({ verdict }) => verdict === 'race'));
  if (policy.abortOnRace && hasRace) {
    return { reason: 'not re-run, because a data race stops all re-runs; fix that first' };
  }
  const { maxFailures: cap } = policy;
  if (cap === 0 || failures <= cap) return null;
  return {
    reason: `not re-run: more tests failed than --rerun-failed-max-failures=${cap}; fix some, or raise it`,
    overCap: cap,
  };
}

/** The user asked to stop at the first failure, so the rest begins only if nothing else keeps the run red. */
function honourFailfast(judged: JudgedPackage[], { packages, problems }: Evidence): JudgedPackage[] {
  const isRest = ({ needs = [] }: Judgement): boolean => needs.some(({ purpose }) => purpose === 'rest');
  if (!packages.some(({ flags }) => flags.failfast)) return judged;
  const hasBegun = packages.some(({ runs }) => runs.some(({ step }) => step.purpose === 'rest'));
  const isRed = judged.some(({ judgements }) =>
    judgements.some((one) => !isRest(one) && !isGreenVerdict(one.verdict) && !one.quarantine),
  );
  if (hasBegun || (!isRed && problems.length === 0)) return judged;
  return judged.map((state) => ({ ...state, judgements: state.judgements.filter((one) => !isRest(one)) }));
}
