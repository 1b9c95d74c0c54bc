import path from 'node:path';
import { isFullSha } from '../shared/model/ci.js';
import {
  exists,
  foldersUpFrom,
  listFolder,
  pathInside,
  readIfPresent,
  realPath,
  tryStat,
} from '../shared/system/files.js';
import { removeTree } from '../shared/system/private-folders.js';

// What can be learnt from git's files alone, without the time that starting git takes.

/** A hook exports these, and they would point every git that a test runs at the user's repository. */
export const REPOSITORY_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_PREFIX',
  'GIT_OBJECT_DIRECTORY',
];

export function findRoot(dir: string): string | null {
  return foldersUpFrom(dir).find((folder) => exists(path.join(folder, '.git'))) ?? null;
}

/** What belongs to one worktree alone. */
export function findGitDir(root: string): string {
  const linked = /^gitdir: (.*)/.exec(readIfPresent(path.join(root, '.git')) ?? '')?.[1];
  return path.resolve(root, linked ?? '.git');
}

/** What all worktrees of a repository share. */
export function findCommonDir(root: string): string {
  const gitDir = findGitDir(root);
  return path.resolve(gitDir, readIfPresent(path.join(gitDir, 'commondir'))?.trim() ?? '.');
}

/** The commits that a merge in progress brings in. */
export function readMergeHeads(root: string): string[] {
  return (readIfPresent(path.join(findGitDir(root), 'MERGE_HEAD')) ?? '').split(/\s+/).filter(isFullSha);
}

/** Null before the first commit, and where refs are not plain files. */
export function readHead(root: string): string | null {
  const commonDir = findCommonDir(root);
  const head = readIfPresent(path.join(findGitDir(root), 'HEAD'))?.trim() ?? '';
  const ref = /^ref: (.*)/.exec(head)?.[1];
  const packed = (): string | undefined =>
    readIfPresent(path.join(commonDir, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`))
      ?.split(' ')[0];
  const sha = ref ? (readIfPresent(path.join(commonDir, ref))?.trim() ?? packed()) : head;
  return isFullSha(sha) ? sha : null;
}

/** Forgets the worktrees inside a folder. `git worktree prune` would also drop the user's own unmounted ones. */
export function unregisterWorktrees(folder: string, commonDir: string): void {
  if (commonDir === '') return;
  const registry = path.join(commonDir, 'worktrees');
  for (const name of listFolder(registry)) {
    const location = readIfPresent(path.join(registry, name, 'gitdir'))?.trim();
    if (location && pathInside(folder, realPath(path.resolve(registry, name, location)))) {
      removeTree(path.join(registry, name));
    }
  }
}

/** That of some 10,000 files. */
const LARGE_INDEX_BYTES = 800_000;

/** Whether it takes seconds, not moments, to look at its files, to check them out or to remove them. */
export function isLargeCheckout(root: string): boolean {
  return (tryStat(path.join(findGitDir(root), 'index'))?.size ?? 0) > LARGE_INDEX_BYTES;
}
