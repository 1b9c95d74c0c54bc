import type { Quarantine, TestRule, Verdict } from './verdict.js';

// docs/history.md describes the stored format, and why it is so.

export const RECORD_VERSION = 1;
export const KEPT_DAYS = 90;
export const DAY_MS = 86_400_000;

export interface TestName {
  package: string;
  test: string;
}

/** A test that failed in a first pass. */
export interface RecordedFailure extends TestName {
  /** The package's directory in the repository. */
  dir?: string;
  verdict: Verdict;
  /** It passed another attempt on the head. */
  flaked: boolean;
  quarantined?: boolean;
  /** Its share of the seconds that triage took. */
  timeLost: number;
  cause?: string;
  owners?: string[];
  /** The commit at which it began to fail. */
  since?: { sha: string; subject: string };
}

/** What is kept of one run. It never changes once it is written. */
export interface RunRecord {
  version: typeof RECORD_VERSION;
  /** The same wherever and however often this run is recorded. */
  id: string;
  /** Milliseconds since the epoch. */
  startedAt: number;
  commit: string | null;
  /** It tested a commit of the default branch, with no change on top. */
  onDefaultBranch: boolean;
  /** It is known to have tested its commit with no edit on top, on whichever branch. */
  committed?: boolean;
  label?: string;
  /** For a merge: when each of its reports started. It stands in for their own records. */
  mergedFrom?: number[];
  /** So much failed at once that nothing of it is kept. */
  outage?: boolean;
  failures: RecordedFailure[];
  /** The id of a test list and a time for each package that really ran; history/package-entries.ts packs them. */
  packages: string;
  /** The same for the packages that passed from Go's cache. */
  cached?: string;
}

/** The tests that one package ran. It seldom changes, so records share it. */
export interface TestList {
  package: string;
  /** Sorted, without those that were skipped. Null under --plain, where Go names only failures. */
  tests: string[] | null;
}

export interface History {
  /** Oldest first, and each run once. */
  records: RunRecord[];
  /** A package's test lists, by their ids. */
  listsOf(importPath: string): ReadonlyMap<string, TestList>;
}

/** What the runs of clean commits of the default branch say of one test. */
export interface Known {
  runs: number;
  failures: number;
  /** The failures after which it passed a re-run. */
  flakes: { commit: string | null; cause: string | null }[];
  /** When it first failed, in milliseconds since the epoch. */
  firstSeen: number | null;
  /** The commit of the latest run in which it passed some attempt. */
  lastPassed: string | null;
  /** The commit of the first run after that; it has failed every attempt since. */
  firstFailed: string | null;
}

/** The length of a test's `recent`. */
export const RECENT_RUNS = 20;

export const TEST_STATES = ['broken', 'newly-flaky', 'order-dependent', 'flaky', 'passing', 'recovered'] as const;
export type TestState = (typeof TEST_STATES)[number];

/** A test that has failed. Times are as in 2026-11-02T09:14:00Z. */
export interface TroubledTest extends TestName {
  dir?: string;
  state: TestState;
  runs: number;
  failures: number;
  /** The failures after which it passed a re-run. */
  flakes: number;
  /** The failures that were flaky, inherited, json-only or quarantined. */
  excused: number;
  /** How many of the failures had each verdict. */
  verdicts?: Record<string, number>;
  /** The commits at which it failed every attempt of one run, and passed another run. */
  mixedCommits?: number;
  /** Since its last failure. */
  passesInARow?: number;
  /** Its first and last failure. */
  firstSeen: string;
  lastSeen: string;
  /** Seconds of triage. */
  timeLost: number;
  owners: string[];
  /** Its latest runs, oldest first: P passed, F flaked, X failed every attempt. */
  recent: string;
  /** The jobs in which it failed, if they had labels. */
  labels?: string[];
  since?: { sha: string; subject: string };
  quarantine?: Quarantine & { expired: boolean };
}

export interface QuarantineStatus extends Quarantine, Pick<TestRule, 'package' | 'test' | 'origin'> {
  status: 'active' | 'expired' | 'unmatched' | 'recovered';
}

/** What `gotriage history` shows. */
export interface HistoryTable {
  schemaVersion: 1;
  gotriageVersion: string;
  /** Recorded runs, with the outages. */
  runs: number;
  outages: number;
  /** When the first of them started. */
  from: string | null;
  timeLost: number;
  /** The costliest first. */
  tests: TroubledTest[];
  quarantines: QuarantineStatus[];
}

/** A test's runs on one day, which counts from the epoch in UTC. */
export interface DayTally {
  day: number;
  runs: number;
  flaked: number;
  broken: number;
}
