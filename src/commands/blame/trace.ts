import type { LoggedCommit } from '../../git/log.js';
import type { Run } from '../../shared/model/evidence.js';
import type { RunFailure } from '../../triage/run-failures.js';
import type { Suspect } from './odds.js';
import { type Attempts, likenessOf } from './same-failure.js';
import { nextMove, type Range } from './next-move.js';
import {
  failuresAmong,
  needsSecondFailure,
  noSighting,
  type Seen,
  seenIn,
  type Sighting,
  withSeen,
} from './sightings.js';

/** What runs with the test: other failing tests, nothing, or its whole package. */
export type Company = 'shared' | 'alone' | 'package';

export interface Visit {
  sha: string;
  runs: number;
  company: Company;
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

/** The evidence about one failure, and what to run next to find where it began. */
export class Trace {
  /** The processes that have run the test. */
  runs: number = 1;
  /** Null until the failure has come again at the start, which shows how it has to be run. */
  company: Company | null = null;
  /** From when it is set, the search is for the first commit where the test fails in any way. */
  countsAnyFailure: boolean = false;
  private sought: Attempts;
  private isCutOff: boolean;
  private readonly sightings = new Map<string, Sighting>();
  private readonly tries = { narrow: 0, package: 0 };

  constructor(
    readonly failure: RunFailure,
    readonly start: string,
    private readonly roots: readonly string[],
  ) {
    this.sought = { judged: failure, others: [failure] };
    // It would end the process for the tests that it shares one with.
    this.isCutOff = failure.hard !== undefined;
    this.sightings.set(start, { ...noSighting(), failed: 1, runs: 1, failures: [failure] });
  }

  at(sha: string | undefined): Sighting {
    return this.sightings.get(sha ?? '') ?? noSighting();
  }

  get hasEverPassed(): boolean {
    return [...this.sightings.values()].some(({ passed }) => passed > 0);
  }

  /** The company in which its next run is wanted. */
  get wants(): Company {
    const { narrow, package: whole } = this.tries;
    const needsPackage = this.company
      ? this.company === 'package'
      : this.failure.test === null || (narrow >= TRIES_WITHOUT_PACKAGE && whole * 2 < narrow);
    return needsPackage ? 'package' : this.isCutOff ? 'alone' : 'shared';
  }

  next(line: Line): Visit | Range {
    if (this.company === null) return { sha: this.start, runs: 1, company: this.wants };
    const move = nextMove(this.suspectsIn(line));
    return 'answer' in move
      ? move.answer
      : { sha: line.commits[move.at]?.sha ?? '', runs: move.runs, company: this.wants };
  }

  suspectsIn({ commits, reaching, likely }: Line): Suspect[] {
    return commits.map(({ sha }, at) => {
      const { failed: inThisWay, failedOtherwise, runs, state } = this.at(sha);
      const failed = inThisWay + (this.countsAnyFailure ? failedOtherwise : 0);
      return { failed, runs, state, reaches: Boolean(reaching[at]?.length), isLikely: likely.has(sha) };
    });
  }

  /** Whether these runs cannot be judged without more at the same commit. */
  needsMore({ sha }: Visit, runs: Run[]): boolean {
    if (this.company === null || this.countsAnyFailure) return false;
    return needsSecondFailure(this.at(sha), this.seenIn(runs), this.sought, this.roots);
  }

  record({ sha, company }: Visit, runs: Run[]): void {
    this.runs += runs.length;
    let seen = this.seenIn(runs);
    if (company === 'shared' && seen.includes('cut off')) {
      this.isCutOff = true;
      seen = seen.filter((one) => one !== 'cut off');
    }
    if (this.company === null) this.reproduce(company, seen);
    else this.sightings.set(sha, withSeen(this.at(sha), seen, this.sought, this.roots));
  }

  private reproduce(company: Company, seen: Seen[]): void {
    const { failure, roots, start } = this;
    const tries = (this.tries[company === 'package' ? company : 'narrow'] += seen.length);
    const again = failuresAmong(seen).find(
      (judged) => likenessOf(this.sought, { judged, others: [] }, roots) !== 'different',
    );
    if (!again) return;
    // Older commits run as this one just did, so it is the fairer one to compare them with.
    this.sought = { judged: again, others: [failure, again] };
    this.company = company;
    this.sightings.set(start, {
      ...noSighting(),
      failed: 2,
      runs: tries + 1,
      passed: tries - 1,
      failures: [failure, again],
    });
  }

  private seenIn(runs: Run[]): Seen[] {
    return runs.map((run) => seenIn(run, this.failure, this.roots));
  }
}
