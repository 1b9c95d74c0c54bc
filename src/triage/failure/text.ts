import { folderPattern } from '../../shared/util/native-path.js';

/** Stands for the folder in which a side ran. */
export const ROOT = '$ROOT';

export function withoutRoots(text: string, roots: readonly string[]): string {
  const { source, flags } = folderPattern(roots.filter((root) => root.length > 1));
  return text.replace(new RegExp(`${source}(?![\\w-])`, flags), () => ROOT);
}

export function withoutColour(text: string): string {
  return text.replace(/\x1b\[[\d;]*m/g, '');
}

/** The first group of each match of a global pattern. */
export function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? '');
}

export function dedent(lines: readonly string[], spaces: number): string {
  const indent = ' '.repeat(spaces);
  return lines
    .map((line) => (line.startsWith(indent) ? line.slice(spaces) : line))
    .join('\n')
    .trim();
}
