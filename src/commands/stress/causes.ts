import type { Run } from '../../shared/model/evidence.js';
import type { Location } from '../../shared/model/results.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { describe, failuresIn, type RunFailure } from '../../triage/run-failures.js';

export interface Cause {
  first: RunFailure;
  location: Location | undefined;
  tests: Set<string>;
  count: number;
  seeds: string[];
}

/** Past this, as when each failure has other words, a test's further failures are one cause. Memory stays bounded. */
const MOST_CAUSES = 50;
const MOST_SEEDS = 1000;

/** Groups the failures of many processes by cause, and keeps the first of each. */
export class Causes {
  private readonly causes = new Map<string, Cause>();

  constructor(private readonly roots: readonly string[]) {}

  add(run: Run): void {
    const seen = new Set<Cause>();
    for (const failure of failuresIn(run, this.roots)) {
      const name = [run.result.package, failure.test].filter(Boolean).join(' ');
      const { cause: id, location } = describe(failure, this.roots);
      const hasRoom = id !== undefined && (this.causes.has(id) || this.causes.size < MOST_CAUSES);
      const key = hasRoom ? id : `${run.result.package} ${topLevelOf(failure.test ?? '')} ${failure.hard?.verdict}`;
      const cause = this.causes.get(key) ?? { first: failure, location, tests: new Set(), count: 0, seeds: [] };
      this.causes.set(key, cause);
      seen.add(cause);
      cause.tests.add(name);
    }
    for (const cause of seen) {
      cause.count++;
      const { shuffleSeed: seed } = run.result;
      if (seed !== null && cause.seeds.length < MOST_SEEDS && !cause.seeds.includes(seed)) cause.seeds.push(seed);
    }
  }

  /** The commonest first. */
  all(): Cause[] {
    return [...this.causes.values()].sort((a, b) => b.count - a.count);
  }
}
