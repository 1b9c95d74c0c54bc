import type { TestedPackage } from '../../go/packages.js';
import { commandFor } from '../../run/finding-context.js';
import type { Run } from '../../shared/model/evidence.js';
import type { Location } from '../../shared/model/results.js';
import { runsToSee } from '../../shared/util/statistics.js';
import { isBelow, topLevelOf } from '../../shared/util/test-name.js';
import { seedIn } from '../../triage/failure/read.js';
import { describe, failuresIn, outputOf, type RunFailure } from '../../triage/describe.js';
import { asStressCommand } from '../../triage/wording.js';
import type { Artifacts } from './process-watch.js';

export interface Cause {
  first: RunFailure;
  location: Location | undefined;
  tests: Set<string>;
  count: number;
  seeds: string[];
  artifacts: string[];
}

/** Past this, as when each failure has other words, a test's further failures are one cause. Memory stays bounded. */
const MOST_CAUSES = 50;
const MOST_SEEDS = 1000;

/** Groups the failures of many processes by cause, and keeps the first of each. */
export class Causes {
  private readonly causes = new Map<string, Cause>();

  constructor(private readonly roots: readonly string[]) {}

  add(run: Run, artifacts: readonly Artifacts[] = []): void {
    const seen = new Set<Cause>();
    for (const failure of failuresIn(run, this.roots)) {
      const name = [run.result.package, failure.test].filter(Boolean).join(' ');
      const { cause: id, location } = describe(failure, this.roots);
      const hasRoom = id !== undefined && (this.causes.has(id) || this.causes.size < MOST_CAUSES);
      const key = hasRoom ? id : `${run.result.package} ${topLevelOf(failure.test ?? '')} ${failure.hard?.verdict}`;
      const cause = this.causes.get(key) ?? {
        first: failure,
        location,
        tests: new Set(),
        count: 0,
        seeds: [],
        artifacts: findArtifacts(failure, artifacts),
      };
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

/** Those of the test, of its parents and of its subtests. For a failure of the package itself, all. */
function findArtifacts({ test: failed }: RunFailure, artifacts: readonly Artifacts[]): string[] {
  return artifacts
    .filter(({ test }) => failed === null || test === failed || isBelow(failed, test) || isBelow(test, failed))
    .map(({ folder }) => folder);
}

/** `runs` is how many there were in all. */
export function describeCause(cause: Cause, runs: number, packages: TestedPackage[]): StressCause {
  const { first, location, tests, count, seeds, artifacts } = cause;
  const { package: name, shuffleSeed } = first.run.result;
  const tested = packages.find(({ importPath }) => importPath === name);
  const output = outputOf(first);
  // An order is that of all the tests, and a race or a timeout may need the others too.
  const isAlone = shuffleSeed === null && (!first.hard || first.hard.isTestPanic);
  const functions = isAlone && first.test !== null ? [topLevelOf(first.test)] : null;
  const shuffled = tested && { ...tested, testFlags: { ...tested.testFlags, seed: shuffleSeed } };
  const command = shuffled ? commandFor(shuffled, functions, seedIn(output) ?? undefined) : '';
  // A flake that needs a fresh process does not come back under -count.
  const isChance = shuffleSeed === null && count < runs;
  return {
    package: name,
    test: first.test,
    tests: [...tests],
    count,
    output,
    ...(location && { location }),
    seeds,
    ...(artifacts.length > 0 && { artifacts }),
    reproduce: (isChance && asStressCommand(command, runsToSee(count / runs))) || command,
  };
}

/** Failures of `gotriage stress` that have one cause. */
export interface StressCause {
  /** Where it was first seen. The test is null for a failure of the package itself. */
  package: string;
  test: string | null;
  /** All that failed with it, as "package test". */
  tests: string[];
  /** The processes in which it was seen. */
  count: number;
  /** That of its first failure, whole. */
  output: string;
  location?: Location;
  /** The -shuffle seed of each of those processes. */
  seeds: string[];
  /** With -artifacts, the folders of its first failure. */
  artifacts?: string[];
  reproduce: string;
}
