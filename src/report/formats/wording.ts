import type { Attempt, Finding, Report } from '../../shared/model/report.js';
import { groupBy, memoised } from '../../shared/util/collections.js';
import { labelByDir } from '../../shared/util/posix-path.js';
import { count, duration, shortSha } from '../../shared/util/text.js';

// The phrases that several formats share.

const MOST_ATTEMPTS_LISTED = 6;

const dirsOf = memoised((report: Report) => new Map(report.packages.map((entry) => [entry.package, entry.dir])));

/** A package by its directory, where that is known. */
export function shortPackage(report: Report, name: string): string {
  return labelByDir(name, dirsOf(report).get(name));
}

export function subjectOf(report: Report, finding: Finding): string {
  return (
    [finding.package && shortPackage(report, finding.package), finding.test].filter(Boolean).join(' ') || 'the run'
  );
}

/** The report's reason, and for a red run also what was excused. */
export function fullReason({ reason, excused }: Report): string {
  return excused ? `${reason} (${excused})` : reason;
}

/** "412 tests in 8.3s". */
export function totals({ counts, failuresOnly, elapsed }: Report): string {
  return `${failuresOnly ? count(counts.packages, 'package') : count(counts.tests, 'test')} in ${duration(elapsed)}`;
}

export function baseLine({ base }: Report): string | null {
  return (
    base &&
    `base ${shortSha(base.sha)} is ${base.source.replace(/^(merge base|first parent)/, 'the $1').replace(/^--base/, 'from --base')}`
  );
}

/** "head: fail fail pass · base: pass", with counts for a long series. */
export function attemptsLine(attempts: readonly Attempt[]): string {
  const series = (own: Attempt[]): string =>
    own.length <= MOST_ATTEMPTS_LISTED
      ? own.map(({ outcome }) => outcome).join(' ')
      : [...groupBy(own, ({ outcome }) => outcome)].map(([outcome, group]) => `${group.length} ${outcome}`).join(', ');
  return [...groupBy(attempts, ({ side }) => side)].map(([side, own]) => `${side}: ${series(own)}`).join(' · ');
}

export function quickHint({ quick, findings }: Report): string | null {
  const applies = quick && findings.some(({ verdict, change }) => verdict === 'flaky' && change !== 'misses');
  return applies ? 'passing alone does not prove a flake; without --quick, order and failure rates are checked' : null;
}
