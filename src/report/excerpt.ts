import { nameOf } from '../model/posix-path.js';
import type { Finding } from '../model/report.js';
import { count, printable, shorten } from '../model/text.js';

const LONGEST_LINE = 240;
const CRASH = /^(panic: |fatal error: |WARNING: DATA RACE)/;
const STACK = /^goroutine \d+ .*\[.*\]:$/;

/** The few lines of a finding's failure that say most. */
export function headExcerpt({ output, baseOutput = '', location }: Finding, most: number): string[] {
  const lines = linesOf(output);
  const bare = location ? `${nameOf(location.file)}:${location.line}:` : null;
  const crash = lines.findIndex((line) => CRASH.test(line));
  const blamed = lines.findIndex((line) => bare !== null && line.startsWith(bare));
  const stack = lines.findIndex((line, at) => at > crash && STACK.test(line));
  const told = crash < 0 ? lines : lines.slice(0, stack < 0 ? undefined : stack);
  const start = crash >= 0 ? crash : baseOutput ? firstDifference(told, linesOf(baseOutput)) : blamed;
  const shown = window(told, start, most).map((line) =>
    location && bare && line.startsWith(bare) ? location.file + line.slice(nameOf(location.file).length) : line,
  );
  const isPlaced = !location || shown.some((line) => line.includes(`${nameOf(location.file)}:${location.line}`));
  return isPlaced ? shown : [...shown, `at ${location.file}:${location.line}`];
}

export function baseExcerpt({ output, baseOutput = '' }: Finding, most: number): string[] {
  const lines = linesOf(baseOutput);
  return window(lines, firstDifference(lines, linesOf(output)), most);
}

function linesOf(text: string): string[] {
  return (
    printable(text)
      .split('\n')
      .filter((line) => line.trim() !== '' && !/^(# \S+( \[.*\])?|={10,})$/.test(line))
      // Without its column a compiler error does not trip the problem matcher that setup-go installs.
      .map((line) =>
        shorten(
          line
            .replace(/^ {4}/, '')
            .replace(/(\.go:\d+):\d+: /, '$1: ')
            .replaceAll('\t', '  ')
            .trimEnd(),
          LONGEST_LINE,
        ),
      )
  );
}

function firstDifference(lines: string[], others: string[]): number {
  const withoutNumbers = (line: string): string => line.replace(/\d+/g, '');
  const known = new Set(others.map(withoutNumbers));
  return lines.findIndex((line) => !known.has(withoutNumbers(line)));
}

/** A remark that one line was left out would save nothing. */
function window(lines: string[], wanted: number, most: number): string[] {
  if (lines.length <= most + 1) return lines;
  const start = Math.max(0, Math.min(wanted, lines.length - most));
  return [...lines.slice(start, start + most), `(${count(lines.length - most, 'more line')})`];
}
