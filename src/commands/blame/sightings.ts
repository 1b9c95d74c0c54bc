import type { Run } from '../../shared/model/evidence.js';
import type { Tally } from '../../shared/model/report.js';
import { hasPassed, observe, ranNormally } from '../../triage/observe.js';
import { failuresIn, type RunFailure } from '../../triage/run-failures.js';
import { ancestorsOf } from '../../shared/util/test-name.js';
import type { Suspect } from './odds.js';
import { type Attempts, likenessOf } from './same-failure.js';

/** What the runs at one commit showed of one failure. `failed` counts only those that failed in that way. */
export interface Sighting extends Tally, Pick<Suspect, 'state'> {
  passed: number;
  failedOtherwise: number;
  /** The test's first few failures here, of any kind. */
  failures: RunFailure[];
  /** One that is not the one sought. */
  other?: RunFailure;
  /** Why it is untestable, to follow "it". */
  notRun?: string;
}

/** `cut off` is a run that ended, through another test's fault, before this one had a result. */
export type Seen = { failure: RunFailure } | { notRun: string } | 'pass' | 'skip' | 'other' | 'absent' | 'cut off';

const FAILURES_KEPT = 3;

export function noSighting(): Sighting {
  return { failed: 0, runs: 0, passed: 0, failedOtherwise: 0, failures: [] };
}

export function seenIn(run: Run, sought: RunFailure, roots: readonly string[]): Seen {
  const { test, spec } = sought;
  if (run.absent) return 'absent';
  if (run.notRun) return { notRun: `cannot be run: ${run.notRun}` };
  const failure = failuresIn(run, roots).find((one) => one.test === test && one.spec === spec);
  if (failure) return run.untrusted ? { notRun: `may fail only because ${run.untrusted}` } : { failure };
  if (run.result.hardFailures.some(({ verdict }) => verdict === 'build')) return { notRun: 'does not build' };
  if (test === null) {
    const mayBeHidden = followsPassingTests(sought) && !hasPassed(run.result);
    return mayBeHidden ? { notRun: 'has a failing test, which can hide a failure of TestMain' } : 'pass';
  }
  const outcomes = [test, ...ancestorsOf(test)].map((name) => observe(run, name));
  if (outcomes[0] === 'pass') return 'pass';
  if (outcomes[0] === 'fail') return spec === undefined ? 'other' : 'pass';
  if (outcomes.includes('skip')) return 'skip';
  if (!ranNormally(run)) return 'cut off';
  return outcomes.includes('fail') ? 'other' : 'absent';
}

/** As a leak check in TestMain does, which says nothing once a test has failed. */
function followsPassingTests({ run: { result } }: RunFailure): boolean {
  return result.tests.length > 0 && result.tests.every(({ outcome }) => outcome === 'pass' || outcome === 'skip');
}

/** Only a second failure at a commit shows whether a number in its first is steady there. */
export function needsSecondFailure(
  sighting: Sighting,
  seen: Seen[],
  sought: Attempts,
  roots: readonly string[],
): boolean {
  const [judged, ...others] = [...sighting.failures, ...failuresAmong(seen)];
  if (!judged || others.length > 0 || sighting.failures.length > 0) return false;
  return likenessOf(sought, { judged, others }, roots) === 'unsteady';
}

export function withSeen(before: Sighting, seen: Seen[], sought: Attempts, roots: readonly string[]): Sighting {
  const sighting = { ...before, failures: [...before.failures, ...failuresAmong(seen)].slice(0, FAILURES_KEPT) };
  for (const one of seen) {
    if (typeof one === 'object' && 'failure' in one) {
      const isSame = likenessOf(sought, { judged: one.failure, others: sighting.failures }, roots) === 'same';
      if (isSame) sighting.failed++;
      else [sighting.other, sighting.failedOtherwise] = [sighting.other ?? one.failure, sighting.failedOtherwise + 1];
    } else if (typeof one === 'object' || one === 'cut off' || one === 'absent') {
      // A commit at which the test has had a result stays testable.
      if (sighting.runs > 0) continue;
      sighting.state = one === 'absent' ? one : 'untestable';
      if (one !== 'absent') {
        sighting.notRun = one === 'cut off' ? 'crashes or hangs before the test ends' : one.notRun;
      }
      continue;
    }
    sighting.state = undefined;
    sighting.runs++;
    if (one === 'pass') sighting.passed++;
  }
  return sighting;
}

export function failuresAmong(seen: Seen[]): RunFailure[] {
  return seen.flatMap((one) => (typeof one === 'object' && 'failure' in one ? one.failure : []));
}
