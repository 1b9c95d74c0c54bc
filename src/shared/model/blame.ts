import type { Location } from './report.js';

export interface CommitSummary {
  sha: string;
  subject: string;
  author: string;
  /** When it was written, as in 2026-11-02T09:14:00+01:00. */
  date: string;
}

/** What `gotriage blame` found for one failure. */
export interface Culprit {
  package: string;
  /** Null for a failure of the package itself, such as a compile error. */
  test: string | null;
  spec?: string;
  /** The first commit that fails in this way; null unless the evidence leaves exactly one. */
  commit: string | null;
  /** The commits that it may be, newest first. */
  candidates: string[];
  /** The processes that ran the test. */
  runs: number;
  /** The evidence, or why there is no commit and what to do. */
  reason: string;
  /** The first of the candidates, in full. */
  commits: CommitSummary[];
  /** The merge that brought the commit in. */
  mergedBy?: CommitSummary;
  /** The files that the commit changes and that can reach the package. */
  files: string[];
  /** The package's directory in the repository. */
  dir: string;
  excerpt: string;
  location?: Location;
  /** How the commit's parent failed instead. */
  earlierExcerpt?: string;
  /** Then also the first commit where the test fails in any way, if that was found. */
  failingSince?: CommitSummary;
}

export interface BlameReport {
  schemaVersion: 1;
  /** The commit whose failures these are. */
  head: { sha: string };
  /** How many tests ran there. */
  tests: number;
  culprits: Culprit[];
  /** Seconds. */
  elapsed: number;
  /** The signal that stopped it. */
  interrupted: string | null;
}

/** A commit in a line of first parents. */
export interface LoggedCommit extends CommitSummary {
  parents: string[];
  /** Milliseconds since the epoch. */
  committedAt: number;
  /** What differs from its first parent. */
  files: string[];
}
