import type { GoEvent } from './go-event.js';

const MARKER = '\x16';
/** Go cuts at 1,024 bytes, and a character has at most four. */
const SHORTEST_PIECE = 250;
const LONGEST_LINE = 1024 * 1024;
const START = /^\x16?(?:=== (?:RUN|PAUSE|CONT|NAME) +| *--- (?:PASS|FAIL|SKIP): )/;
const LINE = /^(?:=== (RUN|PAUSE|CONT|NAME) +(\S+)| *--- (PASS|FAIL|SKIP): (\S+) \((\d+\.\d+)s\))\n$/;

/**
 * Repairs the events of a test with a long name. Go cuts its own line about it into pieces of 1 KB. Past 4 KB it does not
 * read that line at all: it passes it on with its marker, as text of whichever test spoke last.
 */
export class LongNames {
  private held: GoEvent | null = null;
  /** Whose text it is, while Go takes it for another's. */
  private misfiled: { under: string | undefined; owner: string } | null = null;

  constructor(private readonly emit: (event: GoEvent) => void) {}

  push(event: GoEvent): void {
    const { Action: action, Output: text = '' } = event;
    if (this.held && action === 'output' && event.Test === this.held.Test && text[0] !== MARKER) {
      this.held.Output += text;
      if (text.endsWith('\n') || (this.held.Output?.length ?? 0) > LONGEST_LINE) this.end();
      return;
    }
    if (this.held) this.end();
    if (action === 'output' && text.length >= SHORTEST_PIECE && !text.endsWith('\n') && START.test(text)) {
      this.held = { ...event };
    } else this.pass(event);
  }

  end(): void {
    const { held } = this;
    this.held = null;
    if (!held) return;
    const Output = held.Output?.slice(1) ?? '';
    const match = held.Output?.[0] === MARKER ? LINE.exec(Output) : null;
    if (!match) return this.pass(held);
    const Action = (match[1] ?? match[3] ?? '').toLowerCase();
    const Test = match[2] ?? match[4] ?? '';
    this.misfiled = ['run', 'cont', 'name'].includes(Action) ? { under: held.Test, owner: Test } : null;
    if (Action === 'name') return;
    const line = { ...held, Test, Output };
    const change = { ...held, Action, Test, Output: undefined, Elapsed: Number(match[5] ?? 0) };
    for (const event of this.misfiled ? [change, line] : [line, change]) this.emit(event);
  }

  private pass(event: GoEvent): void {
    const { misfiled } = this;
    if (misfiled && event.Test === misfiled.under && event.Action === 'output' && !START.test(event.Output ?? '')) {
      return this.emit({ ...event, Test: misfiled.owner });
    }
    this.misfiled = null;
    this.emit(event);
  }
}
