import type { Report } from '../../../shared/model/report.js';
import { labelOf } from '../../../shared/util/package-name.js';
import { oneLine } from '../../../shared/util/text.js';
import { slowestTests } from '../slowest-tests.js';
import type { Paint } from './screen.js';

/** For --slowest. A cached test counts with the time of its last run, since the question is which tests are slow. */
export function slowestText(report: Report, most: number, module: string | null, paint: Paint): string {
  const tests = slowestTests(report, report.packages, most);
  if (tests.length === 0) {
    const why = report.failuresOnly ? '--plain times no test that passes' : 'no test took as long as 0.01s';
    return `\n${paint.dim(`slowest tests: ${why}`)}\n`;
  }
  const cached = new Set(report.packages.filter((entry) => entry.cached).map((entry) => entry.package));
  const width = tests[0]?.seconds.toFixed(2).length ?? 0;
  const lines = tests.map(({ package: name, name: test, seconds, timedOut }) => {
    const remark = timedOut ? ' (timed out)' : cached.has(name) ? ' (cached)' : '';
    return `  ${seconds.toFixed(2).padStart(width)}s  ${oneLine(`${labelOf(name, module)} ${test}`)}${paint.dim(remark)}\n`;
  });
  return `\n${paint.bold('slowest tests')}\n${lines.join('')}`;
}
