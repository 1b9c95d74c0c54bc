import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../shared/system/files.js';
import { errorCode, messageOf, UserError } from '../../shared/util/errors.js';
import { dirOf, isWithin, joinPath } from '../../shared/util/posix-path.js';

/** Paths are relative to the root. */
interface FolderListener {
  isSkipped(folder: string): boolean;
  /** Something happened to this path, or somewhere in it if it is a folder. */
  onEvent(place: string): void;
  onError(error: UserError): void;
}

/** The folder has gone again, or is not ours to read. */
const UNWATCHABLE = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'];

/**
 * Watches a tree's folders, which tell of their files too: a watch for each file would use up Linux's watches and
 * macOS's descriptors, and would be lost to a save by rename. On Linux, Node's recursive watch cannot leave a folder
 * out. macOS refuses more than 4,096 watches whatever the ulimit, and there one recursive watch serves all folders.
 */
export class FolderWatches {
  /** Null where the recursive watch serves. */
  private readonly watches = new Map<string, fs.FSWatcher | null>();
  private recursive: fs.FSWatcher | undefined;

  constructor(
    private readonly root: string,
    private readonly listener: FolderListener,
  ) {}

  has(folder: string): boolean {
    return this.watches.has(folder);
  }

  /** Watches this folder and those below it afresh, since one that was replaced has lost its watch. */
  renew(folder: string): void {
    const old = [...this.watches].filter(([dir]) => isWithin(dir, folder));
    for (const [dir] of old) this.watches.delete(dir);
    try {
      if (tryStat(path.join(this.root, folder))?.isDirectory()) this.add(folder);
    } finally {
      // Only now, so that no event falls between the two.
      for (const [, watch] of old) watch?.close();
    }
  }

  close(): void {
    for (const watch of [this.recursive, ...this.watches.values()]) watch?.close();
    this.watches.clear();
  }

  private add(folder: string): void {
    if (this.listener.isSkipped(folder)) return;
    let entries: fs.Dirent[];
    try {
      if (process.platform === 'darwin') this.recursive ??= this.watch('.', true);
      this.watches.set(folder, this.recursive ? null : this.watch(folder, false));
      entries = fs.readdirSync(path.join(this.root, folder), { withFileTypes: true });
    } catch (error) {
      if (UNWATCHABLE.includes(errorCode(error) ?? '')) return;
      throw watchError(error);
    }
    for (const entry of entries) if (entry.isDirectory()) this.add(joinPath(folder, entry.name));
  }

  private watch(folder: string, recursive: boolean): fs.FSWatcher {
    const watch = fs.watch(path.join(this.root, folder), { recursive }, (event, name) => {
      const place = joinPath(folder, name ?? '.');
      // A recursive watch also tells of the folders that are skipped.
      if (!recursive || this.has(dirOf(place))) this.onEvent(event, place, name);
    });
    return watch.on('error', (error) => this.onError(folder, error));
  }

  private onEvent(event: string, place: string, name: string | null): void {
    // Windows also says that a folder has changed when a file in it has.
    if (event !== 'change' || name === null || !this.has(place)) this.listener.onEvent(place);
  }

  /** Windows fails the watch of a folder that is removed. */
  private onError(folder: string, error: unknown): void {
    if (UNWATCHABLE.includes(errorCode(error) ?? '')) this.listener.onEvent(folder);
    else this.listener.onError(watchError(error));
  }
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
