import type { Finding, PackageReport, Report } from '../../shared/model/report.js';
import { groupBy, sum } from '../../shared/util/collections.js';
import { labelOf } from '../../shared/util/posix-path.js';
import { ancestorLister } from '../../shared/util/test-name.js';
import { oneLine } from '../../shared/util/text.js';
import type { Paint } from './terminal/screen.js';

export interface TimedTest {
  package: string;
  name: string;
  seconds: number;
  timedOut: boolean;
}

/** A parent that spent this share of its time in one subtest says nothing more than the subtest. */
const EXPLAINED_SHARE = 0.9;
/** How Go's timeout lists a running test: "\t\tTestA (1m30s)". */
const RUNNING = /^\t\t(\S+) \(((?:[\d.]+[hms])+)\)$/gm;
const UNIT_SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** Among these packages of the report, the slowest first. */
export function slowestTests(report: Report, packages: readonly PackageReport[], most: number): TimedTest[] {
  const timeouts = groupBy(
    report.findings.filter(({ verdict }) => verdict === 'timeout'),
    (finding) => finding.package,
  );
  return packages
    .flatMap((entry) => timedTests(entry, timeouts.get(entry.package) ?? []))
    .sort((a, b) => b.seconds - a.seconds)
    .slice(0, most);
}

/** Subtests count too, since Go leaves the time of parallel ones out of their parent's. */
function timedTests(entry: PackageReport, timeouts: Finding[]): TimedTest[] {
  const running = runningAtTimeout(entry, timeouts);
  const times = new Map(running);
  for (const { name, elapsed } of entry.tests) if (elapsed > 0) times.set(name, elapsed);
  const tests = new Map(
    [...times].map(([name, seconds]) => [name, { package: entry.package, name, seconds, timedOut: running.has(name) }]),
  );
  const explained = new Set<TimedTest>();
  const parentsOf = ancestorLister(tests);
  for (const { name, seconds } of tests.values()) {
    for (const parent of parentsOf(name)) {
      if (seconds <= parent.seconds && seconds >= parent.seconds * EXPLAINED_SHARE) explained.add(parent);
    }
  }
  return [...tests.values()].filter((test) => !explained.has(test));
}

/** A test that never ended has no time of its own. Go's list has whole seconds; failing that, its package's time. */
function runningAtTimeout(entry: PackageReport, timeouts: Finding[]): Map<string, number> {
  return new Map(
    timeouts.flatMap(({ test, output }): [string, number][] => {
      const listed = [...output.matchAll(RUNNING)].map(([, name = '', time = '']): [string, number] => [
        name,
        secondsIn(time) || entry.elapsed,
      ]);
      return listed.length > 0 || test === null ? listed : [[test, entry.elapsed]];
    }),
  );
}

function secondsIn(time: string): number {
  return sum(
    [...time.matchAll(/([\d.]+)([hms])/g)].map(([, amount, unit = '']) => Number(amount) * (UNIT_SECONDS[unit] ?? 0)),
  );
}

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
