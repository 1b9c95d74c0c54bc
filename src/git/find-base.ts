import { type BaseHint, type BranchHint, isFullSha } from '../shared/model/ci.js';
import type { Base, FoundBase } from '../shared/model/evidence.js';
import { messageOf } from '../shared/util/errors.js';
import { shortSha } from '../shared/util/text.js';
import {
  type Branch,
  type BranchSearch,
  chosenBranch,
  defaultBranch,
  FULL_HISTORY,
  listBaseBranches,
  namedBranch,
  shortName,
} from './branches.js';
import { git, GitUnavailable, tryGit } from './command.js';
import { findMergeBase, isShallow, readParents, resolveCommit } from './commits.js';
import { chooseRemote, fetchFrom } from './remotes.js';

export interface BaseSearch extends BranchSearch {
  hasLocalChanges(): Promise<boolean>;
  /** Where these refs stood at the start of the run. */
  tips?: ReadonlyMap<string, string>;
}

const DEPTHS = [50, 1000, 20_000];

/** Follows a hint to a commit that is present, or throws GitUnavailable with the fix. */
export async function findBase(hint: BaseHint, search: BaseSearch): Promise<FoundBase> {
  const { repository } = search;
  switch (hint.kind) {
    case 'none':
      throw new GitUnavailable(hint.reason);
    case 'explicit':
      return explicitBase(hint.ref, search);
    case 'parent':
      return isMerging(search) ? beforeMerge(search) : parentBase(hint.source, search);
    case 'branch':
      return branchBase(hint, search);
    case 'commit':
      if (hint.doubt) return { ...(await obtain(hint.sha, hint.source, search)), doubt: hint.doubt };
      // What the CI event names knows nothing of a merge that the job has begun.
      if (hint.otherwise && (hint.sha === repository.head || isMerging(search))) {
        return findBase(hint.otherwise, search);
      }
      return obtain(hint.sha, hint.source, search).catch((error: unknown) => {
        if (!hint.otherwise) throw error;
        return findBase(hint.otherwise, search);
      });
    case 'pullRequest': {
      // The payload's own base can be hours behind the commit that GitHub merged into.
      const [first, second] = await readParents(repository, repository.head);
      if (first && repository.head === hint.mergeSha && second === hint.headSha && !isMerging(search)) {
        return obtain(first, "first parent of the pull request's merge", search);
      }
      return branchBase(hint.target, search);
    }
  }
}

function isMerging({ mergeHeads = [] }: BaseSearch): boolean {
  return mergeHeads.length > 0;
}

function beforeMerge({ repository }: BaseSearch): Base {
  return { sha: repository.head, source: 'HEAD, since a merge into it is in progress' };
}

async function obtain(sha: string, source: string, { repository, mayFetch }: BaseSearch): Promise<Base> {
  if (await resolveCommit(repository, sha)) return { sha, source };
  const missing = `${shortSha(sha)} (${source}) is not in this clone`;
  if (!mayFetch) throw new GitUnavailable(`${missing}; ${FULL_HISTORY}`);
  await fetchFrom(repository, [sha], ['--depth=1']).catch((error: unknown) => {
    throw new GitUnavailable(`${missing} and ${messageOf(error)}; ${FULL_HISTORY}`);
  });
  return { sha, source };
}

async function parentBase(source: string, search: BaseSearch): Promise<Base> {
  const [parent] = await readParents(search.repository, search.repository.head);
  if (!parent) throw new GitUnavailable('the repository has only one commit, so there is nothing to compare with');
  return obtain(parent, source, search);
}

async function explicitBase(ref: string, search: BaseSearch): Promise<FoundBase> {
  const { repository } = search;
  const source = `--base=${ref}`;
  const sha = await resolveCommit(repository, ref);
  if (sha) {
    const name =
      (await tryGit(repository, 'rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', ref)) ?? '';
    if (ref === 'HEAD' || !/^refs\/(heads|remotes)\//.test(name)) return { sha, source };
    return mergeBaseWith(await chosenBranch(name, search), search);
  }
  if (isFullSha(ref)) return obtain(ref, source, search);
  if (/^HEAD(~1?|\^1?)$/.test(ref)) return parentBase(source, search);
  // A CI checkout has the branch only as a remote one, or not yet.
  const remote = await chooseRemote(repository);
  const name = ref.startsWith(`${remote}/`) ? ref.slice(remote.length + 1) : ref;
  const branch = await namedBranch(name, search).catch((error: unknown) => {
    if (error instanceof GitUnavailable) return null;
    throw error;
  });
  if (branch?.ref.startsWith('refs/remotes/')) return mergeBaseWith(branch, search);
  throw new GitUnavailable('it names no branch, tag or commit in this clone; check the spelling, or fetch it');
}

async function branchBase({ branch: wanted, ifHead, knownTip }: BranchHint, search: BaseSearch): Promise<FoundBase> {
  const nearest = wanted === null && !search.mayFetch ? await findNearestBranch(search) : null;
  const branch =
    nearest ?? (await (wanted === null ? defaultBranch(search, knownTip) : namedBranch(wanted, search, knownTip)));
  const name = shortName(branch.ref);
  const base = await mergeBaseWith(branch, search);
  if (base.sha !== search.repository.head) return base;
  if (isMerging(search)) return { ...base, ...beforeMerge(search) };
  if (typeof ifHead === 'object') return findBase(ifHead, search);
  if (ifHead === 'none') {
    throw new GitUnavailable(`HEAD is on ${name}, and no earlier commit is known to compare with; pass --base`);
  }
  if (ifHead === 'parentUnlessChanged' && (await search.hasLocalChanges())) {
    return { sha: base.sha, source: `HEAD, since ${name} has that commit and the changes are uncommitted` };
  }
  return parentBase(`HEAD~1, since HEAD is on ${name}`, search);
}

/**
 * Of the branches that HEAD may have been cut from, the one with the newest merge base. A fork's own main is often
 * months old, and a team's develop is ahead of its main. Null if there is no choice.
 */
async function findNearestBranch(search: BaseSearch): Promise<Branch | null> {
  const { repository, mergeHeads = [], tips } = search;
  const refs = await listBaseBranches(repository);
  if (refs.length < 2) return refs[0] ? { ref: refs[0] } : null;
  const bases = await Promise.all(
    refs.map((ref) => findMergeBase(repository, tips?.get(ref) ?? ref, repository.head, ...mergeHeads)),
  );
  const found = bases.filter((sha) => sha !== null);
  if (found.length === 0) return null;
  // Commits can have any date, so that decides only among those of which none comes from another.
  const latest = (await git(repository, 'merge-base', '--independent', ...found)).trim().split('\n');
  const [newest] =
    latest.length > 1 ? (await git(repository, 'rev-list', '--no-walk', ...latest, '--')).split('\n') : latest;
  return { ref: refs[bases.indexOf(newest ?? '')] ?? '' };
}

/** During a merge it is the one that the merge will have once it is committed. */
async function mergeBaseWith({ ref, doubt }: Branch, search: BaseSearch): Promise<FoundBase> {
  const { repository, mayFetch, mergeHeads = [] } = search;
  const tip = search.tips?.get(ref) ?? ref;
  const find = (): Promise<string | null> => findMergeBase(repository, tip, repository.head, ...mergeHeads);
  let sha = await find();
  let trouble = '';
  for (const depth of DEPTHS) {
    if (sha || trouble || !mayFetch || !isShallow(repository)) break;
    const tips = [(await resolveCommit(repository, ref)) ?? ref, repository.head];
    await fetchFrom(repository, tips, [`--depth=${depth}`]).catch(
      (error: unknown) => (trouble = ` (${messageOf(error)})`),
    );
    sha = await find();
  }
  if (sha) return { sha, source: `merge base with ${shortName(ref)}`, ...(doubt && { doubt }) };
  const fix = isShallow(repository) ? ` in this shallow clone${trouble}; ${FULL_HISTORY}` : '; pass --base';
  throw new GitUnavailable(`HEAD has no merge base with ${shortName(ref)}${fix}`);
}
