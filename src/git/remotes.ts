import type { SimpleGit } from 'simple-git';
import { runWithDeadline } from '../shared/system/lifetime.js';
import { type Clone, driveGit, git, GitUnavailable } from './command.js';
import { isShallow } from './commits.js';
import type { Repository } from './repository.js';

const FETCH_DEADLINE_MS = 60_000;

/** FETCH_HEAD stays the checkout step's record of what it fetched. */
export const FETCH_OPTIONS = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

/** `limits` apply to a shallow clone only: a depth or a filter would damage a full one for good. */
export async function fetchFrom(
  repository: Repository,
  wanted: string[],
  limits: string[],
  from?: string,
): Promise<void> {
  const options = [...FETCH_OPTIONS, ...(isShallow(repository) ? limits : [])];
  const remote = from ?? (await chooseRemote(repository));
  await askRemote(repository, 'fetch', (client) => client.fetch([...options, remote, ...wanted]));
}

/** Fetches more commits into a shallow clone: without their trees, or with them if the server refuses that. */
export async function deepenHistory(repository: Repository, tips: string[], depth: string): Promise<void> {
  if (!isShallow(repository)) return;
  await fetchFrom(repository, tips, [depth, '--filter=tree:0']).catch(() =>
    fetchFrom(repository, tips, [depth, '--no-filter']),
  );
}

export async function askDefaultBranch(repository: Repository): Promise<string | null> {
  const remote = await chooseRemote(repository);
  try {
    const answer = await askRemote(repository, 'ls-remote', (client) =>
      client.listRemote(['--symref', remote, 'HEAD']),
    );
    return /^ref: refs\/heads\/(\S+)/.exec(answer)?.[1] ?? null;
  } catch (error) {
    // Git's own refusal leaves the local branches to try. Running out of time does not.
    if (error instanceof GitUnavailable && typeof error.exit === 'number' && !repository.signal.aborted) return null;
    throw error;
  }
}

/** For a command that needs the network, and so may never end. */
export function askRemote<Result>(
  { root, signal: parent }: Clone,
  name: string,
  task: (client: SimpleGit) => Promise<Result>,
  milliseconds: number = FETCH_DEADLINE_MS,
): Promise<Result> {
  return runWithDeadline(parent, milliseconds, (signal) => driveGit({ root, signal }, name, task));
}

export async function chooseRemote(clone: Clone): Promise<string> {
  const remotes = await listRemotes(clone);
  return remotes.includes('origin') ? 'origin' : (remotes[0] ?? 'origin');
}

/** Not with simple-git: a green run asks this to learn whether it is on the default branch. */
export async function listRemotes(clone: Clone): Promise<string[]> {
  return (await git(clone, 'remote')).split('\n').filter(Boolean);
}
