import { groupBy, sum, unique } from '../shared/util/collections.js';
import { escapeRegex } from '../shared/util/text.js';

/** Up to this length a pattern lists its names one by one, for whoever reads it. */
const LONGEST_PLAIN_LIST = 2000;
/** Rows of a table differ in their last levels. */
const LEVELS_JOINED = 3;
/** Go refuses a regex that nests 1,000 deep. */
const DEEPEST_GROUP = 40;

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
