import type { CommitSummary, LoggedCommit } from '../../git/log.js';
import type { Hunk } from '../../shared/model/report.js';
import type { Location } from '../../shared/model/results.js';
import { groupBy } from '../../shared/util/collections.js';
import { count, firstLine, shortSha } from '../../shared/util/text.js';
import { describe, outputOf, type RunFailure } from '../../triage/describe.js';
import type { CommitResult } from './commit-result.js';
import { type Range, rangeLeft } from './next-move.js';
import type { Line, Trace } from './trace.js';

/** What `gotriage blame` found for one failure. */
export interface Culprit {
  package: string;
  /** Null for a failure of the package itself, such as a compile error. */
  test: string | null;
  spec?: string;
  /** The first commit that fails in this way; null unless the evidence leaves exactly one. */
  commit: string | null;
  /** It began with the uncommitted changes, so there is no `commit`. */
  uncommitted?: true;
  /** The fewest hunks of the commit that were shown to cause the failure, with the line numbers of that commit. */
  hunks?: Hunk[];
  /** Why these `hunks` are no proof, such as that the search for them stopped early. */
  hunksNotNarrowed?: string;
  /** The commits that it may be, newest first. */
  candidates: string[];
  /** The processes that ran the test. */
  runs: number;
  /** The evidence, or why there is no commit and what to do. */
  reason: string;
  /** The first of the candidates, in full. */
  commits: CommitSummary[];
  /** The merge that brought the commit in. */
  mergedBy?: CommitSummary;
  /** The files that the commit changes and that can reach the package. */
  files: string[];
  /** The package's directory in the repository. */
  dir: string;
  excerpt: string;
  location?: Location;
  /** How the commit's parent failed instead. */
  earlierExcerpt?: string;
  /** Then also the first commit where the test fails in any way, if that was found. */
  failingSince?: CommitSummary;
}

export interface BlameReport {
  schemaVersion: 1;
  /** The commit whose failures these are, and whether uncommitted changes were tested with it. */
  head: { sha: string; uncommitted?: true };
  /** How many tests ran there. */
  tests: number;
  culprits: Culprit[];
  /** Seconds. */
  elapsed: number;
  /** The signal that stopped it. */
  interrupted: string | null;
}

/** What a search has come to. */
export type Answer = Pick<Culprit, 'reason' | 'mergedBy' | 'failingSince'> & {
  candidates: LoggedCommit[];
  isCertain?: boolean;
  files?: string[];
  earlier?: RunFailure | undefined;
};

/** Why a line ends where it does. */
export type LineEnd = 'root' | 'good' | 'shallow';

const MOST_IN_FULL = 10;
const MOST_REASONS = 3;
/** A test that was added failing does not stay so for this long. */
const LONGEST_UNNOTICED_MS = 30 * 24 * 3600 * 1000;
const OUTSIDE =
  'the cause is likely outside the repository, such as the date, a service, a missing tool or the version of Go';

export function describeCulprit(trace: Trace, dir: string, answer: Answer, roots: readonly string[]): Culprit {
  const { candidates, isCertain, reason, files = [], earlier, mergedBy, failingSince } = answer;
  const { run, test, spec } = trace.failure;
  const excerptOf = (failure: RunFailure): string =>
    describe(failure, roots).excerpt ??
    outputOf(failure)
      .replace(/^#.*\n/gm, '')
      .split('\n', 8)
      .join('\n')
      .trim();
  const { location } = describe(trace.failure, roots);
  return {
    package: run.result.package,
    test,
    ...(spec !== undefined && { spec }),
    commit: (isCertain && candidates[0]?.sha) || null,
    candidates: candidates.map(({ sha }) => sha),
    runs: trace.runs,
    reason,
    commits: candidates.slice(0, MOST_IN_FULL).map(summaryOf),
    ...(mergedBy && { mergedBy: summaryOf(mergedBy) }),
    files,
    dir,
    excerpt: excerptOf(trace.failure),
    ...(location && { location }),
    ...(failingSince && { failingSince: summaryOf(failingSince) }),
    ...(earlier && { earlierExcerpt: excerptOf(earlier) }),
  };
}

/** For an answer that is not the end of its line. */
export function answerInside(trace: Trace, line: Line, range: Range): Answer {
  const candidates = candidatesIn(line, range);
  const own = trace.at(line.commits[range.newest]?.sha);
  const parent = trace.at(line.commits[range.oldest + 1]?.sha);
  if (range.oldest > range.newest) {
    return {
      candidates,
      reason: `one of ${count(candidates.length, 'commit')}; ${explainUntestable(trace, line, range)}`,
    };
  }
  const inPackage = trace.runsWith === 'package' && trace.failure.test !== null ? ' of its whole package' : '';
  const reason = `failed ${own.failed} of ${count(own.runs, 'run')}${inPackage} there; ${atParent(parent)}`;
  const earlier = parent.passed === 0 ? parent.other : undefined;
  return { candidates, isCertain: true, reason, files: line.reaching[range.newest] ?? [], earlier };
}

/** An old test that has failed from its first day most likely passed then. So did one that the history saw pass. */
export function unlessOutside(
  found: Answer,
  trace: Trace,
  line: Line,
  known: { now: number; passedAt: string | null },
): Answer {
  const at = line.commits.findIndex(({ sha }) => sha === found.candidates[0]?.sha);
  const commit = line.commits[at];
  if (!commit || !found.isCertain || trace.at(line.commits[at + 1]?.sha).state !== 'absent') return found;
  const passedSince = line.commits.slice(0, at + 1).some(({ sha }) => sha === known.passedAt);
  if (known.now - commit.committedAt < LONGEST_UNNOTICED_MS && !passedSince) return found;
  return answerNoCulprit(trace, `back to ${shortSha(commit.sha)}, which added the test on ${commit.date.slice(0, 10)}`);
}

/** For an answer that reaches the end of its line. */
export function answerAtEnd(trace: Trace, line: Line, range: Range, end: LineEnd): Answer {
  const oldest = shortSha(line.commits[range.newest]?.sha ?? '');
  if (end === 'shallow') {
    return {
      candidates: [],
      reason: `it fails back to ${oldest}, and this shallow clone ends there; run git fetch --unshallow, and try again`,
    };
  }
  if (range.oldest > range.newest) {
    const candidates = candidatesIn(line, range);
    const reason = `it fails back to ${oldest}, and no older commit can be tested: ${explainUntestable(trace, line, range)}`;
    return { candidates, reason };
  }
  if (end === 'root') return answerNoCulprit(trace, `back to the first, ${oldest}`);
  return {
    candidates: [],
    reason: `it fails in this way at ${oldest} too, which --good says is good; leave --good out. If it once passed there, ${OUTSIDE}`,
  };
}

/** For a search that was stopped. `why` reads like "--blame-budget ended". */
export function answerSoFar(trace: Trace, line: Line, why: string): Answer {
  if (trace.runsWith === null && trace.runs > 1) {
    const reason = `it failed once, and not in that way in ${count(trace.runs - 1, 'more run')}`;
    return { candidates: [], reason: `${reason} before ${why}; gotriage stress measures so rare a failure` };
  }
  const range = rangeLeft(trace.suspectsIn(line));
  const candidates = candidatesIn(line, range);
  const newest = line.commits[range.newest]?.sha;
  const before = line.commits[range.oldest + 1]?.sha;
  const left = before
    ? `${shortSha(before)}..${shortSha(newest ?? '')}`
    : `${shortSha(newest ?? '')} and all before it`;
  const advice = before ? `; go on with --good=${shortSha(before)}` : '';
  const isFlaky = line.commits.some(({ sha }) => trace.at(sha).failed > 0 && trace.at(sha).failed < trace.at(sha).runs);
  const whyUnclear = isFlaky ? 'it fails only at times, and the odds were not clear when ' : '';
  return {
    candidates,
    reason: `${whyUnclear}${why}; left: ${left}, with ${count(candidates.length, 'candidate')}${advice}`,
  };
}

function answerNoCulprit(trace: Trace, extent: string): Answer {
  if (!trace.hasEverPassed) {
    return { candidates: [], reason: `no culprit: it fails in this way at every commit tried, ${extent}; ${OUTSIDE}` };
  }
  return { candidates: [], reason: `no culprit: it fails at times, and did so ${extent}` };
}

/** Those that cannot reach the package are left out, unless there are no others. */
function candidatesIn({ commits, reaching }: Line, { newest, oldest }: Range): LoggedCommit[] {
  const all = commits.slice(newest, oldest + 1);
  const near = all.filter((_, at) => reaching[newest + at]?.length);
  return near.length > 0 ? near : all;
}

/** Each reason once, with the newest commit that has it. */
function explainUntestable(trace: Trace, { commits }: Line, { newest, oldest }: Range): string {
  const untestable = commits.slice(newest, oldest + 1).filter(({ sha }) => trace.at(sha).state === 'untestable');
  const reasonAt = (sha: string): string => firstLine(trace.at(sha).notRun ?? '');
  const byReason = groupBy(untestable, ({ sha }) => reasonAt(sha).replaceAll(shortSha(sha), ''));
  const reasons = [...byReason.values()].flatMap(([one]) => (one ? `${shortSha(one.sha)} ${reasonAt(one.sha)}` : []));
  return reasons.slice(0, MOST_REASONS).join('; ') || 'the older ones cannot be tested';
}

function atParent({ state, failed, passed, runs, other }: CommitResult): string {
  if (state === 'absent') {
    return 'its parent does not have the test. If the test passed when it was added, the cause is outside the repository';
  }
  if (passed > 0) return `at its parent it passed ${passed} of ${runs}`;
  if (failed > 0) return `at its parent it failed in this way in ${failed} of ${runs}`;
  return `at its parent it ${other ? 'fails in another way' : 'is skipped, or a test around it fails first'}`;
}

function summaryOf({ sha, subject, author, date }: CommitSummary): CommitSummary {
  return { sha, subject, author, date };
}
