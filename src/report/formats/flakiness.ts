import type { Attempt, AttemptOutcome, Finding, Report } from '../../shared/model/report.js';
import { firstLine, printable } from '../../shared/util/text.js';
import { type Suite, suitesOf, type TestCase } from './test-cases.js';
import { attemptsLine } from './wording.js';

/** What a Flakiness.io report says beyond ours. */
export interface FlakinessSetting {
  environment: object;
  url: string | undefined;
  flakinessProject: string | undefined;
}

const STATUSES: Record<AttemptOutcome, string> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  absent: 'skipped',
  unfinished: 'interrupted',
};
const COMMIT_LENGTH = 40;

/** The report of https://github.com/flakiness/flakiness-report. Every run on the head is one attempt. */
export function flakinessReport(report: Report, { environment, url, flakinessProject }: FlakinessSetting): object {
  const suites = [...suitesOf(report)];
  const general = suites.flatMap((suite) => suite.general).map((finding) => errorOf(finding, finding.output));
  const unexplained = report.verdict === 'red' && !report.findings.some(({ colour }) => colour === 'red');
  return {
    category: 'go',
    commitId: (report.head?.sha ?? '').padEnd(COMMIT_LENGTH, '0').slice(0, COMMIT_LENGTH),
    flakinessProject,
    url,
    generatedBy: { name: 'gotriage', version: report.gotriageVersion },
    environments: [environment],
    startTimestamp: report.startedAt,
    duration: milliseconds(report.elapsed),
    suites: suites.filter(({ cases }) => cases.length > 0).map((suite) => suiteOf(suite, report)),
    unattributedErrors: [...general, ...(unexplained ? [{ message: report.reason }] : [])],
  };
}

function suiteOf({ package: name, entry, cases }: Suite, report: Report): object {
  const startedAt = entry?.startedAt || report.startedAt;
  const tests = cases.map((test) => ({
    title: printable(test.name),
    location: locationOf(test.finding),
    attempts: attemptsOf(test, startedAt),
  }));
  return { type: 'suite', title: printable(name ?? ''), tests };
}

function attemptsOf({ outcome, elapsed, finding, below }: TestCase, startedAt: number): object[] {
  // A parent ran whenever its subtest did, and failed with it.
  const source = finding ?? (outcome === 'fail' ? below : undefined);
  const onHead = source?.attempts.filter((attempt) => attempt.side === 'head' && attempt.outcome !== 'absent') ?? [];
  const attempts: Omit<Attempt, 'side' | 'purpose'>[] = onHead.length > 0 ? onHead : [{ outcome, startedAt, elapsed }];
  return attempts.map((attempt, at) => {
    const stopped = finding !== undefined && attempt.outcome === 'unfinished';
    return {
      environmentIdx: 0,
      expectedStatus: attempt.outcome === 'skip' && !finding ? 'skipped' : 'passed',
      status: stopped ? (finding.verdict === 'timeout' ? 'timedOut' : 'failed') : STATUSES[attempt.outcome],
      startTimestamp: attempt.startedAt || startedAt,
      duration: milliseconds(attempt.elapsed),
      ...(finding &&
        (stopped || attempt.outcome === 'fail') && {
          errors: [errorOf(finding, at === 0 ? finding.output : (attempt.output ?? ''))],
        }),
      ...(finding && at === 0 && { annotations: annotationsOf(finding) }),
    };
  });
}

/** The format has no place for runs at another commit. */
function annotationsOf({ verdict, reason, attempts }: Finding): object[] {
  const atBase = attempts.filter(({ side }) => side === 'base');
  return [
    { type: 'gotriage', description: printable(`${verdict}: ${reason}`) },
    ...(atBase.length > 0 ? [{ type: 'gotriage-base', description: attemptsLine(atBase) }] : []),
  ];
}

function errorOf(finding: Finding, output: string): object {
  const message =
    finding.test === null
      ? [finding.package, finding.reason].filter(Boolean).join(': ')
      : firstLine(output) || finding.reason;
  return { message: printable(message), stack: printable(output), location: locationOf(finding) };
}

function locationOf(finding: Finding | undefined): object | undefined {
  return finding?.location && { ...finding.location, column: 1 };
}

function milliseconds(seconds: number): number {
  return Math.max(0, Math.round(seconds * 1000));
}
