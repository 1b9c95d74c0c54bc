import {
  type HistoryTable,
  KEPT_DAYS,
  PASSES_TO_RECOVER,
  type QuarantineStatus,
  type TroubledTest,
} from '../../shared/model/history.js';
import type { Finding } from '../../shared/model/report.js';
import type { Quarantine } from '../../shared/model/verdict.js';
import { unique } from '../../shared/util/collections.js';
import { nameOf } from '../../shared/util/posix-path.js';
import { count, dayAndMonth, duration, listOf, shorten, shortSha } from '../../shared/util/text.js';

// The phrases about the history that several formats share.

/** How a table was asked for. */
export interface View {
  now: number;
  isFiltered: boolean;
  /** --since left some runs out. */
  hasOlderRuns: boolean;
}

const MARKS: Record<string, string> = { P: '▁', F: '▄', X: '█' };
const MOST_OWNERS = 3;
const MOST_COMMITS = 3;
const LONGEST_SUBJECT = 100;

export const LEGEND = `${MARKS.P} passed, ${MARKS.F} flaked, ${MARKS.X} failed every attempt; the latest run is on the right`;

const ADVICE: Record<Exclude<QuarantineStatus['status'], 'active'>, (until: string) => string> = {
  expired: (until) => `ended on ${until}; renew or remove it`,
  unmatched: () => 'matches no test; fix or remove it',
  recovered: () => `has passed ${PASSES_TO_RECOVER} times in a row; remove it`,
};

/** "flaked in 3 of 40 runs on the default branch since 2 November", then who owns the test and what covers it. */
export function findingNotes({ history, owners = [], quarantine, since }: Finding): string[] {
  const { runs = 0, failures = 0, flakes = 0, firstSeen = null } = history ?? {};
  const past =
    firstSeen === null
      ? `first failure after ${count(runs, 'run')} on the default branch`
      : `${flakes === failures ? 'flaked' : 'failed'} in ${failures} of ${count(runs, 'run')} on the default branch since ${dayAndMonth(firstSeen)}`;
  return [
    quarantine && quarantinePhrase(quarantine),
    since && `fails since ${commitPhrase(since)}`,
    history && past,
    owners.length > 0 && `owned by ${listOf(owners, MOST_OWNERS)}`,
  ].filter((note) => typeof note === 'string');
}

/** The same for the findings of one cause. Each has a history of its own, which the page and the report show. */
export function causeNotes({ lead, findings }: { lead: Finding; findings: Finding[] }): string[] {
  if (findings.length === 1) return findingNotes(lead);
  const covered = findings.filter(({ quarantine }) => quarantine);
  const owners = unique(findings.flatMap((one) => one.owners ?? []));
  const known = findings.filter(({ history }) => history?.failures).length;
  const holders = unique(covered.flatMap(({ quarantine }) => quarantine?.owner ?? []));
  const commits = unique(findings.flatMap(({ since }) => (since ? commitPhrase(since) : [])));
  return [
    commits.length > 0 && `since ${listOf(commits, MOST_COMMITS)}`,
    covered.length > 0 && `${covered.length} quarantined by ${listOf(holders, MOST_OWNERS)}`,
    known > 0 && `${known} failed before on the default branch`,
    owners.length > 0 && `owned by ${listOf(owners, MOST_OWNERS)}`,
  ].filter((note) => typeof note === 'string');
}

function commitPhrase({ sha, subject }: NonNullable<Finding['since']>): string {
  return `${shortSha(sha)} "${shorten(subject, LONGEST_SUBJECT)}"`;
}

export function quarantinePhrase({ until, owner, reason }: Quarantine): string {
  return `quarantined until ${until} by ${owner}${reason ? `: ${reason}` : ''}`;
}

export function testTitle({ package: name, dir, test }: Pick<TroubledTest, 'package' | 'dir' | 'test'>): string {
  return `${dir === '.' ? nameOf(name) : (dir ?? name)} ${test}`;
}

export function headline({ tests, runs, from, timeLost }: HistoryTable, { isFiltered, hasOlderRuns }: View): string {
  if (from === null) return hasOlderRuns ? 'No run is recorded in that time' : 'No runs are recorded yet';
  const span = `${count(runs, 'run')} since ${dayAndMonth(from)}`;
  if (tests.length === 0) return `No test ${isFiltered ? 'that matches ' : ''}has failed in ${span}`;
  return `${count(tests.length, 'troubled test')} cost ${timeSpan(timeLost)} in ${span}`;
}

export function remarksOn({ runs, outages }: HistoryTable, { hasOlderRuns }: View): string[] {
  if (runs === 0 && !hasOlderRuns) {
    return [
      `Each test run is recorded for ${KEPT_DAYS} days, but a cached pass is no sample: try gotriage -count=1 ./...`,
      "gotriage history pull fetches your team's runs, and gotriage history add reads JSON reports.",
    ];
  }
  const phrase = count(outages, 'run was an outage, and counts', 'runs were outages, and count');
  return outages > 0 ? [`${phrase} against no test: most packages failed at once.`] : [];
}

/** Null for a quarantine that is still needed. */
export function quarantineAdvice({ status, until }: QuarantineStatus): string | null {
  return status === 'active' ? null : ADVICE[status](until);
}

export function chartOf({ recent }: TroubledTest): string {
  return [...recent].map((letter) => MARKS[letter]).join('');
}

/** "3/40 8%". A rate is never rounded to none or all. */
export function rateOf({ failures, runs }: TroubledTest): { share: string; percent: string } {
  const percent = Math.min(Math.round((100 * failures) / runs), failures < runs ? 99 : 100);
  return { share: `${failures}/${runs}`, percent: percent === 0 ? '<1%' : `${percent}%` };
}

/** What else a reader needs before acting on a row. */
export function rowNotes({ state, flakes, recent, quarantine, since, labels }: TroubledTest): string[] {
  return [
    quarantine && `${quarantine.expired ? 'quarantine ended on' : 'quarantined until'} ${quarantine.until}`,
    since && `since ${shortSha(since.sha)} ${since.subject}`,
    labels && `on ${listOf(labels, MOST_OWNERS)}`,
    // Until it has recovered, a test that broke and was fixed has the same state as one that flakes.
    state === 'flaky' && flakes === 0 && /^P*X+P+$/.test(recent) && 'may be fixed: it never flaked, and passes now',
    state === 'flaky' && flakes === 0 && /XP+X/.test(recent) && 'never passed on a re-run',
  ].filter((note) => typeof note === 'string');
}

export function timeSpan(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? duration(seconds) : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, '0')}m`;
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 60) return minutes < 1 ? 'just now' : `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}
