import fs from 'node:fs';
import path from 'node:path';
import { isGoInput } from '../go/file-kinds.js';
import { tryStat } from '../shared/system/files.js';
import { isSince, isUntouched, listTree, readContent } from '../shared/system/walk.js';
import { unique } from '../shared/util/collections.js';
import { listChangesSince, readStatus } from './changes.js';
import type { Classify } from './classify.js';
import type { Repository } from './repository.js';

/** A file that the commit does not give. */
export interface SavedFile {
  state: 'tracked' | 'untracked' | 'ignored';
  /** Undefined for a tracked file that is deleted. */
  stats: fs.Stats | undefined;
  /** A link's content is its target. Null beyond the limits, and for a folder such as a submodule. */
  content: Buffer | null;
  /** It changed while the snapshot was being taken, so what it held at the start is not known. */
  isLate: boolean;
}

/** A file whose content is no longer that of the snapshot. */
export interface Edit {
  file: string;
  isTracked: boolean;
  /** Milliseconds since the epoch. */
  changedAt: number;
}

// Beyond these, a file is known by its size and times alone. A green run pays for them, while Go builds.
const MOST_FILES = 2000;
const MOST_BYTES = 32 * 2 ** 20;
const MOST_IGNORED_BYTES = 8 * 2 ** 20;
// An ignored folder that is larger, or that comes after so many files, is known by its name alone.
const MOST_IN_AN_IGNORED_FOLDER = 500;
const MOST_IGNORED_FILES = 2000;

/** A checkout at one moment: its commit, the files that differ from it, and those that git ignores. */
export class Snapshot {
  readonly files = new Map<string, SavedFile>();

  /** `ignored` are the outermost files and folders that git ignores. */
  private constructor(
    private readonly repository: Repository,
    readonly ignored: string[],
    readonly since: number,
  ) {}

  /** `since` is the moment that it is to show, if tests may be running already. */
  static async take(repository: Repository, classify: Classify, since: number = Infinity): Promise<Snapshot> {
    const { tracked, untracked, ignored } = await readStatus(repository);
    const isWanted = (file: string): boolean => classify(file) !== 'scratch';
    const snapshot = new Snapshot(repository, ignored.filter(isWanted), since);
    snapshot.saveUncommitted(tracked, untracked.filter(isWanted));
    snapshot.saveIgnored();
    return snapshot;
  }

  get uncommitted(): { file: string; isTracked: boolean }[] {
    return [...this.files].flatMap(([file, { state }]) =>
      state === 'ignored' ? [] : { file, isTracked: state === 'tracked' },
    );
  }

  /** Null if it was deleted. Undefined if it is as in the commit, or was too large to keep. */
  textOf(file: string): string | null | undefined {
    const saved = this.files.get(file);
    return saved && !saved.stats ? null : saved?.content?.toString();
  }

  /** By content, as far as git or the snapshot knows it. New files that git ignores are not among them. */
  async listEdits(): Promise<Edit[]> {
    const { root, head } = this.repository;
    const { tracked, untracked } = await listChangesSince(this.repository, head);
    const isTracked = new Set(tracked);
    return unique([...this.files.keys(), ...tracked, ...untracked]).flatMap((file) => {
      const saved = this.files.get(file);
      const absolute = path.join(root, file);
      const stats = tryStat(absolute);
      if (saved && !saved.isLate && holdsStill(saved, absolute, stats)) return [];
      return {
        file,
        isTracked: saved ? saved.state === 'tracked' : isTracked.has(file),
        changedAt: (stats ?? tryStat(path.dirname(absolute)))?.ctimeMs ?? 0,
      };
    });
  }

  private saveUncommitted(tracked: string[], untracked: string[]): void {
    const isTracked = new Set(tracked);
    let room = MOST_BYTES;
    for (const file of unique([...tracked, ...untracked.filter(isGoInput), ...untracked])) {
      const stats = tryStat(path.join(this.repository.root, file));
      // A quick test may have made it. An editor replaces a file when it saves, so an input is only marked as late.
      if (!isTracked.has(file) && !isGoInput(file) && this.isNew(stats)) continue;
      room -= this.save(
        file,
        isTracked.has(file) ? 'tracked' : 'untracked',
        stats,
        this.files.size < MOST_FILES ? room : -1,
      );
    }
  }

  private saveIgnored(): void {
    const found: [string, fs.Stats][] = [];
    let budget = MOST_IGNORED_FILES;
    for (const entry of this.ignored) {
      if (budget <= 0) break;
      const tree = listTree(this.repository.root, entry, MOST_IN_AN_IGNORED_FOLDER);
      budget -= tree?.size ?? MOST_IN_AN_IGNORED_FOLDER / 10;
      found.push(...(tree ?? []));
    }
    let room = MOST_IGNORED_BYTES;
    for (const [file, stats] of found.sort(([, a], [, b]) => a.size - b.size)) {
      // What can be run is mostly a large build product, which no test rewrites.
      const isProgram = stats.isFile() && (stats.mode & 0o111) !== 0 && stats.size > 2 ** 16;
      if (!this.isNew(stats)) room -= this.save(file, 'ignored', stats, isProgram ? -1 : room);
    }
  }

  /** Returns the bytes that it took. */
  private save(file: string, state: SavedFile['state'], stats: fs.Stats | undefined, room: number): number {
    const absolute = path.join(this.repository.root, file);
    const content = stats && stats.size <= room ? readContent(absolute, stats) : null;
    const now = content ? tryStat(absolute) : stats;
    const isLate = now !== undefined && !now.isDirectory() && this.isAfterStart(now.ctimeMs);
    this.files.set(file, { state, stats, content, isLate });
    return content?.length ?? 0;
  }

  private isNew(stats: fs.Stats | undefined): boolean {
    return this.isAfterStart(stats?.birthtimeMs ?? 0);
  }

  /** A time in whole seconds gets the benefit here, since the user may well have saved in the second of the start. */
  private isAfterStart(time: number): boolean {
    return time >= this.since && isSince(time, this.since);
  }
}

function holdsStill({ stats: before, content }: SavedFile, file: string, now: fs.Stats | undefined): boolean {
  if (before?.isDirectory()) return now?.isDirectory() === true;
  if (isUntouched(before, now)) return true;
  return content !== null && now?.size === content.length && readContent(file, now)?.equals(content) === true;
}
