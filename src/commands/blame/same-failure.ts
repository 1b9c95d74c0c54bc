import { newComplaints } from '../../triage/failure/compare.js';
import type { Failure } from '../../triage/failure/complaint.js';
import { compileErrorIn } from '../../triage/failure/hard.js';
import type { Run } from '../../shared/model/evidence.js';
import { complaintsOf, type RunFailure } from '../../triage/run-failures.js';
import { compareRuns } from '../../triage/same-failure.js';
import { narrowedRun } from '../../triage/specs.js';

/** A failure, and others of the same test at the same commit, which show what varies by itself. */
export interface Attempts {
  judged: RunFailure;
  others: readonly RunFailure[];
}

/** `unsteady` is different, but another failure at either commit could show that to be chance. */
export type Likeness = 'same' | 'different' | 'unsteady';

/** Whether an older commit's failure of a test is the one that is sought. */
export function likenessOf(sought: Attempts, older: Attempts, roots: readonly string[]): Likeness {
  const { test, hard } = sought.judged;
  if (hard?.verdict !== older.judged.hard?.verdict) return 'different';
  if (hard || test === null) return isSameHardFailure(sought, older, roots) ? 'same' : 'different';
  const runOf = ({ run, spec }: RunFailure): Run => narrowedRun(run, { test, origin: run, spec }, roots);
  const othersOf = ({ judged, others }: Attempts): Run[] =>
    others.filter((one) => one !== judged && !one.hard).map(runOf);
  const [head, base] = [runOf(sought.judged), runOf(older.judged)];
  const sameness = compareRuns({ test, head, base, otherHeads: othersOf(sought), otherBases: othersOf(older), roots });
  // Where too much was printed to compare, that it fails is all there is to go by.
  return sameness === 'too long' ? 'same' : sameness;
}

function isSameHardFailure(sought: Attempts, older: Attempts, roots: readonly string[]): boolean {
  const [own, other] = [sought.judged.hard, older.judged.hard];
  // Where the time runs out is chance.
  if (own?.verdict === 'timeout') return true;
  if (own?.verdict === 'build') {
    const error = compileErrorIn(own.output);
    return error ? Boolean(other?.output.includes(error.message)) : compileErrorIn(other?.output ?? '') === null;
  }
  const read = ({ judged, others }: Attempts): Failure[] =>
    [judged, ...others.filter((one) => one !== judged)].flatMap((one) => {
      const failure = complaintsOf(one, roots);
      return failure ? withoutCallers(failure) : [];
    });
  const [head, base] = [read(sought), read(older)];
  const [[judged], [against]] = [head, base];
  if (!judged || !against) return judged === against && own?.reason === other?.reason;
  return newComplaints({ judged, against, head, base }).length === 0;
}

/** Over many commits the lines of a stack get edited, while the crash stays the same. */
function withoutCallers(failure: Failure): Failure {
  const complaints = failure.complaints.map((complaint) => ({
    ...complaint,
    sites: complaint.sites.filter((site) => failure.lines[site]).slice(0, 1),
  }));
  return { ...failure, complaints };
}
