import { groupBy, memoised } from '../../shared/util/collections.js';
import type { Failure } from './complaint.js';

/** The specs that failed, in the order of their complaints. */
export const failedSpecs: (failure: Failure) => Set<string> = memoised(
  ({ complaints }: Failure) => new Set(complaints.flatMap(({ spec }) => spec ?? [])),
);

const bySpec = memoised(({ complaints }: Failure) => groupBy(complaints, ({ spec }) => spec ?? null));

/** Only one spec's complaints, or with null those that belong to no spec. */
export function ofSpec(failure: Failure, spec: string | null): Failure {
  return { ...failure, complaints: bySpec(failure).get(spec) ?? [] };
}

/**
 * Suites do not name the specs that pass. So a spec that failed in one attempt has passed in another only if that one
 * ran to its end, and cannot have skipped it or stopped short of it.
 */
export function passedIn(other: Failure, spec: string, failing: Failure, hasFailed: boolean): boolean {
  if (!other.suite || failedSpecs(other).has(spec)) return false;
  // Another seed is another order, in which what polluted the spec may come after it.
  if (other.seed?.value !== failing.seed?.value) return false;
  const [notRun, notRunBefore] = [other.suite.notRun, failing.suite?.notRun];
  // The test's own t.Fatal can stop it short of a spec, as another spec can.
  const failsNoOther = !hasFailed || [...bySpec(other).keys()].every((name) => bySpec(failing).has(name));
  if (notRun === undefined || notRunBefore === undefined) return failsNoOther;
  return notRun === 0 || notRun < notRunBefore || (notRun === notRunBefore && failsNoOther);
}
