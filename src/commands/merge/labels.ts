import type { Finding, PackageReport, Report, TestRow } from '../../shared/model/report.js';
import type { Outcome } from '../../shared/model/results.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { listOf, shellCommand } from '../../shared/util/text.js';
import { joinPackages } from '../../triage/summarise.js';

// A label names one of several jobs that run the same tests, as in a matrix of systems and Go versions.

export interface Matrix {
  labels: string[];
  /** Every report is there and sound, so where nothing is reported nothing failed. */
  isWhole: boolean;
}

const LABELS_NAMED = 3;
/** A test that one system skips and another passes has passed. */
const MOST_TELLING: readonly Outcome[] = ['fail', 'unfinished', 'pass', 'skip'];

/** One finding for what several labels found alike. Its reason says where it fails. */
export function findingsAcrossLabels(
  reports: readonly Pick<Report, 'label' | 'findings'>[],
  matrix: Matrix,
): Finding[] {
  const unlabelled = reports.flatMap(({ label, findings }) => (label === undefined ? findings : []));
  const labelled = reports.flatMap(({ label, findings }) =>
    label === undefined ? [] : findings.map((finding) => ({ label, finding })),
  );
  const byPackage = groupBy(labelled, ({ finding }) => finding.package);
  const joined = [...groupBy(labelled, ({ finding }) => identityOf(finding)).values()].flatMap((group) => {
    const finding = group[0]?.finding;
    if (!finding) return [];
    const labels = matrix.labels.filter((label) => group.some((entry) => entry.label === label));
    if (matrix.labels.length < 2) return { ...finding, labels };
    const mayFailElsewhere = [finding.package, null].some((name) =>
      byPackage.get(name)?.some((other) => !labels.includes(other.label) && overlaps(finding, other.finding)),
    );
    const place = placeOf(labels, { ...matrix, isWhole: matrix.isWhole && !mayFailElsewhere });
    return { ...finding, labels, reason: `fails ${place}: ${finding.reason}` };
  });
  return [...unlabelled, ...joined];
}

/** Each test once, with its most telling outcome. The labels ran side by side, so their times do not add up. */
export function packagesAcrossLabels(reports: readonly Pick<Report, 'label' | 'packages'>[]): PackageReport[] {
  const entries = [...groupBy(reports, ({ label }) => label).values()].flatMap((own) =>
    joinPackages(own.flatMap(({ packages }) => packages)),
  );
  return [...groupBy(entries, (entry) => entry.package).values()].map((group) =>
    group.reduce((first, second) => ({
      ...second,
      ...first,
      outcome: moreTelling(first, second).outcome,
      cached: first.cached && second.cached,
      elapsed: Math.max(first.elapsed, second.elapsed),
      tests: [...groupBy([...first.tests, ...second.tests], ({ name }) => name).values()].map((rows) =>
        rows.reduce(moreTelling<TestRow>),
      ),
    })),
  );
}

/** Only --labels can show that a job left no report. */
export function requireLabels(wanted: readonly string[], reports: readonly Pick<Report, 'label'>[]): void {
  const found = labelsOf([], reports);
  if (wanted.length > 0 || found.length === 0) return;
  throw new UserError(
    `these reports have labels, so a job that left none would go unnoticed; name every job's label, as in --labels=${shellCommand([found.join(',')])}`,
  );
}

export function labelsOf(wanted: readonly string[], reports: readonly Pick<Report, 'label'>[]): string[] {
  return unique([...wanted, ...reports.flatMap(({ label }) => label ?? [])]);
}

function identityOf({ package: name, test, spec, verdict, colour, cause, atBase, reason }: Finding): string {
  return JSON.stringify([name, test, spec, verdict, colour, cause, atBase, test === null && reason]);
}

function overlaps(one: Finding, other: Finding): boolean {
  return one.test === null || other.test === null || topLevelOf(one.test) === topLevelOf(other.test);
}

function placeOf(labels: string[], { labels: all, isWhole }: Matrix): string {
  if (labels.length === all.length && all.length > 2) return `on all ${all.length} labels`;
  return `${isWhole && labels.length < all.length ? 'only ' : ''}on ${listOf(labels, LABELS_NAMED)}`;
}

function moreTelling<Row extends { outcome: Outcome }>(first: Row, second: Row): Row {
  return MOST_TELLING.indexOf(second.outcome) < MOST_TELLING.indexOf(first.outcome) ? second : first;
}
