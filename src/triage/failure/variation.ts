import { groupBy } from '../../shared/util/collections.js';

/**
 * Gives the lines that differ only by chance one spelling. Null for a line of no form that varies. `isSteady` says that
 * the line holds still on its own side.
 */
export type Spelling = (line: string, isSteady: boolean) => string | null;

/** Which lines a form stands for: those with any number, id or word in its places, or only those that were seen. */
type Reach = 'numbers' | 'ids' | 'words' | 'seen' | 'none';

const TOKEN =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<!\w)-?\d+(?:\.\d+)?(?:e[-+]\d{2,3})?(?!\w)|[^\s!-/:-@[-`{-~]+|\S/g;
const NUMBER = /^(?:-?[\d.]+(?:e[-+]?\d+)?|#)$/;
const HAS_DIGIT = /[\d#]/;
/** Each line is tried against each set of varying places, so their number is bounded. */
const MOST_MASKS = 16;
/** Fewer values may be a few distinct failures. */
const VALUES_OF_CHANCE = 3;

interface Row {
  line: string;
  tokens: string[];
  attempt: number;
}

/** Lines that are equal but for some places. */
interface Form {
  places: number[];
  rows: Row[];
}

export function tokensOf(line: string): string[] {
  return line.match(TOKEN) ?? [];
}

/**
 * Learns what varies from the lines that one side's attempts did not all print, the first attempt first. With
 * `numbersOnly`, words never vary.
 */
export function learnSpelling(unsteady: readonly string[][], numbersOnly: boolean): Spelling {
  const rows = unsteady.flatMap((lines, attempt) => lines.map((line) => ({ line, tokens: tokensOf(line), attempt })));
  const byLength = groupBy(rows, ({ tokens }) => tokens.length);
  const isOneLine = rows.length === unsteady.length && unsteady.every((lines) => lines.length === 1);
  if (isOneLine && byLength.size > 1) return numbersOnly ? () => null : byEnds(rows);
  const seen = new Map<string, string>();
  const open = new Map<string, Reach>();
  const masks = new Map<number, Map<string, number[]>>();
  for (const [length, alike] of byLength) {
    const ofLength = new Map<string, number[]>();
    masks.set(length, ofLength);
    for (const [key, form] of formsOf(alike, length)) {
      const reach = reachOf(form, numbersOnly);
      if (reach === 'none') continue;
      for (const { line } of form.rows) seen.set(line, key);
      if (reach === 'seen') continue;
      open.set(key, reach);
      if (ofLength.size < MOST_MASKS) ofLength.set(form.places.join(), form.places);
    }
  }
  return (line, isSteady) => {
    const known = seen.get(line);
    if (known !== undefined || open.size === 0) return known ?? null;
    const tokens = tokensOf(line);
    for (const places of masks.get(tokens.length)?.values() ?? []) {
      const key = masked(tokens, places);
      const reach = open.get(key);
      // An id can lack a digit by chance, but not on every attempt.
      const needed = reach === 'numbers' ? NUMBER : reach === 'ids' && isSteady ? HAS_DIGIT : null;
      if (reach && (!needed || places.every((at) => needed.test(tokens[at] ?? '')))) return key;
    }
    return null;
  };
}

/** A token varies unless every attempt has it in that place. */
function formsOf(rows: Row[], length: number): Map<string, Form> {
  const attempts = [...groupBy(rows, ({ attempt }) => attempt).values()];
  const columns: { at: number; steady: Set<string | undefined> }[] = [];
  for (let at = 0; at < length && attempts.length > 1; at++) {
    const first = rows[0]?.tokens[at];
    if (rows.every(({ tokens }) => tokens[at] === first)) continue;
    const steady = attempts
      .map((attempt) => new Set(attempt.map(({ tokens }) => tokens[at])))
      .reduce((common, tokens) => new Set([...tokens].filter((token) => common.has(token))));
    columns.push({ at, steady });
  }
  const forms = new Map<string, Form>();
  for (const row of rows) {
    const places: number[] = [];
    for (const { at, steady } of columns) if (!steady.has(row.tokens[at])) places.push(at);
    if (places.length === 0) continue;
    const key = masked(row.tokens, places);
    if (!forms.get(key)?.rows.push(row)) forms.set(key, { places, rows: [row] });
  }
  return forms;
}

function reachOf({ places, rows }: Form, numbersOnly: boolean): Reach {
  const least = new Map<number, string>();
  for (const { line, attempt } of rows) if (line <= (least.get(attempt) ?? line)) least.set(attempt, line);
  const sorted = ({ tokens }: Row): string =>
    places
      .map((at) => tokens[at])
      .sort()
      .join(' ');
  const first = places.length > 1 && rows[0] && sorted(rows[0]);
  // Where only their order varies, the words themselves still count.
  if (least.size < 2 || (first && rows.every((row) => sorted(row) === first))) return 'none';
  const all = (pattern: RegExp): boolean =>
    rows.every(({ tokens }) => places.every((at) => pattern.test(tokens[at] ?? '')));
  if (all(NUMBER)) return 'numbers';
  if (all(HAS_DIGIT)) return 'ids';
  if (numbersOnly) return 'none';
  if (new Set(least.values()).size >= VALUES_OF_CHANCE) return 'words';
  // Re-runs that agree with each other show a second failure: one in the package, and another alone.
  least.delete(0);
  return new Set(least.values()).size > 1 && places.length * 2 <= (rows[0]?.tokens.length ?? 0) ? 'seen' : 'none';
}

/** For one line whose middle varies in length. What the middles have in common still counts. */
function byEnds(rows: Row[]): Spelling {
  const [first = [], ...others] = rows.map(({ tokens }) => tokens);
  const shortest = Math.min(...rows.map(({ tokens }) => tokens.length));
  let start = 0;
  let end = 0;
  while (start < shortest && others.every((tokens) => tokens[start] === first[start])) start++;
  while (start + end < shortest && others.every((tokens) => tokens.at(-end - 1) === first.at(-end - 1))) end++;
  if (start + end === 0 || new Set(rows.map(({ line }) => line)).size < VALUES_OF_CHANCE) return () => null;
  const middleOf = (tokens: string[]): Set<string> => new Set(tokens.slice(start, tokens.length - end));
  const middles = others.map(middleOf);
  const common = [...middleOf(first)].filter((token) => /\w/.test(token) && middles.every((set) => set.has(token)));
  const endsOf = (tokens: string[]): string =>
    [...tokens.slice(0, start), '\0', ...tokens.slice(tokens.length - end)].join(' ');
  const key = endsOf(first);
  return (line) => {
    const tokens = tokensOf(line);
    const middle = middleOf(tokens);
    return endsOf(tokens) === key && common.every((token) => middle.has(token)) ? key : null;
  };
}

function masked(tokens: string[], places: number[]): string {
  const copy = tokens.slice();
  for (const at of places) copy[at] = '\0';
  return copy.join(' ');
}
