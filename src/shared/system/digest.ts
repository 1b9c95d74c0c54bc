import { createHash } from 'node:crypto';

/** A short name for some text, the same on every machine. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
