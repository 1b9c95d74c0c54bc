import * as words from '../../report/formats/history-wording.js';
import { escapeMarkup } from '../../report/formats/escape.js';
import { pageShell } from '../../report/formats/html/shell.js';
import {
  DAY_MS,
  type DayTally,
  type HistoryTable,
  TEST_STATES,
  type TestName,
  type TestState,
  type TroubledTest,
} from '../../shared/model/history.js';
import { ruleName } from '../../shared/model/verdict.js';
import { count, dayAndMonth, isoTime } from '../../shared/util/text.js';
import script from './page.client.js?raw';
import style from './page.css?raw';

/** The days that every chart spans, counted from the epoch. */
interface Span {
  first: number;
  days: number;
}

const MOST_ROWS = 2000;
/** A shorter history would be drawn as a few blocks. */
const FEWEST_DAYS = 14;
const HEIGHT = 20;
const PASS_HEIGHT = 3;
/** A day with one failure still has to stand out beside a day with a hundred. */
const LEAST_HEIGHT = 7;
const TONES: Record<TestState, string> = {
  broken: 'red',
  'newly-flaky': 'excused',
  'order-dependent': 'excused',
  flaky: 'excused',
  passing: 'green',
  recovered: 'green',
};
/** Each with the order of its first click. */
const COLUMNS = [
  ['Test', 'ascending'],
  ['State', 'descending'],
  ['Failed', 'descending'],
  ['Over time', null],
  ['Last seen', 'descending'],
  ['Owner', 'ascending'],
  ['Time lost', 'descending'],
] as const;

const FILTER = `<p class="filter scripted"><input type="search" autocomplete="off" aria-label="Filter tests" placeholder="Filter: name, state, owner ( / )"> <output></output></p>
<noscript><p class="quiet">Scripts are off, so this page cannot sort or filter.</p></noscript>
`;

export function historyPage(
  table: HistoryTable,
  view: words.View,
  daysOf: (name: TestName) => DayTally[],
): Generator<string> {
  const title = words.headline(table, view);
  const facts = [`as of ${isoTime(view.now).slice(0, 16).replace('T', ' ')} UTC`, ...words.remarksOn(table, view)];
  const header = `<h1>${escapeMarkup(title)}</h1>\n<ul>${facts.map((fact) => `<li>${escapeMarkup(fact)}</li>`).join('')}</ul>`;
  const footer = `<code>gotriage history</code> · gotriage ${escapeMarkup(table.gotriageVersion)}`;
  const scripts = table.tests.length > 0 ? [script] : [];
  return pageShell({ title, header, footer, styles: [style], scripts }, sections(table, view, daysOf));
}

function* sections(
  table: HistoryTable,
  { now }: words.View,
  daysOf: (name: TestName) => DayTally[],
): Generator<string> {
  const stale = table.quarantines.flatMap((quarantine) => {
    const advice = words.quarantineAdvice(quarantine);
    const name = escapeMarkup(ruleName(quarantine));
    const owner = escapeMarkup(quarantine.owner);
    const origin = escapeMarkup(quarantine.origin);
    return advice ? `<li><b>${name}</b> (${owner}) ${advice} <code class="quiet">${origin}</code></li>` : [];
  });
  if (stale.length > 0) yield `<section><h2>Quarantines to look at</h2><ul>${stale.join('')}</ul></section>\n`;
  if (table.from === null || table.tests.length === 0) return;
  const today = Math.floor(now / DAY_MS);
  const first = Math.min(Math.floor(Date.parse(table.from) / DAY_MS), today + 1 - FEWEST_DAYS);
  const span = { first, days: today + 1 - first };
  yield `${FILTER}<table id="history"><thead><tr>${COLUMNS.map(heading).join('')}</tr></thead><tbody>\n`;
  for (const test of table.tests.slice(0, MOST_ROWS)) yield rowOf(test, chartOf(daysOf(test), span));
  const others = table.tests.length - MOST_ROWS;
  yield `</tbody></table>
<p class="quiet">Each bar is a day, from ${dateOf(first)} to ${dateOf(today)}. It is low if every run <span class="key pass">passed</span>, and grows with the runs that <span class="key excused">passed only on a re-run</span> or <span class="key fail">failed every attempt</span>. A test's worst day has the full height.</p>
${others > 0 ? `<p class="quiet">${count(others, 'cheaper test')} did not fit; a pattern narrows the list, and --report has all.</p>` : ''}`;
}

function heading([name, order]: (typeof COLUMNS)[number]): string {
  const sorted = name === 'Time lost' ? ' aria-sort="descending"' : '';
  return order ? `<th scope="col" data-first="${order}"${sorted}>${name}</th>` : `<th scope="col">${name}</th>`;
}

function rowOf(test: TroubledTest, chart: string): string {
  const { state, failures, runs, passesInARow = 0, lastSeen, owners, timeLost, quarantine } = test;
  const { share, percent } = words.rateOf(test);
  const notes = [...words.rowNotes(test), ...(quarantine ? [quarantine.owner, quarantine.reason ?? ''] : [])];
  const remark = notes.length > 0 ? `<div class="quiet">${escapeMarkup(notes.filter(Boolean).join(' · '))}</div>` : '';
  const latest =
    passesInARow > 0 ? `${count(passesInARow, 'pass', 'passes')} since the last failure` : 'failed in its latest run';
  const title = escapeMarkup(words.testTitle(test));
  return `<tr data-package="${escapeMarkup(test.package)}">
<td data-key="${title}"><b>${title}</b>${remark}</td>
<td data-number="${-TEST_STATES.indexOf(state)}"><span class="badge ${TONES[state]}">${state}</span></td>
<td data-number="${failures / runs}" data-label="failed">${share} <span class="quiet">${escapeMarkup(percent)}</span></td>
<td>${chart}<div class="quiet">${latest}</div></td>
<td data-key="${lastSeen}" data-label="last seen"><time datetime="${lastSeen}" title="${lastSeen}">${dayAndMonth(lastSeen)}</time></td>
<td data-key="${escapeMarkup(owners.join(' '))}">${escapeMarkup(owners.join(' '))}</td>
<td data-number="${timeLost}" data-label="lost">${words.timeSpan(timeLost)}</td></tr>\n`;
}

/** Scaled to the test's worst day: as a share of 40 runs, one failure or three would both be a flat line. */
function chartOf(days: DayTally[], span: Span): string {
  const most = Math.max(...days.map(({ flaked, broken }) => flaked + broken));
  const heightOf = (failures: number): number =>
    failures && Math.max(Math.round((HEIGHT * failures) / most), LEAST_HEIGHT);
  const bar = (day: number, height: number): string =>
    height > 0 ? `M${day - span.first + 0.5} ${HEIGHT}v-${height}` : '';
  const layer = (tone: string, height: (day: DayTally) => number): string =>
    `<path class="${tone}" d="${days.map((day) => bar(day.day, height(day))).join('')}"/>`;
  const bad = days.filter(({ flaked, broken }) => flaked + broken > 0);
  const worst = bad.slice(-5).map(({ day, runs, flaked, broken }) => `${dateOf(day)}: ${flaked + broken} of ${runs}`);
  const label = `Failed on ${bad.length} of ${count(days.length, 'day')} with runs. ${worst.join('; ')}`;
  const layers = [
    layer('pass', () => PASS_HEIGHT),
    layer('excused', ({ flaked, broken }) => flaked && heightOf(flaked + broken)),
    layer(
      'fail',
      ({ flaked, broken }) => broken && Math.ceil((heightOf(flaked + broken) * broken) / (flaked + broken)),
    ),
  ];
  return `<svg role="img" viewBox="0 0 ${span.days} ${HEIGHT}" preserveAspectRatio="none"><title>${label}</title>${layers.join('')}</svg>`;
}

function dateOf(day: number): string {
  return dayAndMonth(isoTime(day * DAY_MS));
}
