import { type LineFacts, type LineReader, readLines } from '../go/source/calls.js';
import { readIfPresent, realPath, statOf } from '../shared/system/files.js';
import { lazy } from '../shared/util/collections.js';

const LARGEST_SOURCE = 8 * 1024 * 1024;

/** A file that a failure's text names. */
export class SourceFile {
  readonly length: number;
  readonly reader: () => LineReader | null;
  private readonly facts = new Map<number, LineFacts>();

  /** `file` is from the repository's root. */
  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.length = text.split('\n').length;
    this.reader = lazy(() => {
      const reader = file.endsWith('.go') ? readLines(text) : 'unknown';
      return reader === 'unknown' ? null : reader;
    });
  }

  factsAt(line: number): LineFacts {
    const facts = this.facts.get(line) ?? this.reader()?.factsAt(line) ?? {};
    this.facts.set(line, facts);
    return facts;
  }
}

/** A test's output can name anything, such as a named pipe. */
export function readSource(file: string): string | null {
  const stats = statOf(realPath(file));
  return stats?.isFile() && stats.size <= LARGEST_SOURCE ? readIfPresent(file) : null;
}
