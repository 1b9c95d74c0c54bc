import { type Declaration, parseDeclarations } from '../go/source/declarations.js';
import { isTestFunction } from '../go/source/test-functions.js';
import type { Finding, Hunk } from '../shared/model/report.js';
import type { Location } from '../shared/model/results.js';
import { isGreenVerdict } from '../shared/model/verdict.js';
import { addTo, groupBy, remembered } from '../shared/util/collections.js';
import { dirOf, joinPath } from '../shared/util/posix-path.js';
import { splitSite } from './failure/sites.js';
import { framesIn } from './failure/text.js';

const MOST_SUSPECTS = 3;
const SITE = /(?<![^\s("'])[^\s:("']{1,300}\.\w{1,4}:\d+/g;
const WORD = /[\p{L}\p{N}_]{3,}/gu;
const NO_CODE = /^[-+]\s*(?:\/\/(?!go:).*)?$|^\\/;

/** What a ranking reads of a failure. */
export type Suspected = Pick<Finding, 'test' | 'output' | 'excerpt' | 'location' | 'polluters'>;

/** A top-level declaration, and its lines. */
interface Declared {
  declaration: Declaration;
  file: string;
  first: number;
  last: number;
}

/** The part of a hunk that lies in one declaration, or in none. */
interface Edit extends Location {
  last: number;
  within: Declared | null;
  /** Those that only one side of the hunk has, such as a typo and the word that it replaced. */
  words: string[];
}

export function mayHaveSuspects({ colour, verdict, atBase, change }: Finding): boolean {
  return colour === 'red' && !isGreenVerdict(verdict) && atBase !== 'fails' && change !== 'misses';
}

/** Guesses from the source alone which changed lines caused a failure. */
export class Suspects {
  private readonly edits: Edit[];
  private readonly declaredIn = new Map<string, Declared[]>();
  private readonly byName = new Map<string, Declared[]>();
  private readonly depths = new Map<string, Map<Declared, number>>();

  /** `sources` are Go files as they failed, by their path: the changed ones, and those beside them and the tests. */
  constructor(hunks: readonly Hunk[], sources: ReadonlyMap<string, string>) {
    for (const [file, text] of sources) {
      const own = locateDeclarations(file, text);
      this.declaredIn.set(file, own);
      for (const one of own) for (const name of one.declaration.names) addTo(this.byName, name, one);
    }
    this.edits = hunks.flatMap((hunk) => splitHunk(hunk, this.declaredIn.get(hunk.file) ?? []));
  }

  /**
   * The likeliest first: lines on the failure's stack, those in a function on it, those in what the test names, and then
   * the nearest. `measure` gives the imports between the test's `dir` and a file, or null if that cannot reach it.
   */
  rank(failure: Suspected, dir: string, measure: (file: string) => number | null): Location[] {
    const stack = this.readStack(failure, dir);
    const depths = this.followNames(failure, dir);
    const said = new Set((failure.excerpt ?? failure.output).match(WORD));
    const ranked = this.edits.flatMap((edit) => {
      const { file, line, last, within, words } = edit;
      const own = stack.filter((frame) => frame.isIn(file));
      const onStack = own.find((frame) => frame.line >= line && frame.line <= last);
      const inFunction = within && own.find((frame) => frame.line >= within.first && frame.line <= within.last);
      const depth = (within && depths.get(within)) ?? Infinity;
      const distance = measure(file);
      if (distance === null) return [];
      const isOtherTest =
        within !== null && depth === Infinity && file.endsWith('_test.go') && isTestFunction(within.declaration);
      const order = [
        onStack?.index ?? Infinity,
        inFunction?.index ?? Infinity,
        // What the test names itself comes first. Further on, a word of the message says more than the number of calls.
        Number(depth > 1),
        Number(!words.some((word) => said.has(word))),
        depth,
        distance,
        Number(within === null && file.endsWith('.go')),
      ];
      return { file, line: onStack?.line ?? line, order, isOtherTest: isOtherTest && !onStack && !inFunction };
    });
    const likely = ranked.filter(({ isOtherTest }) => !isOtherTest);
    return (likely.length > 0 ? likely : ranked)
      .sort((a, b) => compareOrders(a.order, b.order))
      .slice(0, MOST_SUSPECTS)
      .map(({ file, line }) => ({ file, line }));
  }

  /** The innermost line first. Go prints a file's whole path, its import path, or only its name. */
  private readStack(
    { output, excerpt = '', location }: Suspected,
    dir: string,
  ): { index: number; line: number; isIn: (file: string) => boolean }[] {
    const reported = location ? [`/${location.file}:${location.line}`] : [];
    return [...framesIn(output), ...reported, ...(excerpt.match(SITE) ?? [])].map((site, index) => {
      const { path, line } = splitSite(site);
      const beside = joinPath(dir, path);
      return { index, line, isIn: (file) => (path.includes('/') ? `/${path}`.endsWith(`/${file}`) : file === beside) };
    });
  }

  /** How many names lie between the test and each declaration. A subtest of a suite is a method. */
  private followNames({ test, polluters = [] }: Suspected, dir: string): Map<Declared, number> {
    const names = [
      ...polluters,
      ...(test?.split('/', 2).filter((name, at) => at === 0 || name.startsWith('Test')) ?? []),
    ];
    return remembered(this.depths, `${dir} ${names.join()}`, () => {
      const roots = names.flatMap((name) => this.byName.get(name) ?? []).filter(({ file }) => dirOf(file) === dir);
      const depths = new Map(roots.map((root) => [root, 0]));
      // A Map visits what is added while it is walked, which makes this breadth first.
      for (const [user, depth] of depths) {
        for (const name of user.declaration.identifiers) {
          for (const used of this.byName.get(name) ?? []) {
            if (!depths.has(used) && canName(user.file, used.file, name)) depths.set(used, depth + 1);
          }
        }
      }
      return depths;
    });
  }
}

function canName(user: string, declarer: string, name: string): boolean {
  const isBeside = dirOf(user) === dirOf(declarer);
  return declarer.endsWith('_test.go') ? isBeside && user.endsWith('_test.go') : isBeside || /^\p{Lu}/u.test(name);
}

function compareOrders(left: number[], right: number[]): number {
  const at = left.findIndex((value, index) => value !== right[index]);
  return at < 0 ? 0 : (left[at] ?? 0) < (right[at] ?? 0) ? -1 : 1;
}

/** None for a file that does not parse. */
function locateDeclarations(file: string, text: string): Declared[] {
  const declarations = parseDeclarations(text);
  let line = 1;
  let newline = text.indexOf('\n');
  const advanceTo = (offset: number): number => {
    for (; newline >= 0 && newline < offset; newline = text.indexOf('\n', newline + 1)) line++;
    return line;
  };
  return (declarations === 'unknown' ? [] : declarations).map((declaration) => {
    const end = declaration.tokens.at(-1);
    const first = advanceTo(declaration.tokens[0]?.start ?? 0);
    return { declaration, file, first, last: advanceTo((end?.start ?? 0) + (end?.text.length ?? 0) - 1) };
  });
}

/** A new file is one hunk, and so has to be cut. An edit of comments or blank lines is no suspect. */
function splitHunk({ file, line, lines, diff = '' }: Hunk, declared: Declared[]): Edit[] {
  const rows = diff.split(/\r?\n/).filter(Boolean);
  const isGo = file.endsWith('.go');
  const last = line + Math.max(lines, 1) - 1;
  const touched = declared.filter((one) => one.first <= last && one.last >= line && (lines > 0 || one.last > line));
  // The comments of an example are its expected output, and a raw string may hold anything.
  const isText = touched.some(({ declaration }) => /^func Example|`/.test(declaration.text));
  if (isGo && !isText && rows.length > 0 && rows.every((row) => NO_CODE.test(row))) return [];
  const words = listChangedWords(rows);
  if (touched.length === 0) return [{ file, line, last, within: null, words }];
  return touched.map((within) => ({
    file,
    line: Math.max(line, within.first),
    last: Math.min(last, within.last),
    within,
    words,
  }));
}

/** None for a hunk that only adds, which would match any message by its mere size. */
function listChangedWords(rows: string[]): string[] {
  const sides = groupBy(rows, (row) => row[0]);
  const [before, after] = ['-', '+'].map((sign) => new Set(sides.get(sign)?.join(' ').match(WORD)));
  if (!before || !after || before.size === 0) return [];
  return [...before, ...after].filter((word) => before.has(word) !== after.has(word));
}
