import { compareText } from '../shared/util/collections.js';

// Thousands of records each name hundreds of packages, and a run with a flake looks one package up in them all. So a
// record holds one sorted string of entries of a fixed width, which is small and is searched without being parsed.

export interface PackageEntry {
  /** The id of its test list. The lists of one package share their first characters. */
  list: string;
  seconds: number;
}

export const LIST_ID_LENGTH = 6;
export const PACKAGE_PREFIX_LENGTH = 2;
export const ENTRY_LENGTH = LIST_ID_LENGTH + 1;

/** A time is one of these digits, each a quarter longer than the one before: from 10 ms to three and a half hours. */
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const LEAST_SECONDS = 0.01;
const STEP = 1.25;

export function packEntries(entries: readonly PackageEntry[]): string {
  const digitOf = (seconds: number): string => {
    const steps = Math.round(Math.log(Math.max(seconds / LEAST_SECONDS, 1)) / Math.log(STEP));
    return DIGITS.charAt(Math.min(steps, DIGITS.length - 1));
  };
  return entries
    .map(({ list, seconds }) => list + digitOf(seconds))
    .sort(compareText)
    .join('');
}

export function entriesIn(packed: string): string[] {
  const entries: string[] = [];
  for (let at = 0; at < packed.length; at += ENTRY_LENGTH) entries.push(packed.slice(at, at + ENTRY_LENGTH));
  return entries;
}

export function listIdsIn(packed: string): string[] {
  return entriesIn(packed).map((entry) => entry.slice(0, LIST_ID_LENGTH));
}

/** The entry of the package whose lists these are. */
export function findEntry(
  packed: string,
  lists: ReadonlyMap<string, unknown>,
): (PackageEntry & { text: string }) | null {
  const prefix = lists.keys().next().value?.slice(0, PACKAGE_PREFIX_LENGTH);
  for (const text of prefix === undefined ? [] : entriesIn(entriesWith(packed, prefix))) {
    const list = text.slice(0, LIST_ID_LENGTH);
    if (lists.has(list)) return { text, list, seconds: LEAST_SECONDS * STEP ** DIGITS.indexOf(text.slice(-1)) };
  }
  return null;
}

/** Those of one package, and of the few others that share its prefix. */
function entriesWith(packed: string, prefix: string): string {
  let low = 0;
  for (let high = packed.length / ENTRY_LENGTH; low < high;) {
    const middle = (low + high) >> 1;
    if (packed.slice(middle * ENTRY_LENGTH, (middle + 1) * ENTRY_LENGTH) < prefix) low = middle + 1;
    else high = middle;
  }
  let end = low * ENTRY_LENGTH;
  while (packed.startsWith(prefix, end)) end += ENTRY_LENGTH;
  return packed.slice(low * ENTRY_LENGTH, end);
}
