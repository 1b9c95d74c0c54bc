import type { Report } from '../../shared/model/report.js';
import type { Location } from '../../shared/model/results.js';
import { count, printable, shorten } from '../../shared/util/text.js';
import { wordFor } from '../../triage/wording.js';
import { atBaseNote, briefTitle, causeTitle, nameList, verdictGroups } from './cause-wording.js';
import { type Cause, causesOf, findingsOf, isRed } from './causes.js';
import { headExcerpt } from './excerpt.js';
import { causeNotes } from './history-wording.js';
import { hunksAsDiff, hunksHeading, provenHunks, suspectsPhrase } from './hunks.js';

type Place = Location & { endLine?: number };

// GitHub shows ten of each level per step, and cuts a message at 4,096 characters.
const MOST_PER_LEVEL = 10;
const LONGEST_MESSAGE = 4000;
const LONGEST_TITLE = 200;
const EXCERPT_LINES = 12;
const NAMES_ROOM = 400;

/** Workflow commands: an error for each red cause, then a warning for each green one. */
export function annotations(report: Report): string[] {
  const causes = causesOf(report);
  const red = causes.filter(({ lead }) => isRed(lead));
  const green = causes.filter(({ lead }) => !isRed(lead));
  const unexplained = report.verdict === 'red' && red.length === 0 ? [command('error', 'gotriage', report.reason)] : [];
  return [...unexplained, ...atLevel('error', red, report), ...atLevel('warning', green, report)];
}

function atLevel(level: string, causes: Cause[], report: Report): string[] {
  const shown = causes.length > MOST_PER_LEVEL ? causes.slice(0, MOST_PER_LEVEL - 1) : causes;
  const others = causes.slice(shown.length);
  const names = others.map((cause) => `${wordFor(cause.lead)}: ${briefTitle(report, cause)}`);
  return [
    ...shown.map((cause) => {
      const title = `${wordFor(cause.lead)}: ${causeTitle(report, cause)}`;
      return command(level, title, messageOf(cause, report), placeOf(cause));
    }),
    ...(others.length > 0 ? [command(level, count(findingsOf(others).length, 'more finding'), names.join('\n'))] : []),
  ];
}

/** A hunk's line is in the pull request's diff, where the test's line seldom is. */
function placeOf(cause: Cause): Place | undefined {
  const [hunk] = provenHunks(cause)?.hunks ?? [];
  if (!hunk) return cause.lead.location;
  const { file, line, lines } = hunk;
  return { file, line, ...(lines > 1 && { endLine: line + lines - 1 }) };
}

function changeLines(cause: Cause): string[] {
  const proven = provenHunks(cause);
  if (proven) return [`${hunksHeading(proven)}:`, ...hunksAsDiff(proven.hunks)];
  return [suspectsPhrase(cause)].filter((line) => line !== null);
}

function messageOf(cause: Cause, report: Report): string {
  const { lead, findings } = cause;
  const excerpt = headExcerpt(lead, EXCERPT_LINES);
  const lines =
    findings.length === 1
      ? [lead.reason, ...excerpt, atBaseNote(lead)].filter((line) => line !== null)
      : [...excerpt, ...groupLines(report, cause)];
  // What GitHub cuts off must not be the command.
  const room = Math.max(LONGEST_MESSAGE - lead.reproduce.length - 1, LONGEST_MESSAGE / 2);
  return `${shorten([...lines, ...changeLines(cause), ...causeNotes(cause)].join('\n'), room)}\n${lead.reproduce}`;
}

function groupLines(report: Report, cause: Cause): string[] {
  return verdictGroups(report, cause).flatMap(({ tally, reason, lists }) => [
    `${tally}: ${reason}`,
    ...lists.map(({ label, findings }) => `  ${label && `${label}: `}${nameList(report, findings, NAMES_ROOM)}`),
  ]);
}

function command(level: string, title: string, message: string, place?: Place): string {
  const properties = Object.entries({ ...place, title: shorten(title, LONGEST_TITLE) });
  const encoded = properties.map(([name, value]) => `${name}=${escape(String(value), /[%\n:,]/g)}`);
  return `::${level} ${encoded.join(',')}::${escape(shorten(message.trim(), LONGEST_MESSAGE), /[%\n]/g)}`;
}

function escape(text: string, special: RegExp): string {
  return printable(text).replaceAll('##[', '## [').replace(special, encodeURIComponent);
}
