import type { Lifetime } from '../../shared/system/lifetime.js';

const SIGNALS: Record<string, NodeJS.Signals> = { '\x03': 'SIGINT', '\x1c': 'SIGQUIT' };
const SUSPEND = '\x1a';
export const END_OF_INPUT = '\x04';
/** Stands for no key: the job is back after Ctrl-Z. */
export const RESUMED = 'resumed';

/**
 * Hands on single keys until the lifetime ends, and then puts the terminal back as it was. In raw mode the terminal
 * sends no signal to anyone, so the keys that stand for one are turned into it here.
 */
export function readKeys(input: NodeJS.ReadStream, lifetime: Lifetime, onKey: (key: string) => void): void {
  const setRaw = (isRaw: boolean): void => void input.setRawMode(isRaw);
  const onData = (text: string): void => {
    // An arrow or a paste is no command.
    if (text.startsWith('\x1b') || text.trim().length > 2) return;
    for (const key of text) {
      const signal = SIGNALS[key];
      // To our own handler alone, which stops each command in order. On Windows a real one would kill us outright.
      if (signal) process.emit(signal, signal);
      else if (key === SUSPEND) suspend();
      else onKey(key);
    }
  };
  const suspend = (): void => {
    if (process.platform === 'win32') return;
    setRaw(false);
    // To the whole job, as the terminal would, so that the tests and a parent such as make stop too.
    process.kill(0, 'SIGTSTP');
    setRaw(true);
  };
  // While we were stopped the shell had the terminal. Node sets a mode only if it takes it to be new.
  const onContinue = (): void => {
    [false, true].forEach(setRaw);
    onKey(RESUMED);
  };
  const onEnd = (): void => onKey(END_OF_INPUT);
  const release = (): void => {
    process.off('SIGCONT', onContinue);
    input.off('data', onData).off('end', onEnd).pause();
    setRaw(false);
  };
  lifetime.onCleanUp(release);
  // At once, so that a second Ctrl-C is the terminal's own.
  lifetime.signal.addEventListener('abort', release);
  input.on('error', onEnd).on('end', onEnd).setEncoding('utf8').on('data', onData);
  process.on('SIGCONT', onContinue);
  setRaw(true);
}
