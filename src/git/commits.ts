import path from 'node:path';
import { readIfPresent } from '../shared/system/files.js';
import { withDeadline } from '../shared/system/lifetime.js';
import { git, type Repository, tryGit } from './repository.js';

const FETCH_DEADLINE_MS = 60_000;

export async function commitOf(repository: Repository, ref: string): Promise<string | null> {
  return tryGit(repository, 'rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`);
}

/** From the commit itself, since a shallow clone hides its parents from every other command. */
export async function parentsOf(repository: Repository, sha: string): Promise<string[]> {
  const [header = ''] = (await git(repository, 'cat-file', 'commit', sha)).split('\n\n', 1);
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = '']) => parent);
}

/** Several commits on the right stand for their merge. */
export async function mergeBaseOf(repository: Repository, left: string, ...right: string[]): Promise<string | null> {
  return tryGit(repository, 'merge-base', left, ...right);
}

/** False also where the history that would show it is missing. */
export async function isAncestor(repository: Repository, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(repository, 'merge-base', '--is-ancestor', ancestor, descendant)) !== null;
}

/** The commits at which a shallow clone's history is cut; none in a full clone. */
export function shallowBoundary({ commonDir }: Repository): string[] {
  return (readIfPresent(path.join(commonDir, 'shallow')) ?? '').split('\n').filter(Boolean);
}

export function isShallow(repository: Repository): boolean {
  return shallowBoundary(repository).length > 0;
}

export async function remotesOf(repository: Pick<Repository, 'root' | 'signal'>): Promise<string[]> {
  return (await git(repository, 'remote')).split('\n').filter(Boolean);
}

export async function remoteOf(repository: Repository): Promise<string> {
  const remotes = await remotesOf(repository);
  return remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'origin');
}

/** `limits` apply to a shallow clone only: a depth or a filter would damage a full one for good. */
export async function fetchFrom(
  repository: Repository,
  wanted: string[],
  limits: string[],
  from?: string,
): Promise<void> {
  // FETCH_HEAD stays the checkout step's record of what it fetched.
  const options = [
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    ...(isShallow(repository) ? limits : []),
  ];
  const remote = from ?? (await remoteOf(repository));
  await withDeadline(repository.signal, FETCH_DEADLINE_MS, (signal) =>
    git({ ...repository, signal }, 'fetch', ...options, remote, ...wanted),
  );
}

export async function remoteDefaultBranch(repository: Repository): Promise<string | null> {
  const remote = await remoteOf(repository);
  const answer = await withDeadline(repository.signal, FETCH_DEADLINE_MS, (signal) =>
    tryGit({ ...repository, signal }, 'ls-remote', '--symref', remote, 'HEAD'),
  );
  return /^ref: refs\/heads\/(\S+)/.exec(answer ?? '')?.[1] ?? null;
}

/** Fetches more commits into a shallow clone: without their trees, or with them if the server refuses that. */
export async function deepenHistory(repository: Repository, tips: string[], depth: string): Promise<void> {
  if (!isShallow(repository)) return;
  await fetchFrom(repository, tips, [depth, '--filter=tree:0']).catch(() =>
    fetchFrom(repository, tips, [depth, '--no-filter']),
  );
}

/** A commit and its first parents, nearest first. */
export async function firstParentLine(
  repository: Repository,
  tip: string,
  most: number,
): Promise<{ sha: string; parents: string[] }[]> {
  const log = await git(
    repository,
    'log',
    '--first-parent',
    '--no-show-signature',
    `--max-count=${most}`,
    '--format=%H %P',
    tip,
    '--',
  );
  return log
    .split('\n')
    .filter(Boolean)
    .map((row) => {
      const [sha = '', ...parents] = row.trim().split(' ');
      return { sha, parents };
    });
}
