import { complaint, type Part, type Site } from './complaint.js';
import { captures } from './text.js';

export const GOROUTINE = /^[ \t]*goroutine \d+ [^[\n]*\[[^\]\n]*\][^\n]*:$/m;
const FRAME = /^[ \t]+((?:[A-Za-z]:)?[^\s:][^:\n]*\.go:\d+)(?: \+0x[\da-f]+.*| in \S+)?$/gm;

/** The lines of a stack trace, the innermost first. */
export function framesIn(stack: string): Site[] {
  return captures(stack, FRAME);
}

/** A panic is its value and the lines that led to it. The other goroutines of its dump only happened to be there. */
export function panicIn(text: string, spec?: string): Part {
  const [value = '', stack = ''] = text.split(GOROUTINE, 2);
  return panicAt(framesIn(stack), value, spec);
}

export function panicAt(frames: Site[], value: string, spec?: string): Part {
  const message = value.replace(/ \[recovered[a-z, ]*\]$(?:\n\tpanic: .*)?|^\[signal .*| \(PC=0x\w+\)/gm, '').trim();
  return { ...complaint(frames, message, spec), isPanic: true };
}
