import type { Finding, Report } from '../../shared/model/report.js';
import { unverifiedProblem } from '../../shared/model/results.js';
import type { Plan } from '../../shared/model/selection.js';
import { colourOf, type Excuse } from '../../shared/model/verdict.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { listOf, shortSha } from '../../shared/util/text.js';
import type { DraftReport } from '../../triage/conclude.js';
import { problemFinding, sortFindings } from '../../triage/decide.js';
import { countTests, warnIfNoTestPassed } from '../../triage/summarise.js';
import { findingsAcrossLabels, labelsOf, packagesAcrossLabels } from './labels.js';

export type LegFile = { file: string; report: Report } | { file: string; error: string };
type ReadLeg = Extract<LegFile, { report: Report }>;

interface MergeRequest {
  plan: Plan | null;
  files: LegFile[];
  failOn: readonly Excuse[];
  /** Those that must each have every leg. Any other that a report bears must too. */
  labels?: readonly string[];
  /** The fields that describe the merging process itself. */
  own: Pick<Report, 'schemaVersion' | 'gotriageVersion' | 'command' | 'startedAt'>;
}

/** One report from those of the legs. Anything short of one whole report per leg, all of one commit, is red. */
export function mergeReports({ plan, files, failOn, labels: wanted = [], own }: MergeRequest): DraftReport {
  const legs = files.filter((file) => 'report' in file);
  const reports = legs.map(({ report }) => report);
  const labels = labelsOf(wanted, reports);
  const gaps = [...files.flatMap((leg) => ('error' in leg ? [leg.error] : [])), ...findGaps(legs, plan, labels)];
  const matrix = { labels, isWhole: gaps.length === 0 };
  const judged = reports.map((report) => ({
    ...report,
    findings: report.findings.map((finding) => recoloured(finding, failOn)),
  }));
  const findings = sortFindings([
    ...findingsAcrossLabels(judged, matrix),
    ...gaps.map((reason) => problemFinding(unverifiedProblem(reason), '')),
  ]);
  const packages = packagesAcrossLabels(reports);
  const counts = countTests(packages);
  const failuresOnly = reports.some((report) => report.failuresOnly);
  const startedAt = Math.min(...reports.map((report) => report.startedAt), own.startedAt);
  const endedAt = Math.max(...reports.map((report) => report.startedAt + report.elapsed * 1000), startedAt);
  const selection = plan?.selection ?? reports.find((report) => report.selection)?.selection ?? null;
  const idleReason = plan?.legs.length === 0 ? 'the plan is empty, so nothing ran' : (reports[0]?.reason ?? null);
  const planned = plan?.base ? { sha: plan.base.sha, source: plan.base.source } : null;
  const base = reports.find((report) => report.base)?.base ?? planned;
  const noPass = warnIfNoTestPassed({ packages, findings, failuresOnly, interrupted: null });
  return {
    ...own,
    idleReason,
    ...(labels.length > 0 && { labels }),
    base,
    head: plan?.head ?? reports[0]?.head ?? null,
    ...forHistory(reports),
    startedAt,
    elapsed: Math.round(endedAt - startedAt) / 1000,
    interrupted: null,
    thorough: reports.some((report) => report.thorough),
    ...(reports.some((report) => report.quick) && { quick: true }),
    failuresOnly,
    counts,
    findings,
    warnings: unique([...reports.flatMap((report) => report.warnings), ...noPass]),
    selection,
    leg: null,
    runs: reports.flatMap((report) => report.runs),
    packages,
  };
}

/** A leg that ran nothing but cached tests has not looked at its checkout. */
function forHistory(reports: Report[]): Pick<Report, 'onDefaultBranch' | 'label' | 'mergedFrom' | 'addedQuarantines'> {
  const answers = reports.flatMap(({ onDefaultBranch }) => onDefaultBranch ?? []);
  const [label, ...otherLabels] = unique(reports.map((report) => report.label));
  const addedQuarantines = unique(reports.flatMap((report) => report.addedQuarantines ?? []));
  const isOneCommit = unique(reports.map(({ head }) => head?.sha)).length === 1;
  return {
    ...(answers.length > 0 && { onDefaultBranch: isOneCommit && answers.every(Boolean) }),
    ...(label !== undefined && otherLabels.length === 0 && { label }),
    mergedFrom: unique(reports.flatMap((report) => report.mergedFrom ?? report.startedAt)).sort((a, b) => a - b),
    ...(addedQuarantines.length > 0 && { addedQuarantines }),
  };
}

function recoloured(finding: Finding, failOn: readonly Excuse[]): Finding {
  return finding.colour === 'red'
    ? finding
    : { ...finding, colour: colourOf(finding.verdict, failOn, finding.quarantined) };
}

/** Each label is a run of its own. Systems build different packages, so only the commit is shared between them. */
function findGaps(legs: ReadLeg[], plan: Plan | null, labels: string[]): string[] {
  const byLabel = groupBy(legs, ({ report }) => report.label);
  const commit = (plan ?? legs[0]?.report)?.head?.sha;
  return (labels.length === 0 || byLabel.has(undefined) ? [undefined, ...labels] : labels).flatMap((label) => {
    const own = byLabel.get(label) ?? [];
    const reports = own.map(({ report }) => report);
    if (label !== undefined && own.length === 0 && plan?.legs.length !== 0) {
      return `no report has the label ${label}: its job failed early, did not upload one, or has another --label`;
    }
    return [
      ...missingLegs(plan, reports),
      ...duplicateLegs(own),
      ...own.flatMap((leg) => findFault(leg, plan, reports[0] ?? leg.report, commit) ?? []),
    ].map((gap) => (label === undefined ? gap : `on ${label}, ${gap}`));
  });
}

function missingLegs(plan: Plan | null, reports: Report[]): string[] {
  if (!plan && reports.length === 0) return ['no report was found to merge'];
  const expected = plan?.legs.map(({ name }) => name) ?? unique(reports.flatMap(({ leg }) => leg?.of ?? []));
  return expected
    .filter((name) => !reports.some(({ leg }) => leg?.name === name))
    .map((name) => `leg ${name} has no report: its job failed early, was cancelled, or did not upload one`);
}

function duplicateLegs(legs: ReadLeg[]): string[] {
  const groups = groupBy(legs, ({ report }) => report.leg?.name ?? `${report.command} ${report.startedAt}`);
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .map(
      (group) =>
        `${listOf(
          group.map(({ file }) => file),
          3,
        )} report on the same leg; give jobs that run the same tests a --label each`,
    );
}

function findFault(
  { file, report }: ReadLeg,
  plan: Plan | null,
  first: Report,
  wanted: string | undefined,
): string | null {
  const label = report.leg ? `leg ${report.leg.name} (${file})` : file;
  if (report.interrupted) return `${label} was stopped by ${report.interrupted}`;
  const commit = report.head?.sha;
  if (commit !== wanted) {
    return `${label} tested commit ${shortSha(commit ?? 'unknown')}, not ${shortSha(wanted ?? 'unknown')}`;
  }
  if (report.leg?.plan !== (plan?.id ?? first.leg?.plan)) {
    return `${label} belongs to another plan; all legs need the same files, packages and options`;
  }
  if (report.findings.some(({ colour }) => colour === 'red')) return null;
  if (report.verdict === 'red') return `${label} is red: ${report.reason}`;
  const planned = plan?.legs.find(({ name }) => name === report.leg?.name);
  if (plan && !planned) return `${label} is not in the plan`;
  const tested = new Set(report.packages.map((entry) => entry.package));
  const untested = planned?.packages.filter((name) => !tested.has(name) && !name.endsWith('/...')) ?? [];
  if (untested.length > 0) return `${label} did not test ${listOf(untested, 3)}`;
  const explained = new Set(report.findings.map((finding) => finding.package));
  const unexplained = report.packages.find(
    (entry) => ['fail', 'unfinished'].includes(entry.outcome) && !explained.has(entry.package),
  );
  return unexplained ? `${label} has no finding for ${unexplained.package}, which failed` : null;
}
