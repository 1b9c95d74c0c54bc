import type { Base } from '../shared/model/evidence.js';
import type { BaseResult, Counts, Finding, Report } from '../shared/model/report.js';
import { isBlamedVerdict, isGreenVerdict } from '../shared/model/verdict.js';
import { groupBy, unique } from '../shared/util/collections.js';
import { count, listOf, shortSha } from '../shared/util/text.js';
import { tallied } from './wording.js';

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
  onDefaultBranch?: boolean;
}

type RunVerdict = Pick<Report, 'verdict' | 'reason' | 'excused'>;

/** A report that still lacks its verdict, so its findings may yet be added to or annotated. */
export type DraftReport = Omit<Report, keyof RunVerdict> & Pick<Totals, 'idleReason'>;

/**
 * Gives a run or a merge its verdict, once, when all its findings are in. CI builds the default branch even where an
 * earlier step has changed the checkout, which the report then does not count as that branch.
 */
export function concludeReport(draft: DraftReport, buildsDefaultBranch: boolean = false): Report {
  const { schemaVersion, gotriageVersion, idleReason, ...rest } = draft;
  const totals = { ...rest, idleReason, onDefaultBranch: buildsDefaultBranch || rest.onDefaultBranch === true };
  return { schemaVersion, gotriageVersion, ...conclude(draft.findings, totals), ...rest };
}

export function hasRedFinding({ findings }: Pick<Report, 'findings'>): boolean {
  return findings.some(({ colour }) => colour === 'red');
}

/** The colour of a whole run, and why. The reason holds no text from the tests. */
export function conclude(findings: readonly Finding[], totals: Totals): RunVerdict {
  const { addedQuarantines: added = [] } = totals;
  const verdict = concludeFindings(findings, totals);
  // A quarantine turns red into green, so a reviewer has to hear of it even if its test passed this time.
  const remark = added.length > 0 && `this change quarantines ${listOf(added, 3)}`;
  const broken = totals.onDefaultBranch === true && sayStillBroken(findings);
  const reason = [verdict.reason, whereRed(findings, totals.labels ?? []), broken, remark].filter(Boolean).join('; ');
  return { ...verdict, reason };
}

/** The push after a breaking one inherits its failure, and "not yours" alone would read as a branch that is fine. */
function sayStillBroken(findings: readonly Finding[]): string | null {
  const inherited = findings.filter(({ verdict, quarantined }) => verdict === 'inherited' && !quarantined);
  if (inherited.length === 0) return null;
  const commits = unique(inherited.flatMap(({ since }) => (since ? shortSha(since.sha) : [])));
  return `the default branch is still broken${commits.length > 0 ? `, since ${listOf(commits, 3)}` : ''}`;
}

function concludeFindings(findings: readonly Finding[], totals: Totals): RunVerdict {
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

const AT_BASE: Record<BaseResult, [singular: string, plural: string]> = {
  passes: ['passes at BASE', 'pass at BASE'],
  fails: ['fails at BASE too', 'fail at BASE too'],
  absent: ['is not at BASE', 'are not at BASE'],
  unknown: ['has no result at BASE', 'have no result at BASE'],
};

function redReason(red: Finding[], base: Base | null): string {
  const groups = groupBy(red, ({ verdict, test, overCap, quarantined }) => {
    if (quarantined) return 'quarantined';
    if (isBlamedVerdict(verdict)) return 'blamed';
    if (isGreenVerdict(verdict)) return 'refused';
    return overCap !== undefined ? 'capped' : verdict === 'unverified' && test === null ? 'gaps' : 'others';
  });
  const phrase = (kind: Parameters<typeof groups.get>[0], say: (group: Finding[]) => string): string[] => {
    const group = groups.get(kind);
    return group ? [say(group) + resultsAtBase(group, base)] : [];
  };
  return [
    ...phrase('blamed', (group) => `${tallied(group)} from this change`),
    ...phrase('others', tallied),
    ...phrase('capped', (group) => `${count(group.length, 'failure')}, over the cap of ${group[0]?.overCap}`),
    ...phrase('gaps', (group) => `${count(group.length, 'gap')} in the evidence`),
    ...phrase('refused', (group) => `${tallied(group)}, which --fail-on counts as red`),
    ...phrase('quarantined', (group) => `${count(group.length, 'quarantined failure')}, which --fail-on counts as red`),
  ].join('; ');
}

/** "Not yours" needs evidence that the change played no part; a pass alone is not that. */
function excusedReason(green: Finding[], standsAlone: boolean): string {
  const groups = groupBy(green, ({ verdict, change, quarantined, history, samples }) => {
    if (quarantined) return 'quarantined';
    const isOld = Boolean(history?.flakedBefore) || (samples?.base.failed ?? 0) > 0;
    if (verdict !== 'flaky' || change === 'misses' || isOld) return 'not yours';
    return change === 'adds' ? 'new' : 'recovered';
  });
  const quarantined = groups.get('quarantined');
  const notYours = groups.get('not yours');
  const fresh = groups.get('new');
  const recovered = groups.get('recovered');
  const [noun, verb] = notYours?.length === 1 ? [' failure', 'is'] : [' failures', 'are'];
  return [
    notYours && `${tallied(notYours)}${standsAlone ? noun : ''} ${verb} not yours`,
    recovered && `${count(recovered.length, 'flaky test')} passed on a re-run`,
    fresh && `${count(fresh.length, 'new test is', 'new tests are')} flaky`,
    quarantined && `${count(quarantined.length, 'failure is', 'failures are')} quarantined`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** ": 28 pass at base 3f2a91c, 2 fail there too", or nothing if no run there showed anything. */
function resultsAtBase(findings: Finding[], base: Base | null): string {
  const groups = groupBy(findings, ({ atBase }) => atBase);
  if (!base || findings.every(({ atBase = 'unknown' }) => atBase === 'unknown')) return '';
  const phrases = Object.entries(AT_BASE).flatMap(([result, words]) => {
    const amount = groups.get(result as BaseResult)?.length;
    if (!amount) return [];
    return findings.length === 1 ? `it ${words[0]}` : count(amount, ...words);
  });
  const place = (at: number): string => (at === 0 ? `at base ${shortSha(base.sha)}` : 'there');
  return `: ${phrases.map((text, at) => text.replace('at BASE', place(at))).join(', ')}`;
}

/** For a merge in which only some labels are red. A gap in the evidence has no label, and then nothing is sure. */
function whereRed(findings: readonly Finding[], all: readonly string[]): string | null {
  const red = findings.filter(({ colour }) => colour === 'red');
  const labels = all.filter((label) => red.some((finding) => finding.labels?.includes(label)));
  const isSome = labels.length > 0 && labels.length < all.length && red.every((finding) => finding.labels);
  return isSome ? `red only on ${listOf(labels, 3)}` : null;
}
