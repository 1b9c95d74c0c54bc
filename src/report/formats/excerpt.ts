import type { Finding } from '../../shared/model/report.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { count, oneLine, printable, shorten } from '../../shared/util/text.js';

const LONGEST_LINE = 240;
/** A known complaint is worth more room than a guess, whatever its colour: got and wanted may come late in it. */
const COMPLAINT_LINES = 16;
const CRASH = /^(panic: |fatal error: |WARNING: DATA RACE)/;
const STACK = /^goroutine \d+ [^[]*\[[^\]]*\].*:$/;

/** A finding's complaint, or else a guess of about `most` lines at what says most. */
export function headExcerpt(finding: Finding, most: number): string[] {
  const { excerpt, location } = finding;
  const lines = excerpt ? complaint(dropReason(linesOf(excerpt, ''), finding), most) : guess(finding, most);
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
