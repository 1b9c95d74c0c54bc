import path from 'node:path';
import { watch } from 'chokidar';
import { globSync } from 'tinyglobby';
import { listFiles } from '../../git/changes.js';
import { git, GitUnavailable, splitOnNul } from '../../git/command.js';
import type { Project } from '../../select/project.js';
import { exists, relativePath, tryStat } from '../../shared/system/files.js';
import { errorCode, messageOf, UserError } from '../../shared/util/errors.js';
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

export interface WatchRequest {
  root: string;
  /** Takes a path from the root. */
  isSkipped(folder: string): boolean;
  /** Something happened to this path; null if the system did not say to which. */
  onEvent(file: string | null): void;
  onError(error: UserError): void;
}

/**
 * Watches a tree, and returns what ends that. It watches folders alone, which tell of their files too: a watch for
 * each file would use up Linux's watches and macOS's descriptors, and would be lost to a save by rename.
 */
export async function watchFolders(request: WatchRequest): Promise<() => Promise<void>> {
  const { root } = request;
  const watcher = watch(root, {
    ignored: (entry, stats) =>
      stats !== undefined && (!stats.isDirectory() || request.isSkipped(relativePath(root, entry))),
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    atomic: false,
    // Polling a folder does not show a change to a file in it.
    usePolling: false,
  });
  watcher.on('raw', (event, name, details) => {
    const { watchedPath } = details as { watchedPath?: string };
    const file = name && watchedPath ? path.join(watchedPath, name) : null;
    // Windows also says that a folder has changed when a file in it has.
    if (event === 'change' && file && tryStat(file)?.isDirectory()) return;
    request.onEvent(file && relativePath(root, file));
  });
  await new Promise<void>((resolve) => {
    watcher.once('ready', resolve);
    watcher.on('error', (error) => (request.onError(watchError(error)), resolve()));
  });
  return () => watcher.close();
}

function watchError(error: unknown): UserError {
  const fewer = 'or let git ignore the folders that tests do not need';
  switch (errorCode(error)) {
    case 'ENOSPC':
      return new UserError(
        `the system has run out of file watches; raise the limit with: sudo sysctl fs.inotify.max_user_watches=524288, ${fewer}`,
      );
    case 'EMFILE':
      return new UserError(
        'the system has run out of watchers or open files; close other programs that watch files, or raise the ' +
          'limits with: ulimit -n 10240, and on Linux: sudo sysctl fs.inotify.max_user_instances=1024',
      );
    default:
      return new UserError(`cannot watch for saves: ${messageOf(error)}`);
  }
}
