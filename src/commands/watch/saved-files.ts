import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../shared/system/digest.js';
import { readIfPresent, tryStat } from '../../shared/system/files.js';
import { dirOf, enclosingDirs, isWithin, nameOf } from '../../shared/util/posix-path.js';
import { FolderWatches } from './folders.js';
import { isAlwaysSkipped, takeInventory } from './inventory.js';

export interface FileChange {
  file: string;
  /** A digest of its content; null while it does not exist. What it held before its first change is not known. */
  before: string | null | undefined;
  after: string | null;
  /** Milliseconds since the epoch. */
  at: number;
}

export interface SaveListener {
  /** A file that no test reads, such as our own report. */
  isIgnored(file: string): boolean;
  onChanges(changes: FileChange[]): Promise<void>;
  onError(error: unknown): void;
}

interface KnownFile {
  stamp: string;
  content?: string;
}

/** One save is several events, and one checkout many saves. */
const QUIET_MS = 30;
const LONGEST_WAIT_MS = 300;
const MOST_BYTES_COMPARED = 2 ** 20;
const MOST_FOLDERS_APART = 200;
const MOST_IGNORED_REMEMBERED = 10_000;
/** A file whose time is further from ours is on another machine's clock. */
const CLOCK_TOLERANCE_MS = 5000;

/** Turns the system's events into changes to the files that git does not ignore. An event only says where to look. */
export class SavedFiles {
  private readonly known = new Map<string, KnownFile>();
  private readonly ignored = new Set<string>();
  private readonly skipped = new Set<string>();
  private readonly watches: FolderWatches;
  private pending = new Set<string>();
  private firstEventAt: number = 0;
  private timer: NodeJS.Timeout | undefined;
  private work: Promise<void> = Promise.resolve();

  constructor(
    private readonly top: string,
    private readonly listener: SaveListener,
    private readonly signal: AbortSignal,
  ) {
    this.watches = new FolderWatches(top, {
      isSkipped: (folder) => this.isSkipped(folder),
      onEvent: (place) => this.onEvent(place),
      onError: (error) => listener.onError(error),
    });
  }

  /** From here on no save is lost. */
  start(): Promise<void> {
    const started = this.listAndWatch(['.']).then((files) => {
      for (const file of files) {
        const stats = this.statsOf(file);
        if (stats) this.known.set(file, { stamp: stampOf(stats) });
      }
    });
    this.work = started.catch(() => {});
    return started;
  }

  /** As `flush`, and also for a save of which the system has yet to tell. */
  lookAtAll(): Promise<void> {
    this.pending.add('.');
    return this.flush();
  }

  /** Settles once the listener has taken all that has happened so far. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    const paths = this.pending;
    const noticedAt = Date.now();
    this.pending = new Set();
    if (paths.size > 0) {
      this.work = this.work
        .then(() => this.examine(paths, noticedAt))
        .catch((error: unknown) => this.listener.onError(error));
    }
    return this.work;
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    await this.work;
    this.watches.close();
  }

  private onEvent(place: string): void {
    if (this.signal.aborted || this.isSkipped(place)) return;
    if (this.ignored.has(place) && !this.statsOf(place)?.isDirectory()) return;
    if (this.pending.size === 0) this.firstEventAt = Date.now();
    this.pending.add(place);
    clearTimeout(this.timer);
    const wait = Math.min(QUIET_MS, this.firstEventAt + LONGEST_WAIT_MS - Date.now());
    this.timer = setTimeout(() => void this.flush(), Math.max(wait, 0));
  }

  private isSkipped(folder: string): boolean {
    return folder !== '.' && (isAlwaysSkipped(folder) || this.skipped.has(folder));
  }

  private async examine(paths: Set<string>, noticedAt: number): Promise<void> {
    const named = [...paths].filter((place) => place === '.' || !this.listener.isIgnored(place));
    const ruled = named.filter((file) => nameOf(file) === '.gitignore').map(dirOf);
    if (ruled.length > 0 || this.ignored.size > MOST_IGNORED_REMEMBERED) this.ignored.clear();
    const isFolder = (place: string): boolean => this.watches.has(place) || this.statsOf(place)?.isDirectory() === true;
    const folders = outermost([...ruled, ...named.filter(isFolder)]);
    // Only git knows whether a new file is ignored.
    const strangers = named.filter((file) => !this.known.has(file) && !isFolder(file) && this.statsOf(file));
    const [inFolders, { files: newFiles }] = await Promise.all([
      this.listAndWatch(folders),
      takeInventory(this.top, strangers, this.signal),
    ]);
    if (this.signal.aborted) return;
    const listed = new Set([...inFolders, ...newFiles]);
    for (const file of strangers) if (!listed.has(file)) this.ignored.add(file);
    for (const file of listed) this.ignored.delete(file);
    const unlisted = this.knownWithin(folders).filter((file) => !listed.has(file));
    // Those that are still there, git now ignores.
    for (const file of unlisted) if (this.statsOf(file)?.isFile()) this.known.delete(file);
    const files = new Set([...listed, ...[...named, ...unlisted].filter((file) => this.known.has(file))]);
    const changes = [...files].flatMap((file) => this.changeTo(file, this.statsOf(file), noticedAt) ?? []);
    const wanted = changes.filter(({ file }) => !this.listener.isIgnored(file));
    if (wanted.length > 0) await this.listener.onChanges(wanted);
  }

  /** Git says which folders to leave out, and once the others are watched, which files they have got meanwhile. */
  private async listAndWatch(folders: string[]): Promise<string[]> {
    if (folders.length === 0) return [];
    const { skipped } = await takeInventory(this.top, folders, this.signal);
    if (this.signal.aborted) return [];
    for (const folder of this.skipped) if (folders.some((dir) => isWithin(folder, dir))) this.skipped.delete(folder);
    for (const folder of skipped) this.skipped.add(folder);
    for (const folder of folders) this.watches.renew(folder);
    return (await takeInventory(this.top, folders, this.signal)).files;
  }

  private knownWithin(folders: string[]): string[] {
    if (folders.length === 0) return [];
    return [...this.known.keys()].filter((file) => folders.some((folder) => isWithin(file, folder)));
  }

  private statsOf(place: string): fs.Stats | undefined {
    return tryStat(path.join(this.top, place));
  }

  private changeTo(file: string, found: fs.Stats | undefined, noticedAt: number): FileChange | null {
    const known = this.known.get(file);
    const stats = found?.isDirectory() ? undefined : found;
    if (known?.stamp === (stats && stampOf(stats))) return null;
    const before = known ? known.content : null;
    if (!stats) {
      this.known.delete(file);
      return { file, before, after: null, at: noticedAt };
    }
    const isCompared = stats.isFile() && stats.size <= MOST_BYTES_COMPARED;
    const text = isCompared ? readIfPresent(path.join(this.top, file)) : null;
    // Bytes that are not UTF-8 all read alike.
    const content = text === null || text.includes('\ufffd') ? stampOf(stats) : digest(text);
    this.known.set(file, { stamp: stampOf(stats), content });
    const at = Math.abs(stats.ctimeMs - noticedAt) < CLOCK_TOLERANCE_MS ? stats.ctimeMs : noticedAt;
    return { file, before, after: content, at };
  }
}

/** Without those that lie in another. For very many, as after a switch of branch, the whole tree is quicker. */
function outermost(folders: string[]): string[] {
  const all = new Set(folders);
  const outer = [...all].filter((folder) => !enclosingDirs(folder).some((dir) => all.has(dir)));
  return outer.length > MOST_FOLDERS_APART ? ['.'] : outer;
}

function stampOf({ ctimeMs, size, ino }: fs.Stats): string {
  return `${ctimeMs} ${size} ${ino}`;
}
