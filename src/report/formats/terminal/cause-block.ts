import type { Finding, Report } from '../../../shared/model/report.js';
import { oneLine, shorten } from '../../../shared/util/text.js';
import { asStressCommand, wordFor } from '../../../triage/wording.js';
import { atBasePhrase, briefTitle, causeTitle, evidenceLine, nameList, verdictGroups } from '../cause-wording.js';
import type { Cause } from '../causes.js';
import { baseExcerpt, differsAtBase, headExcerpt } from '../excerpt.js';
import { causeNotes } from '../history-wording.js';
import { type Paint, type Screen, wrap } from './screen.js';

export interface Layout extends Pick<Screen, 'columns' | 'paint'> {
  /** The width of the column of verdicts. */
  gutter: number;
}

const EXCERPT_LINES = { green: 2, red: 8 };
/** Lines of test names for each verdict of a cause. */
const NAME_LINES = 4;
const NARROWEST = 20;

/** A cause with its text once, its tests and one command. */
export function causeBlock(cause: Cause, report: Report, layout: Layout): string {
  const { lead, findings } = cause;
  const { paint, gutter } = layout;
  const title = oneLine(causeTitle(report, cause));
  const lines = [
    ...(findings.length === 1
      ? findingLines(lead, title, layout)
      : [paint.bold(title), ...failureLines(lead, paint), ...groupLines(cause, report, layout)]),
    ...causeNotes(cause).flatMap((note) => wrap(oneLine(note), widthOf(layout))),
    ...[lead.reproduce, stressCommand(lead)].flatMap((command) => (command ? paint.cyan(oneLine(command)) : [])),
  ];
  return label(lead, layout) + lines.join(`\n${' '.repeat(gutter)}`);
}

/** A cause in one row: its name and the start of its complaint. */
export function causeLine(cause: Cause, report: Report, layout: Layout): string {
  const { lead, findings } = cause;
  // Nothing else in the row tells an old failure from the change's own.
  const old = findings.every(({ atBase }) => atBase === 'fails') ? ` (${atBasePhrase(lead)})` : '';
  const complaint = headExcerpt(lead, EXCERPT_LINES.red).join(' ').replace(/\s+/g, ' ') || lead.reason;
  return label(lead, layout) + shorten(oneLine(`${briefTitle(report, cause)}${old}  ${complaint}`), widthOf(layout));
}

/** Twenty runs in one process seldom bring a flake back. */
function stressCommand({ verdict, reproduce }: Finding): string | null {
  return verdict === 'flaky' || verdict === 'newly-flaky' ? asStressCommand(reproduce) : null;
}

function findingLines(finding: Finding, title: string, layout: Layout): string[] {
  const { paint } = layout;
  const reason = oneLine(finding.reason);
  const width = widthOf(layout);
  const evidence = evidenceLine(finding);
  const fits = title.length + 2 + reason.length <= width;
  return [
    ...(fits ? [`${paint.bold(title)}  ${reason}`] : [paint.bold(title), ...wrap(reason, width)]),
    ...failureLines(finding, paint),
    ...(evidence ? [paint.dim(evidence)] : []),
  ];
}

function groupLines(cause: Cause, report: Report, layout: Layout): string[] {
  const width = widthOf(layout);
  return verdictGroups(report, cause).flatMap(({ first, tally, reason, lists }) => [
    ...wrap(`${tally}: ${oneLine(reason)}`, width).map((line, at) =>
      at === 0 ? line.replace(tally, tinted(tally, first, layout.paint)) : line,
    ),
    ...lists.flatMap(({ label: atBase, findings }) => {
      const names = nameList(report, findings, (width * NAME_LINES) / lists.length - atBase.length - NARROWEST);
      return wrap(atBase ? `${atBase}: ${names}` : names, width - 2).map((line) => `  ${line}`);
    }),
  ]);
}

function failureLines(finding: Finding, paint: Paint): string[] {
  const head = headExcerpt(finding, EXCERPT_LINES[finding.colour]);
  if (!differsAtBase(finding)) return head;
  const side = (name: string, lines: string[]): string[] =>
    (lines.length > 0 ? lines : ['(no output)']).map(
      (line, at) => `${at === 0 ? paint.dim(`${name}:`) : '     '} ${line}`,
    );
  return [...side('here', head), ...side('base', baseExcerpt(finding, EXCERPT_LINES.red))];
}

function label(finding: Finding, { gutter, paint }: Layout): string {
  const word = wordFor(finding);
  return paint.bold(tinted(word, finding, paint)) + ' '.repeat(gutter - word.length);
}

function tinted(text: string, { colour }: Finding, paint: Paint): string {
  return paint[colour === 'red' ? 'red' : 'yellow'](text);
}

function widthOf({ columns, gutter }: Layout): number {
  return Math.max(columns - gutter, NARROWEST);
}
