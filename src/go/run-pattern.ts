import { addTo, groupBy, sum, unique } from '../shared/util/collections.js';
import { escapeRegex } from '../shared/util/text.js';
import { goRegex } from './regex.js';

/** Linux allows 131,071 bytes in one argument, and Windows 32,767 characters in all. */
export const ARGUMENT_LIMIT = process.platform === 'win32' ? 12_000 : 100_000;

/** Up to this length a pattern lists its names one by one, for whoever reads it. */
const LONGEST_PLAIN_LIST = 2000;
/** Rows of a table differ in their last levels. */
const LEVELS_JOINED = 3;
/** Go refuses a regex that nests 1,000 deep. */
const DEEPEST_GROUP = 40;

/** By their source. The empty one is that of a run with no -run, which so needs no regex library. */
const matchers = new Map<string, (name: string) => boolean>([['', () => true]]);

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
    // The function ran, so it matched, perhaps by a newer Unicode table than ours.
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
  let level = '';
  let classes = 0;
  let groups = 0;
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

/** One level of a -run. Go refuses an invalid one itself, so here it matches, and no test is lost. */
function matcherOf(source: string): (name: string) => boolean {
  let matches = matchers.get(source);
  if (!matches) {
    try {
      // Go writes a pattern's spaces as it does a name's.
      const regex = goRegex(source.replace(/\s/g, '_'));
      matches = (name) => regex.test(name);
    } catch {
      matches = () => true;
    }
    matchers.set(source, matches);
  }
  return matches;
}

/**
 * Alternatives, each a list of levels, that select exactly these full names. Each level is anchored by itself, since Go
 * splits at the slashes first. A long list says once what its names share: Go compiles a pattern of several levels
 * again for every subtest.
 */
export function alternativesFor(names: readonly string[]): string[][] {
  let rows = unique(names).map((name) => name.split('/').map((level) => [level]));
  if (sum(names.map((name) => name.length)) > LONGEST_PLAIN_LIST) {
    for (let back = 1; back <= LEVELS_JOINED; back++) rows = joinedAt(rows, back);
  }
  return rows.map((levels) => levels.map((words) => `^${oneOf(words, 0)}$`));
}

/** Joins the rows that differ only in one level, counted from their end. Each level is a list of words. */
function joinedAt(rows: string[][][], back: number): string[][][] {
  const groups = groupBy(rows, (row) => JSON.stringify(row.map((words, at) => (at === row.length - back ? 0 : words))));
  return [...groups.values()].map((group) =>
    (group[0] ?? []).map((words, at, { length }) =>
      at === length - back ? group.flatMap((row) => row[at] ?? []) : words,
    ),
  );
}

/** For distinct words: "a1x", "a2x" and "ab" give "a(?:[12]x|b)". */
function oneOf(words: string[], depth: number): string {
  if (words.length === 1) return escapeRegex(words[0] ?? '');
  if (depth === DEEPEST_GROUP) return `(?:${words.map(escapeRegex).join('|')})`;
  const shared = words.reduce(sharedStart);
  const rests = words.map((word) => word.slice(shared.length));
  const branches = [...groupBy(rests, ([first = '']) => first)].map(([first, own]) => ({
    first,
    tail: oneOf(
      own.map((rest) => rest.slice(first.length)),
      depth + 1,
    ),
  }));
  const alike = groupBy(branches, ({ first, tail }) => (/^\w$/.test(first) ? `\n${tail}` : first));
  const choices = [...alike.values()].map((group) => {
    const firsts = group.map(({ first }) => escapeRegex(first)).join('');
    return (group.length > 1 ? `[${firsts}]` : firsts) + group[0]?.tail;
  });
  return escapeRegex(shared) + (choices.length > 1 ? `(?:${choices.join('|')})` : choices.join(''));
}

function sharedStart(left: string, right: string): string {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  // Half of a character would reach Go as another one.
  return left.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}
