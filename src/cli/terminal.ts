import { inert } from '../report/formats/escape.js';
import { FRAME_MS, LiveLine } from '../report/formats/terminal/live-line.js';
import { NO_PAINT, type Paint, type Screen, wrap } from '../report/formats/terminal/screen.js';
import type { Listener } from '../shared/model/results.js';
import type { Environment } from '../shared/model/settings.js';
import { causeOf } from '../shared/system/files.js';
import { errorCode } from '../shared/util/errors.js';
import type { Masker } from '../shared/util/mask.js';
import { shorten } from '../shared/util/text.js';

const ERASE_LINE = '\r\x1b[2K';
const DEFAULT_COLUMNS = 80;
const FEWEST_COLUMNS = 40;

/** All that the process prints goes through here, so that the live line and CI's log commands stay in order. */
export class Terminal implements Screen {
  paint: Paint = NO_PAINT;
  /** Standard output is left to `data`. */
  printsData: boolean = false;
  private readonly stderr = new BufferedStream(process.stderr);
  private readonly stdout = new BufferedStream(process.stdout, (error) => this.onLostOutput(error));
  private screen: BufferedStream = this.stdout;
  private complaints: BufferedStream = this.stderr;
  private midLine: boolean = false;
  private liveTimer: NodeJS.Timeout | undefined;
  private liveShown: boolean = false;
  private fenceToken: string | null = null;
  private mask = (text: string): string => text;
  private readonly stopped: Promise<void>;

  constructor(
    private readonly env: Environment,
    signal: AbortSignal,
  ) {
    this.stopped = new Promise((resolve) => signal.addEventListener('abort', () => resolve()));
  }

  get columns(): number {
    return Math.max(this.screen.stream.columns || DEFAULT_COLUMNS, FEWEST_COLUMNS);
  }

  get isInteractive(): boolean {
    return this.screen.stream.isTTY && this.env.TERM !== 'dumb';
  }

  /** Leaves standard output to `data`, for pipes. */
  speakOnStderr(): void {
    this.printsData = true;
    this.screen = this.stderr;
  }

  /** Keeps off the standard stream that a report goes to, and says everything on the other. */
  leaveToReport(descriptor: 1 | 2 | null): void {
    if (descriptor !== null) this.screen = this.complaints = descriptor === 1 ? this.stderr : this.stdout;
  }

  /** In every later note, warning and error. */
  hideSecrets(masker: Masker): void {
    this.mask = (text) => masker.mask(text);
  }

  async useColour(): Promise<void> {
    const { FORCE_COLOR: forced, NO_COLOR: refused } = this.env;
    if (!(forced ? !/^(0|false)$/i.test(forced) : !refused && this.isInteractive)) return;
    const { red, green, yellow, cyan, dim, bold } = new (await import('chalk')).Chalk({ level: 1 });
    this.paint = { red, green, yellow, cyan, dim, bold };
  }

  write(text: string): void {
    if (text === '') return;
    this.eraseLiveLine();
    this.screen.write(text);
    this.midLine = !text.endsWith('\n');
  }

  freshLine(): void {
    if (this.midLine) this.write('\n');
  }

  data(text: string): void {
    this.eraseLiveLine();
    void this.stderr.flush();
    this.stdout.write(text);
  }

  note(text: string): void {
    this.freshLine();
    this.write(`${this.paint.dim(this.fitted(`gotriage: ${text}`))}\n`);
  }

  warn(text: string): void {
    this.complain(this.fitted(`gotriage: warning: ${text}`));
  }

  error(text: string): void {
    this.complain(this.fitted(`gotriage: ${text}`));
  }

  bug(error: unknown): void {
    const detail = (error instanceof Error && error.stack) || String(error);
    this.complain(
      [
        'gotriage: this is a bug in gotriage, not in your tests; please report it',
        ...detail.split('\n').map(inert),
      ].join('\n'),
    );
  }

  /** Starts the live line, where there is a terminal, and returns what feeds it. */
  showProgress(): Listener | null {
    if (!this.isInteractive || this.env.CI) return null;
    const live = new LiveLine(Date.now());
    this.liveTimer = setInterval(() => {
      if (this.midLine) return;
      this.screen.write(
        ERASE_LINE + this.paint.dim(live.render(Date.now(), this.screen.stream.columns || DEFAULT_COLUMNS)),
      );
      this.liveShown = true;
    }, FRAME_MS);
    return (event) => live.handle(event, Date.now());
  }

  /** A line at the bottom that the next output replaces. */
  showHint(text: string): void {
    this.freshLine();
    this.screen.write(ERASE_LINE + this.paint.dim(shorten(text, (this.screen.stream.columns || DEFAULT_COLUMNS) - 1)));
    this.liveShown = true;
  }

  endProgress(): void {
    clearInterval(this.liveTimer);
    this.eraseLiveLine();
  }

  /** On GitHub Actions, makes the runner ignore commands in what follows. The tests never learn the token. */
  openFence(): void {
    if (this.env.GITHUB_ACTIONS !== 'true') return;
    this.fenceToken = crypto.randomUUID();
    this.write(`::stop-commands::${this.fenceToken}\n`);
  }

  closeFence(): void {
    this.freshLine();
    if (this.fenceToken) this.write(`::${this.fenceToken}::\n`);
    this.fenceToken = null;
  }

  /** A promise while the reader is behind, so that its slowness holds the tests back instead of filling memory. */
  holdBack(): Promise<void> | undefined {
    return this.stdout.isBehind || this.stderr.isBehind ? Promise.race([this.flush(), this.stopped]) : undefined;
  }

  async flush(): Promise<void> {
    await Promise.all([this.stdout.flush(), this.stderr.flush()]);
  }

  /** False if output was lost, other than to a reader that had seen enough. */
  async close(): Promise<boolean> {
    this.endProgress();
    this.closeFence();
    await this.flush();
    // A failed write is announced a turn later, and leads to one more line.
    await new Promise(setImmediate);
    await this.flush();
    return this.stdout.failure === null || errorCode(this.stdout.failure) === 'EPIPE';
  }

  private complain(text: string): void {
    this.eraseLiveLine();
    this.freshLine();
    void this.screen.flush();
    this.complaints.write(`${text}\n`);
    void this.complaints.flush();
  }

  private onLostOutput(error: unknown): void {
    if (errorCode(error) !== 'EPIPE') this.error(`cannot write to standard output: ${causeOf(error)}`);
    else if (this.screen === this.stdout) {
      this.error('standard output was closed; the exit code still gives the verdict');
    }
  }

  /** In a log a message keeps to one line, so that it can be searched for. */
  private fitted(text: string): string {
    const safe = inert(this.mask(text));
    return this.isInteractive
      ? wrap(safe, this.columns - 2)
          .map(inert)
          .join('\n  ')
      : safe;
  }

  private eraseLiveLine(): void {
    if (this.liveShown) this.screen.write(ERASE_LINE);
    this.liveShown = false;
  }
}

const FLUSH_AT = 64 * 1024;
const MOST_UNREAD = 1024 * 1024;

/** Standard output or error, written in batches. When its reader goes away the run goes on without it. */
class BufferedStream {
  failure: unknown = null;
  private pending: string = '';
  private written: Promise<void> = Promise.resolve();

  constructor(
    readonly stream: NodeJS.WriteStream,
    onFailure: (error: unknown) => void = () => {},
  ) {
    stream.on('error', (error) => {
      if (this.failure !== null) return;
      this.failure = error;
      onFailure(error);
    });
  }

  write(text: string): void {
    if (this.pending === '') setImmediate(() => void this.flush());
    this.pending += text;
    if (this.pending.length >= FLUSH_AT) void this.flush();
  }

  /** Settles once the reader has taken everything, or has gone. */
  flush(): Promise<void> {
    const { pending } = this;
    this.pending = '';
    if (pending !== '' && this.failure === null) {
      this.written = new Promise((resolve) => this.stream.write(pending, () => resolve()));
    }
    return this.written;
  }

  get isBehind(): boolean {
    return this.failure === null && this.stream.writableLength > MOST_UNREAD;
  }
}
