import path from 'node:path';
import type { ActionsContext } from '../shared/model/ci.js';
import type { Environment } from '../shared/model/settings.js';
import { readIfPresent, tryStat } from '../shared/system/files.js';
import { groupBy, unique } from '../shared/util/collections.js';
import { messageOf } from '../shared/util/errors.js';
import { git, GitUnavailable } from './command.js';
import { isAncestor, resolveCommit } from './commits.js';
import { askDefaultBranch, chooseRemote, fetchFrom, listRemotes } from './remotes.js';
import { DEFAULT_REFS, type Repository } from './repository.js';

/** A branch to take the merge base with. */
export interface Branch {
  ref: string;
  /** Why it may lag behind the remote. */
  doubt?: string;
}

export interface BranchSearch {
  repository: Repository;
  /** Only in CI: a developer's clone is never fetched into. */
  mayFetch: boolean;
  /** The commits in MERGE_HEAD, during a merge. */
  mergeHeads?: string[];
}

export const FULL_HISTORY = 'check out with full history (fetch-depth: 0), or pass --base';

/** The longest that a job may take on GitHub's runners. An older fetch was another job's. */
const LONGEST_JOB_MS = 6 * 3600_000;

export async function defaultBranch(search: BranchSearch, knownTip?: string): Promise<Branch> {
  const { repository, mayFetch } = search;
  const [ref] = await listDefaultBranches(repository);
  if (ref?.startsWith('refs/remotes/')) return refreshed(ref, search, knownTip);
  const name = (mayFetch && (await askDefaultBranch(repository))) || (ref && shortName(ref));
  if (!name) throw new GitUnavailable('no default branch was found (origin/HEAD, main or master); pass --base');
  return namedBranch(name, search, knownTip);
}

/** Each remote's default branch, and the branch that HEAD tracks if that is not merely its own copy on a remote. */
export async function listBaseBranches(repository: Repository): Promise<string[]> {
  const format = '--format=%(HEAD) %(refname) %(upstream:remoteref) %(upstream)';
  const [defaults, listing] = await Promise.all([
    listDefaultBranches(repository),
    git(repository, 'for-each-ref', format, `--points-at=${repository.head}`, 'refs/heads'),
  ]);
  const [, own, named, upstream] = /^\* (\S+) (\S+) (\S+)$/m.exec(listing) ?? [];
  const isThere = upstream !== undefined && own !== named && (await resolveCommit(repository, upstream)) !== null;
  return unique([...defaults, ...(isThere ? [upstream] : [])]);
}

/** One for each remote, origin's first; a local main or master only where no remote has one. */
async function listDefaultBranches(repository: Repository): Promise<string[]> {
  const listing = await git(repository, 'for-each-ref', '--format=%(refname) %(symref)', ...DEFAULT_REFS);
  const refs = listing.split('\n').map((line) => line.split(' '));
  const likeliestFirst = DEFAULT_REFS.flatMap((pattern) =>
    refs.filter(
      ([name = '']) => name === pattern || name.replace(/^refs\/remotes\/[^/]+/, 'refs/remotes/*') === pattern,
    ),
  ).map(([name = '', named]) => named || name);
  const byRemote = groupBy(likeliestFirst, (ref) => /^refs\/remotes\/([^/]+)/.exec(ref)?.[1]);
  if (byRemote.size > 1) byRemote.delete(undefined);
  return [...byRemote.values()].flatMap(([first]) => first ?? []);
}

/** The remote's branch of that name, or failing that the local one. */
export async function namedBranch(name: string, search: BranchSearch, knownTip?: string): Promise<Branch> {
  const { repository, mayFetch } = search;
  const ref = `refs/remotes/${await chooseRemote(repository)}/${name}`;
  const local = `refs/heads/${name}`;
  if (await resolveCommit(repository, ref)) return refreshed(ref, search, knownTip);
  const failure = mayFetch ? await fetchBranch(ref, repository, ['--depth=1']) : 'nothing is fetched outside CI';
  if (failure === null) return { ref };
  if (!(await resolveCommit(repository, local))) {
    throw new GitUnavailable(`${name} is not in this clone and ${failure}; ${FULL_HISTORY}`);
  }
  const hasOriginal = mayFetch && (knownTip !== undefined || (await listRemotes(repository)).length > 0);
  return hasOriginal ? unfetched(local, failure, repository, knownTip) : { ref: local };
}

/** A branch that the user named and that exists. In a reused CI clone a local branch is as old as the clone. */
export async function chosenBranch(ref: string, search: BranchSearch): Promise<Branch> {
  const { repository, mayFetch } = search;
  if (ref.startsWith('refs/remotes/')) return refreshed(ref, search);
  if (!mayFetch) return { ref };
  const tracking = `refs/remotes/${await chooseRemote(repository)}/${shortName(ref)}`;
  const isTracked = (await resolveCommit(repository, tracking)) !== null;
  if (!isTracked && (await fetchBranch(tracking, repository, [])) !== null) return { ref };
  const remote = isTracked ? await refreshed(tracking, search) : { ref: tracking };
  return (await isAncestor(repository, tracking, ref)) ? { ...remote, ref } : remote;
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, '');
}

/** A stale ref gives too old a merge base, where a test may fail that the branch has fixed since. */
async function refreshed(ref: string, search: BranchSearch, knownTip?: string): Promise<Branch> {
  const { repository, mayFetch, mergeHeads = [] } = search;
  // Once the branch holds all that is tested, newer commits cannot move the merge base.
  if (!mayFetch || (mergeHeads.length === 0 && (await isAncestor(repository, repository.head, ref)))) return { ref };
  // With no depth, since one would cut the new commits off from those that are here.
  const failure = await fetchBranch(ref, repository, []);
  return failure === null ? { ref } : unfetched(ref, failure, repository, knownTip);
}

async function unfetched(ref: string, failure: string, repository: Repository, knownTip?: string): Promise<Branch> {
  const isCurrent = knownTip ? await isAncestor(repository, knownTip, ref) : await cameWithCheckout(ref, repository);
  if (isCurrent) return { ref };
  const fix = 'fetch it in the checkout step (fetch-depth: 0), or pass a commit to --base';
  return { ref, doubt: `${shortName(ref)} may be out of date (${failure}); ${fix}` };
}

/** Null, or why it failed. */
async function fetchBranch(ref: string, repository: Repository, limits: string[]): Promise<string | null> {
  const remote = (await listRemotes(repository)).find((name) => ref.startsWith(`refs/remotes/${name}/`));
  if (remote === undefined) return 'there is no remote to fetch it from';
  const refspec = `+refs/heads/${ref.slice(`refs/remotes/${remote}/`.length)}:${ref}`;
  return fetchFrom(repository, [refspec], limits, remote).then(() => null, messageOf);
}

/** Whether the latest fetch, or without one the clone, was this job's and brought the ref as it is now. */
async function cameWithCheckout(ref: string, repository: Repository): Promise<boolean> {
  const { root, commonDir } = repository;
  const sha = await resolveCommit(repository, ref);
  const ownRecord = path.resolve(root, (await git(repository, 'rev-parse', '--git-path', 'FETCH_HEAD')).trim());
  const modified = (file: string): number => tryStat(file)?.mtimeMs ?? 0;
  const isRecent = (time: number): boolean => Date.now() - time < LONGEST_JOB_MS;
  const linesOf = (file: string): string[] => (readIfPresent(file) ?? '').split('\n');
  const sharedRecord = path.join(commonDir, 'FETCH_HEAD');
  const record = modified(ownRecord) > modified(sharedRecord) ? ownRecord : sharedRecord;
  if (modified(record) > 0) {
    const branch = `\tbranch '${ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')}' of `;
    return (
      isRecent(modified(record)) && linesOf(record).some((line) => line.startsWith(`${sha}\t`) && line.includes(branch))
    );
  }
  const clonedAt = / (\d+) \S+\tclone: /.exec(linesOf(path.join(commonDir, 'logs', 'HEAD'))[0] ?? '')?.[1];
  return isRecent(Number(clonedAt) * 1000) && linesOf(path.join(commonDir, 'packed-refs')).includes(`${sha} ${ref}`);
}

/** Whether the default branch holds HEAD. A commit that is only on the local branch of that name is still a change. */
export async function isOnDefaultBranch(
  repository: Repository,
  env: Environment,
  actions: ActionsContext | null,
): Promise<boolean> {
  const { head } = repository;
  const build = actions
    ? { main: actions.defaultBranch, branch: /^refs\/heads\/(.*)/.exec(actions.ref)?.[1], sha: actions.sha }
    : { main: env.CI_DEFAULT_BRANCH, branch: env.CI_COMMIT_BRANCH, sha: env.CI_COMMIT_SHA };
  // A CI checkout seldom has origin/HEAD, and may have no branch at all.
  if (build.main && build.sha === head && build.branch === build.main) return true;
  const named = build.main || env.BUILDKITE_PIPELINE_DEFAULT_BRANCH;
  const ref = named ? `refs/remotes/origin/${named}` : (await defaultBranch({ repository, mayFetch: false })).ref;
  return isAncestor(repository, head, ref);
}
