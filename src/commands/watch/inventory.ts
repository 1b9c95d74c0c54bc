import path from 'node:path';
import { globSync } from 'tinyglobby';
import { listFiles } from '../../git/changes.js';
import { git, GitUnavailable, splitOnNul } from '../../git/command.js';
import type { Project } from '../../select/project.js';
import { exists } from '../../shared/system/files.js';
import { dirOf, enclosingDirs, joinPath, nameOf } from '../../shared/util/posix-path.js';

/** What is worth watching. Paths are relative to the top. */
export interface Inventory {
  files: string[];
  /** The folders that hold those files. */
  folders: Set<string>;
  /** Folders that git ignores, and other repositories. */
  skipped: Set<string>;
}

export function isAlwaysSkipped(folder: string): boolean {
  return ['.git', '.hg', '.jj', 'node_modules'].includes(nameOf(folder));
}

export async function takeInventory({ top, isRepository }: Project, signal: AbortSignal): Promise<Inventory> {
  const skipped = new Set<string>();
  const fromGit = await (isRepository ? listCheckout(top, '.', skipped, signal) : Promise.resolve(null)).catch(
    (error: unknown) => {
      if (error instanceof GitUnavailable) return null;
      throw error;
    },
  );
  const ignore = ['**/.*/**', '**/node_modules/**'];
  const files = fromGit ?? globSync('**', { cwd: top, dot: true, ignore, followSymbolicLinks: false });
  const dirs = [...new Set(files.map(dirOf))];
  const folders = new Set(dirs.flatMap((dir) => [dir, ...enclosingDirs(dir)]));
  // Git tracks what was added by force, whatever the rules say.
  return { files, folders, skipped: new Set([...skipped].filter((folder) => !folders.has(folder))) };
}

async function listCheckout(top: string, dir: string, skipped: Set<string>, signal: AbortSignal): Promise<string[]> {
  const checkout = { root: path.join(top, dir), signal };
  const [{ files, submodules }, status] = await Promise.all([
    listFiles(checkout),
    // With "matching" a folder is listed only if a rule names it, and not because its present files are all ignored.
    git(
      checkout,
      '--no-optional-locks',
      'status',
      '--porcelain',
      '-z',
      '--ignored=matching',
      '--untracked-files=normal',
      '--no-renames',
      '--ignore-submodules',
    ),
  ]);
  const ignored = splitOnNul(status).flatMap((row) => /^!! (.*\/)$/s.exec(row)?.[1] ?? []);
  for (const folder of [...ignored, ...files.filter((file) => file.endsWith('/'))]) skipped.add(joinPath(dir, folder));
  const inner = await Promise.all(
    submodules
      .filter((name) => exists(path.join(checkout.root, name, '.git')))
      .map((name) => listCheckout(top, joinPath(dir, name), skipped, signal)),
  );
  const own = files.filter((file) => !file.endsWith('/') && !submodules.includes(file));
  return [...(dir === '.' ? own : own.map((file) => `${dir}/${file}`)), ...inner.flat()];
}
