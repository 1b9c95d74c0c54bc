import path from 'node:path';
import type { RunRecord } from '../../shared/model/history.js';
import type { Report } from '../../shared/model/report.js';
import { digest } from '../../shared/system/digest.js';
import { writeFileAtomically } from '../../shared/system/output-file.js';
import { groupBy } from '../../shared/util/collections.js';
import { listHistoryFiles } from './folder.js';

// A run of nothing but cached passes is worth a record only if it shows that a test is no longer broken. Reading the
// history to find that out would slow the quickest run there is, so each such test has an empty file.

const BROKEN = 'broken';

export function markBroken(dir: string, { failures }: RunRecord): void {
  for (const { package: name, test, flaked } of failures) {
    if (!flaked) writeFileAtomically(path.join(dir, `${BROKEN}/${digest(name)}-${digest(test)}`), '');
  }
}

/** The files of the marked tests that passed in this run. */
export function listFixed(dir: string, report: Pick<Report, 'packages' | 'failuresOnly'>): string[] {
  const marked = groupBy(listHistoryFiles(dir, BROKEN), (file) => file.split('-')[0]);
  if (marked.size === 0) return [];
  return report.packages.flatMap(({ package: name, outcome, tests }) => {
    const start = `${BROKEN}/${digest(name)}`;
    const own = marked.get(start) ?? [];
    // Plain output names no test that passed.
    if (own.length === 0 || (report.failuresOnly && outcome === 'pass')) return own;
    const passed = new Set(tests.flatMap((test) => (test.outcome === 'pass' ? `${start}-${digest(test.name)}` : [])));
    return own.filter((file) => passed.has(file));
  });
}
