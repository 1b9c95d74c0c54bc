import { readShallowBoundary } from '../../git/commits.js';
import { fetchFrom } from '../../git/remotes.js';
import { logFirstParents, type LoggedCommit } from '../../git/log.js';
import { orUnavailable } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import type { TestedPackage } from '../../go/packages.js';
import type { Known } from '../../shared/model/history.js';
import { type Answer, answerAtEnd, answerInside, answerSoFar, type LineEnd, unlessOutside } from './culprit.js';
import { findLaterFixes } from './later-fixes.js';
import type { Range } from './next-move.js';
import { type Line, MOST_TRIES_AT_START, type Trace, type Visit } from './trace.js';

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

/** Takes one failure down the first parents of the start, and then into the merge at which it began, if it is one. */
export class Search {
  answer: Answer | null = null;
  line: Line | null = null;
  /** The answer so far, while the search is inside it; and the branches of it that are left. */
  private merge: { found: Answer; commit: LoggedCommit; branches: string[] } | null = null;
  /** The answer, while the search goes on to where the test began to fail in any way. */
  private changed: Answer | null = null;
  /** The commits whose later fixes have been looked for. */
  private readonly examined = new Set<string>();

  constructor(
    readonly trace: Trace,
    readonly tested: TestedPackage,
    readonly dir: string,
    private readonly known: Known | null,
    private readonly context: SearchContext,
  ) {
    const { untrusted } = trace.failure.run;
    if (untrusted) this.answer = { candidates: [], reason: `it cannot be traced, since ${untrusted}` };
  }

  /** Null once it has its answer. */
  async next(): Promise<Visit | null> {
    const { trace } = this;
    if (trace.runs > (trace.runsWith ? MOST_RUNS : MOST_TRIES_AT_START)) this.stop('the limit on runs was reached');
    if (trace.notRunAtStart) {
      this.answer ??= { candidates: [], reason: `it cannot be traced: it ${trace.notRunAtStart}` };
    }
    while (!this.answer) {
      const line = (this.line ??= this.makeLine(this.context.mainLine.commits));
      const next = trace.next(line);
      if ('sha' in next) return next;
      if (await this.addLaterFixes(line, next)) continue;
      await (this.merge ? this.followRangeInMerge(line, next) : this.followRange(line, next));
    }
    return null;
  }

  /** `why` reads like "--blame-budget ended". */
  stop(why: string): Answer {
    const { merge, trace, context } = this;
    this.answer ??= this.changed;
    return (this.answer ??= merge
      ? { ...merge.found, reason: `${merge.found.reason}; it is a merge, and ${why} during the search inside it` }
      : answerSoFar(trace, this.line ?? this.makeLine(context.mainLine.commits), why));
  }

  /** A later commit may have fixed this one's breakage, so the test has to fail there too. False if that was looked into before. */
  private async addLaterFixes(line: Line, { newest }: Range): Promise<boolean> {
    const { trace, known, context, dir, examined } = this;
    const sha = line.commits[newest]?.sha ?? '';
    if (examined.has(sha)) return false;
    examined.add(sha);
    if (known?.lastPassed) trace.laterFixes.add(known.lastPassed);
    for (const fix of await findLaterFixes(context.repository, line, newest, dir)) trace.laterFixes.add(fix);
    return true;
  }

  private async followRange(line: Line, range: Range): Promise<void> {
    const { trace, context } = this;
    const { mainLine } = context;
    const isInside = range.oldest < line.commits.length - 1;
    if (this.changed) {
      const isAfterPass =
        isInside && range.newest === range.oldest && trace.at(line.commits[range.oldest + 1]?.sha).passed > 0;
      const failingSince = isAfterPass && line.commits[range.newest];
      return void (this.answer = { ...this.changed, ...(failingSince && { failingSince }) });
    }
    if (isInside) {
      const known = { now: Date.now(), passedAt: this.known?.lastPassed ?? null };
      return this.enter(unlessOutside(answerInside(trace, line, range), trace, line, known));
    }
    if (mainLine.commits.length > line.commits.length || (await mainLine.extend())) this.line = null;
    else this.answer = answerAtEnd(trace, line, range, mainLine.end);
  }

  /** The line is the merge, then one of its branches, then the commit from which that forked. */
  private followRangeInMerge(line: Line, range: Range): Promise<void> {
    const { found: outer, commit } = this.merge ?? {};
    const isInside = range.newest > 0 && range.newest === range.oldest && range.oldest < line.commits.length - 1;
    if (!isInside || !commit) return this.enterNextBranch();
    return this.enter({ ...answerInside(this.trace, line, range), mergedBy: outer?.mergedBy ?? commit });
  }

  private async enter(found: Answer): Promise<void> {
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
      this.line = this.makeLine([
        commit,
        ...(await logDownTo(this.context.repository, branch, commit.parents[0] ?? '')),
      ]);
    }
  }

  /** A commit that only changes the words of a failure may be innocent, so whoever broke the test is sought too. */
  private conclude(found: Answer): void {
    if (!found.earlier) return void (this.answer = found);
    this.changed = found;
    this.merge = null;
    this.line = null;
    this.trace.countsAnyFailure = true;
  }

  private makeLine(commits: LoggedCommit[]): Line {
    const { context, dir } = this;
    return {
      commits,
      reaching: commits.map(({ files }) => context.reaching(files, dir)),
      likely: this.findLikely(commits),
    };
  }

  /** One commit often breaks many tests. Otherwise it lies after the last pass that anyone knows of. */
  private findLikely(commits: LoggedCommit[]): Set<string> {
    const { known, context, merge } = this;
    const shas = commits.map(({ sha }) => sha);
    const blamed = shas.filter((sha) => context.culprits.has(sha) && sha !== merge?.commit.sha);
    const failed = shas.indexOf(known?.firstFailed ?? '');
    const passed = shas.indexOf(known?.lastPassed ?? '');
    const isBounded = merge !== null || context.mainLine.end === 'good';
    const sincePass = passed > 0 ? shas.slice(Math.max(failed, 0), passed) : isBounded ? shas.slice(0, -1) : [];
    return new Set(blamed.length > 0 && !this.changed ? blamed : sincePass);
  }
}

const FIRST_PAGE = 500;
const FIRST_DEEPENING = 50;
const GROWTH = 4;

/** The first parents of the start, read as far back as the search has come to need. */
export class MainLine {
  commits: LoggedCommit[] = [];
  private most: number = FIRST_PAGE;

  /** `good` is a commit that is said not to fail. A shallow clone is deepened by fetching `toFetch`, if that is given. */
  constructor(
    private readonly repository: Repository,
    private readonly start: string,
    private readonly good: string | null,
    private readonly toFetch: string | null,
  ) {}

  get end(): LineEnd {
    if (readShallowBoundary(this.repository).includes(this.commits.at(-1)?.sha ?? '')) return 'shallow';
    return this.good === null ? 'root' : 'good';
  }

  async load(): Promise<void> {
    const { repository, start, good, most } = this;
    this.commits = await (good === null
      ? logFirstParents(repository, start, null, most)
      : logDownTo(repository, start, good));
  }

  /** False if there is no more to be had. */
  async extend(): Promise<boolean> {
    const { repository, toFetch, commits } = this;
    if (this.end === 'shallow') {
      if (toFetch === null) return false;
      // With their trees, since the files of each commit are listed.
      const limits = [`--deepen=${Math.max(commits.length * GROWTH, FIRST_DEEPENING)}`, '--no-filter'];
      await fetchFrom(repository, [toFetch], limits).catch(orUnavailable);
    } else if (this.good !== null || commits.length < this.most) {
      return false;
    }
    this.most = Math.max(this.most, commits.length * GROWTH);
    await this.load();
    return this.commits.length > commits.length;
  }
}

/** The first parents of `tip` that `stop` does not have, and then the first that it has. */
async function logDownTo(repository: Repository, tip: string, stop: string): Promise<LoggedCommit[]> {
  const commits = await logFirstParents(repository, tip, stop, -1);
  const [fork] = commits.at(-1)?.parents ?? [tip];
  return fork ? [...commits, ...(await logFirstParents(repository, fork, null, 1))] : commits;
}
