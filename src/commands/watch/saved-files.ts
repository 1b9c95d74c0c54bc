import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../select/project.js';
import { digest } from '../../shared/system/digest.js';
import { readIfPresent, tryStat } from '../../shared/system/files.js';
import { enclosingDirs, nameOf } from '../../shared/util/posix-path.js';
import { type Inventory, isAlwaysSkipped, takeInventory, watchFolders } from './folders.js';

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
const MOST_IGNORED_REMEMBERED = 10_000;
/** A file whose time is further from ours is on another machine's clock. */
const CLOCK_TOLERANCE_MS = 5000;

/** Turns the system's events into changes to the files that git does not ignore. An event only says where to look. */
export class SavedFiles {
  private inventory: Inventory = { files: [], folders: new Set(), skipped: new Set() };
  private readonly known = new Map<string, KnownFile>();
  private readonly ignored = new Set<string>();
  private pending = new Set<string | null>();
  private firstEventAt: number = 0;
  private timer: NodeJS.Timeout | undefined;
  private work: Promise<void> = Promise.resolve();
  private renewal: Promise<void> = Promise.resolve();
  private isRenewalDue: boolean = false;
  private stopWatching: () => Promise<void> = () => Promise.resolve();

  constructor(
    private readonly project: Project,
    private readonly listener: SaveListener,
    private readonly signal: AbortSignal,
  ) {}

  /** From here on no save is lost, though the watches may take a moment longer. */
  async start(): Promise<void> {
    this.inventory = await takeInventory(this.project, this.signal);
    for (const file of this.inventory.files) {
      const stats = tryStat(path.join(this.project.top, file));
      if (stats) this.known.set(file, { stamp: stampOf(stats) });
    }
    this.renewWatches();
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
    await Promise.all([this.work, this.renewal]);
    await this.stopWatching();
  }

  private onEvent(file: string | null): void {
    if (this.signal.aborted || (file !== null && (this.ignored.has(file) || this.isSkipped(file)))) return;
    if (this.pending.size === 0) this.firstEventAt = Date.now();
    this.pending.add(file);
    clearTimeout(this.timer);
    const wait = Math.min(QUIET_MS, this.firstEventAt + LONGEST_WAIT_MS - Date.now());
    this.timer = setTimeout(() => void this.flush(), Math.max(wait, 0));
  }

  private isSkipped(folder: string): boolean {
    return folder !== '.' && (isAlwaysSkipped(folder) || this.inventory.skipped.has(folder));
  }

  /**
   * The watcher can miss what happens in a folder that is new, or has just been replaced, as by a switch of branch. So
   * after those it starts afresh, and then all files are looked at once.
   */
  private renewWatches(): void {
    if (this.isRenewalDue) return;
    this.isRenewalDue = true;
    const renew = async (): Promise<void> => {
      await this.stopWatching();
      this.isRenewalDue = false;
      if (this.signal.aborted) return;
      this.stopWatching = await watchFolders({
        root: this.project.top,
        isSkipped: (folder) => this.isSkipped(folder),
        onEvent: (file) => this.onEvent(file),
        onError: (error) => this.listener.onError(error),
      });
      this.onEvent(null);
    };
    this.renewal = this.renewal.then(renew).catch((error: unknown) => this.listener.onError(error));
  }

  private async examine(paths: Set<string | null>, noticedAt: number): Promise<void> {
    const statsOf = (file: string): fs.Stats | undefined => tryStat(path.join(this.project.top, file));
    const named = [...paths].filter((file) => file !== null).filter((file) => !this.listener.isIgnored(file));
    const folders = named.filter((file) => statsOf(file)?.isDirectory());
    const strangers = named.filter(
      (file) => !this.known.has(file) && (statsOf(file) || this.inventory.folders.has(file)),
    );
    const changesRules = named.some((file) => nameOf(file) === '.gitignore');
    let files = named.filter((file) => this.known.has(file));
    if (paths.has(null) || strangers.length > 0 || changesRules) {
      // Only git knows whether a new file is ignored.
      this.inventory = await takeInventory(this.project, this.signal);
      const listed = new Set(this.inventory.files);
      if (changesRules || this.ignored.size > MOST_IGNORED_REMEMBERED) this.ignored.clear();
      for (const file of strangers) {
        if (!listed.has(file) && statsOf(file)?.isFile() && !changesRules) this.ignored.add(file);
      }
      for (const file of this.known.keys()) if (!listed.has(file) && statsOf(file)?.isFile()) this.known.delete(file);
      for (const file of this.ignored) if (listed.has(file)) this.ignored.delete(file);
      files = [...new Set([...listed, ...this.known.keys()])];
    }
    if (this.signal.aborted) return;
    const isWatched = (folder: string): boolean =>
      ![folder, ...enclosingDirs(folder)].some((dir) => this.isSkipped(dir));
    if (changesRules || folders.some(isWatched)) this.renewWatches();
    const changes = files.flatMap((file) => this.changeTo(file, statsOf(file), noticedAt) ?? []);
    const wanted = changes.filter(({ file }) => !this.listener.isIgnored(file));
    if (wanted.length > 0) await this.listener.onChanges(wanted);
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
    const text = isCompared ? readIfPresent(path.join(this.project.top, file)) : null;
    // Bytes that are not UTF-8 all read alike.
    const content = text === null || text.includes('\ufffd') ? stampOf(stats) : digest(text);
    this.known.set(file, { stamp: stampOf(stats), content });
    const at = Math.abs(stats.ctimeMs - noticedAt) < CLOCK_TOLERANCE_MS ? stats.ctimeMs : noticedAt;
    return { file, before, after: content, at };
  }
}

function stampOf({ ctimeMs, size, ino }: fs.Stats): string {
  return `${ctimeMs} ${size} ${ino}`;
}
