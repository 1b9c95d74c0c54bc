import { BoundedLog, MAX_FAILURE_TEXT } from '../../shared/util/bounded-log.js';

/** What the runtime prints first on the signal with which a test is stopped. */
const START = 'SIGABRT: abort';
/** The runtime's own frames take most of a dump, and are left out afterwards. */
const LONGEST_DUMP = 4 * MAX_FAILURE_TEXT;
const GOROUTINE = /^(goroutine \d+) [^[\n]*(\[.*:)\n((?:.+\n)+)/gm;
const CALL = /^(.+)\n(\t.*?)(?: fp=0x.*)?$/gm;
const OF_RUNTIME = /^(?:created by )?(?:runtime\.|internal\/runtime\/|unique\.|testing\.\S+\.gowrap)/;

/** The goroutines that a stopped binary prints. Go files them under whichever test spoke last. */
export class StopDump {
  private log: BoundedLog | null = null;

  /** Takes what belongs to the dump, and returns the text before it. */
  take(text: string): string {
    const start = this.log ? 0 : text.indexOf(START);
    if (start < 0) return text;
    (this.log ??= new BoundedLog(LONGEST_DUMP)).append(text.slice(start));
    return text.slice(0, start);
  }

  /** As Go's own timeout shows them: without the runtime's goroutines and frames. Empty if some or all are missing. */
  text(): string {
    const whole = this.log && !this.log.clipped ? this.log.text() : '';
    return Array.from(whole.matchAll(GOROUTINE), ([, name, state, stack = '']) => {
      const calls = Array.from(stack.matchAll(CALL), ([, call = '', site]) =>
        OF_RUNTIME.test(call) ? '' : `${call}\n${site}\n`,
      ).join('');
      return calls === '' ? '' : `\n${name} ${state}\n${calls}`;
    }).join('');
  }
}
