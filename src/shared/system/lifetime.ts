import { once } from 'node:events';

/** The signal and the cleanup of one piece of work, such as a run. One process can hold many. */
export class Lifetime {
  private readonly controller = new AbortController();
  private cleanups: (() => void)[] = [];
  private hasResult: boolean = false;

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** The reason given to `stop`, such as "SIGINT". */
  get stoppedBy(): string | null {
    return this.signal.aborted ? String(this.signal.reason) : null;
  }

  stop(reason: string): void {
    this.controller.abort(reason);
  }

  /** The work has delivered its whole result, so a stop that came too late to change it does not count. */
  complete(): void {
    this.hasResult = true;
  }

  get isComplete(): boolean {
    return this.hasResult;
  }

  /** Runs work with a lifetime of its own, which stops when this one does and is cleaned up when the work ends. */
  async within<Result>(work: (lifetime: Lifetime) => Promise<Result>): Promise<Result> {
    const inner = new Lifetime();
    const stop = (): void => inner.stop(this.stoppedBy ?? '');
    const cleanUp = (): void => inner.cleanUp();
    if (this.signal.aborted) stop();
    this.signal.addEventListener('abort', stop);
    const forget = this.onCleanUp(cleanUp);
    try {
      return await work(inner);
    } finally {
      this.signal.removeEventListener('abort', stop);
      forget();
      inner.stop('its end');
      cleanUp();
    }
  }

  /** Like Promise.all, but an error stops this lifetime and waits for the rest, so that nothing runs into the cleanup. */
  async all<Works extends readonly Promise<unknown>[] | []>(
    works: Works,
  ): Promise<{ -readonly [At in keyof Works]: Awaited<Works[At]> }> {
    try {
      return await Promise.all(works);
    } catch (error) {
      this.stop('an error');
      await Promise.allSettled(works);
      throw error;
    }
  }

  /** Register before setting up. A cleanup is synchronous, so that it runs on a forced exit. Returns what cancels it. */
  onCleanUp(cleanup: () => void): () => void {
    this.cleanups.push(cleanup);
    return () => void (this.cleanups = this.cleanups.filter((other) => other !== cleanup));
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
}

/** Aborts with its parent, or by itself. AbortSignal.any is missing before Node 20.3. */
export function childController(parent: AbortSignal): AbortController & { release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (parent.aborted) abort();
  parent.addEventListener('abort', abort);
  return Object.assign(controller, { release: () => parent.removeEventListener('abort', abort) });
}

export async function runWithDeadline<Result>(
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

/** Stops waiting at the signal. The work itself goes on. */
export async function untilAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const controller = childController(signal);
  await Promise.race([work, once(controller.signal, 'abort')]).finally(() => controller.release());
}

const TICK_MS = 100;
const LONGEST_TICK_MS = 1000;

/**
 * Like setTimeout, but time spent suspended, as after Ctrl-Z, does not count. What it returns cancels it, and gives the
 * seconds that were left.
 */
export function afterRunningFor(seconds: number, callback: () => void): () => number {
  let left = seconds * 1000;
  let last = performance.now();
  const tick = (): number => {
    left -= Math.min(performance.now() - last, LONGEST_TICK_MS);
    last = performance.now();
    return left;
  };
  const timer = setInterval(() => {
    if (tick() > 0) return;
    clearInterval(timer);
    callback();
  }, TICK_MS);
  return () => {
    clearInterval(timer);
    return tick() / 1000;
  };
}
