import { isBenchmark, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';

/** A failure that a child process reported. */
export interface ChildFailure {
  name: string;
  output: string;
  elapsed: number;
}

/**
 * A test can run its own binary and let the output through, to see a test fail on purpose. Go starts no top-level test
 * while another one runs, so one that starts then is a child's, and only its parent's result counts.
 */
export class ChildTests {
  /** How often each top-level name is open in a child. */
  private readonly open = new Map<string, number>();
  private readonly running = new Set<string>();
  private held: ChildFailure[] = [];
  private ambiguous: ChildFailure[] = [];
  private explained: ChildFailure[] = [];

  start(name: string): void {
    // A benchmark that passes is never seen to end.
    if (!isTopLevel(name) || isBenchmark(name)) return;
    if (this.running.size > 0) this.open.set(name, (this.open.get(name) ?? 0) + 1);
    else this.running.add(name);
  }

  setPaused(name: string, paused: boolean): void {
    if (!isTopLevel(name) || this.open.has(name)) return;
    // Its pause was lost, so what started meanwhile was no child.
    if (!paused && this.running.has(name)) this.ambiguous = this.ambiguous.concat(this.held.splice(0));
    if (paused) this.running.delete(name);
    else this.running.add(name);
  }

  owns(name: string): boolean {
    return this.open.size > 0 && this.open.has(topLevelOf(name));
  }

  hold(failure: ChildFailure): void {
    this.held.push(failure);
  }

  /** Returns the failures of the children that ran inside this test. */
  end(name: string): ChildFailure[] {
    const times = this.open.get(name);
    if (times === 1) this.open.delete(name);
    else if (times !== undefined) this.open.set(name, times - 1);
    if (times !== undefined || !this.running.delete(name)) return [];
    if (this.running.size === 0) this.open.clear();
    const inside = this.held.splice(0);
    if (inside.length > 0) this.explained = this.explained.concat(inside);
    return inside;
  }

  /** The failures that count after all: those that no parent's result accounts for, or with `all` every one. */
  unexplained(all: boolean): ChildFailure[] {
    return [...this.ambiguous, ...this.held, ...(all ? this.explained : [])];
  }
}
