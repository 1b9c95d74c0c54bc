import type { Finding, Report } from '../../shared/model/report.js';
import type { Selection } from '../../shared/model/selection.js';
import { count, listOf, shorten } from '../../shared/util/text.js';
import { wordFor } from '../../triage/wording.js';
import { briefTitle, causeTitle, evidenceLine, leftOut, nameList, verdictGroups } from './cause-wording.js';
import { type Cause, causesOf, type Fit, fitCauses } from './causes.js';
import { code, fenced, sentence } from './escape.js';
import { baseExcerpt, headExcerpt } from './excerpt.js';
import { causeNotes } from './history-wording.js';
import { hunksAsDiff, hunksHeading, provenHunks, suspectsPhrase } from './hunks.js';
import { baseLine, fullReason, quickHint, totals } from './wording.js';

/** GitHub refuses a comment above 65,536 characters. This is also far below a step summary's 1 MiB. */
const MOST_CHARACTERS = 60_000;
/** About two screens, once it is rendered. */
const MOST_LINES = 80;
const NAMES_ROOM = 400;
const MOST_REMARKS = 10;
const LONGEST_COMMAND = 2000;
const EXCERPT_LINES = { green: 4, red: 20 };
const SIGNS = { green: '✅', red: '❌' };
const FINDING_SIGNS = { ...SIGNS, green: '⚠️' };

/** A summary that fits in a pull request's comment. */
export function markdownReport(report: Report): string {
  const labels = report.labels ?? (report.label === undefined ? [] : [report.label]);
  const facts = [
    `${totals(report)}${report.leg ? `, in leg ${report.leg.name}` : ''}${labels.length > 0 ? `, on ${listOf(labels, MOST_REMARKS)}` : ''}`,
    baseLine(report),
    ...(report.selection ? selectionFacts(report.selection) : []),
    quickHint(report),
    ...report.warnings.slice(0, MOST_REMARKS).map((warning) => `warning: ${warning}`),
  ];
  const heading = `## ${SIGNS[report.verdict]} ${report.verdict.toUpperCase()}: ${sentence(fullReason(report))}`;
  const fit = fitCauses(causesOf(report), MOST_LINES, (cause) => section(cause, report).split('\n').length + 1);
  return appendCauses([heading, bullets(facts)], fit, report);
}

/** What the standing issue learns from one run. */
export function issueComment(report: Report, findings: Finding[], runUrl: string | null): string {
  const opening = `Seen in ${runOf(report, runUrl)}:`;
  return appendCauses([opening], { inFull: causesOf(report, findings), named: [], counted: [] }, report);
}

/** The same with its source, since a later run replaces it. */
export function pullRequestComment(report: Report, runUrl: string | null): string {
  return `${markdownReport(report)}\n<sub>gotriage, from ${runOf(report, runUrl)}. Each run edits this comment.</sub>\n`;
}

function runOf({ head }: Report, runUrl: string | null): string {
  const run = runUrl ? `[this run](${encodeURI(runUrl).replace(/[()]/g, (char) => `\\${char}`)})` : 'a run';
  return head ? `${run} of ${sentence(head.sha)}` : run;
}

export function planSummary(selection: Selection, legs: number): string {
  return `## gotriage planned ${count(legs, 'leg')}\n\n${bullets(selectionFacts(selection))}\n`;
}

function selectionFacts({ summary, notes }: Selection): string[] {
  return [`selected ${summary}`, ...notes.slice(0, MOST_REMARKS)];
}

function bullets(facts: (string | null)[]): string {
  return facts.flatMap((fact) => (fact ? `- ${sentence(fact)}` : [])).join('\n');
}

function appendCauses(opening: string[], { inFull, named, counted }: Fit, report: Report): string {
  const pieces = [
    ...inFull.map((cause) => ({ cause, text: () => `\n${section(cause, report)}\n` })),
    ...named.map((cause, at) => ({
      cause,
      text: () => `${at === 0 ? '\n### Also\n\n' : ''}- ${signed(cause.lead)}: ${code(briefTitle(report, cause))}\n`,
    })),
  ];
  let text = `${opening.join('\n\n')}\n`;
  let shown = 0;
  for (const piece of pieces) {
    const next = piece.text();
    if (text.length + next.length > MOST_CHARACTERS) break;
    text += next;
    shown++;
  }
  const others = [...pieces.slice(shown).map(({ cause }) => cause), ...counted];
  return others.length === 0 ? text : `${text}\n${leftOut(others)}. The JSON report lists every finding.\n`;
}

function section(cause: Cause, report: Report): string {
  const { lead, findings } = cause;
  const head = headExcerpt(lead, EXCERPT_LINES[lead.colour]);
  const base = baseExcerpt(lead, EXCERPT_LINES.red);
  const title = causeTitle(report, cause);
  const proven = provenHunks(cause);
  const isAlone = findings.length === 1;
  return [
    `### ${signed(lead)}: ${isAlone ? code(title) : sentence(title)}`,
    isAlone
      ? bullets([lead.reason, evidenceLine(lead), ...causeNotes(cause)])
      : [groupBullets(cause, report), bullets(causeNotes(cause))].join('\n').trimEnd(),
    head.length > 0 && fenced(head.join('\n'), 'text'),
    base.length > 0 && `At the base:\n\n${fenced(base.join('\n'), 'text')}`,
    proven && `${sentence(hunksHeading(proven))}:\n\n${fenced(hunksAsDiff(proven.hunks).join('\n'), 'diff')}`,
    suspectsPhrase(cause, code),
    lead.reproduce && fenced(shorten(lead.reproduce, LONGEST_COMMAND), 'sh'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function groupBullets(cause: Cause, report: Report): string {
  return verdictGroups(report, cause)
    .flatMap(({ first, tally, reason, lists }) => [
      `- ${FINDING_SIGNS[first.colour]} ${tally}: ${sentence(reason)}`,
      ...lists.map(
        ({ label, findings }) => `  - ${label && `${label}: `}${nameList(report, findings, NAMES_ROOM, code)}`,
      ),
    ])
    .join('\n');
}

function signed(finding: Finding): string {
  return `${FINDING_SIGNS[finding.colour]} ${wordFor(finding)}`;
}
