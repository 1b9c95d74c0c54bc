import { folderPattern } from '../../shared/util/native-path.js';
import { complaint, type Part, type Site } from './complaint.js';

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

export const GOROUTINE = /^[ \t]*goroutine \d+ [^[\n]*\[[^\]\n]*\][^\n]*:$/m;
const FRAME = /^[ \t]+((?:[A-Za-z]:)?[^\s:][^:\n]*\.go:\d+)(?: \+0x[\da-f]+.*| in \S+)?$/gm;

/** The lines of a stack trace, the innermost first. */
export function framesIn(stack: string): Site[] {
  return captures(stack, FRAME);
}

export interface Call {
  name: string;
  site: Site;
}

const CALL = /^ *(\S+)\([^(\n]*\)\n[ \t]+((?:[A-Za-z]:)?[^\s:][^:\n]*\.go:\d+)/gm;
const BUBBLE_DEADLOCK = /deadlock: .*\bbubble\b/;
const BLOCKED_IN_BUBBLE = /^[ \t]*goroutine \d+ [^[\n]*\[[^\]\n]*synctest (?:bubble|group).*\n((?:.+\n?)*)/gm;

/** The innermost first, each without the folders of its import path. */
export function callsIn(stack: string): Call[] {
  return Array.from(stack.matchAll(CALL), ([, name = '', site = '']) => ({
    name: name.slice(name.lastIndexOf('/') + 1),
    site,
  }));
}

/** A panic is its value and the lines that led to it. The other goroutines of its dump only happened to be there. */
export function panicIn(text: string): Part {
  const [value = '', stack = ''] = text.split(GOROUTINE, 2);
  // synctest panics in the goroutine that waits for the bubble, and the deadlock is in those inside it.
  const blocked = BUBBLE_DEADLOCK.test(value)
    ? captures(text, BLOCKED_IN_BUBBLE).filter((one) => !one.includes(stack.trim()))
    : [];
  return panicAt([...blocked, stack].flatMap(framesIn), value);
}

export function panicAt(frames: Site[], value: string, spec?: string): Part {
  const message = value.replace(/ \[recovered[a-z, ]*\]$(?:\n\tpanic: .*)?|^\[signal .*| \(PC=0x\w+\)/gm, '').trim();
  return { ...complaint(frames, message, spec), isPanic: true };
}
