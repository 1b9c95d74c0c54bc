import os from 'node:os';
import path from 'node:path';
import { gitDirOf } from '../../git/git-dir.js';

/** In the worktree's own git directory. Outside a repository it is in the user's cache, under the module's path. */
export function lastFailedFile({ top, isRepository }: { top: string; isRepository: boolean }): string {
  if (isRepository) return path.join(gitDirOf(top), 'gotriage-last-failed.json');
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return path.join(cache, 'gotriage', top.replace(':', ''), 'last-failed.json');
}
