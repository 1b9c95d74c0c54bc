import type { StreamHooks } from '../go/toolchain.js';
import type { TimeLimits } from '../shared/model/evidence.js';
import type { Listener, StoppedTest } from '../shared/model/results.js';
import { groupBy } from '../shared/util/collections.js';
import { duration, listOf } from '../shared/util/text.js';
import { limitOf } from '../triage/test-rules.js';
import { TestClock, type TimedTest } from './test-clock.js';

export interface WatchOptions {
  limitsOf: (importPath: string) => TimeLimits | undefined;
  /** The package's test binary. Null where that is not known. */
  fileOf: (importPath: string) => string | null;
  /** Hears of slow tests, and of stops. */
  listener: Listener | undefined;
  isFuzzing: boolean;
}

const TICK_MS = 100;
/** A longer wait for one tick was spent suspended, as after Ctrl-Z. */
const LONGEST_TICK_MS = 250;
/** A test is named after so long, and again each time that its time has doubled. */
const SLOW_SECONDS = 60;

/** Watches the tests of one go command or test binary: it names the slow ones, and stops those past their limit. */
export class TestWatch {
  private readonly clock: TestClock;
  private readonly stopped = new Map<string, StoppedTest[]>();
  /** The packages for which a stop has been tried. */
  private readonly tried = new Set<string>();
  private readonly stopping: Promise<void>[] = [];
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  private idleMs: number = performance.nodeTiming.idleTime;
  private holds: number = 0;
  private wasHeld: boolean = false;
  /** Without -json's events: the one package, and how long it has run. */
  private whole: { package: string; seconds: number } | null = null;
  private pid: number = process.pid;

  constructor(private readonly options: WatchOptions) {
    this.clock = new TestClock(options.isFuzzing);
  }

  readonly handle: Listener = (event) => {
    this.clock.handle(event);
    if (event.type === 'packageStarted') this.whole = { package: event.package, seconds: 0 };
    else if (event.type === 'packageEnded') this.whole = null;
  };

  readonly onSpawn = (pid: number): void => {
    this.pid = pid;
  };

  readonly stoppedIn = (importPath: string): StoppedTest[] | undefined => this.stopped.get(importPath);

  /** While our own reader is behind, a test may be blocked on its output, or have ended unseen. */
  heedHoldBack(hooks: StreamHooks): StreamHooks {
    const holdBack = (): Promise<void> | undefined => {
      const held = hooks.holdBack?.();
      if (!held) return undefined;
      this.holds++;
      this.wasHeld = true;
      return held.finally(() => this.holds--);
    };
    return { ...hooks, holdBack };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.stopping);
  }

  /** Only time in which we waited for events counts, since a write to a slow terminal blocks us and so the tests. */
  private tick(): void {
    const { idleTime } = performance.nodeTiming;
    const seconds = this.wasHeld ? 0 : Math.min(idleTime - this.idleMs, LONGEST_TICK_MS) / 1000;
    this.idleMs = idleTime;
    this.wasHeld = this.holds > 0;
    const running = this.clock.advance(seconds);
    for (const timed of running) this.nameIfSlow(timed, seconds);
    for (const [name, tests] of groupBy(running, (timed) => timed.package)) {
      const limits = this.options.limitsOf(name);
      const overdue = tests.flatMap(({ test, seconds: ran }) => {
        const limit = limitOf(limits, test);
        return ran >= limit ? { test, seconds: limit } : [];
      });
      this.stop(name, overdue);
    }
    const { whole } = this;
    const plain = whole && this.options.limitsOf(whole.package)?.plain;
    if (plain && (whole.seconds += seconds) >= plain.seconds) this.stop(whole.package, plain.tests);
  }

  private nameIfSlow({ package: name, test, seconds }: TimedTest, added: number): void {
    const mark = SLOW_SECONDS * 2 ** Math.floor(Math.log2(seconds / SLOW_SECONDS));
    if (seconds >= SLOW_SECONDS && seconds - added < mark) {
      this.tell(`${test} in ${name} has run for ${duration(mark)}`);
    }
  }

  private stop(name: string, tests: StoppedTest[]): void {
    if (tests.length === 0 || this.tried.has(name)) return;
    this.tried.add(name);
    const names = listOf(
      tests.map(({ test }) => test),
      3,
    );
    const stop = async (): Promise<void> => {
      const { findTestProcess, stopTestProcess } = await import('./stop-binary.js');
      const found = findTestProcess(this.pid, this.options.fileOf(name));
      if (!found) return this.tell(`${names} in ${name} ran past the time limit, but no process was found to stop`);
      this.stopped.set(name, tests);
      await stopTestProcess(found);
    };
    this.stopping.push(stop());
  }

  private tell(text: string): void {
    this.options.listener?.({ type: 'noted', text, isProgress: true });
  }
}
