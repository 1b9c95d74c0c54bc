import { realPath } from '../shared/system/files.js';
import { type Clone, git, GitUnavailable } from './command.js';
import { findCommonDir, readHead } from './git-dir.js';

export interface Repository extends Clone {
  commonDir: string;
  head: string;
}

/** Where the default branch may be, the likeliest first. */
export const DEFAULT_REFS: readonly string[] = [
  ...['origin', '*'].flatMap((name) => ['HEAD', 'main', 'master'].map((branch) => `refs/remotes/${name}/${branch}`)),
  'refs/heads/main',
  'refs/heads/master',
];

/** It starts git only where HEAD is not a plain file. */
export async function openRepository(root: string | null, signal: AbortSignal): Promise<Repository> {
  if (root === null) throw new GitUnavailable('this is not a git repository');
  const head =
    readHead(root) ??
    (await git({ root, signal }, 'rev-parse', '--quiet', '--verify', 'HEAD').catch((error: unknown) => {
      const isUnborn = error instanceof GitUnavailable && error.exit === 1;
      throw isUnborn ? new GitUnavailable('the repository has no commit yet') : error;
    }));
  return { root, commonDir: realPath(findCommonDir(root)), head: head.trim(), signal };
}

/** The commit of each of those refs. A remote's HEAD goes by the branch that it names. */
export async function readDefaultTips(repository: Repository): Promise<Map<string, string>> {
  const listing = await git(repository, 'for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...DEFAULT_REFS);
  const rows = listing.split('\n').map((line) => line.split(' '));
  return new Map(rows.map(([sha = '', name = '', named]) => [named || name, sha]));
}
