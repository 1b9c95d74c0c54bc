import type { Base } from '../shared/model/evidence.js';
import type { Counts, Finding, Report } from '../shared/model/report.js';
import { listOf } from '../shared/util/text.js';
import { excusedReason, redReason, whereRed } from './reasons.js';

export interface Totals {
  counts: Counts;
  failuresOnly: boolean;
  interrupted: string | null;
  /** Why a run without packages is green, such as an empty selection. */
  idleReason: string | null;
  base: Base | null;
  /** The --max-fails at which the first pass was stopped. */
  maxFails?: number;
  addedQuarantines?: string[];
  labels?: string[];
}

type Conclusion = Pick<Report, 'verdict' | 'reason' | 'excused'>;

/** The colour of a whole run, and why. The reason holds no text from the tests. */
export function conclude(findings: readonly Finding[], totals: Totals): Conclusion {
  const { addedQuarantines: added = [] } = totals;
  const conclusion = concludeFindings(findings, totals);
  // A quarantine turns red into green, so a reviewer has to hear of it even if its test passed this time.
  const remark = added.length > 0 && `this change quarantines ${listOf(added, 3)}`;
  const reason = [conclusion.reason, whereRed(findings, totals.labels ?? []), remark].filter(Boolean).join('; ');
  return { ...conclusion, reason };
}

function concludeFindings(findings: readonly Finding[], totals: Totals): Conclusion {
  const red = findings.filter(({ colour }) => colour === 'red');
  const green = findings.filter(({ colour }) => colour === 'green');
  if (totals.interrupted || red.length > 0) {
    const reason = totals.interrupted
      ? `stopped by ${totals.interrupted} before a verdict was reached`
      : whyRed(red, totals);
    return { verdict: 'red', reason, ...(green.length > 0 && { excused: excusedReason(green, false) }) };
  }
  if (green.length > 0) return { verdict: 'green', reason: excusedReason(green, true) };
  if (totals.counts.packages === 0) {
    return totals.idleReason
      ? { verdict: 'green', reason: totals.idleReason }
      : { verdict: 'red', reason: 'no package was tested' };
  }
  const { tests, skipped } = totals.counts;
  if (totals.failuresOnly) return { verdict: 'green', reason: 'no test failed' };
  if (tests === skipped) {
    return { verdict: 'green', reason: tests === 0 ? 'no tests to run' : 'every test was skipped' };
  }
  return { verdict: 'green', reason: skipped > 0 ? `all tests passed (${skipped} skipped)` : 'all tests passed' };
}

function whyRed(red: Finding[], { maxFails, base }: Totals): string {
  if (!maxFails) return redReason(red, base);
  const failures = red.filter((finding) => finding.package !== null);
  return [redReason(failures, base), `stopped by --max-fails=${maxFails}`].filter(Boolean).join('; ');
}

/** For a green run. Plain output names no test that passed, so there it cannot be told. */
export function warnIfNoTestPassed({
  packages,
  findings,
  failuresOnly,
}: Pick<Report, 'packages' | 'findings' | 'failuresOnly'>): string[] {
  if (
    packages.length === 0 ||
    failuresOnly ||
    findings.some(({ verdict }) => verdict === 'flaky' || verdict === 'json-only')
  ) {
    return [];
  }
  if (packages.some(({ tests }) => tests.some(({ outcome }) => outcome === 'pass'))) return [];
  const ranAny = packages.some(({ tests }) => tests.length > 0);
  const advice = ranAny
    ? 'each was skipped, or already fails at the base; check that they have what they need'
    : 'none ran; check the packages, -run, -skip and -tags';
  return [`no test passed: ${advice}`];
}
