import path from 'node:path';
import { readIfPresent } from '../shared/system/files.js';
import { git, tryGit } from './command.js';
import type { Repository } from './repository.js';

export async function resolveCommit(repository: Repository, ref: string): Promise<string | null> {
  return tryGit(repository, 'rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`);
}

/** From the commit itself, since a shallow clone hides its parents from every other command. */
export async function readParents(repository: Repository, sha: string): Promise<string[]> {
  const [header = ''] = (await git(repository, 'cat-file', 'commit', sha)).split('\n\n', 1);
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = '']) => parent);
}

/** Several commits on the right stand for their merge. */
export async function findMergeBase(repository: Repository, left: string, ...right: string[]): Promise<string | null> {
  return tryGit(repository, 'merge-base', left, ...right);
}

/** False also where the history that would show it is missing. */
export async function isAncestor(repository: Repository, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(repository, 'merge-base', '--is-ancestor', ancestor, descendant)) !== null;
}

/** The commits at which a shallow clone's history is cut; none in a full clone. */
export function readShallowBoundary({ commonDir }: Repository): string[] {
  return (readIfPresent(path.join(commonDir, 'shallow')) ?? '').split('\n').filter(Boolean);
}

export function isShallow(repository: Repository): boolean {
  return readShallowBoundary(repository).length > 0;
}
