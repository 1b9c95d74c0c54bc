import type { Finding, PackageReport, Report, TestRow } from '../../shared/model/report.js';
import { groupBy } from '../../shared/util/collections.js';
import { ancestorFinder } from '../../shared/util/test-name.js';
import { nameWithSpec } from './cause-wording.js';
import { isRed } from './causes.js';

export interface TestCase extends TestRow {
  /** The gravest finding about this very name. */
  finding?: Finding;
  /** For a parent with no finding of its own: the gravest about its subtests and specs. */
  below?: Finding;
}

export interface Suite {
  package: string | null;
  entry: PackageReport | undefined;
  cases: TestCase[];
  /** The findings about no test in particular. */
  general: Finding[];
}

/** Joins the findings to the tests, with one case per package and name. A failing spec counts as a subtest. */
export function* suitesOf(report: Report): Generator<Suite> {
  const findings = groupBy(gravestFirst(report.findings), (finding) => finding.package);
  const entries = new Map<string | null, PackageReport>(report.packages.map((entry) => [entry.package, entry]));
  for (const name of new Set([...entries.keys(), ...findings.keys()])) {
    const entry = entries.get(name);
    const own = findings.get(name) ?? [];
    yield {
      package: name,
      entry,
      cases: casesOf(entry?.tests ?? [], own),
      general: own.filter(({ test }) => test === null),
    };
  }
}

function casesOf(rows: TestRow[], findings: Finding[]): TestCase[] {
  if (findings.length === 0) return rows;
  const cases = new Map<string, TestCase>(rows.map((row) => [row.name, { ...row }]));
  const nearest = ancestorFinder(cases);
  for (const finding of findings) {
    if (finding.test === null) continue;
    const name = nameWithSpec(finding.test, finding);
    // A spec has no row, nor has a test that first ran during a re-run.
    const own = cases.get(name) ?? { name, outcome: 'fail', elapsed: 0 };
    cases.set(name, { finding, ...own });
    // A parent that is marked already has had all of its own marked.
    let parent = cases.get(finding.spec && cases.has(finding.test) ? finding.test : (nearest(finding.test) ?? ''));
    for (; parent && !parent.below; parent = cases.get(nearest(parent.name) ?? '')) parent.below = finding;
  }
  return [...cases.values()];
}

function gravestFirst(findings: Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      Number(isRed(b)) - Number(isRed(a)) || Number(b.verdict === 'inherited') - Number(a.verdict === 'inherited'),
  );
}
