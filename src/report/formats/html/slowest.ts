import type { Report } from '../../../shared/model/report.js';
import { count } from '../../../shared/util/text.js';
import { escapeMarkup } from '../markup.js';
import { slowestTests } from '../slowest-tests.js';
import { shortPackage } from '../wording.js';
import { table } from './shell.js';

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
