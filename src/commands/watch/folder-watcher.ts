import path from 'node:path';
import { watch } from 'chokidar';
import { errorCode, messageOf, UserError } from '../../shared/util/errors.js';
import { relativePath, statOf } from '../../shared/system/files.js';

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
    if (event === 'change' && file && statOf(file)?.isDirectory()) return;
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
