/** The most text kept of one failure, in UTF-16 units. A longer one cannot be compared with the base. */
export const MAX_FAILURE_TEXT = 4 * 1024 * 1024;

/** Keeps the head and the tail of text that arrives in pieces, so that memory does not grow with it. */
export class BoundedLog {
  private head: string = '';
  private olderTail: string = '';
  private newerTail: string = '';
  private length: number = 0;

  constructor(private readonly limit: number) {}

  append(piece: string): void {
    this.length += piece.length;
    if (this.length <= this.limit) {
      this.head += piece;
      return;
    }
    const half = Math.min(this.limit, SHOWN_OF_OVERFLOW) / 2;
    if (this.newerTail === '') {
      const whole = this.head + piece;
      this.head = whole.slice(0, half);
      this.newerTail = whole.slice(-half);
    } else if (this.newerTail.length < half) {
      this.newerTail += piece;
    } else if (piece !== '') {
      this.olderTail = this.newerTail;
      this.newerTail = piece;
    }
  }

  get clipped(): boolean {
    return this.length > this.limit;
  }

  text(): string {
    if (!this.clipped) return this.head;
    const tail = (this.olderTail + this.newerTail).slice(-this.head.length);
    return this.head + gap(this.length - this.head.length - tail.length) + tail;
  }
}

/** Once a log cannot be kept whole it serves only a reader, who needs far less of it. */
const SHOWN_OF_OVERFLOW = 128 * 1024;

export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  // Joining copies the two ends; a plain slice would keep the whole text alive.
  return [text.slice(0, half), gap(text.length - 2 * half), text.slice(-half)].join('');
}

function gap(length: number): string {
  return `\n[gotriage left out ${length} characters]\n`;
}

/** A regex for what stands where text was left out, here or by `shorten`. */
export const CUT_MARK = String.raw`(?:\n?\[gotriage left out \d+ characters\]\n?|…)`;
