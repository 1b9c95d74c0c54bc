import type { FileChange, FileVersion, LineRange } from '../../../git/file-changes.js';
import type { FileEdit } from '../../../git/make-commit.js';
import { parseDeclarations } from '../../../go/source/declarations.js';
import type { Hunk } from '../../../shared/model/report.js';
import type { Location } from '../../../shared/model/results.js';
import { groupBy } from '../../../shared/util/collections.js';
import { count, shorten } from '../../../shared/util/text.js';
import { fitImports } from './imports.js';

/** The least that can be applied by itself: a hunk of lines, a whole file, a file's new name, or its new mode. */
export interface Part {
  kind: 'lines' | 'file' | 'name' | 'mode';
  change: FileChange;
  /** As the failing revision names it, if it has it. */
  file: string;
  before: LineRange;
  after: LineRange;
}

const NO_LINES: LineRange = { start: 0, end: 0 };
const MOST_LINES_A_SIDE = 10;
const LONGEST_LINE = 200;

export function splitIntoParts(changes: FileChange[]): Part[] {
  return changes.flatMap((change): Part[] => {
    const { before, after, hunks } = change;
    const whole = { change, file: (after ?? before)?.file ?? '', before: NO_LINES, after: NO_LINES };
    const isSameKind = before?.mode.slice(0, 3) === after?.mode.slice(0, 3);
    if (!before || !after || !isSameKind) return [{ ...whole, kind: 'file', ...hunks[0] }];
    return [
      ...(before.file === after.file ? [] : [{ ...whole, kind: 'name' as const }]),
      ...(before.mode === after.mode ? [] : [{ ...whole, kind: 'mode' as const }]),
      ...(before.oid === after.oid || hunks.length > 0 ? [] : [{ ...whole, kind: 'file' as const }]),
      ...hunks.map((hunk) => ({ ...whole, kind: 'lines' as const, ...hunk })),
    ];
  });
}

/** What gives the older revision these parts, which are in their first order. */
export function applyParts(parts: readonly Part[], mayFitImports: boolean): FileEdit[] {
  return [...groupBy(parts, ({ change }) => change)].flatMap(([{ before, after, hunks }, own]): FileEdit[] => {
    if (!after) return [{ file: before?.file ?? '' }];
    const has = (kind: Part['kind']): boolean => own.some((part) => part.kind === kind);
    const old = before ?? after;
    const file = has('name') ? after.file : old.file;
    const mode = has('mode') || old.mode.slice(0, 3) !== after.mode.slice(0, 3) ? after.mode : old.mode;
    const edited = own.filter(({ kind }) => kind === 'lines');
    let content: Buffer | { oid: string } =
      has('file') || (has('lines') && edited.length === hunks.length) ? after : old;
    if (edited.length > 0 && edited.length < hunks.length) {
      const text = spliceLines(old, after, edited);
      const fits = mayFitImports && file.endsWith('.go');
      content = Buffer.from(
        fits
          ? fitImports(
              text,
              [old, after].map(({ lines }) => lines?.join('') ?? ''),
            )
          : text,
        'latin1',
      );
    }
    return [...(file === old.file ? [] : [{ file: old.file }]), { file, mode, content }];
  });
}

function spliceLines(before: FileVersion, after: FileVersion, parts: Part[]): string {
  let text = '';
  let next = 0;
  for (const part of parts) {
    text += linesOf(before, { start: next, end: part.before.start }).join('') + linesOf(after, part.after).join('');
    next = part.before.end;
  }
  return text + linesOf(before, { start: next, end: Infinity }).join('');
}

export function linesOf(version: FileVersion | null, { start, end }: LineRange): string[] {
  return version?.lines?.slice(start, end) ?? [];
}

export function decode(lines: readonly string[]): string {
  return Buffer.from(lines.join(''), 'latin1').toString();
}

export function holdsLine(part: Part, { file, line }: Location): boolean {
  const { start, end } = part.after;
  // A deletion stands at the line before or after it.
  return part.file === file && (end > start ? line > start && line <= end : line === start || line === start + 1);
}

/** The parts that add or edit these tests, in any package, since theirs may have moved. A suite's method is a level of a test's name. */
export function findPartsOfTests(parts: readonly Part[], tests: string[]): Part[] {
  const names = new Set(
    tests.flatMap((test) => test.split('/')).filter((name) => /^(Test|Example|Fuzz|Benchmark)/.test(name)),
  );
  const inTestFiles = parts.filter(({ file }) => file.endsWith('_test.go'));
  return [...groupBy(inTestFiles, ({ change }) => change)].flatMap(([{ after }, own]) => {
    const source = decode(after?.lines ?? []);
    const declarations = parseDeclarations(source.replace(/^\ufeff/, ' '));
    const lineAt = (offset: number = 0): number => source.slice(0, offset).split('\n').length - 1;
    const bodies = (declarations === 'unknown' ? [] : declarations)
      .filter((declaration) => names.has(declaration.names[0] ?? ''))
      .map(({ tokens }) => ({ first: lineAt(tokens[0]?.start), last: lineAt(tokens.at(-1)?.start) }));
    return own.filter((part) => bodies.some(({ first, last }) => part.after.start <= last && part.after.end > first));
  });
}

export function describePart(part: Part): Hunk {
  const { start, end } = part.after;
  const line = end > start ? start + 1 : Math.max(start, 1);
  return { file: part.file, line, lines: end - start, diff: writeDiff(part).join('\n') };
}

function writeDiff({ kind, change: { before, after, hunks }, ...ranges }: Part): string[] {
  if (kind === 'name') return [`-(named ${before?.file})`, `+(named ${after?.file})`];
  if (kind === 'mode') return [`-(mode ${before?.mode})`, `+(mode ${after?.mode})`];
  const writeSide = (mark: string, version: FileVersion | null, range: LineRange): string[] => {
    if (version && hunks.length === 0) return [`${mark}(content ${version.oid.slice(0, 7)})`];
    const lines = linesOf(version, range);
    const more = lines.length - MOST_LINES_A_SIDE;
    return [
      ...lines.slice(0, MOST_LINES_A_SIDE).map((one) => shorten(decode([one]).replace(/\r?\n$/, ''), LONGEST_LINE)),
      ...(more > 0 ? [`(${count(more, 'more line')})`] : []),
    ].map((text) => mark + text);
  };
  return [...writeSide('-', before, ranges.before), ...writeSide('+', after, ranges.after)];
}
