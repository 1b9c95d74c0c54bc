import { isGoInput } from '../../go/file-kinds.js';
import type { FileChange } from './saved-files.js';

/** Source that people write. Other files that change during a run are as likely the work of its tests. */
type IsHandWritten = (change: FileChange) => boolean;

/** Runs in a row that saves of source may cancel. Beyond that a test may be what writes it. */
const MOST_RESTARTS = 10;
/** Fewer for a data file, and only if the user is known to edit it. */
const MOST_RESTARTS_FOR_DATA = 2;
/** More files at once are a checkout or a generator, which does not show what the user edits. */
const MOST_FILES_IN_A_SAVE = 3;
/** A pipe into `tee` writes our last line after the run has ended. */
const AFTERMATH_MS = 1000;

export interface Review {
  /** They may be the user's, so one more run is due. */
  saves: FileChange[];
  /** Files that are from now on taken for the tests' own. */
  learnt: string[];
  /** Source that is taken so, and has changed again: the result may be out of date. */
  stale: FileChange[];
}

/**
 * Tells the user's saves from what tests write, which no system says. A change between runs is a save. One during a
 * run is a save if it is to source; else it waits for the run's end, since a test that is killed may leave a fixture
 * half written. A file that then changes during the next run too is the tests' own.
 */
export class Authorship {
  private readonly byTests = new Set<string>();
  private readonly byUser = new Set<string>();
  private readonly suspects = new Set<string>();
  private readonly held = new Map<string, FileChange>();
  private lastRun = { from: 0, to: 0 };
  /** Since anything that was surely the user's doing. */
  private runs: number = 0;
  private followUps: number = 0;

  constructor(private readonly isHandWritten: IsHandWritten) {}

  runStarted(now: number): void {
    // What a cancelled run wrote may be noticed only now.
    this.lastRun = { from: this.lastRun.to === Infinity ? this.lastRun.from : now, to: Infinity };
    this.runs++;
  }

  runEnded(now: number): void {
    this.lastRun.to = now;
  }

  userActed(): void {
    this.runs = this.followUps = 0;
    this.suspects.clear();
  }

  /** Returns those that call for a run now, and holds those that a test may have written for `review`. */
  savesAmong(changes: readonly FileChange[]): FileChange[] {
    const { from, to } = this.lastRun;
    return changes.filter((change) => {
      const { file, at } = change;
      if (at >= from && at <= to) return this.isSaveDuringRun(change);
      if (this.byTests.has(file) && at <= to + AFTERMATH_MS && !this.isHandWritten(change)) return false;
      const isEdit = change.before !== null && change.after !== null && changes.length <= MOST_FILES_IN_A_SAVE;
      if (!this.byTests.delete(file) && isEdit) this.byUser.add(file);
      this.userActed();
      return true;
    });
  }

  /** After a run that was not cancelled. */
  review(): Review {
    const review: Review = { saves: [], learnt: [], stale: [] };
    for (const change of this.held.values()) {
      const { file, before, after } = change;
      if (before === after) continue;
      // A test may give its files a new name each time, and remove those of its last run.
      const isNewOrGone = before === null || after === null;
      const isTestOutput = before === null && !isGoInput(file);
      if (
        !this.byTests.has(file) &&
        !isTestOutput &&
        !this.suspects.has(file) &&
        !(isNewOrGone && this.followUps > 0)
      ) {
        this.suspects.add(file);
        review.saves.push(change);
        continue;
      }
      if (this.isHandWritten(change)) review.stale.push(change);
      else if (after !== null && !this.byTests.has(file)) review.learnt.push(file);
      if (after === null) this.byTests.delete(file);
      else this.byTests.add(file);
    }
    this.held.clear();
    if (review.saves.length > 0) this.followUps++;
    return review;
  }

  private isSaveDuringRun(change: FileChange): boolean {
    const { file, before, after } = change;
    if (before === after) return false;
    const most = this.isHandWritten(change) ? MOST_RESTARTS : this.byUser.has(file) ? MOST_RESTARTS_FOR_DATA : 0;
    if (this.runs <= most && !this.byTests.has(file) && most > 0) return true;
    const first = this.held.get(file) ?? change;
    this.held.set(file, { ...change, before: first.before });
    return false;
  }
}
