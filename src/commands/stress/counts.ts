import type { Tally } from '../../shared/model/report.js';

/** The runs of one side. A run is the nth process of each package, and fails if any of them does. */
export class RunCounts {
  private readonly ended: Map<string, number>;
  private readonly failed = new Set<number>();

  constructor(packages: readonly string[]) {
    this.ended = new Map(packages.map((name) => [name, 0]));
  }

  add(importPath: string, hasFailed: boolean): void {
    const before = this.ended.get(importPath);
    if (before === undefined) return;
    if (hasFailed) this.failed.add(before);
    this.ended.set(importPath, before + 1);
  }

  /** For a package that turns out to have nothing to run. */
  leaveOut(importPath: string): void {
    this.ended.delete(importPath);
  }

  /** A run that some package has yet to end counts once it has failed. */
  get tally(): Tally {
    const whole = this.ended.size === 0 ? 0 : Math.min(...this.ended.values());
    return { failed: this.failed.size, runs: whole + [...this.failed].filter((run) => run >= whole).length };
  }
}
