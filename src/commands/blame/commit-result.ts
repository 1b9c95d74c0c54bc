import type { Run } from '../../shared/model/evidence.js';
import type { Tally } from '../../shared/model/report.js';
import type { HardFailure } from '../../shared/model/results.js';
import { ancestorsOf } from '../../shared/util/test-name.js';
import { shorten } from '../../shared/util/text.js';
import { newComplaints } from '../../triage/failure/compare.js';
import type { Failure } from '../../triage/failure/complaint.js';
import { compileErrorIn } from '../../triage/failure/hard.js';
import { hasPassed, observe, ranNormally, ranNothing } from '../../triage/observe.js';
import { complaintsOf, failuresIn, type RunFailure } from '../../triage/describe.js';
import { compareRuns } from '../../triage/same-failure.js';
import { narrowedRun } from '../../triage/specs.js';
import type { Suspect } from './odds.js';

/** What the runs at one commit showed of one failure. `failed` counts only those that failed in that way. */
export interface CommitResult extends Tally, Pick<Suspect, 'state'> {
  passed: number;
  failedOtherwise: number;
  /** The test's first few failures here, of any kind. */
  failures: RunFailure[];
  /** One that is not the one sought. */
  other?: RunFailure;
  /** Why it is untestable, to follow "it". */
  notRun?: string;
}

export type TestOutcome = { failure: RunFailure } | NotRun | 'pass' | 'skip' | 'other' | 'absent';

/** A run that shows nothing of the test. */
interface NotRun {
  /** Why, to follow "it". */
  notRun: string;
  /** `cut off`: it ended before the test had a result. `lack`: it did not have a file that the test may read. */
  kind?: 'cut off' | 'lack';
}

const FAILURES_KEPT = 3;
const LONGEST_CAUSE = 200;

export function noResult(): CommitResult {
  return { failed: 0, runs: 0, passed: 0, failedOtherwise: 0, failures: [] };
}

export function readOutcome(run: Run, sought: RunFailure, roots: readonly string[]): TestOutcome {
  const { test, spec } = sought;
  if (run.absent) return 'absent';
  if (run.notRun) return { notRun: `cannot be run: ${run.notRun}` };
  const failure = failuresIn(run, roots).find((one) => one.test === test && one.spec === spec);
  if (run.untrusted) return { notRun: `may ${failure ? 'fail' : 'pass'} only because ${run.untrusted}`, kind: 'lack' };
  if (failure) return { failure };
  const unbuilt = run.result.hardFailures.find(({ verdict }) => verdict === 'build');
  if (unbuilt) return { notRun: `does not build: ${quoteCause(unbuilt)}` };
  if (test === null) {
    const mayBeHidden = followsPassingTests(sought) && !hasPassed(run.result);
    return mayBeHidden ? { notRun: 'has a failing test, which can hide a failure of TestMain' } : 'pass';
  }
  const outcomes = [test, ...ancestorsOf(test)].map((name) => observe(run, name));
  if (outcomes[0] === 'pass') return 'pass';
  if (outcomes[0] === 'fail') return spec === undefined ? 'other' : 'pass';
  if (outcomes.includes('skip')) return 'skip';
  if (!ranNormally(run)) return { notRun: describeCutOff(run), kind: 'cut off' };
  // A TestMain that gives up with exit 0 says nothing of whether the commit has the test.
  if (ranNothing(run.result)) return { notRun: 'exits with 0 before any test' };
  return outcomes.includes('fail') ? 'other' : 'absent';
}

export function isNotRun(outcome: TestOutcome): outcome is NotRun {
  return typeof outcome === 'object' && 'notRun' in outcome;
}

export function isCutOff(outcome: TestOutcome): boolean {
  return isNotRun(outcome) && outcome.kind === 'cut off';
}

function describeCutOff({ result: { hardFailures } }: Run): string {
  const [hard] = hardFailures;
  if (!hard) return 'ends before the test does';
  return `${hard.verdict === 'timeout' ? 'hangs' : 'exits'} before the test ends: ${quoteCause(hard)}`;
}

/** The line of the output that says most, such as a panic, or "flag provided but not defined: -nightly". */
function quoteCause({ verdict, reason, output }: HardFailure): string {
  const error = verdict === 'build' && compileErrorIn(output);
  if (error) return shorten(`${error.path}:${error.line}: ${error.message}`, LONGEST_CAUSE);
  const lines = output.split('\n').filter((line) => line.trim() !== '' && !/^(#|FAIL\b|=== |exit status )/.test(line));
  // A binary that refuses a flag says so first, and a program that gives up says why last.
  const telling = lines.find((line) => /^(panic: |fatal error: |flag |invalid .* flag )/.test(line));
  return shorten((telling ?? (verdict === 'build' ? lines[0] : lines.at(-1)) ?? reason).trim(), LONGEST_CAUSE);
}

/** As a leak check in TestMain does, which says nothing once a test has failed. */
function followsPassingTests({ run: { result } }: RunFailure): boolean {
  return result.tests.length > 0 && result.tests.every(({ outcome }) => outcome === 'pass' || outcome === 'skip');
}

/** Only a second failure at a commit shows whether a number in its first is steady there. */
export function needsSecondFailure(
  result: CommitResult,
  outcomes: TestOutcome[],
  sought: Attempts,
  roots: readonly string[],
): boolean {
  const [judged, ...others] = [...result.failures, ...failuresAmong(outcomes)];
  if (!judged || others.length > 0 || result.failures.length > 0) return false;
  return compareFailures(sought, { judged, others }, roots) === 'unsteady';
}

export function addOutcomes(
  before: CommitResult,
  outcomes: TestOutcome[],
  sought: Attempts,
  roots: readonly string[],
): CommitResult {
  const result = { ...before, failures: [...before.failures, ...failuresAmong(outcomes)].slice(0, FAILURES_KEPT) };
  for (const one of outcomes) {
    if (typeof one === 'object' && 'failure' in one) {
      const isSame = compareFailures(sought, { judged: one.failure, others: result.failures }, roots) === 'same';
      if (isSame) {
        result.failed++;
      } else {
        result.other ??= one.failure;
        result.failedOtherwise++;
      }
    } else if (typeof one === 'object' || one === 'absent') {
      // A commit at which the test has had a result stays testable.
      if (result.runs > 0) continue;
      result.state = one === 'absent' ? one : 'untestable';
      if (one !== 'absent') result.notRun = one.notRun;
      continue;
    }
    result.state = undefined;
    result.runs++;
    if (one === 'pass') result.passed++;
  }
  return result;
}

export function failuresAmong(outcomes: TestOutcome[]): RunFailure[] {
  return outcomes.flatMap((one) => (typeof one === 'object' && 'failure' in one ? one.failure : []));
}

/** A failure, and others of the same test at the same commit, which show what varies by itself. */
export interface Attempts {
  judged: RunFailure;
  others: readonly RunFailure[];
}

/** `unsteady` is different, but another failure at either commit could show that to be chance. */
type Likeness = 'same' | 'different' | 'unsteady';

/** Whether an older commit's failure of a test is the one that is sought. */
export function compareFailures(sought: Attempts, older: Attempts, roots: readonly string[]): Likeness {
  const { test, hard } = sought.judged;
  if (hard?.verdict !== older.judged.hard?.verdict) return 'different';
  if (hard || test === null) return isSameHardFailure(sought, older, roots) ? 'same' : 'different';
  const runOf = ({ run, spec }: RunFailure): Run => narrowedRun(run, { test, origin: run, spec }, roots);
  const othersOf = ({ judged, others }: Attempts): Run[] =>
    others.filter((one) => one !== judged && !one.hard).map(runOf);
  const head = runOf(sought.judged);
  const base = runOf(older.judged);
  const sameness = compareRuns({ test, head, base, otherHeads: othersOf(sought), otherBases: othersOf(older), roots });
  // Where too much was printed to compare, that it fails is all there is to go by.
  return sameness === 'too long' ? 'same' : sameness;
}

function isSameHardFailure(sought: Attempts, older: Attempts, roots: readonly string[]): boolean {
  const own = sought.judged.hard;
  const other = older.judged.hard;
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
  const head = read(sought);
  const base = read(older);
  const [judged] = head;
  const [against] = base;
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
