import type { Finding, Report } from '../../../shared/model/report.js';
import { oneLine, shorten } from '../../../shared/util/text.js';
import { asStressCommand, wordFor } from '../../../triage/wording.js';
import {
  atBasePhrase,
  briefTitle,
  causeTitle,
  evidenceLine,
  nameList,
  reasonBesideLabel,
  verdictGroups,
} from '../cause-wording.js';
import type { Cause } from '../causes.js';
import { differsAtBase, shortBaseExcerpt, shortExcerpt } from '../excerpt.js';
import { causeNotes } from '../history-wording.js';
import { provenHunks, suspectsPhrase } from '../hunks.js';
import { hunkLines } from './hunks.js';
import { type Paint, type Screen, wrap } from './screen.js';

export interface Layout extends Pick<Screen, 'columns' | 'paint'> {
  /** The width of the column of verdicts. */
  gutter: number;
  /** Lines of test names for each verdict of a cause. */
  nameLines: number;
  /** The reason of the tests over --rerun-failed-max-failures, where it is said once below all the causes. */
  sharedReason: string | null;
}

const EXCERPT_LINES = 6;
const DIFF_LINE = /^[-+]/;
const NARROWEST = 20;

/** A cause with its text once, its tests and one command. */
export function causeBlock(cause: Cause, report: Report, layout: Layout): string {
  const { lead } = cause;
  const { paint, gutter } = layout;
  const proven = provenHunks(cause);
  const suspects = suspectsPhrase(cause);
  const lines = [
    ...(cause.findings.length === 1 ? findingLines(cause, report, layout) : sharedLines(cause, report, layout)),
    ...(proven ? hunkLines(proven, paint, widthOf(layout)) : []),
    ...(suspects ? [suspects] : []),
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
  const lines = shortExcerpt(lead, EXCERPT_LINES);
  // The line before a diff only says that two things differ.
  const opensDiff = !DIFF_LINE.test(lines[0] ?? '') && DIFF_LINE.test(lines[1] ?? '');
  const complaint = lines.slice(Number(opensDiff)).join(' ').replace(/\s+/g, ' ') || lead.reason;
  return label(lead, layout) + shorten(oneLine(`${briefTitle(report, cause)}${old}  ${complaint}`), widthOf(layout));
}

/** Twenty runs in one process seldom bring a flake back. */
function stressCommand({ verdict, reproduce }: Finding): string | null {
  return verdict === 'flaky' || verdict === 'newly-flaky' ? asStressCommand(reproduce) : null;
}

function findingLines(cause: Cause, report: Report, layout: Layout): string[] {
  const { lead } = cause;
  const isSaidBelow = reasonBesideLabel(lead) === layout.sharedReason;
  const reason = isSaidBelow ? (atBasePhrase(lead) ?? '') : lead.reason;
  const evidence = isSaidBelow ? null : evidenceLine(lead);
  return [
    ...headingLines(causeTitle(report, cause), reason, layout),
    ...failureLines(lead, layout.paint),
    ...(evidence ? [layout.paint.dim(evidence)] : []),
  ];
}

/** Where a line would hold only the first few of many tests that are alike, the heading names the first instead. */
function sharedLines(cause: Cause, report: Report, layout: Layout): string[] {
  const { lead, findings } = cause;
  const failure = failureLines(lead, layout.paint);
  const [group, ...others] = verdictGroups(report, cause);
  const isAlike =
    others.length === 0 && group?.lists.length === 1 && findings.every((one) => one.package === lead.package);
  if (isAlike && layout.nameLines === 1 && nameList(report, findings, Infinity).length > widthOf(layout)) {
    const reason = [group.reason !== layout.sharedReason && group.reason, group.lists[0]?.label].filter(Boolean);
    return [...headingLines(`${briefTitle(report, cause)}, one cause`, reason.join('; '), layout), ...failure];
  }
  return [layout.paint.bold(oneLine(causeTitle(report, cause))), ...failure, ...groupLines(cause, report, layout)];
}

function headingLines(name: string, why: string, layout: Layout): string[] {
  const title = oneLine(name);
  const reason = oneLine(why);
  const bold = layout.paint.bold(title);
  if (reason === '') return [bold];
  const width = widthOf(layout);
  return title.length + 2 + reason.length <= width ? [`${bold}  ${reason}`] : [bold, ...wrap(reason, width)];
}

/** With one verdict, the label and the title have said what a tally would. */
function groupLines(cause: Cause, report: Report, layout: Layout): string[] {
  const width = widthOf(layout);
  const groups = verdictGroups(report, cause);
  const indent = groups.length > 1 ? '  ' : '';
  return groups.flatMap(({ first, tally, reason, lists }) => {
    const heading = [groups.length > 1 && tally, reason !== layout.sharedReason && oneLine(reason)].filter(Boolean);
    const room = (width - indent.length) * Math.ceil(layout.nameLines / lists.length) - NARROWEST;
    return [
      ...(heading.length > 0 ? wrap(heading.join(': '), width) : []).map((line, at) =>
        at === 0 && groups.length > 1 ? line.replace(tally, tinted(tally, first, layout.paint)) : line,
      ),
      ...lists.flatMap(({ label: atBase, findings }) => {
        const names = nameList(report, findings, room - atBase.length);
        return wrap(atBase ? `${atBase}: ${names}` : names, width - indent.length).map((line) => indent + line);
      }),
    ];
  });
}

function failureLines(finding: Finding, paint: Paint): string[] {
  const head = shortExcerpt(finding, EXCERPT_LINES);
  if (!differsAtBase(finding)) return head;
  const side = (name: string, lines: string[]): string[] =>
    (lines.length > 0 ? lines : ['(no output)']).map(
      (line, at) => `${at === 0 ? paint.dim(`${name}:`) : '     '} ${line}`,
    );
  return [...side('here', head), ...side('base', shortBaseExcerpt(finding, EXCERPT_LINES))];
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
