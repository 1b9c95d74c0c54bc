import { atEndOf, type Conclusion, foundIn, leftIn, unlessOutside } from './culprit.js';
import type { Range } from './next-move.js';
import type { Line, Trace, Visit } from './trace.js';
import type { Repository } from '../../git/repository.js';
import type { TestedPackage } from '../../go/packages.js';
import type { LoggedCommit } from '../../git/log.js';
import type { Known } from '../../shared/model/history.js';
import { logDownTo, type MainLine } from './main-line.js';

export interface SearchContext {
  repository: Repository;
  mainLine: MainLine;
  /** Those of a commit's files that can reach the package in `dir`. */
  reaching: (files: string[], dir: string) => string[];
  /** The commits that other failures have been traced to. */
  culprits: Set<string>;
}

/** Past so many runs the odds will not get clear, however long the budget. */
const MOST_RUNS = 5000;
const MOST_TRIES_AT_START = 200;

/** Takes one failure down the first parents of the start, and then into the merge at which it began, if it is one. */
export class Search {
  conclusion: Conclusion | null = null;
  line: Line | null = null;
  /** The answer so far, while the search is inside it; and the branches of it that are left. */
  private merge: { found: Conclusion; commit: LoggedCommit; branches: string[] } | null = null;
  /** The answer, while the search goes on to where the test began to fail in any way. */
  private changed: Conclusion | null = null;

  constructor(
    readonly trace: Trace,
    readonly tested: TestedPackage,
    readonly dir: string,
    private readonly known: Known | null,
    private readonly context: SearchContext,
  ) {
    const { untrusted } = trace.failure.run;
    if (untrusted) this.conclusion = { candidates: [], reason: `it cannot be traced, since ${untrusted}` };
  }

  /** Null once it has its conclusion. */
  async next(): Promise<Visit | null> {
    const { trace } = this;
    if (trace.runs > (trace.company ? MOST_RUNS : MOST_TRIES_AT_START)) this.stop('the limit on runs was reached');
    while (!this.conclusion) {
      const line = (this.line ??= this.lineOf(this.context.mainLine.commits));
      const next = trace.next(line);
      if ('sha' in next) return next;
      await (this.merge ? this.answerInMerge(line, next) : this.answer(line, next));
    }
    return null;
  }

  /** `why` reads like "--blame-budget ended". */
  stop(why: string): Conclusion {
    const { merge, trace, context } = this;
    this.conclusion ??= this.changed;
    return (this.conclusion ??= merge
      ? { ...merge.found, reason: `${merge.found.reason}; it is a merge, and ${why} during the search inside it` }
      : leftIn(trace, this.line ?? this.lineOf(context.mainLine.commits), why));
  }

  private async answer(line: Line, range: Range): Promise<void> {
    const { trace, context } = this;
    const { mainLine } = context;
    const isInside = range.oldest < line.commits.length - 1;
    if (this.changed) {
      const isAfterPass =
        isInside && range.newest === range.oldest && trace.at(line.commits[range.oldest + 1]?.sha).passed > 0;
      const failingSince = isAfterPass && line.commits[range.newest];
      return void (this.conclusion = { ...this.changed, ...(failingSince && { failingSince }) });
    }
    if (isInside) {
      const known = { now: Date.now(), passedAt: this.known?.lastPassed ?? null };
      return this.enter(unlessOutside(foundIn(trace, line, range), trace, line, known));
    }
    if (mainLine.commits.length > line.commits.length || (await mainLine.extend())) this.line = null;
    else this.conclusion = atEndOf(trace, line, range, mainLine.end);
  }

  /** The line is the merge, then one of its branches, then the commit from which that forked. */
  private answerInMerge(line: Line, range: Range): Promise<void> {
    const { found: outer, commit } = this.merge ?? {};
    const isInside = range.newest > 0 && range.newest === range.oldest && range.oldest < line.commits.length - 1;
    if (!isInside || !commit) return this.enterNextBranch();
    return this.enter({ ...foundIn(this.trace, line, range), mergedBy: outer?.mergedBy ?? commit });
  }

  private async enter(found: Conclusion): Promise<void> {
    const [commit] = found.isCertain ? found.candidates : [];
    if (commit) this.context.culprits.add(commit.sha);
    if (!commit || commit.parents.length < 2) return this.conclude(found);
    this.merge = { found, commit, branches: commit.parents.slice(1) };
    await this.enterNextBranch();
  }

  private async enterNextBranch(): Promise<void> {
    if (!this.merge) return;
    const { found, commit, branches } = this.merge;
    const branch = branches.shift();
    if (branch === undefined) {
      this.conclude({
        ...found,
        reason: `${found.reason}; it is a merge, and no one commit that it brings in is the first to fail`,
      });
    } else {
      this.line = this.lineOf([commit, ...(await logDownTo(this.context.repository, branch, commit.parents[0] ?? ''))]);
    }
  }

  /** A commit that only changes the words of a failure may be innocent, so whoever broke the test is sought too. */
  private conclude(found: Conclusion): void {
    if (!found.earlier) return void (this.conclusion = found);
    [this.changed, this.merge, this.line] = [found, null, null];
    this.trace.countsAnyFailure = true;
  }

  private lineOf(commits: LoggedCommit[]): Line {
    const { context, dir } = this;
    return {
      commits,
      reaching: commits.map(({ files }) => context.reaching(files, dir)),
      likely: this.likelyIn(commits),
    };
  }

  /** One commit often breaks many tests. Otherwise it lies after the last pass that anyone knows of. */
  private likelyIn(commits: LoggedCommit[]): Set<string> {
    const { known, context, merge } = this;
    const shas = commits.map(({ sha }) => sha);
    const blamed = shas.filter((sha) => context.culprits.has(sha) && sha !== merge?.commit.sha);
    const [failed, passed] = [shas.indexOf(known?.firstFailed ?? ''), shas.indexOf(known?.lastPassed ?? '')];
    const isBounded = merge !== null || context.mainLine.end === 'good';
    const sincePass = passed > 0 ? shas.slice(Math.max(failed, 0), passed) : isBounded ? shas.slice(0, -1) : [];
    return new Set(blamed.length > 0 && !this.changed ? blamed : sincePass);
  }
}
