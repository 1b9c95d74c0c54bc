import type { Finding } from '../../../shared/model/report.js';
import { groupBy } from '../../../shared/util/collections.js';
import { count, printable } from '../../../shared/util/text.js';
import { escapeMarkup } from '../escape.js';
import { likelyComplaint } from '../excerpt.js';

/** More than this before a complaint would push it out of sight on a phone. */
const MOST_BEFORE_COMPLAINT = { lines: 4, characters: 240 };
const LONGEST_OPEN_ATTEMPT = 400;
/** What stands for the middle of a text that was too long to keep. */
const GAP = /\n\[gotriage left out \d+ characters\]\n/;

/** The failure on the head, beside the one at the base if there is one. */
export function sides(finding: Finding): string {
  const { output, excerpt, baseExcerpt } = finding;
  const head = log(output, excerpt, finding);
  const base = baseTextOf(finding);
  if (base === undefined) return output.trim() === '' && !excerpt ? '' : head;
  const atBase = log(base, baseExcerpt, { ...finding, baseOutput: output });
  return `<div class="sides"><figure><figcaption>Head</figcaption>${head}</figure><figure><figcaption>Base</figcaption>${atBase}</figure></div>`;
}

/** The text of each attempt that said something that the page does not show yet. */
export function otherAttempts(finding: Finding): string {
  const shown = [finding.output, baseTextOf(finding) ?? ''];
  const blocks: string[] = [];
  for (const [side, attempts] of groupBy(finding.attempts, (attempt) => attempt.side)) {
    for (const [at, { output, purpose }] of attempts.entries()) {
      if (!output?.trim() || shown.some((text) => isSameText(output, text))) continue;
      shown.push(output);
      const summary = `${side === 'head' ? 'Head' : 'Base'}, attempt ${at + 1} (${purpose}), differs`;
      blocks.push(fold(summary, log(output, undefined, finding), output.length <= LONGEST_OPEN_ATTEMPT));
    }
  }
  return blocks.join('');
}

/** Older reports keep the base's side of an inherited failure only in its attempts. */
function baseTextOf({ baseOutput, baseExcerpt, attempts }: Finding): string | undefined {
  return baseOutput ?? baseExcerpt ?? attempts.find(({ side, output }) => side === 'base' && output)?.output;
}

/** An attempt keeps less of a long text than its finding does. */
function isSameText(attempt: string, whole: string): boolean {
  const parts = attempt.split(GAP);
  return parts.length === 1
    ? attempt === whole
    : whole.startsWith(parts[0] ?? '') && whole.endsWith(parts.at(-1) ?? '');
}

/** A log that opens at its complaint. What comes before is folded rather than scrolled past, which needs no script. */
function log(text: string, excerpt: string | undefined, finding: Finding): string {
  const lines = linesOf(text);
  if (!excerpt?.trim()) return openedAt(lines, Math.max(likelyComplaint(lines, finding), 0), 0);
  const range = rangeOf(linesOf(excerpt), lines);
  if (range) return openedAt(lines, range.start, range.length);
  // Only its site is missing from the excerpt, which is not worth a fold.
  if (lines.length === 1 && lines[0]?.endsWith(excerpt.trim())) return pre(asMarkup(lines));
  return (
    pre(asMarkup(linesOf(excerpt))) +
    (text.trim() && fold(`Whole log, ${count(lines.length, 'line')}`, pre(asMarkup(lines))))
  );
}

function openedAt(lines: string[], start: number, marked: number): string {
  const before = lines.slice(0, start);
  const isFolded = start > MOST_BEFORE_COMPLAINT.lines || before.join('').length > MOST_BEFORE_COMPLAINT.characters;
  // Marking the whole of a log would point at nothing.
  const complaint = asMarkup(lines.slice(start, start + marked));
  const parts = [
    isFolded ? '' : asMarkup(before),
    marked > 0 && marked < lines.length ? `<mark>${complaint}</mark>` : complaint,
    asMarkup(lines.slice(start + marked)),
  ];
  const earlier = isFolded ? fold(count(start, 'earlier line'), pre(asMarkup(before))) : '';
  return earlier + pre(parts.filter(Boolean).join('\n'));
}

/** Where the excerpt stands in the log as one piece, whatever its indentation and blank lines. */
function rangeOf(excerpt: string[], lines: string[]): { start: number; length: number } | null {
  const joined = (texts: string[]): string => `\n${texts.map((line) => `${line.trim()}\n`).join('')}`;
  const hasText = (line: string): boolean => line.trim() !== '';
  const whole = joined(lines.filter(hasText));
  const wanted = excerpt.filter(hasText);
  const offset = whole.indexOf(joined(wanted));
  if (offset < 0) return null;
  const first = whole.slice(0, offset).split('\n').length - 1;
  const numbers = lines.flatMap((line, at) => (hasText(line) ? at : []));
  const [start = 0, last = 0] = [numbers[first], numbers[first + wanted.length - 1]];
  return { start, length: last - start + 1 };
}

function linesOf(text: string): string[] {
  return printable(text).replace(/^ {4}/gm, '').trimEnd().split('\n');
}

function asMarkup(lines: string[]): string {
  return escapeMarkup(lines.join('\n'));
}

function pre(markup: string): string {
  return `<pre tabindex="0">${markup || '(no output)'}</pre>`;
}

function fold(summary: string, markup: string, isOpen: boolean = false): string {
  return `<details class="fold"${isOpen ? ' open' : ''}><summary>${summary}</summary>${markup}</details>`;
}
