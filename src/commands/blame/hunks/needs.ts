import { moduleSetBy } from '../../../go/file-kinds.js';
import { addTo, groupBy, memoised, remembered } from '../../../shared/util/collections.js';
import { dirOf, nameOf } from '../../../shared/util/posix-path.js';
import type { Needs } from './narrow.js';
import { decode, linesOf, type Part } from './parts.js';

// Which parts do not compile without which. These are guesses from the text: a wrong one costs a build, and the
// compiler has the last word.

/** The removed or the added lines of a part. */
interface Side {
  words: Set<string>;
  /** Each function, type, variable, constant and field, with the start of its declaration. */
  declared: Map<string, string>;
  /** The brackets that it leaves open. */
  open: number;
}

const WORD = /[\p{L}_][\p{L}\p{Nd}_]*/gu;
const NOT_CODE = /\/\/.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/g;
const TOP_LEVEL = /^(?:(?:func|type|var|const|import)\b|[})])/;
const DECLARATION = /^(?:func (?:\([^)]*\) *)?(\w+)[^{]*|(?:type|var|const) (\w+)[^={]*)/;
const MEMBER = /^\t(\w+)[^=]*/;
const GROUP = /^(?:type .*\{|(?:type|var|const) \()\s*$/;
const COMPILER_ERROR = /^(\S+\.go):(\d+):(?:\d+:)? (.*(?:\n\t.*)*)/gm;

/** The coarse guess also keeps the parts of one function together. */
export function guessNeeds(parts: readonly Part[]): { fine: Needs<Part>; coarse: Needs<Part> } {
  const fine = new Map<Part, Part[]>();
  const code = parts.filter(({ file }) => file.endsWith('.go'));
  const files = [...groupBy(code, ({ change }) => change).values()];
  linkByNames(code, fine);
  const moves = code.filter(
    ({ kind, file, change }) => kind === 'name' && dirOf(file) !== dirOf(change.before?.file ?? ''),
  );
  for (const group of [
    ...files.flatMap(groupByBrackets),
    ...groupBy(moves, ({ file }) => dirOf(file)).values(),
    // Go checks go.mod, go.sum and the vendor folder against each other.
    parts.filter(({ file }) => moduleSetBy(file) !== null || /(^|\/)vendor\//.test(file)),
  ]) {
    linkAll(group, fine);
  }
  const coarse = new Map([...fine].map(([part, needed]) => [part, [...needed]]));
  for (const group of files.flatMap(groupByDeclaration)) linkAll(group, coarse);
  return { fine, coarse };
}

function linkAll(group: Part[], needs: Map<Part, Part[]>): void {
  for (const [at, part] of group.entries()) addTo(needs, part, group[at + 1] ?? group[0] ?? part);
}

function linkByNames(code: Part[], needs: Map<Part, Part[]>): void {
  const byWord = new Map<string, Part[]>();
  for (const part of code) {
    const { removed, added } = readSides(part);
    for (const word of new Set([...removed.words, ...added.words])) addTo(byWord, word, part);
  }
  for (const part of code) {
    const { removed, added } = readSides(part);
    for (const name of new Set([...removed.declared.keys(), ...added.declared.keys()])) {
      const before = removed.declared.get(name);
      const after = added.declared.get(name);
      if (before === after || name === '_' || name === 'init') continue;
      for (const other of byWord.get(name) ?? []) {
        const isNear = dirOf(other.file) === dirOf(part.file);
        if (!isNear && !/^\p{Lu}/u.test(name)) continue;
        const sides = readSides(other);
        // Two types may each get a method of one name.
        const uses = ({ words, declared }: Side): boolean => words.has(name) && !declared.has(name);
        const hasMoved = isNear && before !== undefined && after === undefined && sides.added.declared.has(name);
        if (hasMoved || (after !== undefined && uses(sides.added))) addTo(needs, other, part);
        if (hasMoved || (before !== undefined && uses(sides.removed))) addTo(needs, part, other);
      }
    }
  }
}

/** As when one hunk opens an `if`, and another closes it. */
function groupByBrackets(parts: Part[]): Part[][] {
  const groups: Part[][] = [];
  let open = 0;
  for (const part of parts) {
    const { removed, added } = readSides(part);
    if (added.open === removed.open) continue;
    if (open === 0) groups.push([]);
    groups.at(-1)?.push(part);
    open += added.open - removed.open;
  }
  return groups;
}

function groupByDeclaration(parts: Part[]): Part[][] {
  const groups: Part[][] = [];
  for (const part of parts.filter(({ kind }) => kind === 'lines')) {
    const last = groups.at(-1)?.at(-1);
    const opensOne = /^(?:func|type|var|const)\b/.test(linesOf(part.change.before, part.before)[0] ?? '');
    if (!last || opensOne || !isInOneDeclaration(part, last.before.end)) groups.push([]);
    groups.at(-1)?.push(part);
  }
  return groups;
}

/** `line` is in the older file, from 0. */
function isInOneDeclaration({ change, before }: Part, line: number): boolean {
  const between = line < before.start ? { start: line, end: before.start } : { start: before.end, end: line + 1 };
  return !linesOf(change.before, between).some((text) => TOP_LEVEL.test(text));
}

const readSides = memoised((part: Part): { removed: Side; added: Side } => {
  const read = (side: 'before' | 'after'): Side => {
    const version = part.change[side];
    const code = decode(linesOf(version, part[side])).replace(NOT_CODE, '');
    const declared = new Map<string, string>();
    const above = version?.lines?.findLast((line, at) => at < part[side].start && TOP_LEVEL.test(line));
    let isInGroup = GROUP.test(above ?? '');
    for (const line of code.split('\n')) {
      if (TOP_LEVEL.test(line)) isInGroup = GROUP.test(line);
      const [text, name, otherName] = DECLARATION.exec(line) ?? (isInGroup ? MEMBER.exec(line) : null) ?? [];
      if (text) declared.set(name ?? otherName ?? '', text.replace(/\s/g, ''));
    }
    return {
      words: new Set(code.match(WORD)),
      declared,
      open: code.split(/[({[]/).length - code.split(/[)}\]]/).length,
    };
  };
  return { removed: read('before'), added: read('after') };
});

/** The parts that may explain why those `applied` did not build: first the likeliest, and then ever more. */
export function findRelated(output: string, parts: readonly Part[], applied: ReadonlySet<Part>): Part[][] {
  const byName = groupBy(parts, ({ file }) => nameOf(file));
  const code = parts.filter(({ file }) => file.endsWith('.go'));
  const words = new Set<string>();
  const nearby: Part[] = [];
  const inFiles = new Map<string, Part[]>();
  for (const [, printed = '', line, message = ''] of output.matchAll(COMPILER_ERROR)) {
    const path = printed.replaceAll('\\', '/').replace(/^(\.\.?\/)+/, '');
    const own = remembered(inFiles, path, () =>
      (byName.get(nameOf(path)) ?? []).filter(({ file }) => file.endsWith(path) || path.endsWith(file)),
    );
    let old = Number(line) - 1;
    for (const { before, after } of own.filter((part) => applied.has(part))) {
      if (old >= before.start) {
        old = Math.max(before.start, old - (after.end - after.start) + before.end - before.start);
      }
    }
    nearby.push(...own.filter((part) => isInOneDeclaration(part, old)));
    for (const word of message.match(WORD) ?? []) words.add(word);
  }
  const declaring = code.filter((part) =>
    Object.values(readSides(part)).some(({ declared }) => [...declared.keys()].some((name) => words.has(name))),
  );
  // A package or an embedded file that is not there, or a module that go.mod lacks.
  const wholeFiles = parts.filter(({ kind }) => kind !== 'lines');
  const named = wholeFiles.filter(({ file }) => output.includes(nameOf(file)) || output.includes(`/${dirOf(file)}`));
  const modules = parts.filter(({ file }) => moduleSetBy(file) !== null);
  return [
    [...declaring, ...nearby],
    named,
    /\bmodule\b|\bgo\.(mod|sum)\b|\bgo1\.\d+/.test(output) ? modules : [],
    [...inFiles.values()].flat(),
    wholeFiles,
  ];
}
