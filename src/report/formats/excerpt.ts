import type { Finding } from '../../shared/model/report.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { count, oneLine, printable, shorten } from '../../shared/util/text.js';
import { findDiff } from '../../triage/failure/diffs.js';

const LONGEST_LINE = 240;
/** A known complaint is worth more room than a guess, whatever its colour: got and wanted may come late in it. */
const COMPLAINT_LINES = 16;
/** Of a complaint that is cut short on the terminal, so many lines are from its end. */
const LAST_LINES = 2;
const LONGEST_SIDE_NAME = 24;
/** How triage marks what it left out of an excerpt. */
const LEFT_OUT = /^\(([\d,]+) more lines?\)$/;
const CRASH = /^(panic: |fatal error: |WARNING: DATA RACE)/;
const STACK = /^goroutine \d+ [^[]*\[[^\]]*\].*:$/;

/** A finding's complaint, or else a guess of about `most` lines at what says most. */
export function headExcerpt(finding: Finding, most: number): string[] {
  const { excerpt } = finding;
  const lines = excerpt ? complaint(dropReason(linesOf(excerpt, ''), finding), most) : guess(finding, most);
  return addLocation(lines, finding);
}

/** For the terminal, where Go has printed the failure already: about `most` lines, and of a diff only what differs. */
export function shortExcerpt(finding: Finding, most: number): string[] {
  const { excerpt, baseExcerpt: atBase, location } = finding;
  if (!excerpt) return addLocation(guess(finding, most), finding);
  const diff = condenseDiff(excerpt, most);
  const lines = dropReason(linesOf(diff ?? excerpt, ''), finding);
  const others = atBase && differsAtBase(finding) ? shortLines(atBase, most) : null;
  const [first = '', ...rest] = others ? window(lines, firstDifference(lines, others), most) : keepEnds(lines, most);
  if (diff === null || !location || /^[-+]/.test(first)) return addLocation([first, ...rest].filter(Boolean), finding);
  return [`${oneLine(location.file)}:${location.line}: ${first}`, ...rest];
}

export function shortBaseExcerpt(finding: Finding, most: number): string[] {
  if (!finding.baseExcerpt) return baseExcerpt(finding, most);
  const lines = shortLines(finding.baseExcerpt, most);
  return window(lines, firstDifference(lines, shortLines(finding.excerpt ?? '', most)), most);
}

/** The same for a complaint that belongs to no finding. */
export function shortComplaint(excerpt: string, most: number): string[] {
  return keepEnds(shortLines(excerpt, most), most);
}

function shortLines(excerpt: string, most: number): string[] {
  return linesOf(condenseDiff(excerpt, most) ?? excerpt, '');
}

/** The first line, the "-" and "+" lines, and what follows them. Null without a diff, or for a short one of go-cmp's. */
function condenseDiff(excerpt: string, most: number): string | null {
  const lines = excerpt.split('\n');
  const diff = findDiff(lines);
  if (!diff || (!diff.sides && lines.length <= most)) return null;
  const { start, end, changed, sides } = diff;
  // Where other complaints come first, the diff is not the heart of the failure.
  if (lines.slice(1, start).some((line) => /^\S+\.go:\d+: /.test(line))) return null;
  const legend = sides?.every((name) => name.length <= LONGEST_SIDE_NAME) ? `(-${sides[0]} +${sides[1]})` : '';
  const opening = `${start > 0 ? lines[0]?.trim() : ''} ${legend}`.trim();
  const rest = lines.slice(end).join('\n');
  return [opening, ...changed, condenseDiff(rest, 0) ?? rest].join('\n');
}

/** What was wanted often comes last. */
function keepEnds(lines: string[], most: number): string[] {
  if (lines.length <= most + 1) return lines;
  const cutBefore = LEFT_OUT.exec(lines.at(-1) ?? '')?.[1];
  const last = cutBefore ? [] : lines.slice(-LAST_LINES);
  const left = lines.length - most + (cutBefore ? Number(cutBefore.replaceAll(',', '')) - 1 : 0);
  return [...lines.slice(0, most - last.length), `(${count(left, 'more line')})`, ...last];
}

function addLocation(lines: string[], finding: Finding): string[] {
  const { location } = finding;
  if (!location) return lines;
  const path = `${oneLine(location.file)}:${location.line}`;
  const bare = nameOf(path);
  const shown = lines.map((line) => (isAtLocation(line, finding) ? path + line.slice(bare.length) : line));
  return shown.some((line) => line.includes(bare)) ? shown : [...shown, `at ${path}`];
}

/** Whether the base has a failure of its own to show. An inherited one would only repeat the head's. */
export function differsAtBase({ verdict, baseOutput, baseExcerpt }: Finding): boolean {
  return verdict !== 'inherited' && (baseOutput ?? baseExcerpt) !== undefined;
}

export function baseExcerpt(finding: Finding, most: number): string[] {
  if (!differsAtBase(finding)) return [];
  if (finding.baseExcerpt) return complaint(linesOf(finding.baseExcerpt, ''), most);
  const lines = linesOf(finding.baseOutput ?? '');
  return window(lines, firstDifference(lines, linesOf(finding.output)), most);
}

/** Where a log's complaint is likely to start, when no excerpt says so; -1 if nothing hints at it. */
export function likelyComplaint(lines: string[], finding: Finding): number {
  const crash = lines.findIndex((line) => CRASH.test(line));
  if (crash >= 0) return crash;
  const differing =
    finding.baseOutput && differsAtBase(finding) ? firstDifference(lines, linesOf(finding.baseOutput)) : -1;
  return differing >= 0 ? differing : lines.findIndex((line) => isAtLocation(line, finding));
}

function complaint(lines: string[], most: number): string[] {
  return window(lines, 0, Math.max(most, COMPLAINT_LINES));
}

function guess(finding: Finding, most: number): string[] {
  const lines = linesOf(finding.output);
  const crash = lines.findIndex((line) => CRASH.test(line));
  const stack = lines.findIndex((line, at) => at > crash && STACK.test(line));
  const told = dropReason(crash >= 0 && stack >= 0 ? lines.slice(0, stack) : lines, finding);
  return window(told, likelyComplaint(lines, finding), most);
}

function dropReason(lines: string[], { reason }: Finding): string[] {
  return lines.filter((line) => !(CRASH.test(line) && reason.includes(line.replace(/ \[recovered.*\]$/, ''))));
}

function isAtLocation(line: string, { location }: Finding): boolean {
  return location !== undefined && line.startsWith(`${nameOf(oneLine(location.file))}:${location.line}:`);
}

/** Go indents a test's logs, while what is indented in an excerpt is the complaint's own. */
function linesOf(text: string, indent: string = '    '): string[] {
  return (
    printable(text)
      .split('\n')
      .filter((line) => line.trim() !== '' && !/^(# \S+( \[.*\])?|={10,})$/.test(line))
      // Without its column a compiler error does not trip the problem matcher that setup-go installs.
      .map((line) =>
        shorten(
          (line.startsWith(indent) ? line.slice(indent.length) : line)
            .replace(/(\.go:\d+):\d+: /, '$1: ')
            .replaceAll('\t', '  ')
            .trimEnd(),
          LONGEST_LINE,
        ),
      )
  );
}

function firstDifference(lines: string[], others: string[]): number {
  const shapeOf = (line: string): string => line.replace(/[\d\s]+/g, '');
  const known = new Set(['', ...others.map(shapeOf)]);
  return lines.findIndex((line) => !known.has(shapeOf(line)));
}

/** A remark that one line was left out would save nothing. */
function window(lines: string[], wanted: number, most: number): string[] {
  if (lines.length <= most + 1) return lines;
  const start = Math.max(0, Math.min(wanted, lines.length - most));
  return [...lines.slice(start, start + most), `(${count(lines.length - most, 'more line')})`];
}
