import fs from 'node:fs';
import path from 'node:path';
import { type Classify, NEVER_READ } from '../../git/classify.js';
import type { Edit, Snapshot } from '../../git/snapshot.js';
import { listFolder } from '../../shared/system/files.js';
import { isSince, walk } from '../../shared/system/walk.js';
import { lazy } from '../../shared/util/collections.js';
import { nameOf } from '../../shared/util/posix-path.js';
import type { WriteWatch } from './write-watch.js';

/** One look at the user's checkout. Paths are from its root. */
export interface Look {
  /** Milliseconds since the epoch. */
  at: number;
  /** All that a test or the user has made, written or removed since the start, whether git ignores it or not. */
  files: string[];
  /** Those of them whose content is known to differ. */
  edits: Edit[];
  /** The folders in which something was made or removed, if only for a moment, each with the time. */
  folders: Map<string, number>;
}

/** Finds what has changed in a checkout by the files' times, which no name and no rule of git's can hide. */
export class Leftovers {
  private latest: Promise<Omit<Look, 'at'>> | null = null;
  private last: { times: string; edits: Promise<Edit[]> } | null = null;

  constructor(
    private readonly root: string,
    private readonly classify: Classify,
    private readonly start: number,
    private readonly snapshot: Snapshot | null,
    private readonly watch: WriteWatch | null,
  ) {}

  async look(): Promise<Look> {
    const at = Date.now();
    const isQuiet = await this.watch?.isQuiet();
    if (!isQuiet || !this.latest) this.latest = this.lookAtAll();
    return { ...(await this.latest), at };
  }

  private async lookAtAll(): Promise<Omit<Look, 'at'>> {
    const { root, classify, start, snapshot, watch } = this;
    watch?.forget();
    const listEdits = (): Promise<Edit[]> => snapshot?.listEdits() ?? Promise.resolve([]);
    // The first look asks git in any case, since a file system on another machine may have another clock.
    const first = this.last ? null : listEdits();
    const touched = new Map<string, number>();
    const folders = new Map<string, number>();
    walk(root, '.', (file, stats) => {
      const isFolder = stats.isDirectory();
      if (isFolder && (nameOf(file) === '.git' || classify(file) === 'scratch')) return false;
      if (isFolder) watch?.add(path.join(root, file), stats);
      if (!isSince(stats.ctimeMs, start)) return true;
      if (isFolder) folders.set(file, stats.ctimeMs);
      const isNewAndEmpty = (): boolean =>
        isSince(stats.birthtimeMs, start) && listFolder(path.join(root, file)).length === 0;
      if (isFolder ? isNewAndEmpty() : this.mayBeRead(file, false)) touched.set(file, stats.ctimeMs);
      return true;
    });
    const times = JSON.stringify([...touched, ...folders]);
    if (this.last?.times !== times) this.last = { times, edits: first ?? listEdits() };
    const edits = (await this.last.edits).filter(({ file, isTracked }) => this.mayBeRead(file, isTracked));
    return { files: [...new Set([...edits.map(({ file }) => file), ...touched.keys()])], edits, folders };
  }

  /** As far as one folder shows. */
  seemsUntouched(dir: string): boolean {
    let isTouched = false;
    walk(
      this.root,
      dir,
      (file, { ctimeMs }) => !(isTouched ||= isSince(ctimeMs, this.start)) && nameOf(file) !== '.git',
    );
    return !isTouched;
  }

  private mayBeRead(file: string, isTracked: boolean): boolean {
    return (
      !NEVER_READ.includes(this.classify(file, isTracked)) && !listCopiesOfOutput().has(path.join(this.root, file))
    );
  }
}

/** The files of a program that reads our output, such as `tee`. Where no /proc shows them, they cost a copy. */
const listCopiesOfOutput = lazy(() => {
  const targetOf = (pid: string, descriptor: string): string => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      return '';
    }
  };
  const pipes = ['1', '2'].map((own) => targetOf('self', own)).filter((target) => target.startsWith('pipe:'));
  const readers = listFolder(pipes.length > 0 ? '/proc' : '').filter((pid) => pipes.includes(targetOf(pid, '0')));
  return new Set(readers.flatMap((pid) => listFolder(`/proc/${pid}/fd`).map((open) => targetOf(pid, open))));
});
