import { addTo, unique } from '../shared/util/collections.js';
import { escapeRegex } from '../shared/util/text.js';
import { alternativesFor } from './name-pattern.js';

/** Linux allows 131,071 bytes in one argument, and Windows 32,767 characters in all. */
export const ARGUMENT_LIMIT = process.platform === 'win32' ? 12_000 : 100_000;

/** Selects exactly these full names. */
export function exactPattern(names: readonly string[]): string {
  return joinPattern(alternativesFor(names));
}

/** Selects these top-level functions, and within them only the subtests that the user's -run does. */
export function runPattern(functions: readonly string[], userPattern: string): string {
  const alternatives = splitPattern(userPattern).map(([top = '', ...below]) => ({
    matches: matcherOf(top),
    subtests: below.map((level) => `/${level}`).join(''),
  }));
  const bySubtests = new Map<string, string[]>();
  for (const name of functions) {
    const matching = alternatives.filter(({ matches }) => matches(name));
    // The function ran, so it matched; only the dialects differ.
    const wanted = (matching.length > 0 ? matching : alternatives).map(({ subtests }) => subtests);
    // Go stops at the first alternative that matches, so one that takes every subtest stands alone.
    for (const subtests of wanted.includes('') ? [''] : unique(wanted)) addTo(bySubtests, subtests, name);
  }
  return [...bySubtests]
    .flatMap(([subtests, names]) => alternativesFor(names).map((levels) => levels.join('/') + subtests))
    .join('|');
}

export function selectedBy(userPattern: string, name: string): boolean {
  return splitPattern(userPattern).some(([top = '']) => matcherOf(top)(name));
}

/** Adds names to the user's -skip. Shallow ones go first, since a partial match hides the alternatives after it. */
export function skipPattern(names: readonly string[], userPattern: string): string {
  const all = [...(userPattern === '' ? [] : splitPattern(userPattern)), ...alternativesFor(names)];
  return joinPattern(all.toSorted((a, b) => a.length - b.length));
}

export function fitsInArgument(pattern: string): boolean {
  return Buffer.byteLength(pattern) <= ARGUMENT_LIMIT;
}

/** The first of these names, as many as one -skip holds beside the user's. */
export function skippable(names: readonly string[], userPattern: string): readonly string[] {
  let kept = names;
  while (kept.length > 0 && !fitsInArgument(skipPattern(kept, userPattern))) {
    kept = kept.slice(0, Math.floor(kept.length * 0.8));
  }
  return kept;
}

/** Cuts a list into runs of items that each fit on a command line. */
export function inBatches<Item>(items: readonly Item[], asText: (item: Item) => string): Item[][] {
  const batches: Item[][] = [];
  let size = Infinity;
  for (const item of items) {
    const length = Buffer.byteLength(asText(item)) + 1;
    if (size + length > ARGUMENT_LIMIT) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(item);
    size += length;
  }
  return batches;
}

function joinPattern(alternatives: string[][]): string {
  return alternatives.map((levels) => levels.join('/')).join('|');
}

/** Alternatives, each a list of levels. Go splits at "|" and "/", but not in brackets or after a backslash. */
function splitPattern(pattern: string): string[][] {
  const alternatives: string[][] = [[]];
  let [level, classes, groups] = ['', 0, 0];
  for (const [token] of pattern.matchAll(/\\.|./gs)) {
    if (token === '[') classes++;
    else if (token === ']') classes = Math.max(0, classes - 1);
    else if (classes === 0) groups += Number(token === '(') - Number(token === ')');
    if (classes > 0 || groups > 0 || (token !== '/' && token !== '|')) {
      level += token;
      continue;
    }
    alternatives.at(-1)?.push(level);
    level = '';
    if (token === '|') alternatives.push([]);
  }
  alternatives.at(-1)?.push(level);
  return alternatives;
}

/** Go's RE2 is nearly JavaScript's dialect. What cannot be translated is taken to match, so no test is lost. */
function matcherOf(source: string): (name: string) => boolean {
  const translated = source
    .replace(/^\(\?i\)/, '')
    .replace(/\\Q(.*?)(?:\\E|$)/g, (_, literal: string) => escapeRegex(literal))
    .replace(/\\[Az]/g, (anchor) => (anchor === '\\A' ? '^' : '$'))
    .replace(/\s/g, '_');
  if (/\[:\w+:\]|\\[pP]|\\x\{/.test(source)) return () => true;
  let regex: RegExp | undefined;
  return (name) => {
    try {
      return (regex ??= new RegExp(translated, source.startsWith('(?i)') ? 'i' : '')).test(name);
    } catch {
      return true;
    }
  };
}
