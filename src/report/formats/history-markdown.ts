import * as words from './history-wording.js';
import type { HistoryTable, TestState, TroubledTest } from '../../shared/model/history.js';
import { ruleName } from '../../shared/model/verdict.js';
import { count, shorten } from '../../shared/util/text.js';
import { code, sentence } from './escape.js';

/** GitHub refuses an issue above 65,536 characters. */
const ROOM_FOR_TESTS = 45_000;
const MOST_QUARANTINES = 20;
const LONGEST_CELL = 200;
const MOST_OWNERS = 5;
const SIGNS: Record<TestState, string> = {
  broken: '❌',
  'newly-flaky': '⚠️',
  'order-dependent': '⚠️',
  flaky: '⚠️',
  passing: '☑️',
  recovered: '✅',
};

export function historyMarkdown(
  table: HistoryTable,
  view: words.View,
  chart: words.Chart = words.CHART_OF_RUNS,
): string {
  const stale = table.quarantines.flatMap((quarantine) => {
    const advice = words.quarantineAdvice(quarantine);
    return advice ? `- ${cell(ruleName(quarantine))} (${cell(quarantine.owner)}) ${advice}` : [];
  });
  const others = stale.length > MOST_QUARANTINES ? [`- and ${stale.length - MOST_QUARANTINES} more`] : [];
  const parts = [
    `## ${words.headline(table, view)}`,
    ...words.remarksOn(table, view).map(sentence),
    table.tests.length > 0 && testsTable(table.tests, fittingRows(table.tests, ROOM_FOR_TESTS), chart),
    stale.length > 0 && `### Quarantines to look at\n\n${[...stale.slice(0, MOST_QUARANTINES), ...others].join('\n')}`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** How many of the first tests fit. `extra` is what else each of them takes. */
export function fittingRows(
  tests: TroubledTest[],
  room: number,
  extra: (test: TroubledTest) => number = () => 0,
): number {
  let left = room;
  const end = tests.findIndex((test) => (left -= rowOf(test, words.CHART_OF_RUNS).length + 1 + extra(test)) < 0);
  return end < 0 ? tests.length : end;
}

export function testsTable(tests: TroubledTest[], shown: number, chart: words.Chart = words.CHART_OF_RUNS): string {
  const heading = `| Test | State | Failed | ${chart.heading.replace(/^./, (letter) => letter.toUpperCase())} | Time lost | Last seen | Owner | Notes |
| --- | --- | --: | --- | --: | --- | --- | --- |`;
  const others = tests.length - shown;
  const footnote = `${others > 0 ? `${count(others, 'cheaper test')} did not fit. ` : ''}${chart.legend}.`;
  return `${[heading, ...tests.slice(0, shown).map((test) => rowOf(test, chart))].join('\n')}\n\n${footnote}`;
}

function rowOf(test: TroubledTest, chart: words.Chart): string {
  const { share, percent } = words.rateOf(test);
  const cells = [
    cell(words.testTitle(test)),
    `${SIGNS[test.state]} ${test.state}`,
    `${share} (${percent.replace('<', '&lt;')})`,
    code(chart.marksOf(test)),
    words.timeSpan(test.timeLost),
    test.lastSeen.slice(0, 10),
    // As code, so that an edit of the table calls nobody.
    test.owners.slice(0, MOST_OWNERS).map(cell).join(' '),
    words
      .rowNotes(test)
      .map((note) => withoutBars(sentence(shorten(note, LONGEST_CELL))))
      .join('; '),
  ];
  return `| ${cells.join(' | ')} |`;
}

function cell(text: string): string {
  return withoutBars(code(shorten(text, LONGEST_CELL)));
}

/** A bar ends a cell even inside code. Parsers disagree about one that follows a backslash, so those are parted. */
function withoutBars(text: string): string {
  return text.replace(/\\(?=\|)/g, '\\ ').replaceAll('|', '\\|');
}
