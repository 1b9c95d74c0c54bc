import { type Comparison, mayBeChance, newComplaints } from './failure/compare.js';
import type { Failure } from './failure/complaint.js';
import type { Run } from '../shared/model/evidence.js';
import { failureIn } from './complaints.js';
import { isFirstRun, ownFailures } from './observe.js';

/** `unsteady` is different, but in a way that more attempts could show to be chance. */
export type Sameness = 'same' | 'different' | 'unsteady' | 'too long';

export interface RunComparison {
  test: string;
  /** The two runs to compare. The test failed in both. */
  head: Run;
  base: Run;
  /** Each side's other failing runs, in their order. They show what varies by itself. */
  otherHeads?: readonly Run[];
  otherBases?: readonly Run[];
  /** The folders in which tests ran. */
  roots: readonly string[];
}

/** Whether each complaint of a test on the head matches one at the base, which may be any other commit. */
export function compareRuns({ test, head, base, otherHeads = [], otherBases = [], roots }: RunComparison): Sameness {
  const read = (run: Run): Failure => failureIn(run, test, roots);
  const [judged, against] = [read(head), read(base)];
  if (judged.isClipped || against.isClipped) return 'too long';
  // Where only its subtests fail at the base, a failure of its own is new, whatever it logs.
  if (ownFailures(head.result).has(test) && !ownFailures(base.result).has(test)) return 'different';
  // Saying nothing, or only what goes before the base's complaint, is a subset of that failure and yet another one. A
  // first pass may have filed its prints elsewhere, so there the later runs decide.
  const lacks = (says: (failure: Failure) => boolean): boolean =>
    !says(judged) &&
    says(against) &&
    !(isFirstRun(head) && (head.result.failuresOnly || otherHeads.some((run) => says(read(run)))));
  if (lacks(speaks) || lacks(mayComplain)) return 'different';
  const comparison: Comparison = {
    judged,
    against,
    head: (otherHeads.includes(head) ? otherHeads : [head, ...otherHeads]).map(read),
    base: (otherBases.includes(base) ? otherBases : [base, ...otherBases]).map(read),
  };
  const fresh = newComplaints(comparison);
  if (fresh.length === 0) return 'same';
  return mayBeChance(fresh, comparison) ? 'unsteady' : 'different';
}

function speaks({ complaints }: Failure): boolean {
  return complaints.length > 0;
}

/** It says more than prints and logs. */
function mayComplain({ complaints, lines, isGuess }: Failure): boolean {
  return !isGuess || complaints.some(({ sites: [site] }) => site !== undefined && lines[site]?.call !== 'log');
}
