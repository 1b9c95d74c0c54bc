import fs from 'node:fs';
import path from 'node:path';
import { commonDirOf } from '../../git/git-dir.js';
import type { Options } from '../../shared/model/settings.js';
import { listFolder, statOf } from '../../shared/system/files.js';

/** Null with --no-history, and outside a repository unless --history names a folder. */
export function historyDir(options: Pick<Options, 'history' | 'no-history'>, root: string | null): string | null {
  if (options['no-history']) return null;
  if (options.history !== null || root === null) return options.history;
  const commonDir = commonDirOf(root);
  return statOf(path.join(commonDir, 'objects')) ? path.join(commonDir, 'gotriage') : null;
}

/** Paths from the history's folder, with forward slashes. */
export function filesIn(dir: string, subfolder: string): string[] {
  return listFolder(path.join(dir, subfolder)).map((name) => `${subfolder}/${name}`);
}

/** What stays behind is tried again by a later run. */
export function removeFile(dir: string, file: string): void {
  try {
    fs.unlinkSync(path.join(dir, file));
  } catch {
    // Another run was quicker, or the folder is read-only.
  }
}
