import type { PackageEvidence } from '../shared/model/evidence.js';
import {
  type Counts,
  type Finding,
  type PackageReport,
  type Report,
  type RunSpan,
  SCHEMA_VERSION,
  type TestRow,
} from '../shared/model/report.js';
import type { Outcome, TestResult } from '../shared/model/results.js';
import { groupBy, sum } from '../shared/util/collections.js';
import { type DraftReport, hasRedFinding } from './conclude.js';
import { isFirstRun } from './observe.js';

export type PackageRuns = Pick<PackageEvidence, 'package' | 'runs'>;

const WORST_FIRST: readonly Outcome[] = ['fail', 'unfinished', 'pass', 'skip'];

type RunFacts = Pick<
  Report,
  | 'gotriageVersion'
  | 'command'
  | 'base'
  | 'head'
  | 'startedAt'
  | 'elapsed'
  | 'interrupted'
  | 'thorough'
  | 'warnings'
  | 'label'
  | 'addedQuarantines'
>;

/** All that a report says of a run, but for its verdict. */
export function draftReport(
  {
    findings,
    packages: tested,
    dirs,
    stoppedAt,
  }: { findings: Finding[]; packages: PackageRuns[]; dirs: Map<string, string | null>; stoppedAt?: number | undefined },
  {
    jobs,
    idleReason,
    selection,
    leg,
  }: Pick<Report, 'selection' | 'leg'> & { jobs: unknown[]; idleReason: string | null },
  { gotriageVersion, ...facts }: RunFacts,
): DraftReport {
  const packages = packageReports(tested, (name) => dirs.get(name) ?? null);
  const totals = {
    counts: countTests(packages),
    failuresOnly: tested.some(({ runs }) => runs[0]?.result.failuresOnly),
    ...(stoppedAt && { maxFails: stoppedAt }),
  };
  return {
    schemaVersion: SCHEMA_VERSION,
    gotriageVersion,
    idleReason: jobs.length === 0 ? idleReason : null,
    ...facts,
    ...totals,
    ...{ findings, selection, leg, runs: runSpans(tested), packages },
  };
}

/** A run can be green with no test having passed. Plain output names no test that passed, so there it cannot be told. */
export function warnIfNoTestPassed(
  report: Pick<Report, 'packages' | 'findings' | 'failuresOnly' | 'interrupted'>,
): string[] {
  const { packages, findings, failuresOnly, interrupted } = report;
  if (interrupted || hasRedFinding(report) || packages.length === 0 || failuresOnly) return [];
  if (findings.some(({ verdict }) => verdict === 'flaky' || verdict === 'json-only')) return [];
  if (packages.some(({ tests }) => tests.some(({ outcome }) => outcome === 'pass'))) return [];
  const ranAny = packages.some(({ tests }) => tests.length > 0);
  const advice = ranAny
    ? 'each was skipped, or already fails at the base; check that they have what they need'
    : 'none ran; check the packages, -run, -skip and -tags';
  return [`no test passed: ${advice}`];
}

/** Each package's first pass, with the tests that ran only later because something cut them off. */
function packageReports(packages: readonly PackageRuns[], dirOf: (name: string) => string | null): PackageReport[] {
  return joinPackages(
    packages.flatMap(({ package: name, runs }) => {
      const dir = dirOf(name);
      return runs
        .filter((run) => isFirstRun(run) && !run.notRun)
        .map(({ result: { outcome, cached, startedAt, elapsed, tests } }) => ({
          package: name,
          ...(dir !== null && { dir }),
          outcome,
          cached,
          startedAt,
          elapsed,
          // Most results have no other fields, and a run can have too many to copy.
          tests: tests.map((test) => (test.output === undefined ? test : rowOf(test))),
        }));
    }),
  );
}

function rowOf({ name, outcome, elapsed, attributes }: TestResult): TestRow {
  return { name, outcome, elapsed, ...(attributes && { attributes }) };
}

/** One entry per package and one row per name, however many processes or shards ran it. */
export function joinPackages(parts: readonly PackageReport[]): PackageReport[] {
  return [...groupBy(parts, (part) => part.package).values()].map((group) => group.reduce(joinTwo));
}

function joinTwo(first: PackageReport, second: PackageReport): PackageReport {
  const rows = new Map<string, TestRow>(first.tests.map((row) => [row.name, row]));
  for (const row of second.tests) if (rows.get(row.name)?.outcome !== 'fail') rows.set(row.name, row);
  return {
    ...first,
    outcome: WORST_FIRST.find((outcome) => outcome === first.outcome || outcome === second.outcome) ?? 'fail',
    cached: first.cached && second.cached,
    elapsed: first.elapsed + second.elapsed,
    tests: [...rows.values()],
  };
}

export function countTests(packages: readonly PackageReport[]): Counts {
  const having = (outcome: Outcome): number =>
    sum(packages.map(({ tests }) => tests.filter((row) => row.outcome === outcome).length));
  return {
    packages: packages.length,
    tests: sum(packages.map(({ tests }) => tests.length)),
    failed: having('fail'),
    skipped: having('skip'),
  };
}

function runSpans(packages: readonly PackageRuns[]): RunSpan[] {
  return packages
    .flatMap(({ package: name, runs }) =>
      runs
        .filter((run) => run.step.purpose !== 'first' && !run.notRun && !run.absent)
        .map(({ step: { side, purpose }, result: { outcome }, startedAt, elapsed }) => ({
          package: name,
          side,
          purpose,
          outcome,
          startedAt,
          elapsed,
        })),
    )
    .sort((a, b) => a.startedAt - b.startedAt);
}
