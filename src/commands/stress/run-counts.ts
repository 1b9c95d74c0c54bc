import type { Tally } from '../../shared/model/report.js';

/** The runs of one side. A run is the nth process of each package, and fails if any of them does. */
export class RunCounts {
  private readonly ended: Map<string, number>;
  private readonly failed = new Set<number>();

  constructor(packages: readonly string[]) {
    this.ended = new Map(packages.map((name) => [name, 0]));
  }

  /** Returns the number of the run that the process belongs to. */
  add(importPath: string, hasFailed: boolean): number {
    const run = this.ended.get(importPath) ?? 0;
    if (hasFailed) this.fail(run);
    this.ended.set(importPath, run + 1);
    return run;
  }

  fail(run: number): void {
    this.failed.add(run);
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
