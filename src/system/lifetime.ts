import { constants } from 'node:os';
import { killEveryTree } from './process-tree.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
type StopSignal = (typeof SIGNALS)[number];

/** npm and the terminal can both deliver one Ctrl-C. */
const DUPLICATE_SIGNAL_MS = 1000;
/** After a signal, reports get this long; a reader that has stopped reading must not keep us alive. */
const WIND_DOWN_MS = 15_000;

/** Owns the signals and the cleanup stack of the process. */
export class Lifetime {
  private readonly controller = new AbortController();
  private readonly cleanups: (() => void)[] = [];
  private stop: { signal: StopSignal; at: number } | null = null;

  constructor() {
    for (const signal of SIGNALS) process.on(signal, () => this.onSignal(signal));
    process.on('exit', () => {
      if (this.stop) killEveryTree();
      this.cleanUp();
    });
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get stoppedBy(): string | null {
    return this.stop?.signal ?? null;
  }

  get signalExitCode(): number | null {
    return this.stop && 128 + constants.signals[this.stop.signal];
  }

  /** Register before setting up. Cleanups are synchronous, so that they also run on a forced exit. */
  onCleanUp(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  cleanUp(): void {
    for (let cleanup = this.cleanups.pop(); cleanup; cleanup = this.cleanups.pop()) {
      try {
        cleanup();
      } catch {
        // What stays behind keeps its claim, and the next run removes it.
      }
    }
  }

  private onSignal(signal: StopSignal): void {
    const exit = (): never => process.exit(this.signalExitCode);
    if (!this.stop) {
      this.stop = { signal, at: Date.now() };
      setTimeout(exit, WIND_DOWN_MS).unref();
      this.controller.abort();
    } else if (Date.now() - this.stop.at > DUPLICATE_SIGNAL_MS) {
      exit();
    }
  }
}

/** Aborts with its parent, or by itself. AbortSignal.any is missing before Node 20.3. */
export function childController(parent: AbortSignal): AbortController & { release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (parent.aborted) abort();
  parent.addEventListener('abort', abort);
  return Object.assign(controller, { release: () => parent.removeEventListener('abort', abort) });
}

export async function withDeadline<Result>(
  parent: AbortSignal,
  milliseconds: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = childController(parent);
  const timer = setTimeout(() => controller.abort(), milliseconds);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    controller.release();
  }
}
