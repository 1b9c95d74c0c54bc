import type { Report } from '../../../shared/model/report.js';
import type { Format } from '../../../shared/model/settings.js';
import { sum } from '../../../shared/util/collections.js';
import { count, oneLine, printable } from '../../../shared/util/text.js';
import { wordFor } from '../../../triage/wording.js';
import { leftOut, reasonBesideLabel } from '../cause-wording.js';
import { type Cause, causesOf, type Fit, fitBySuspect, fitCauses, gravity } from '../causes.js';
import { baseLine, quickHint } from '../wording.js';
import { causeBlock, causeLine, type Layout } from './cause-block.js';
import { type Screen, wrap } from './screen.js';
import { verdictLine } from './verdict-line.js';

/** `brief` fits one screen, and `all` leaves no cause out. The other formats differ only while tests run. */
type Extent = Format | 'all';

/** Two screens of 24 rows. Go's text above has every failure, and the reports every finding. */
const MOST_ROWS = 48;
/** One screen, with a row for the next prompt. */
const BRIEF_ROWS = 23;
/** For the last line, and the blank lines between paragraphs. */
const CLOSING_ROWS = 6;
/** For the counts of what is left out. */
const COUNT_ROWS = 5;
/** Lines of test names for a cause: the usual number while all the causes fit one screen. */
const NAME_LINES = { fewest: 1, usual: 2, most: 8 };

/** What the text is made of, however its causes are shared out. */
interface Page {
  report: Report;
  layout: Layout;
  remarks: string[];
}

/** One block per cause, red last, and then which base they speak of. */
export function findingsText(
  report: Report,
  { columns, paint }: Pick<Screen, 'columns' | 'paint'>,
  extent: Extent = 'go',
): string {
  if (report.findings.length === 0) return '';
  const causes = causesOf(report);
  const gutter = report.findings.reduce((widest, finding) => Math.max(widest, wordFor(finding).length), 0) + 2;
  const sharedReason = findSharedReason(causes);
  const layout: Layout = { columns, paint, gutter, nameLines: NAME_LINES.fewest, sharedReason };
  // The advice after the semicolon would take a second row.
  const remarks = [sharedReason?.split('; ')[0], ...remarksOf(report, extent)].flatMap((text) =>
    text ? wrap(oneLine(text), columns) : [],
  );
  const page = { report, layout, remarks };
  if (extent === 'brief') return fitOneScreen(causes, page);
  const inFull = (nameLines: number): string =>
    render({ inFull: causes, named: [], counted: [] }, { ...page, layout: { ...layout, nameLines } });
  if (extent === 'all') return inFull(NAME_LINES.most);
  const shorterAndShorter =
    causes.length < BRIEF_ROWS
      ? [inFull(NAME_LINES.usual), inFull(NAME_LINES.fewest), render(fitBySuspect(causes), page)]
      : [];
  const oneScreen = shorterAndShorter.find((text) => rowsOf(text, columns) <= BRIEF_ROWS);
  return oneScreen ?? render(fitTwoScreens(causes, page), page);
}

function fitTwoScreens(causes: Cause[], { report, layout, remarks }: Page): Fit {
  const fitIn = (rows: number): Fit =>
    fitCauses(causes, rows, (cause) => rowsOf(causeBlock(cause, report, layout), layout.columns) + 1);
  const room = MOST_ROWS - CLOSING_ROWS - remarks.length;
  const roomy = fitIn(room);
  return roomy.counted.length === 0 ? roomy : fitIn(room - COUNT_ROWS);
}

/** As many causes in full as fit, and then as many in a line each. A first cause that is too tall loses its middle. */
function fitOneScreen(causes: Cause[], page: Page): string {
  const { report, layout } = page;
  const room = BRIEF_ROWS - rowsOf(verdictLine(report, layout.paint), layout.columns);
  const fits = (text: string): boolean => rowsOf(text, layout.columns) <= room;
  const attempt = (full: number, named: number, mostLines?: number): string => {
    const end = full + named;
    const fit = { inFull: causes.slice(0, full), named: causes.slice(full, end), counted: causes.slice(end) };
    return render(fit, page, mostLines);
  };
  let full = 1;
  while (full < causes.length && fits(attempt(full + 1, Math.min(causes.length - full - 1, 2)))) full++;
  for (let named = Math.min(causes.length - full, room); named >= 0; named--) {
    if (fits(attempt(full, named))) return attempt(full, named);
  }
  for (let lines = room; lines > 2; lines--) if (fits(attempt(1, 0, lines))) return attempt(1, 0, lines);
  return attempt(0, 1);
}

function render({ inFull, named, counted }: Fit, page: Page, mostLines: number = Infinity): string {
  const { report, layout, remarks } = page;
  const lister = report.mergedFrom ? '--htmlfile' : 'gotriage show';
  const paragraphs = (['green', 'red'] as const).flatMap((colour) => {
    const own = (all: Cause[]): Cause[] =>
      all.filter(({ lead }) => lead.colour === colour).sort((a, b) => gravity(a.lead) - gravity(b.lead));
    const others = own(counted);
    const rest = `${leftOut(others)}; ${lister} or --report lists every finding`;
    const lines = [
      ...own(named).map((cause) => causeLine(cause, report, layout)),
      ...(others.length > 0 ? wrap(rest, layout.columns) : []),
    ];
    const blocks = own(inFull).map((cause) => dropMiddle(causeBlock(cause, report, layout), mostLines, layout));
    return [...blocks, lines.join('\n')];
  });
  const closing = remarks.map((line) => layout.paint.dim(line)).join('\n');
  return `\n${[...paragraphs, closing].filter(Boolean).join('\n\n')}\n`;
}

/** The last line of a block is its command. */
function dropMiddle(block: string, mostLines: number, { gutter }: Layout): string {
  const lines = block.split('\n');
  if (lines.length <= mostLines) return block;
  const gap = `${' '.repeat(gutter)}(${count(lines.length - mostLines + 1, 'more line')})`;
  return [...lines.slice(0, mostLines - 2), gap, lines.at(-1)].join('\n');
}

/** The cap is a fact about the run, so several causes need not each explain it. */
function findSharedReason(causes: Cause[]): string | null {
  const [first, second] = causes.filter(({ lead }) => lead.overCap !== undefined);
  return first && second ? reasonBesideLabel(first.lead) : null;
}

function remarksOf(report: Report, extent: Extent): (string | null)[] {
  const usedBase = report.findings.some(
    ({ atBase, attempts }) => atBase !== undefined || attempts.some(({ side }) => side === 'base'),
  );
  const base = usedBase ? baseLine(report) : null;
  if (extent === 'all') return [base, "gotriage show TEST prints a test's whole text"];
  if (extent !== 'brief') return [base, quickHint(report), blameHint(report)];
  // A merge keeps no run.
  return [
    base,
    report.mergedFrom ? null : "gotriage show prints every cause, and gotriage show TEST a test's whole text",
  ];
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
