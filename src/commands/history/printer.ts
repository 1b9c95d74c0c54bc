import * as words from '../../report/formats/history-wording.js';
import { inert } from '../../report/formats/escape.js';
import { type Paint, type Screen, wrap } from '../../report/formats/terminal/screen.js';
import type { HistoryTable, TestState, TroubledTest } from '../../shared/model/history.js';
import { ruleName } from '../../shared/model/verdict.js';
import { count, listOf, shorten } from '../../shared/util/text.js';

type Page = Pick<Screen, 'columns' | 'paint'>;

const MOST_ROWS = 50;
const LONGEST_CELL = 100;
const GAP = '  ';
const RIGHT_ALIGNED = [1, 2, 4];
const TONES: Record<TestState, keyof Paint> = {
  broken: 'red',
  'newly-flaky': 'yellow',
  'order-dependent': 'yellow',
  flaky: 'yellow',
  passing: 'green',
  recovered: 'green',
};

/** The table, the quarantines that need a hand, and the total as the last line. */
export function historyText(
  table: HistoryTable,
  view: words.View,
  page: Page,
  chart: words.Chart = words.CHART_OF_RUNS,
): string {
  const { paint } = page;
  const wrapped = (text: string): string[] => wrap(inert(text), page.columns).map(inert);
  const others = table.tests.length - MOST_ROWS;
  const leftOut = `and ${count(others, 'cheaper test')}; a pattern narrows the list, and --htmlfile or --report has more`;
  const stale = table.quarantines.flatMap((quarantine) => {
    const advice = words.quarantineAdvice(quarantine);
    const { origin, owner } = quarantine;
    return advice ? wrapped(`${origin}: the quarantine of ${ruleName(quarantine)} (${owner}) ${advice}`) : [];
  });
  const rows = table.tests.length > 0 ? rowsOf(table.tests.slice(0, MOST_ROWS), view, page, chart) : [];
  const footnotes = rows.length > 0 ? [...(others > 0 ? [leftOut] : []), chart.legend].flatMap(wrapped) : [];
  const paragraphs = [
    [...rows, ...footnotes.map((line) => paint.dim(line))],
    stale.map((line) => paint.yellow(line)),
    [paint.bold(words.headline(table, view)), ...words.remarksOn(table, view).flatMap(wrapped)],
  ];
  return `${paragraphs.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`;
}

/** A line for each test where that fits. Otherwise its name and owner go on a line above its figures. */
function rowsOf(tests: TroubledTest[], { now }: words.View, { columns, paint }: Page, chart: words.Chart): string[] {
  const cell = (text: string): string => inert(shorten(text, LONGEST_CELL));
  const names = tests.map((test) => cell(words.testTitle(test)));
  const owners = tests.map((test) => cell(listOf(test.owners, 2)));
  const notes = tests.map((test) => words.rowNotes(test).map(cell).join('; '));
  const [heading = '', ...figures] = aligned(
    [
      ['state', 'failed', '', chart.heading, 'time lost', 'last seen'],
      ...tests.map((test) => {
        const { share, percent } = words.rateOf(test);
        return [
          test.state,
          share,
          percent,
          chart.marksOf(test),
          words.timeSpan(test.timeLost),
          words.ago(test.lastSeen, now),
        ];
      }),
    ],
    RIGHT_ALIGNED,
  );
  const tinted = (line: string, { state }: TroubledTest): string =>
    paint[TONES[state]](state) + line.slice(state.length);
  const nameWidth = Math.max(...names.map(({ length }) => length), 'test'.length);
  const ownerWidth = Math.max(...owners.map(({ length }) => length));
  const tails = tests.map((_, at) => [owners[at]?.padEnd(ownerWidth), notes[at]].filter(Boolean).join(GAP).trimEnd());
  if (tails.every((tail) => nameWidth + heading.length + tail.length + 2 * GAP.length <= columns)) {
    return [
      paint.dim(['test'.padEnd(nameWidth), heading, ownerWidth > 0 ? 'owner' : ''].join(GAP).trimEnd()),
      ...tests.map((test, at) =>
        [paint.bold(names[at]?.padEnd(nameWidth) ?? ''), tinted(figures[at] ?? '', test), tails[at]]
          .join(GAP)
          .trimEnd(),
      ),
    ];
  }
  return [
    paint.dim(GAP + heading.trimEnd()),
    ...tests.flatMap((test, at) => [
      [paint.bold(names[at] ?? ''), owners[at]].filter(Boolean).join(GAP),
      GAP + tinted(figures[at] ?? '', test).trimEnd(),
      ...(notes[at] ? wrap(notes[at], columns - GAP.length).map((line) => GAP + inert(line)) : []),
    ]),
  ];
}

function aligned(rows: string[][], right: number[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((text, at) => (right.includes(at) ? text.padStart(widths[at] ?? 0) : text.padEnd(widths[at] ?? 0)))
      .join(GAP),
  );
}
