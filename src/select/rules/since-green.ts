import { isConfigFile } from '../../go/file-kinds.js';
import type { PullRequest, WorkflowRun } from '../../shared/model/ci.js';
import { shortSha } from '../../shared/util/text.js';
import type { FileMatcher } from './globs.js';

/** The last green head cannot be trusted, so the pull request's whole diff is used. The message says why. */
export class WholeDiff extends Error {}

export interface Commit {
  sha: string;
  parents: string[];
}

export type CommitVerdict = 'green' | 'red' | 'none';

/** How many commits of the head's first-parent line are looked at. */
export const LINE_LENGTH = 9;

const RED_CONCLUSIONS = ['failure', 'timed_out', 'action_required', 'startup_failure'];

/** A green run under other rules says nothing about these. */
export function requireSamePolicy(ownFiles: readonly string[], isListed: FileMatcher): void {
  const edited = ownFiles.find((file) => file.startsWith('.github/') || isConfigFile(file) || isListed(file));
  if (edited) throw new WholeDiff(`the pull request edits CI policy (${edited})`);
}

/** The commits that could be the green head, nearest first. `line` is the head and its first parents. */
export function listCandidates([head, ...ancestors]: readonly Commit[]): Commit[] {
  const [parent] = ancestors;
  if (!head || !parent) throw new WholeDiff("the history of the pull request's head is too shallow");
  if (head.parents.length > 2) throw new WholeDiff('its head merges several branches at once');
  if (!isMerge(head) && !isMerge(parent)) {
    throw new WholeDiff('its head is a new commit, not a merge of the base branch');
  }
  const last = ancestors.findIndex((commit) => !isMerge(commit));
  return last < 0 ? ancestors : ancestors.slice(0, last + 1);
}

/** A commit is red if the gate job of any run is. A run whose result is unclear throws WholeDiff. */
export function judgeCommit(
  sha: string,
  runs: readonly WorkflowRun[],
  { number, baseRef }: PullRequest,
): CommitVerdict {
  const own = runs.filter(({ pullRequests }) =>
    pullRequests.some((other) => other.number === number && other.baseRef === baseRef),
  );
  const conclusions = own.map(({ status, conclusion, pullRequests, gateConclusions }) => {
    const unclear = (what: string): WholeDiff => new WholeDiff(`a run on ${shortSha(sha)} ${what}`);
    if (pullRequests.some((other) => other.number !== number)) throw unclear('also belongs to another pull request');
    if (status !== 'completed') throw unclear('has not finished');
    if (gateConclusions.length > 1) throw unclear("has several jobs with the gate's name");
    if (gateConclusions.length === 0 && isRed(conclusion)) throw unclear('is red, and has no gate job');
    return gateConclusions[0] ?? null;
  });
  return conclusions.some(isRed) ? 'red' : conclusions.includes('success') ? 'green' : 'none';
}

/** The green head and the merges on top of it, or the commit whose verdict is needed next. */
export function findGreenHead(
  line: readonly Commit[],
  verdicts: ReadonlyMap<string, CommitVerdict>,
): { green: string; merges: Commit[] } | { unknown: string } {
  for (const candidate of listCandidates(line)) {
    const { sha } = candidate;
    const verdict = verdicts.get(sha);
    if (verdict === undefined) return { unknown: sha };
    if (verdict === 'red') throw new WholeDiff(`the earlier head ${shortSha(sha)} is red`);
    if (verdict === 'none' && !isMerge(candidate)) {
      throw new WholeDiff(`the earlier commit ${shortSha(sha)} has no verdict`);
    }
    if (verdict === 'none') continue;
    const merges = line.slice(0, line.indexOf(candidate)).filter(isMerge);
    if (merges.length === 0) throw new WholeDiff(`its head is a new commit on the green head ${shortSha(sha)}`);
    return { green: sha, merges };
  }
  throw new WholeDiff('none of its recent merges has a verdict');
}

/** Each file of the pull request has to be tested now, or to have been its own already when it was green. */
export function requireNothingDropped(
  own: readonly string[],
  delta: readonly string[],
  ownWhenGreen: readonly string[],
): void {
  const covered = new Set([...delta, ...ownWhenGreen]);
  const dropped = own.find((file) => !covered.has(file));
  if (dropped) {
    throw new WholeDiff(`a merge kept the branch's side of ${dropped}, which only the base branch had edited`);
  }
}

function isMerge({ parents }: Commit): boolean {
  return parents.length === 2;
}

function isRed(conclusion: string | null): boolean {
  return RED_CONCLUSIONS.includes(conclusion ?? '');
}
