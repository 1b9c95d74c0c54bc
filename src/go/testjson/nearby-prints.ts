interface Print {
  /** The test that Go filed it under; null if that one had ended, so that the text is the package's. */
  test: string | null;
  text: string;
  /** The terminal has it already. */
  isShown: boolean;
}

export interface Nearby {
  text: string;
  /** The part of it that nothing else will show. */
  unshown: string;
  isWhole: boolean;
}

/** Each is at most Go's 1 KB. */
const MOST_PRINTS = 500;
const ENTRY = /^ {4}\S[^:]*\.go:\d+: /;
const CONTINUATION = ' '.repeat(8);

/**
 * Go files a direct print under the test that spoke last, which among parallel tests may be any, even one that passes.
 * This keeps the latest prints for the tests that fail.
 */
export class NearbyPrints {
  private prints: Print[] = [];
  private dropped: number = 0;
  private isInEntry: boolean = false;
  private isInLine: boolean = false;

  /** Where a test that starts or continues now begins to listen. */
  get position(): number {
    return this.dropped + this.prints.length;
  }

  /** What a test says through its `t` is always filed rightly, and is left out. */
  add(test: string | null, text: string): void {
    if (!this.isInLine) this.isInEntry = ENTRY.test(text) || (this.isInEntry && text.startsWith(CONTINUATION));
    this.isInLine = !text.endsWith('\n');
    if (this.isInEntry || this.prints.push({ test, text, isShown: test === null }) < 2 * MOST_PRINTS) return;
    this.prints = this.prints.slice(MOST_PRINTS);
    this.dropped += MOST_PRINTS;
  }

  since(position: number, isOther: (test: string) => boolean): Nearby {
    const all: string[] = [];
    const unshown: string[] = [];
    for (const print of this.prints.slice(Math.max(0, position - this.dropped))) {
      if (print.test === null || isOther(print.test)) {
        all.push(print.text);
        if (!print.isShown) unshown.push(print.text);
      }
      print.isShown = true;
    }
    return { text: asLines(all), unshown: asLines(unshown), isWhole: position >= this.dropped };
  }
}

function asLines(pieces: string[]): string {
  return pieces.join('') + (pieces.at(-1)?.endsWith('\n') === false ? '\n' : '');
}
