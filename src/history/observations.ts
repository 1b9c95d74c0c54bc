import type { RecordedFailure, TestList } from '../shared/model/history.js';
import type { Finding, PackageReport, Report, RunSpan } from '../shared/model/report.js';
import { isBlamedVerdict, wasExcused } from '../shared/model/verdict.js';
import { compareText, groupBy, sum, unique } from '../shared/util/collections.js';

export type TimedList = TestList & { seconds: number };

/** What one run says of its tests. */
export interface Observations {
  outage: boolean;
  failures: RecordedFailure[];
  /** The packages that really ran. */
  packages: TimedList[];
  /** Those that Go answered from its cache. That is no sample, but it shows that a test is not broken. */
  cached: TimedList[];
}

/** With fewer, "most packages" is one flake in a small repository. */
const FEWEST_PACKAGES_IN_OUTAGE = 3;
const MOST_FAILURES = 1000;
const NARROWED = /\s'?--?(test\.)?(run|skip)\b/;

/** A skip is no sample. Nor is a failure that uncommitted edits may have caused, such as a typo. */
export function observationsOf(report: Report, hasEdits: boolean = false): Observations {
  const findings = groupBy(report.findings, (finding) => finding.package);
  const spans = groupBy(report.runs, (span) => span.package);
  const all = report.packages.map((entry) => ({
    entry,
    failures: failuresIn(entry, findings.get(entry.package) ?? [], spans.get(entry.package) ?? []).filter(
      (failure) => !hasEdits || isTestsOwn(failure),
    ),
  }));
  const ran = all.filter(({ entry }) => !entry.cached);
  const failures = ran.flatMap((one) => one.failures);
  if (isOutage(report) || failures.length > MOST_FAILURES) {
    return { outage: !hasEdits, failures: [], packages: [], cached: [] };
  }
  // Plain output names no test that passed, so only a run of whole packages says that one did.
  const ranWhole = report.failuresOnly && !report.leg && !NARROWED.test(report.command);
  const toList = ({ entry, failures: own }: (typeof all)[number]): TimedList[] => {
    const ended = entry.tests.filter(({ outcome }) => outcome === 'pass' || (outcome === 'fail' && !hasEdits));
    const names = unique([...ended.map(({ name }) => name), ...own.map(({ test }) => test)]).sort(compareText);
    const tests = ranWhole && entry.outcome === 'pass' ? null : names;
    return tests?.length === 0 ? [] : [{ package: entry.package, tests, seconds: entry.elapsed }];
  };
  const cached = all.filter(({ entry }) => entry.cached && entry.outcome === 'pass');
  return { outage: false, failures, packages: ran.flatMap(toList), cached: cached.flatMap(toList) };
}

/** Triage showed that the failure is not the edits' doing, or it came and went and was not traced to them. */
function isTestsOwn(failure: RecordedFailure): boolean {
  return wasExcused(failure) || (failure.flaked && !isBlamedVerdict(failure.verdict));
}

function isOutage({ packages, failuresOnly }: Report): boolean {
  const failed = packages.filter(({ outcome }) => outcome === 'fail').length;
  const passed = packages.filter(({ outcome, tests }) => outcome === 'pass' && (failuresOnly || tests.length > 0));
  return failed >= FEWEST_PACKAGES_IN_OUTAGE && failed > passed.length;
}

function failuresIn(entry: PackageReport, findings: Finding[], spans: RunSpan[]): RecordedFailure[] {
  if (findings.length === 0) return [];
  const outcomes = new Map(entry.tests.map(({ name, outcome }) => [name, outcome]));
  const failed = [...groupBy(findings, ({ test }) => test)].flatMap(([test, own]) =>
    test === null || ['pass', 'skip'].includes(outcomes.get(test) ?? '') ? [] : { test, own },
  );
  // One process may serve several tests, so they share the package's time by how often each was tried.
  const triesOf = (own: Finding[]): number => Math.max(...own.map(({ attempts }) => attempts.length - 1), 1);
  const secondsPerTry = sum(spans.map(({ elapsed }) => elapsed)) / sum(failed.map(({ own }) => triesOf(own)));
  return failed.flatMap(({ test, own }) => {
    // The specs of one test each have a finding, and the gravest is last.
    const { verdict, quarantined, cause, owners, since } = own.at(-1) as Finding;
    return {
      package: entry.package,
      test,
      ...(entry.dir !== undefined && { dir: entry.dir }),
      verdict,
      flaked: own.every(hasFlaked),
      ...(quarantined && { quarantined }),
      timeLost: Math.round(secondsPerTry * triesOf(own) * 1000) / 1000,
      ...(cause && { cause }),
      ...(owners?.length && { owners }),
      ...(since && { since }),
    };
  });
}

function hasFlaked({ verdict, attempts }: Finding): boolean {
  return verdict === 'flaky' || attempts.some(({ side, outcome }) => side === 'head' && outcome === 'pass');
}
