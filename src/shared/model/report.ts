import type { Base, Purpose, Side } from './evidence.js';
import type { Location, Outcome } from './results.js';
import type { Selection } from './selection.js';
import type { Colour, Quarantine, Verdict } from './verdict.js';

export const SCHEMA_VERSION = 1;

export const ATTEMPT_OUTCOMES = ['pass', 'fail', 'skip', 'absent', 'unfinished'] as const;
export type AttemptOutcome = (typeof ATTEMPT_OUTCOMES)[number];

export interface Attempt {
  side: Side;
  outcome: AttemptOutcome;
  purpose: Purpose;
  startedAt: number;
  elapsed: number;
  output?: string;
}

export interface Tally {
  failed: number;
  runs: number;
}

/** What the change does: it adds or edits the test itself, or else reaches or misses its package. */
export const CHANGE_KINDS = ['adds', 'edits', 'reaches', 'misses'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export const BASE_RESULTS = ['passes', 'fails', 'absent', 'unknown'] as const;
export type BaseResult = (typeof BASE_RESULTS)[number];

/** `failed` is `unverified` because no triage was wanted. `leak` is a `crash` in which a check found goroutines left. */
export const PLAIN_WORDS = ['failed', 'leak'] as const;
export type PlainWord = (typeof PLAIN_WORDS)[number];

export interface FindingHistory {
  runs: number;
  failures: number;
  /** When it first failed, as in 2026-11-02T09:14:00Z; null if it never did. */
  firstSeen: string | null;
  /** The failures after which it passed a re-run. */
  flakes?: number;
  /** It flaked in this way at a commit that is no part of the change. */
  flakedBefore?: boolean;
}

/** A run of changed lines, numbered as in the revision that fails. A deletion has 0 `lines`, and stands at the `line` beside it. */
export interface Hunk extends Location {
  lines: number;
  /** Its lines, each with "-" or "+" first. A long one is cut short. */
  diff?: string;
}

export interface Finding {
  package: string | null;
  test: string | null;
  verdict: Verdict;
  /** A plainer word for people than the verdict, which programs go on reading. */
  shownAs?: PlainWord;
  /** Red also for a green verdict that --fail-on lists. */
  colour: Colour;
  reason: string;
  attempts: Attempt[];
  reproduce: string;
  /** The failure that started the triage. */
  output: string;
  /** What the base said instead, where that matters. */
  baseOutput?: string;
  location?: Location;
  /** A guess, which cost no run: up to three changed lines that can reach the failure, the likeliest first. */
  suspects?: Location[];
  /** With --blame: the fewest hunks of the change that were shown to cause the failure. */
  hunks?: Hunk[];
  /** Why the search for `hunks` stopped early. They cause the failure, and fewer of them may. */
  hunksNotNarrowed?: string;
  /** For a finding about a test; null without a base. */
  change?: ChangeKind | null;
  /** For a failure that stays red without a re-run: what one run at the base gave. */
  atBase?: BaseResult;
  /** What earlier runs of the default branch say of the test. */
  history?: FindingHistory;
  /** From CODEOWNERS. */
  owners?: string[];
  /** A rule covers the failure, so it is green whatever its verdict, unless --fail-on lists "quarantined". */
  quarantined?: boolean;
  quarantine?: Quarantine;
  /** The commit at which an inherited failure began. */
  since?: { sha: string; subject: string };
  /** The --rerun-failed-max-failures that kept it from being re-run. */
  overCap?: number;
  /** In a merge: the labels of the jobs that found it. */
  labels?: string[];
  polluters?: string[];
  /** The runs that were taken for its failure rate, which are no `attempts`. */
  samples?: { head: Tally; base: Tally };
  /** Those of them in which it ran with the tests before or beside it. */
  replays?: { head: Tally; base: Tally };
  /** Shared by findings with one compile error, one panic site, or one message apart from its site and numbers. */
  cause?: string;
  /** Where one Go test holds many specs: the one that this finding is about. */
  spec?: string;
  /** The complaints in `output`, without logs and decoration. */
  excerpt?: string;
  baseExcerpt?: string;
}

export interface TestRow {
  name: string;
  outcome: Outcome;
  elapsed: number;
  skipReason?: string;
  /** What t.Attr set, in order. */
  attributes?: { key: string; value: string }[];
}

/** A package's first pass. */
export interface PackageReport {
  package: string;
  /** Relative to the repository root, where gotriage had to look it up. */
  dir?: string;
  outcome: Outcome;
  cached: boolean;
  startedAt: number;
  elapsed: number;
  tests: TestRow[];
}

/** A process after the first pass. */
export interface RunSpan {
  package: string;
  side: Side;
  purpose: Purpose;
  outcome: Outcome;
  startedAt: number;
  elapsed: number;
}

export interface Counts {
  packages: number;
  tests: number;
  failed: number;
  skipped: number;
}

export interface LegIdentity {
  name: string;
  /** The id of the plan, which --shard works out afresh on each machine. */
  plan: string;
  /** The names of all the plan's legs. */
  of: string[];
}

export interface Report {
  schemaVersion: typeof SCHEMA_VERSION;
  gotriageVersion: string;
  verdict: Colour;
  reason: string;
  /** For a red run: what its green findings amount to. */
  excused?: string;
  base: Base | null;
  head: { sha: string } | null;
  /** It tested a commit of the default branch, with no change on top. */
  onDefaultBranch?: boolean;
  /** What sets this job apart from others that run the same tests. */
  label?: string;
  /** For a merge: the labels of its jobs. */
  labels?: string[];
  /** For a merge: when each of its reports started. */
  mergedFrom?: number[];
  /** The tests whose quarantine the change adds or widens. */
  addedQuarantines?: string[];
  command: string;
  /** Milliseconds since the epoch. */
  startedAt: number;
  /** Seconds. */
  elapsed: number;
  /** The signal that stopped the run. */
  interrupted: string | null;
  /** The --max-fails at which the first pass was stopped. */
  maxFails?: number;
  thorough: boolean;
  /** A pass on a re-run cleared a failure, with no replay and no samples. */
  quick?: boolean;
  /** Passing tests were not reported, so the counts hold failures only. */
  failuresOnly: boolean;
  counts: Counts;
  findings: Finding[];
  warnings: string[];
  selection: Selection | null;
  leg: LegIdentity | null;
  runs: RunSpan[];
  packages: PackageReport[];
}
