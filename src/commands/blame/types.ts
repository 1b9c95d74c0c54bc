import type { CommitSummary } from '../../git/log.js';
import type { Location } from '../../shared/model/results.js';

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
