import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../shared/system/files.js';
import { removeTree, type Scratch } from '../../shared/system/private-folders.js';
import { memoised } from '../../shared/util/collections.js';
import { enclosingDirs } from '../../shared/util/posix-path.js';
import { isLog, type Manifest } from './manifest.js';
import { isAmong } from './named-files.js';
import type { RunFolder } from './run-folder.js';

/** A test may stop at the first fixture that it lacks, and so show nothing of the files after it. */
const MOST_TRIALS = 4;

/**
 * A cache that a test filled in an earlier run may hold the change's fault, and would make the base fail too. Nothing
 * in the file tells it from a fixture. So a test that fails at the base runs once without the files that it opened, and
 * the base keeps its own version of each that the test makes again. Paths are from the root of a RunFolder.
 */
export class RemadeFiles {
  /** The base's own versions. */
  readonly files: Manifest = new Map();
  private readonly triedBy = memoised<object, Set<string>>(() => new Set());
  private readonly due = new Map<object, { files: string[]; trialsLeft: number }>();

  constructor(private readonly scratch: Scratch) {}

  /** `opened` are the files and folders, not the base's own, that a failing process of this package opened. True if a trial is due. */
  plan(tested: object, opened: string[]): boolean {
    const files = opened.filter(
      (file) => file !== '.' && !isLog(file) && !this.triedBy(tested).has(file) && !this.files.has(file),
    );
    if (files.length > 0) this.due.set(tested, { files, trialsLeft: MOST_TRIALS });
    return files.length > 0;
  }

  isDue(tested: object): boolean {
    return this.due.has(tested);
  }

  /** If a trial is due, takes its files out of the folder. What it returns is for the paths that the process opened. */
  beginTrial(tested: object, folder: RunFolder): ((opened: string[]) => void) | null {
    const due = this.due.get(tested);
    if (!due) return null;
    const { files, trialsLeft } = due;
    // Only what the folder lists is its own: a path through a link may be the user's file.
    const hidden = new Set(files.filter((file) => folder.files.has(file)));
    for (const file of hidden) removeTree(path.join(folder.root, file));
    return (opened) => {
      for (const [file, stats] of folder.files) {
        if (!stats.isDirectory() && isAmong(file, hidden)) this.keep(file, folder);
      }
      const reached = new Set(folder.findInside(opened).flatMap((file) => [file, ...enclosingDirs(file)]));
      const rest = [...hidden].filter((file) => !reached.has(file) && !this.files.has(file));
      const goesOn = rest.length > 0 && rest.length < hidden.size && trialsLeft > 1;
      for (const file of files) this.triedBy(tested).add(file);
      if (goesOn) this.due.set(tested, { files: rest, trialsLeft: trialsLeft - 1 });
      else this.due.delete(tested);
    };
  }

  private keep(file: string, { root }: RunFolder): void {
    const stats = tryStat(path.join(root, file));
    // A fixture that is opened with O_CREATE comes back empty.
    if (!stats?.isFile() || stats.size === 0) return;
    const from = this.scratch.file('remade');
    fs.copyFileSync(path.join(root, file), from, fs.constants.COPYFILE_FICLONE);
    this.files.set(file, { kind: 'copy', from, stats: fs.lstatSync(from) });
  }
}
