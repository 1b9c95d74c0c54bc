import type { RunEvent } from '../shared/model/results.js';
import { remembered } from '../shared/util/collections.js';
import { allAncestorsOf, ancestorsOf, isBenchmark, isTopLevel } from '../shared/util/test-name.js';

export interface TimedTest {
  package: string;
  test: string;
  /** How long it has run itself. */
  seconds: number;
}

interface PackageClock {
  /** The seconds of the tests that have started and not ended. */
  unpaused: Map<string, number>;
  paused: Map<string, number>;
  withParallelSubtests: Set<string>;
}

const ENDING = /^ *--- /;

/** Counts how long each test has run. Waiting for its turn or for its subtests is not running. */
export class TestClock {
  private readonly packages = new Map<string, PackageClock>();

  /** Under -fuzz a target is meant to go on. */
  constructor(private readonly isFuzzing: boolean) {}

  handle(event: RunEvent): void {
    if (event.type === 'testStarted') this.start(event.package, event.test);
    else if (event.type === 'testPaused') this.pause(event.package, event.test);
    else if (event.type === 'testEnded') this.end(event.package, event.result.name);
    else if (event.type === 'packageEnded') this.packages.delete(event.result.package);
    // Go holds a parallel test's result back until another test speaks, but not its "--- PASS" line.
    else if (event.type === 'textPrinted' && event.framing && event.test && ENDING.test(event.text)) {
      this.end(event.package, event.test);
    }
  }

  /** Adds the time to the tests that are running, and returns them. */
  advance(seconds: number): TimedTest[] {
    return [...this.packages].flatMap(([name, clock]) =>
      findRunning(clock).map((test) => {
        const total = (clock.unpaused.get(test) ?? 0) + seconds;
        clock.unpaused.set(test, total);
        return { package: name, test, seconds: total };
      }),
    );
  }

  private start(name: string, test: string): void {
    // A benchmark that passes is never seen to end.
    if (isBenchmark(test) || (this.isFuzzing && test.startsWith('Fuzz'))) return;
    const { unpaused, paused } = remembered(this.packages, name, newClock);
    const before = paused.get(test);
    // Go starts no top-level test while another runs, so this one is a child process's, whose end may never show.
    if (before === undefined && isTopLevel(test) && unpaused.size > 0) return;
    paused.delete(test);
    unpaused.set(test, before ?? 0);
  }

  private pause(name: string, test: string): void {
    const clock = this.packages.get(name);
    const seconds = clock?.unpaused.get(test);
    if (!clock || seconds === undefined) return;
    clock.unpaused.delete(test);
    clock.paused.set(test, seconds);
    for (const parent of ancestorsOf(test)) clock.withParallelSubtests.add(parent);
  }

  private end(name: string, test: string): void {
    const clock = this.packages.get(name);
    clock?.unpaused.delete(test);
    clock?.withParallelSubtests.delete(test);
  }
}

function newClock(): PackageClock {
  return { unpaused: new Map(), paused: new Map(), withParallelSubtests: new Set() };
}

/**
 * The parent of parallel subtests may be waiting for a free slot of -parallel, for them or for itself, and Go does not
 * say so. Only while no other test runs is it known to be running.
 */
function findRunning({ unpaused, withParallelSubtests }: PackageClock): string[] {
  const parents = allAncestorsOf(unpaused.keys());
  const innermost = [...unpaused.keys()].filter((test) => !parents.has(test));
  const certain = innermost.filter((test) => !withParallelSubtests.has(test));
  return certain.length > 0 ? certain : innermost;
}
