// A diff in a failure's text: a unified one, as testify and golden files print, or go-cmp's.

export interface Diff {
  /** The index of its first line, and of the line after its last. */
  start: number;
  end: number;
  /** Its "-" and "+" lines, without the diff's indentation. */
  changed: string[];
  /** What "---" and "+++" call the two sides. */
  sides: [removed: string, added: string] | null;
}

const OLD_SIDE = /^\s*--- (.*)/;
const NEW_SIDE = /^\s*\+\+\+ (.*)/;
const RANGE = /^\s*@@ -\d+(?:,\d+)? \+\d/;
/** go-cmp varies its spaces with the binary, on purpose. */
const CMP_CHANGED = /^\s*[-+][ \u00a0]\t/;
const CMP_EQUAL = /^[ \u00a0]{2}/;
const IN_DIFF = /^(?:[-+ \u00a0]|@@ |\\ No newline)/;

/** The first diff that starts at or after `from`. */
export function findDiff(lines: readonly string[], from: number = 0): Diff | null {
  for (let at = from; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const sides = sidesAt(lines, at);
    const isUnified = sides !== null || RANGE.test(line);
    if (!isUnified && !CMP_CHANGED.test(line)) continue;
    const indent = line.slice(0, line.length - line.trimStart().length);
    const rowAt = (index: number): string =>
      lines[index]?.startsWith(indent) ? lines[index].slice(indent.length) : '';
    let start = at;
    while (!isUnified && start > from && CMP_EQUAL.test(rowAt(start - 1))) start--;
    const changed: string[] = [];
    let end = at + (sides ? 2 : 0);
    for (; end < lines.length && (IN_DIFF.test(rowAt(end)) || lines[end]?.trim() === ''); end++) {
      if (/^[-+]/.test(rowAt(end))) changed.push(rowAt(end));
    }
    if (changed.length > 0) return { start, end, changed, sides };
    at = Math.max(at, end - 1);
  }
  return null;
}

function sidesAt(lines: readonly string[], at: number): Diff['sides'] {
  const removed = OLD_SIDE.exec(lines[at] ?? '')?.[1];
  const added = removed && NEW_SIDE.exec(lines[at + 1] ?? '')?.[1];
  return removed && added ? [removed.trim(), added.trim()] : null;
}

/** The "-" and "+" lines of all the diffs in a text. */
export function changedLines(lines: readonly string[]): string[] {
  const changed: string[][] = [];
  for (let diff = findDiff(lines); diff; diff = findDiff(lines, diff.end)) changed.push(diff.changed);
  return changed.flat();
}

/**
 * Cuts each pair of a removed and an added line after the last word in which they differ. So one misspelt key reads the
 * same in every test, whatever its value there.
 */
export function withoutEqualEnds(changed: readonly string[]): string[] {
  const removed = changed.filter((line) => line.startsWith('-'));
  const added = changed.filter((line) => line.startsWith('+'));
  if (removed.length !== added.length) return [...changed];
  return removed.flatMap((line, at) => {
    const before = line.split(/\b/);
    const after = (added[at] ?? '').split(/\b/);
    while (before.length > 2 && after.length > 2 && before.at(-1) === after.at(-1)) {
      before.pop();
      after.pop();
    }
    return [before.join(''), after.join('')];
  });
}
