import type { CommitSummary, LoggedCommit } from '../../git/log.js';
import type { Culprit } from './types.js';
import { describe, outputOf, type RunFailure } from '../../triage/run-failures.js';
import { count, firstLine, shortSha } from '../../shared/util/text.js';
import { type Range, rangeLeft } from './next-move.js';
import type { Sighting } from './sightings.js';
import type { Line, Trace } from './trace.js';

/** What a search has come to. */
export type Conclusion = Pick<Culprit, 'reason' | 'mergedBy' | 'failingSince'> & {
  candidates: LoggedCommit[];
  isCertain?: boolean;
  files?: string[];
  earlier?: RunFailure | undefined;
};

/** Why a line ends where it does. */
export type LineEnd = 'root' | 'good' | 'shallow';

const MOST_IN_FULL = 10;
/** A test that was added failing does not stay so for this long. */
const LONGEST_UNNOTICED_MS = 30 * 24 * 3600 * 1000;
const OUTSIDE =
  'the cause is likely outside the repository, such as the date, a service, a missing tool or the version of Go';

export function culpritOf(trace: Trace, dir: string, conclusion: Conclusion, roots: readonly string[]): Culprit {
  const { candidates, isCertain, reason, files = [], earlier, mergedBy, failingSince } = conclusion;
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
export function foundIn(trace: Trace, line: Line, range: Range): Conclusion {
  const candidates = candidatesIn(line, range);
  const [own, parent] = [range.newest, range.oldest + 1].map((at) => trace.at(line.commits[at]?.sha)) as [
    Sighting,
    Sighting,
  ];
  if (range.oldest > range.newest) {
    return { candidates, reason: `one of ${count(candidates.length, 'commit')}; ${untestable(trace, candidates)}` };
  }
  const inPackage = trace.company === 'package' && trace.failure.test !== null ? ' of its whole package' : '';
  const reason = `failed ${own.failed} of ${count(own.runs, 'run')}${inPackage} there; ${atParent(parent)}`;
  const earlier = parent.passed === 0 ? parent.other : undefined;
  return { candidates, isCertain: true, reason, files: line.reaching[range.newest] ?? [], earlier };
}

/** An old test that has failed from its first day most likely passed then. So did one that the history saw pass. */
export function unlessOutside(
  found: Conclusion,
  trace: Trace,
  line: Line,
  known: { now: number; passedAt: string | null },
): Conclusion {
  const at = line.commits.findIndex(({ sha }) => sha === found.candidates[0]?.sha);
  const commit = line.commits[at];
  if (!commit || !found.isCertain || trace.at(line.commits[at + 1]?.sha).state !== 'absent') return found;
  const passedSince = line.commits.slice(0, at + 1).some(({ sha }) => sha === known.passedAt);
  if (known.now - commit.committedAt < LONGEST_UNNOTICED_MS && !passedSince) return found;
  return withNoCulprit(trace, `back to ${shortSha(commit.sha)}, which added the test on ${commit.date.slice(0, 10)}`);
}

/** For an answer that reaches the end of its line. */
export function atEndOf(trace: Trace, line: Line, range: Range, end: LineEnd): Conclusion {
  const oldest = shortSha(line.commits[range.newest]?.sha ?? '');
  if (end === 'shallow') {
    return {
      candidates: [],
      reason: `it fails back to ${oldest}, and this shallow clone ends there; run git fetch --unshallow, and try again`,
    };
  }
  if (range.oldest > range.newest) {
    const candidates = candidatesIn(line, range);
    const reason = `it fails back to ${oldest}, and no older commit can be tested: ${untestable(trace, candidates)}`;
    return { candidates, reason: `${reason}. If none of these is at fault, ${OUTSIDE}` };
  }
  if (end === 'root') return withNoCulprit(trace, `back to the first, ${oldest}`);
  return {
    candidates: [],
    reason: `it fails in this way at ${oldest} too, which --good says is good; leave --good out. If it once passed there, ${OUTSIDE}`,
  };
}

/** For a search that was stopped. `why` reads like "--blame-budget ended". */
export function leftIn(trace: Trace, line: Line, why: string): Conclusion {
  if (trace.company === null && trace.runs > 1) {
    const reason = `it failed once, and not in that way in ${count(trace.runs - 1, 'more run')}`;
    return { candidates: [], reason: `${reason} before ${why}; gotriage stress measures so rare a failure` };
  }
  const range = rangeLeft(trace.suspectsIn(line));
  const candidates = candidatesIn(line, range);
  const [newest, before] = [range.newest, range.oldest + 1].map((at) => line.commits[at]?.sha);
  const left = before
    ? `${shortSha(before)}..${shortSha(newest ?? '')}`
    : `${shortSha(newest ?? '')} and all before it`;
  const advice = before ? `; go on with --good=${shortSha(before)}` : '';
  const isFlaky = line.commits.some(({ sha }) => trace.at(sha).failed > 0 && trace.at(sha).failed < trace.at(sha).runs);
  const doubt = isFlaky ? 'it fails only at times, and the odds were not clear when ' : '';
  return {
    candidates,
    reason: `${doubt}${why}; left: ${left}, with ${count(candidates.length, 'candidate')}${advice}`,
  };
}

function withNoCulprit(trace: Trace, extent: string): Conclusion {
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

function untestable(trace: Trace, candidates: LoggedCommit[]): string {
  const sha = candidates.find((commit) => trace.at(commit.sha).notRun)?.sha;
  return sha ? `${shortSha(sha)} ${firstLine(trace.at(sha).notRun ?? '')}` : 'the older ones cannot be tested';
}

function atParent({ state, failed, passed, runs, other }: Sighting): string {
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
