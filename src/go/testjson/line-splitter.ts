/** Go cuts its events at 1 KB, so only another producer's stream comes near this. */
const MAX_LINE_LENGTH = 128 * 1024 * 1024;

/** Turns chunks of text into lines, however the chunks are cut. */
export class LineSplitter {
  private pending: string = '';
  private overflowed: boolean = false;

  /** `onLine` gets each line without its newline; a line beyond the limit comes cut short, with `cut` set. */
  constructor(
    private readonly onLine: (line: string, cut: boolean) => void,
    private readonly limit: number = MAX_LINE_LENGTH,
  ) {}

  push(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      this.hold(chunk.slice(start, end));
      this.release();
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.slice(start));
  }

  /** Delivers a last line that has no newline. */
  end(): void {
    if (this.pending !== '') this.release();
  }

  private hold(piece: string): void {
    const room = this.limit - this.pending.length;
    if (piece.length > room) this.overflowed = true;
    this.pending += this.overflowed ? piece.slice(0, room) : piece;
  }

  private release(): void {
    const { pending, overflowed } = this;
    this.pending = '';
    this.overflowed = false;
    this.onLine(pending, overflowed);
  }
}
