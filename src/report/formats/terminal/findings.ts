import type { Report } from '../../../shared/model/report.js';
import { sum } from '../../../shared/util/collections.js';
import { oneLine, printable } from '../../../shared/util/text.js';
import { wordFor } from '../../../triage/wording.js';
import { leftOut } from '../cause-wording.js';
import { type Cause, causesOf, type Fit, fitCauses, gravity } from '../causes.js';
import { baseLine, fullReason, quickHint, totals } from '../wording.js';
import { causeBlock, causeLine, type Layout } from './cause-block.js';
import { type Paint, type Screen, wrap } from './screen.js';

/** Two screens of 24 rows. Go's text above has every failure, and the reports every finding. */
const MOST_ROWS = 48;
/** For the last line, and the blank lines between paragraphs. */
const CLOSING_ROWS = 6;
/** For the counts of what is left out. */
const COUNT_ROWS = 5;

/** One block per cause, red last, and then which base they speak of. */
export function findingsText(report: Report, { columns, paint }: Pick<Screen, 'columns' | 'paint'>): string {
  if (report.findings.length === 0) return '';
  const causes = causesOf(report);
  const gutter = report.findings.reduce((widest, finding) => Math.max(widest, wordFor(finding).length), 0) + 2;
  const layout: Layout = { columns, paint, gutter };
  const remarks = remarksOf(report).flatMap((remark) => wrap(oneLine(remark), columns));
  const fitIn = (rows: number): Fit =>
    fitCauses(causes, rows, (cause) => rowsOf(causeBlock(cause, report, layout), columns) + 1);
  const room = MOST_ROWS - CLOSING_ROWS - remarks.length;
  const roomy = fitIn(room);
  const { inFull, named, counted } = roomy.counted.length === 0 ? roomy : fitIn(room - COUNT_ROWS);
  const paragraphs = (['green', 'red'] as const).flatMap((colour) => {
    const own = (all: Cause[]): Cause[] =>
      all.filter(({ lead }) => lead.colour === colour).sort((a, b) => gravity(a.lead) - gravity(b.lead));
    const others = own(counted);
    const lines = [
      ...own(named).map((cause) => causeLine(cause, report, layout)),
      ...(others.length > 0 ? wrap(`${leftOut(others)}; --htmlfile or --report lists every finding`, columns) : []),
    ];
    return [...own(inFull).map((cause) => causeBlock(cause, report, layout)), lines.join('\n')];
  });
  return `\n${[...paragraphs, remarks.map((line) => paint.dim(line)).join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** The last line of every run. */
export function verdictLine(report: Report, paint: Paint): string {
  const word = paint.bold(paint[report.verdict](report.verdict.toUpperCase()));
  return `${word}  ${oneLine(fullReason(report))}${paint.dim(` · ${totals(report)}`)}`;
}

function remarksOf(report: Report): string[] {
  const usedBase = report.findings.some(
    ({ atBase, attempts }) => atBase !== undefined || attempts.some(({ side }) => side === 'base'),
  );
  return [usedBase ? baseLine(report) : null, quickHint(report), blameHint(report)].filter((remark) => remark !== null);
}

function blameHint({ findings, command }: Report): string | null {
  const inherited = findings.filter(({ verdict }) => verdict === 'inherited');
  const applies = inherited.length > 0 && !inherited.some(({ since }) => since) && !/ --blame\b/.test(command);
  return applies ? '--blame finds the commit at which an inherited failure began' : null;
}

/** A line that is wider than the screen takes several rows. */
function rowsOf(text: string, columns: number): number {
  return sum(
    printable(text)
      .split('\n')
      .map((line) => Math.max(1, Math.ceil(line.length / columns))),
  );
}
