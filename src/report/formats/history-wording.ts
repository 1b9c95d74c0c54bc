import { KINDS_OF_FLAKE } from '../../history/state.js';
import {
  DAY_MS,
  type DayTally,
  type HistoryTable,
  KEPT_DAYS,
  type QuarantineStatus,
  RECENT_RUNS,
  type TestName,
  type TroubledTest,
} from '../../shared/model/history.js';
import type { Finding } from '../../shared/model/report.js';
import type { Quarantine } from '../../shared/model/verdict.js';
import { unique } from '../../shared/util/collections.js';
import { labelByDir } from '../../shared/util/posix-path.js';
import { count, dayAndMonth, duration, listOf, shorten, shortSha } from '../../shared/util/text.js';

// The phrases about the history that several formats share.

/** How a table was asked for. */
export interface View {
  now: number;
  isFiltered: boolean;
  /** --since left some runs out. */
  hasOlderRuns: boolean;
}

/** A column of marks. */
export interface Chart {
  heading: string;
  legend: string;
  marksOf(test: TroubledTest): string;
}

const MARKS: Record<string, string> = { P: '▁', F: '▄', X: '█' };
const MOST_OWNERS = 3;
const MOST_COMMITS = 3;
const LONGEST_SUBJECT = 100;

const CHARTED_DAYS = 20;
/** With fewer, a chart of days would be a mark or two. */
const FEWEST_DAYS = 3;
const KEY = `${MARKS.P} passed, ${MARKS.F} passed on a re-run, ${MARKS.X} failed every attempt`;

export const CHART_OF_RUNS: Chart = {
  heading: 'recent runs',
  legend: `${KEY}; the latest run is on the right`,
  marksOf: ({ recent }) => [...recent].map((letter) => MARKS[letter]).join(''),
};

const ADVICE: Record<Exclude<QuarantineStatus['status'], 'active'>, (until: string) => string> = {
  expired: (until) => `ended on ${until}; renew or remove it`,
  unmatched: () => 'matches no test; fix or remove it',
  recovered: () => 'is not needed, since its tests have stopped failing; remove it',
};

/** "flaked in 3 of 40 runs on the default branch since 2 November", then who owns the test and what covers it. */
export function findingNotes({ history, owners = [], quarantine, since }: Finding): string[] {
  const { runs = 0, failures = 0, flakes = 0, firstSeen = null } = history ?? {};
  const past =
    firstSeen === null
      ? `no failure in ${count(runs, 'earlier run')} on the default branch`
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
  return `${labelByDir(name, dir)} ${test}`;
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

/** At 40 runs a day, the latest 20 would show nothing of a test that flakes daily. */
export function chooseChart({ runs, from }: HistoryTable, now: number, daysOf: (name: TestName) => DayTally[]): Chart {
  const today = Math.floor(now / DAY_MS);
  const length = Math.min(from === null ? 0 : today + 1 - Math.floor(Date.parse(from) / DAY_MS), CHARTED_DAYS);
  if (length < FEWEST_DAYS || runs <= 2 * RECENT_RUNS) return CHART_OF_RUNS;
  const markOf = (day: DayTally | undefined): string | undefined =>
    day ? MARKS[day.broken > 0 ? 'X' : day.flaked > 0 ? 'F' : 'P'] : '·';
  return {
    heading: `last ${length} days`,
    legend: `each day's worst run: ${KEY}, · no run`,
    marksOf(test) {
      const days = new Map(daysOf(test).map((tally) => [tally.day, tally]));
      return Array.from({ length }, (_, at) => markOf(days.get(today + 1 - length + at))).join('');
    },
  };
}

/** "3/40 8%". A rate is never rounded to none or all. */
export function rateOf({ failures, runs }: TroubledTest): { share: string; percent: string } {
  const percent = Math.min(Math.round((100 * failures) / runs), failures < runs ? 99 : 100);
  return { share: `${failures}/${runs}`, percent: percent === 0 ? '<1%' : `${percent}%` };
}

/** What else a reader needs before acting on a row. */
export function rowNotes(test: TroubledTest): string[] {
  const { state, flakes, recent, quarantine, since, labels, verdicts = {}, mixedCommits = 0 } = test;
  return [
    quarantine && `${quarantine.expired ? 'quarantine ended on' : 'quarantined until'} ${quarantine.until}`,
    since && `since ${shortSha(since.sha)} ${since.subject}`,
    labels && `on ${listOf(labels, MOST_OWNERS)}`,
    ...KINDS_OF_FLAKE.map(
      (kind) => state !== kind && verdicts[kind] && `${count(verdicts[kind], 'failure was', 'failures were')} ${kind}`,
    ),
    flakes === 0 && mixedCommits > 0 && 'failed one run and passed another of the same commit',
    state === 'passing' && recent.endsWith('X') && 'its last pass was cached',
    state === 'passing' && /XP+X/.test(recent) && 'broke more than once, and never passed on a re-run',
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
