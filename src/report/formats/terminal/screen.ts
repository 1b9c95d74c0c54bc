import type { Outcome } from '../../../shared/model/results.js';

export type Paint = Record<'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold', (text: string) => string>;

const unchanged = (text: string): string => text;

export const NO_PAINT: Paint = {
  red: unchanged,
  green: unchanged,
  yellow: unchanged,
  cyan: unchanged,
  dim: unchanged,
  bold: unchanged,
};

/** Where the terminal reporters write. */
export interface Screen {
  readonly columns: number;
  readonly paint: Paint;
  write(text: string): void;
  /** Ends the current line, unless it is empty. */
  freshLine(): void;
}

/** Breaks at spaces. A word longer than the width keeps a line to itself. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export const MARKS: Record<Outcome, { word: string; dot: string; sign: string; colour: keyof Paint }> = {
  pass: { word: 'PASS', dot: '.', sign: '✓', colour: 'green' },
  fail: { word: 'FAIL', dot: 'F', sign: '✖', colour: 'red' },
  skip: { word: 'SKIP', dot: 's', sign: '∅', colour: 'yellow' },
  unfinished: { word: 'LOST', dot: '?', sign: '?', colour: 'red' },
};
