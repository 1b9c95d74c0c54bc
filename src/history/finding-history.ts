import type { Known } from '../shared/model/history.js';
import type { Finding, FindingHistory } from '../shared/model/report.js';
import { isoTime } from '../shared/util/dates.js';

/** `ownCommits` are those of the change; null if they are not known. */
export function findingHistory(known: Known, finding: Finding, ownCommits: ReadonlySet<string> | null): FindingHistory {
  const { runs, failures, firstSeen, flakes } = known;
  const isAlike = (cause: string | null): boolean => !cause || !finding.cause || cause === finding.cause;
  const flakedBefore =
    ownCommits !== null &&
    finding.verdict === 'flaky' &&
    finding.change !== 'adds' &&
    flakes.some(({ commit, cause }) => commit !== null && !ownCommits.has(commit) && isAlike(cause));
  return {
    runs,
    failures,
    firstSeen: firstSeen === null ? null : isoTime(firstSeen),
    flakes: flakes.length,
    ...(flakedBefore && { flakedBefore }),
  };
}
