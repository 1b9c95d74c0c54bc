import fs from 'node:fs';
import path from 'node:path';
import { isGoInput } from '../go/file-kinds.js';
import { inBatches } from '../go/run-pattern.js';
import { makeFolders, tryStat } from '../shared/system/files.js';
import { removeTree } from '../shared/system/private-folders.js';
import { unique } from '../shared/util/collections.js';
import { listChangesSince } from './changes.js';
import { type Repository } from './repository.js';
import { git } from './command.js';

/** A file whose content is no longer that of the snapshot. */
export interface Edit {
  file: string;
  isTracked: boolean;
  /** Milliseconds since the epoch. */
  changedAt: number;
  /** It was there before, and has only grown at its end. */
  wasAppendedTo: boolean;
  /** What it held can still be had. */
  isRestorable: boolean;
}

interface SavedFile {
  isTracked: boolean;
  /** Undefined for a tracked file that is deleted. */
  stats: fs.Stats | undefined;
  /** A link's content is its target. Null beyond the limits, and for a folder such as a submodule. */
  content: Buffer | null;
  /** It changed while the snapshot was being taken, so what it held at the start is not known. */
  isLate: boolean;
}

// Beyond these, a file is known by its size and times alone.
const MOST_FILES = 2000;
const MOST_BYTES = 32 * 2 ** 20;

/** A checkout at one moment: its commit, and the files that differ from it. Files that git ignores are no part of it. */
export class Snapshot {
  private constructor(
    private readonly repository: Repository,
    private readonly files: Map<string, SavedFile>,
  ) {}

  /** `since` is the moment that it is to show, if tests may be running already. */
  static async take(repository: Repository, since: number = Infinity): Promise<Snapshot> {
    const { tracked, untracked } = await listChangesSince(repository, repository.head);
    const [files, isTracked] = [new Map<string, SavedFile>(), new Set(tracked)];
    // A time in the future comes from another machine's clock.
    const isSinceStart = (time: number = 0): boolean => time >= since && time <= Date.now() + 1;
    let room = MOST_BYTES;
    for (const file of unique([...tracked, ...untracked.filter(isGoInput), ...untracked])) {
      const absolute = path.join(repository.root, file);
      const stats = tryStat(absolute);
      const isInput = isTracked.has(file) || isGoInput(file);
      // A quick test may have made it. An editor replaces a file when it saves, so an input is only marked as late.
      if (!isInput && isSinceStart(stats?.birthtimeMs)) continue;
      const content = stats && files.size < MOST_FILES && stats.size <= room ? contentOf(absolute, stats) : null;
      room -= content?.length ?? 0;
      const isLate = isInput && isSinceStart(tryStat(absolute)?.ctimeMs);
      files.set(file, { isTracked: isTracked.has(file), stats, content, isLate });
    }
    return new Snapshot(repository, files);
  }

  get uncommitted(): { file: string; isTracked: boolean; isLate: boolean }[] {
    return [...this.files].map(([file, { isTracked, isLate }]) => ({ file, isTracked, isLate }));
  }

  /** Null if it was deleted. Undefined if it is as in the commit, or was too large to keep. */
  textOf(file: string): string | null | undefined {
    const saved = this.files.get(file);
    return saved && !saved.stats ? null : saved?.content?.toString();
  }

  async edits(): Promise<Edit[]> {
    const { root, head } = this.repository;
    const { tracked, untracked } = await listChangesSince(this.repository, head);
    const isTracked = new Set(tracked);
    return unique([...this.files.keys(), ...tracked, ...untracked]).flatMap((file) => {
      const [saved, absolute] = [this.files.get(file), path.join(root, file)];
      const stats = tryStat(absolute);
      if (saved && !saved.isLate && isUntouched(saved.stats, stats)) return [];
      const content = stats && saved?.content && stats.size <= MOST_BYTES ? contentOf(absolute, stats) : null;
      const start = saved?.content && content?.subarray(0, saved.content.length).equals(saved.content);
      if (start && !saved.isLate && content?.length === saved.content?.length) return [];
      return {
        file,
        isTracked: saved?.isTracked ?? isTracked.has(file),
        changedAt: (stats ?? tryStat(path.dirname(absolute)))?.ctimeMs ?? 0,
        wasAppendedTo: Boolean(start),
        isRestorable: saved ? !saved.isLate && (!saved.stats || saved.content !== null) : !stats?.isDirectory(),
      };
    });
  }

  /** Makes a fresh checkout of the same commit like this one, as far as its files were kept or are untouched. */
  copyTo(root: string): void {
    for (const [file, saved] of this.files) {
      const source = path.join(this.repository.root, file);
      if (saved.content || !saved.stats) write(path.join(root, file), saved);
      else if (isUntouched(saved.stats, tryStat(source))) {
        const filter = (entry: string): boolean => path.basename(entry) !== '.git';
        fs.cpSync(source, path.join(root, file), { recursive: true, verbatimSymlinks: true, filter });
      }
    }
  }

  /** Only for a worktree of our own: the user's files are never put back. */
  async undo(edits: Edit[]): Promise<void> {
    const { root, head } = this.repository;
    const committed: string[] = [];
    for (const { file, isTracked } of edits.filter(({ isRestorable }) => isRestorable)) {
      const saved = this.files.get(file);
      if (saved) write(path.join(root, file), saved);
      else if (isTracked) committed.push(`:(literal)${file}`);
      else removeTree(path.join(root, file));
    }
    for (const batch of inBatches(committed, (file) => file)) {
      await git(this.repository, 'checkout', head, '--', ...batch);
    }
  }
}

function isUntouched(before: fs.Stats | undefined, now: fs.Stats | undefined): boolean {
  if (!before || !now) return before === now;
  return before.isDirectory() ? now.isDirectory() : before.ctimeMs === now.ctimeMs && before.size === now.size;
}

function contentOf(file: string, stats: fs.Stats): Buffer | null {
  try {
    return stats.isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : stats.isFile() ? fs.readFileSync(file) : null;
  } catch {
    return null;
  }
}

function write(file: string, { stats, content }: SavedFile): void {
  removeTree(file);
  if (!stats || !content) return;
  makeFolders(path.dirname(file));
  if (stats.isSymbolicLink()) fs.symlinkSync(content, file);
  else fs.writeFileSync(file, content, { mode: stats.mode });
}
