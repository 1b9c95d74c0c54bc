import type { Exit } from '../../shared/model/results.js';
import type { GoEvent } from './go-event.js';

// Under -test.v=test2json a binary starts each line of its own with this byte.
const FRAME = '\x16';
// From Go 1.27 these surround the text of t.Error, and the third keeps the byte after it from being a mark.
const ERROR_START = '\x0f';
const ERROR_END = '\x0e';
const ESCAPE = '\x1b';

const UPDATE = /^=== (RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS)(?: +(.*))?$/s;
const RESULT = /^(?: {4})*--- (PASS|FAIL|SKIP|BENCH): (\S*)(?: \(([\d.]+)s\))?/;
const LONGEST_HELD_LINE = 64 * 1024;

export type BinaryEvent = GoEvent & { Path?: string };

/**
 * Turns what a test binary prints into the events that `go test -json` makes of it. `go tool test2json` would do that,
 * but since Go 1.25 it is built on first use, and starting it takes longer than most re-runs.
 */
export class BinaryOutput {
  private pending: string = '';
  private test: string = '';
  /** Text after a result still belongs to its test, so the result waits for the next line of Go's, as do its parents'. */
  private results: BinaryEvent[] = [];
  /** A suite that sets -test.v itself turns the marks off. Until one comes, any line may be Go's own. */
  private needsMark: boolean = false;
  private errorLines: number | null = null;
  private isEscaped: boolean = false;
  private lastCharacter: string = '';
  private foundNoTests: boolean = false;

  constructor(
    private readonly importPath: string,
    private readonly marksErrors: boolean,
    private readonly emit: (event: BinaryEvent) => void,
  ) {
    emit({ Action: 'start' });
  }

  push(chunk: string): void {
    const pieces = (this.pending + chunk).split(this.marksErrors ? /(?<=\n)|(?<!\x1b)(?=\x16)/ : /(?<=\n)|(?=\x16)/);
    const last = pieces.at(-1) ?? '';
    this.pending = last.endsWith('\n') || last.length > LONGEST_HELD_LINE ? '' : (pieces.pop() ?? '');
    for (const piece of pieces) this.read(piece);
    this.lastCharacter = chunk.at(-1) ?? this.lastCharacter;
  }

  /** Adds what the go command says of a binary that has ended. `remark` is its reason for failing one. */
  end(exit: Exit, seconds: number, remark: string | null): void {
    const passed = exit === 0 && remark === null;
    if (this.lastCharacter !== '' && this.lastCharacter !== '\n') this.push('\n');
    if (remark) this.push(`${remark}\n`);
    if (typeof exit === 'string') this.push(`signal: ${SIGNAL_NAMES[exit] ?? exit}\n`);
    else if (exit !== 0 && this.lastCharacter === '') this.push(`exit status ${exit}\n`);
    // Like Go, it leaves a test open that was running when the binary exited with 0.
    if (!passed) this.switchTo('');
    const summary = `${passed ? 'ok  ' : 'FAIL'}\t${this.importPath}\t${seconds.toFixed(3)}s`;
    this.print(`${summary}${passed && this.foundNoTests ? ' [no tests to run]' : ''}\n`);
    if (this.results.length > 0) this.switchTo('');
    this.emit({ Action: passed ? 'pass' : 'fail', ...this.owner(), Elapsed: Number(seconds.toFixed(3)) });
  }

  private read(piece: string): void {
    this.foundNoTests ||= piece === 'testing: warning: no tests to run\n';
    const isMarked = piece[0] === FRAME;
    if (this.needsMark && !isMarked) return this.readText(piece);
    const text = isMarked ? piece.slice(1) : piece;
    const line = text.replace(/\r?\n$/, '');
    const update = UPDATE.exec(line);
    const result = RESULT.exec(line);
    const depth = (/^(?: {4})*/.exec(line)?.[0].length ?? 0) / 4;
    if (result && depth <= this.results.length) {
      const [, word = '', name = '', seconds = '0'] = result;
      this.switchTo(name, depth);
      this.results.push({ Action: word.toLowerCase(), Test: name, Elapsed: Number(seconds) });
      this.print(text, 'frame');
    } else if (update) {
      this.readUpdate(update[1]?.toLowerCase() ?? '', update[2]?.trim() ?? '', text);
    } else if (line === 'PASS' || line === 'FAIL') {
      this.switchTo('');
      this.print(text, 'frame');
    } else {
      this.test = this.results[depth - 1]?.Test ?? this.test;
      return this.readText(text);
    }
    this.needsMark = isMarked;
  }

  private readUpdate(action: string, rest: string, text: string): void {
    const [, name = '', detail = '', key = '', value = ''] = /^(\S*) ?((\S*) ?(.*))$/s.exec(rest) ?? [];
    this.switchTo(name);
    if (action === 'name') return;
    const details = action === 'attr' ? { Key: key, Value: value } : action === 'artifacts' ? { Path: detail } : {};
    if (action === 'pause') this.print(text, 'frame');
    this.emit({ Action: action, Test: name, ...details });
    if (action !== 'pause') this.print(text, 'frame');
  }

  private readText(text: string): void {
    if (!this.marksErrors) return this.print(text);
    let held = '';
    const flush = (): void => {
      if (held !== '') {
        this.print(held, this.errorLines === null ? undefined : this.errorLines++ ? 'error-continue' : 'error');
      }
      held = '';
    };
    for (const [part] of text.matchAll(/\x0e\n?|[\x0f\x1b]|[^\x0e\x0f\x1b]+/g)) {
      const mark: string | undefined = this.isEscaped ? undefined : part[0];
      this.isEscaped = mark === ESCAPE;
      if (mark === ERROR_START || mark === ERROR_END) {
        held += part.slice(1);
        flush();
        this.errorLines = mark === ERROR_START ? 0 : null;
      } else if (mark !== ESCAPE) {
        held += part;
      }
    }
    flush();
  }

  private switchTo(test: string, depth: number = 0): void {
    for (const result of this.results.splice(depth).reverse()) this.emit(result);
    this.test = test;
  }

  private print(Output: string, OutputType?: string): void {
    this.emit({ Action: 'output', ...this.owner(), Output, ...(this.marksErrors && OutputType && { OutputType }) });
  }

  private owner(): { Test?: string } {
    return this.test === '' ? {} : { Test: this.test };
  }
}

const SIGNAL_NAMES: Record<string, string> = {
  SIGKILL: 'killed',
  SIGINT: 'interrupt',
  SIGTERM: 'terminated',
  SIGHUP: 'hangup',
  SIGQUIT: 'quit',
  SIGABRT: 'aborted',
  SIGSEGV: 'segmentation fault',
  SIGPIPE: 'broken pipe',
};
