import fs from 'node:fs';
import path from 'node:path';
import type { Change } from '../../git/change.js';
import { listInLfs, listUntrackedFolders } from '../../git/changes.js';
import { tryGit } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import { Snapshot } from '../../git/snapshot.js';
import { type AddedWorktree, addWorktree } from '../../git/worktree.js';
import { inTestdata } from '../../go/file-kinds.js';
import { inBatches } from '../../go/run-pattern.js';
import { causeOf, exists, pathInside, readIfPresent, tryStat } from '../../shared/system/files.js';
import { memoised } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import type { WorktreeContext } from '../revision.js';
import type { Entry, Manifest } from '../start/manifest.js';
import { RunFolder } from '../start/run-folder.js';
import { watchIfLarge, type WriteWatch } from '../start/write-watch.js';
import { traceGenerated } from './generated.js';
import { Relocation } from './relocate.js';
import { planLfsContent, planSameBytes, readTrackedFiles } from './tracked-files.js';
import { IgnoredFiles, listIgnoredFiles, planEmptyFolders, planUncommitted } from './untracked-files.js';

/** What a worktree is to hold. */
export interface Commit {
  sha: string;
  /** For messages. */
  name: string;
  /** The files in which it differs from the checkout. */
  changedFiles: string[];
  /** It is the checkout's own code, with the uncommitted files and all that git ignores. */
  isHead: boolean;
  /** Why it may be the wrong commit. */
  untrusted: string | undefined;
  /** In place of a new worktree. */
  checkOut?: () => Promise<AddedWorktree>;
  /** Where it has the package that the checkout has in `dir`. */
  dirOf(dir: string): Promise<string>;
  /** The user's own command. */
  setUp: ((root: string, relocation: Relocation) => Promise<void>) | null;
}

export interface CheckedOut {
  commit: Commit;
  repository: Repository;
  folder: RunFolder;
  watch: WriteWatch | null;
  relocation: Relocation;
  ignored: IgnoredFiles;
}

/** What every worktree is filled from. Blame makes many. */
const readCheckout = memoised(async (change: Change) => {
  const [repository, snapshot] = await Promise.all([change.repository, change.snapshot()]);
  const [tracked, folders] = await Promise.all([readTrackedFiles(repository), listUntrackedFolders(repository)]);
  const source = { root: repository.root, snapshot, classify: change.classify };
  return { source, tracked, emptyFolders: planEmptyFolders(source, folders), groups: listIgnoredFiles(source) };
});

/** Checks a commit out, and gives it all that the checkout had at the start, except the change. */
export async function setUpWorktree(commit: Commit, context: WorktreeContext): Promise<CheckedOut> {
  const { change, linkedRoots, scratch, lifetime, startedAt } = context;
  const { sha, name, isHead } = commit;
  const repository = { ...(await change.repository), signal: lifetime.signal };
  const { uncommitted, ignored: ignoredAtStart } = await change.snapshot();
  const changed = new Set([
    ...commit.changedFiles,
    ...uncommitted.flatMap(({ file, isTracked }) => (isTracked ? file : [])),
  ]);
  const adding = (commit.checkOut?.() ?? addWorktree(repository, sha, lifetime)).catch((error: unknown) => {
    throw new UserError(`${name} cannot be checked out: ${causeOf(error)}`);
  });
  // The checkout is read while git writes. Git has to have ended before an error lets the folder be removed.
  const [added, { source, tracked, emptyFolders, groups }, findOrigin] = await Promise.all([
    adding,
    readCheckout(change),
    isHead ? null : traceGenerated(await change.repository, ignoredAtStart.length > 0 ? [...changed] : []),
  ]).finally(() => adding.catch(() => {}));
  const root = linkedRoots.length > 0 ? reachThroughLink(added.root) : added.root;
  for (const spelling of new Set([added.root, root])) context.onCheckedOut(spelling);
  const there = { ...repository, root, head: sha };
  const notOnHead = [...commit.changedFiles];
  const relocation = new Relocation(
    { heads: [repository.root, ...linkedRoots], base: root, changedFiles: notOnHead, isHead },
    scratch,
  );
  // Blame holds each commit for only a few batches.
  const watch = commit.checkOut ? null : watchIfLarge(repository.root, lifetime);
  const folder = new RunFolder(root, {
    watch,
    onLink: (file) => relocation.link(file),
    async checkOut(files) {
      // It fails for a file that git does not have, which then counts as missing.
      for (const batch of inBatches(files, (file) => file)) {
        await tryGit(there, 'checkout-index', '-fq', '--', ...batch);
      }
    },
  });
  const listing = listInLfs(there);
  folder.record();
  const inLfs = await listing;
  folder.fill(await planSameBytes({ repository, tracked, folder, changed, isHead, startedAt }));
  if (isHead) folder.fill(planUncommitted(source));
  const lfsContent = planLfsContent(inLfs, repository, folder);
  folder.fill(new Map([...lfsContent].filter(([, { kind }]) => kind !== 'missing')));
  if (commit.setUp) {
    repairLinks(repository, folder, relocation, true);
    await commit.setUp(root, relocation);
    folder.record(await planWorkOfSetUp(there, change));
  }
  const submodules = [...added.missingSubmodules].map(([dir, fix]): [string, Entry] => [
    dir,
    { kind: 'missing', fix, readBy: 'selection' },
  ]);
  folder.fill(new Map([...submodules, ...planLfsContent(inLfs, repository, folder), ...emptyFolders]));
  const ignored = new IgnoredFiles(groups, folder, findOrigin);
  ignored.supplyAtOnce();
  // A variable or a link that names one of these must not lead back to the head's.
  for (const file of folder.missing.keys()) notOnHead.push(file);
  repairLinks(repository, folder, relocation, false);
  // What it has heard so far was our own doing.
  await watch?.isQuiet();
  watch?.forget();
  return { commit, repository, folder, watch, relocation, ignored };
}

/** The user's shell reached the checkout through a link, which a test can tell. */
function reachThroughLink(root: string): string {
  const link = path.join(path.dirname(root), '.link');
  if (!tryStat(link)) fs.symlinkSync(path.dirname(root), link, 'junction');
  return path.join(link, path.basename(root));
}

/** So that it can be put back after a test, as git's own files can. */
async function planWorkOfSetUp(worktree: Repository, { classify }: Change): Promise<Manifest> {
  const source = { root: worktree.root, snapshot: await Snapshot.take(worktree, classify), classify };
  return new Map([
    ...planUncommitted(source),
    ...[...listIgnoredFiles(source).values()].flatMap((group) => [...group]),
  ]);
}

/**
 * A worktree lies elsewhere than the checkout and lacks some of what git ignores. This makes its symbolic links, and a
 * `replace` or `use` of a folder beside the checkout, lead where the checkout's do. `writing` is as in Relocation.
 */
function repairLinks(repository: Repository, folder: RunFolder, relocation: Relocation, writing: boolean): void {
  const { root } = folder;
  const links: string[] = [];
  for (const [file, stats] of folder.files) {
    if (stats.isSymbolicLink()) links.push(file);
    if (!/(^|\/)go\.(mod|work)$/.test(file) || inTestdata(file)) continue;
    for (const [place] of (readIfPresent(path.join(root, file)) ?? '').matchAll(/(?<=")\.\.\/[^"\n]+|\.\.\/\S+/g)) {
      const [name] = pathInside(path.dirname(root), path.join(root, path.dirname(file), place))?.split('/') ?? [];
      if (!name) continue;
      const own = path.join(root, '..', name);
      const beside = path.join(repository.root, '..', name);
      if (!tryStat(own) && exists(beside)) fs.symlinkSync(relocation.path(beside), own, 'junction');
    }
  }
  for (const link of links) relocation.link(path.join(root, link), writing);
  folder.accept(links);
}
