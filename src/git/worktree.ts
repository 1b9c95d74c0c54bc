import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../shared/system/digest.js';
import { exists, listFolder, tryStat } from '../shared/system/files.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import { claimFolder } from '../shared/system/private-folders.js';
import { messageOf } from '../shared/util/errors.js';
import { git, splitOnNul } from './command.js';
import { findGitDir, isLargeCheckout, unregisterWorktrees } from './git-dir.js';
import type { Repository } from './repository.js';

export interface AddedWorktree {
  root: string;
  /** Each with the fix. */
  missingSubmodules: Map<string, string>;
}

/**
 * Checks a commit out in a private folder. The path is part of Go's build cache key, so it
 * repeats for a repository. It ends in the checkout's own name, which some tests look for.
 */
export async function addWorktree(repository: Repository, sha: string, lifetime: Lifetime): Promise<AddedWorktree> {
  const folder = claimFolder(`base-${digest(repository.commonDir)}`, repository.commonDir, unregisterWorktrees);
  lifetime.onCleanUp(() => folder.release(isLargeCheckout(repository.root)));
  const root = path.join(folder.path, path.basename(repository.root) || 'repository');
  await git(repository, 'worktree', 'add', '--detach', root, sha);
  if (tryStat(path.join(repository.root, '.git'))?.isDirectory()) moveGitDirInside(root, repository.commonDir);
  return { root, missingSubmodules: new Map(await addSubmodules(repository.root, root, repository.signal)) };
}

/**
 * In a worktree .git is a file. A test that finds the root by a folder of that name would fail there whatever the code,
 * and so look inherited. Git takes any folder that names the common directory.
 */
function moveGitDirInside(root: string, commonDir: string): void {
  const [outside, inside] = [findGitDir(root), path.join(root, '.git')];
  fs.rmSync(inside);
  fs.cpSync(outside, inside, { recursive: true, preserveTimestamps: true });
  fs.writeFileSync(path.join(inside, 'commondir'), `${commonDir}\n`);
  fs.rmSync(outside, { recursive: true, force: true });
}

/**
 * Borrows each submodule's objects from the user's own checkout of it, so the network is never needed. It returns those
 * that could not be had, with the fix. One that the user's checkout leaves empty is not missing.
 */
async function addSubmodules(headRoot: string, baseRoot: string, signal: AbortSignal): Promise<[string, string][]> {
  if (!exists(path.join(baseRoot, '.gitmodules'))) return [];
  const missing: [string, string][] = [];
  for (const row of splitOnNul(await git({ root: baseRoot, signal }, 'ls-files', '--stage', '-z'))) {
    const [, sha, dir] = /^160000 (\w+) \d\t(.*)$/s.exec(row) ?? [];
    if (!sha || !dir) continue;
    const source = path.join(headRoot, dir);
    const copy = path.join(baseRoot, dir);
    if (exists(source) && listFolder(source).length === 0) continue;
    try {
      if (!exists(path.join(source, '.git'))) throw new Error('the checkout does not have it as a submodule');
      await git({ root: baseRoot, signal }, 'clone', '--shared', '--no-checkout', '--', source, copy);
      await git({ root: copy, signal }, 'checkout', '--detach', sha);
      for (const [inner, fix] of await addSubmodules(source, copy, signal)) missing.push([`${dir}/${inner}`, fix]);
    } catch (error) {
      missing.push([dir, `that submodule cannot be checked out (${messageOf(error)}); run git fetch in it`]);
    }
  }
  return missing;
}
