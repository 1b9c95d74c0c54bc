import type { Report } from '../../../shared/model/report.js';
import { count, printable } from '../../../shared/util/text.js';
import { wordFor } from '../../../triage/wording.js';
import { escapeMarkup } from '../escape.js';
import { slowestTests } from '../slowest-tests.js';
import { suitesOf, type TestCase } from '../test-cases.js';
import { shortPackage } from '../wording.js';
import { findingIds } from './findings.js';
import { dataScript, table } from './shell.js';

/** The tests travel as data and the page draws only a few, which keeps it quick however many there are. */
export function* testsSection(report: Report): Generator<string> {
  if (report.counts.tests === 0) return;
  yield `<section id="tests" class="scripted"><div class="heading"><h2>All tests</h2><output aria-live="polite"></output></div>
${table(['Result', 'Package', 'Test', 'Time'], '')}
<button type="button" hidden>Show more</button></section>\n`;
  yield* dataScript('test-data', suiteData(report));
}

function* suiteData(report: Report): Generator<unknown[]> {
  for (const { package: name, entry, cases } of suitesOf(report)) {
    const rows = cases.map((test) => rowData(test, report));
    yield [printable(shortPackage(report, name ?? '')), entry?.cached ?? false, rows];
  }
}

/** Its name, outcome and seconds, and more only for the few rows that have more. */
function rowData(test: TestCase, report: Report): unknown[] {
  const { name, outcome, elapsed, skipReason, attributes = [] } = test;
  const finding = test.finding ?? test.below;
  const note = [skipReason, ...attributes.map(({ key, value }) => `${key}=${value}`)].filter(Boolean).join('\n');
  const row = [printable(name), outcome, elapsed];
  if (!finding && !note) return row;
  return [
    ...row,
    { note: printable(note), verdict: finding && wordFor(finding), id: finding && findingIds(report).get(finding) },
  ];
}

const SLOWEST = 10;

/** The tests that cost this run most, which a cached test cannot be. */
export function slowestSection(report: Report): string {
  const ran = report.packages.filter(({ cached }) => !cached);
  const rows = slowestTests(report, ran, SLOWEST).map((test) => {
    const name = `${escapeMarkup(test.name)}${test.timedOut ? ' <span class="verdict red">timed out</span>' : ''}`;
    return `<tr><td class="package">${escapeMarkup(shortPackage(report, test.package))}</td><td class="test">${name}</td><td>${test.seconds.toFixed(2)}s</td></tr>`;
  });
  if (rows.length === 0) return '';
  const cached = report.packages.length - ran.length;
  const remark = cached > 0 ? `<p class="quiet">This leaves out ${count(cached, 'cached package')}.</p>` : '';
  return `<section id="slowest"><h2>Slowest tests</h2>${table(['Package', 'Test', 'Time'], rows.join('\n'))}${remark}</section>\n`;
}
