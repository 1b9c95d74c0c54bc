import type { LoggedCommit } from '../../git/log.js';
import type { Run } from '../../shared/model/evidence.js';
import type { RunFailure } from '../../triage/describe.js';
import {
  addOutcomes,
  type Attempts,
  type CommitResult,
  compareFailures,
  failuresAmong,
  isCutOff,
  isNotRun,
  needsSecondFailure,
  noResult,
  readOutcome,
  type TestOutcome,
} from './commit-result.js';
import { nextMove, type Range } from './next-move.js';
import type { Suspect } from './odds.js';

/** What runs with the test: other failing tests, nothing, or its whole package. */
type RunsWith = 'shared' | 'alone' | 'package';

export interface Visit {
  sha: string;
  runs: number;
  runsWith: RunsWith;
}

/** A line of first parents, newest first. */
export interface Line {
  commits: LoggedCommit[];
  /** For each commit, its files that can reach the package. */
  reaching: string[][];
  /** Where the culprit is thought to lie. */
  likely: ReadonlySet<string>;
}

/** Runs at the start in which the test does not fail again, before it is tried with its whole package. */
const TRIES_WITHOUT_PACKAGE = 2;
/** A test that has not failed again after so many runs at the start is given up. */
export const MOST_TRIES_AT_START = 200;

/** The evidence about one failure, and what to run next to find where it began. */
export class Trace {
  /** The processes that have run the test. */
  runs: number = 1;
  /** Null until the failure has come again at the start, which shows how it has to be run. */
  runsWith: RunsWith | null = null;
  /** From when it is set, the search is for the first commit where the test fails in any way. */
  countsAnyFailure: boolean = false;
  /** Commits at which the test has to fail too, before an older one is named. */
  readonly laterFixes = new Set<string>();
  /** Why the runs at the start show nothing, if they do not. It follows "it". */
  notRunAtStart: string | undefined;
  private sought: Attempts;
  private isCutOff: boolean;
  private readonly results = new Map<string, CommitResult>();
  private readonly tries = { narrow: 0, package: 0 };

  constructor(
    readonly failure: RunFailure,
    readonly start: string,
    private readonly roots: readonly string[],
  ) {
    this.sought = { judged: failure, others: [failure] };
    // It would end the process for the tests that it shares one with.
    this.isCutOff = failure.hard !== undefined;
    this.results.set(start, { ...noResult(), failed: 1, runs: 1, failures: [failure] });
  }

  at(sha: string | undefined): CommitResult {
    return this.results.get(sha ?? '') ?? noResult();
  }

  get commitsTried(): number {
    return this.results.size;
  }

  get hasEverPassed(): boolean {
    return [...this.results.values()].some(({ passed }) => passed > 0);
  }

  /** What its next run is to run with. */
  get wants(): RunsWith {
    const { narrow, package: whole } = this.tries;
    const needsPackage = this.runsWith
      ? this.runsWith === 'package'
      : this.failure.test === null || (narrow >= TRIES_WITHOUT_PACKAGE && whole * 2 < narrow);
    return needsPackage ? 'package' : this.isCutOff ? 'alone' : 'shared';
  }

  next(line: Line): Visit | Range {
    if (this.runsWith === null) return { sha: this.start, runs: 1, runsWith: this.wants };
    const move = nextMove(this.suspectsIn(line));
    return 'answer' in move
      ? move.answer
      : { sha: line.commits[move.at]?.sha ?? '', runs: move.runs, runsWith: this.wants };
  }

  suspectsIn({ commits, reaching, likely }: Line): Suspect[] {
    return commits.map(({ sha }, at) => {
      const { failed: inThisWay, failedOtherwise, runs, state } = this.at(sha);
      const failed = inThisWay + (this.countsAnyFailure ? failedOtherwise : 0);
      const reaches = Boolean(reaching[at]?.length);
      return { failed, runs, state, reaches, isLikely: likely.has(sha), mayFix: this.laterFixes.has(sha) };
    });
  }

  /** Whether these runs cannot be judged without more at the same commit. */
  needsMore({ sha }: Visit, runs: Run[]): boolean {
    if (this.runsWith === null || this.countsAnyFailure) return false;
    return needsSecondFailure(this.at(sha), this.readOutcomes(runs), this.sought, this.roots);
  }

  record({ sha, runsWith }: Visit, runs: Run[]): void {
    this.runs += runs.length;
    let outcomes = this.readOutcomes(runs);
    if (runsWith === 'shared' && outcomes.some(isCutOff)) {
      this.isCutOff = true;
      outcomes = outcomes.filter((one) => !isCutOff(one));
    }
    if (this.runsWith === null) this.reproduce(runsWith, outcomes);
    else this.results.set(sha, addOutcomes(this.at(sha), outcomes, this.sought, this.roots));
  }

  private reproduce(runsWith: RunsWith, outcomes: TestOutcome[]): void {
    const { failure, roots, start } = this;
    const tries = (this.tries[runsWith === 'package' ? runsWith : 'narrow'] += outcomes.length);
    const again = failuresAmong(outcomes).find(
      (judged) => compareFailures(this.sought, { judged, others: [] }, roots) !== 'different',
    );
    if (!again) {
      this.notRunAtStart = outcomes.filter(isNotRun).find(({ kind }) => kind === 'lack')?.notRun;
      return;
    }
    // Older commits run as this one just did, so it is the fairer one to compare them with.
    this.sought = { judged: again, others: [failure, again] };
    this.runsWith = runsWith;
    this.results.set(start, {
      ...noResult(),
      failed: 2,
      runs: tries + 1,
      passed: tries - 1,
      failures: [failure, again],
    });
  }

  private readOutcomes(runs: Run[]): TestOutcome[] {
    return runs.map((run) => readOutcome(run, this.failure, this.roots));
  }
}
