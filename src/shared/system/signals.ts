import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import type { Exit } from '../model/results.js';
import { Lifetime } from './lifetime.js';
import { killEveryTree } from './process-tree.js';

/** SIGBREAK is Ctrl-Break on Windows. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGBREAK'] as const;

/** npm and the terminal can both deliver one Ctrl-C. */
const DUPLICATE_SIGNAL_MS = 1000;
/** After a signal, reports get this long; a reader that has stopped reading must not keep us alive. */
const WIND_DOWN_MS = 15_000;

/** The lifetime of the process: a signal stops it, a second one exits, and every exit cleans up. */
export function processLifetime(): Lifetime {
  // Each running command listens to a signal, and -p can be large.
  setMaxListeners(0);
  const lifetime = new Lifetime();
  const exit = (): never => process.exit(signalExitCode(lifetime) ?? process.exitCode ?? 2);
  let stoppedAt = Infinity;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      if (Date.now() - stoppedAt > DUPLICATE_SIGNAL_MS) exit();
      if (lifetime.signal.aborted) return;
      stoppedAt = Date.now();
      setTimeout(exit, WIND_DOWN_MS).unref();
      lifetime.stop(signal);
    });
  }
  process.on('exit', () => {
    killEveryTree();
    lifetime.cleanUp();
  });
  return lifetime;
}

/** No handler can run while a call blocks, so meanwhile a signal ends the process. For when nothing needs cleaning up. */
export function runWithDefaultSignals<Result>(work: () => Result): Result {
  const handlers = SIGNALS.flatMap((signal) => process.listeners(signal).map((handler) => ({ signal, handler })));
  for (const { signal, handler } of handlers) process.off(signal, handler);
  try {
    return work();
  } finally {
    for (const { signal, handler } of handlers) process.on(signal, handler);
  }
}

/** Null unless a signal cut the work short. */
export function signalExitCode({ stoppedBy, isComplete }: Lifetime): number | null {
  const signal = !isComplete && SIGNALS.find((name) => name === stoppedBy);
  return signal ? 128 + constants.signals[signal] : null;
}

/** A shell reports a process that a signal stopped as 128 and the signal's number. */
export function exitFromShell(code: number): Exit {
  return Object.entries(constants.signals).find(([, number]) => code === 128 + number)?.[0] ?? code;
}
