import * as words from '../../report/formats/history-wording.js';
import { escapeMarkup } from '../../report/formats/escape.js';
import { pageShell } from '../../report/formats/html/shell.js';
import {
  DAY_MS,
  type DayTally,
  type HistoryTable,
  type TestName,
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
/** One failure in hundreds of runs still has to show. */
const LEAST_HEIGHT = 3;
const TONES = { broken: 'red', flaky: 'excused', recovered: 'green' };
const STATE_RANKS = { broken: 2, flaky: 1, recovered: 0 };
const LETTERS: Record<string, string> = { P: 'pass', F: 'excused', X: 'fail' };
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
<p class="quiet">Each bar is a day, from ${dateOf(first)} to ${dateOf(today)}, with the share of its runs that <span class="key pass">passed</span>, <span class="key excused">flaked</span> or <span class="key fail">failed every attempt</span>. The dots are the latest runs.</p>
${others > 0 ? `<p class="quiet">${count(others, 'cheaper test')} did not fit; a pattern narrows the list, and --report has all.</p>` : ''}`;
}

function heading([name, order]: (typeof COLUMNS)[number]): string {
  const sorted = name === 'Time lost' ? ' aria-sort="descending"' : '';
  return order ? `<th scope="col" data-first="${order}"${sorted}>${name}</th>` : `<th scope="col">${name}</th>`;
}

function rowOf(test: TroubledTest, chart: string): string {
  const { state, failures, runs, recent, lastSeen, owners, timeLost, quarantine } = test;
  const { share, percent } = words.rateOf(test);
  const notes = [...words.rowNotes(test), ...(quarantine ? [quarantine.owner, quarantine.reason ?? ''] : [])];
  const remark = notes.length > 0 ? `<div class="quiet">${escapeMarkup(notes.filter(Boolean).join(' · '))}</div>` : '';
  const dots = [...recent].map((letter) => `<i class="${LETTERS[letter]}"></i>`).join('');
  const title = escapeMarkup(words.testTitle(test));
  return `<tr data-package="${escapeMarkup(test.package)}">
<td data-key="${title}"><b>${title}</b>${remark}</td>
<td data-number="${STATE_RANKS[state]}"><span class="badge ${TONES[state]}">${state}</span></td>
<td data-number="${failures / runs}" data-label="failed">${share} <span class="quiet">${escapeMarkup(percent)}</span></td>
<td>${chart}<div class="dots" aria-hidden="true">${dots}</div></td>
<td data-key="${lastSeen}" data-label="last seen"><time datetime="${lastSeen}" title="${lastSeen}">${dayAndMonth(lastSeen)}</time></td>
<td data-key="${escapeMarkup(owners.join(' '))}">${escapeMarkup(owners.join(' '))}</td>
<td data-number="${timeLost}" data-label="lost">${words.timeSpan(timeLost)}</td></tr>\n`;
}

function chartOf(days: DayTally[], span: Span): string {
  const bar = (day: number, height: number): string =>
    height > 0 ? `M${day - span.first + 0.5} ${HEIGHT}v-${height}` : '';
  const heightOf = (some: number, runs: number): number =>
    some && Math.max(Math.round((HEIGHT * some) / runs), LEAST_HEIGHT);
  const layer = (tone: string, amount: (day: DayTally) => number): string =>
    `<path class="${tone}" d="${days.map((day) => bar(day.day, heightOf(amount(day), day.runs))).join('')}"/>`;
  const bad = days.filter(({ flaked, broken }) => flaked + broken > 0);
  const worst = bad.slice(-5).map(({ day, runs, flaked, broken }) => `${dateOf(day)}: ${flaked + broken} of ${runs}`);
  const label = `Failed on ${bad.length} of ${count(days.length, 'day')} with runs. ${worst.join('; ')}`;
  const layers = [
    layer('pass', ({ runs }) => runs),
    layer('excused', ({ flaked, broken }) => flaked + broken),
    layer('fail', ({ broken }) => broken),
  ];
  return `<svg role="img" viewBox="0 0 ${span.days} ${HEIGHT}" preserveAspectRatio="none"><title>${label}</title>${layers.join('')}</svg>`;
}

function dateOf(day: number): string {
  return dayAndMonth(isoTime(day * DAY_MS));
}
