import { wordFor } from '../../../triage/wording.js';
import type { Report } from '../../../shared/model/report.js';
import { printable } from '../../../shared/util/text.js';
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
