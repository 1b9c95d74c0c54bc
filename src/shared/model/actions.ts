export interface PullRequest {
  number: number;
  headSha: string;
  headRef: string;
  baseRef: string;
  baseSha: string;
  fromFork: boolean;
}

/** What GitHub Actions says about the current run. Text that it leaves out is empty. */
export interface ActionsContext {
  event: string;
  ref: string;
  isRefProtected: boolean;
  sha: string;
  pullRequest: PullRequest | null;
  push: { before: string; forced: boolean };
  mergeGroup: { baseRef: string };
  defaultBranch: string;
}

/** A run of the workflow on one commit, and the conclusions of its jobs that have the gate's name. */
export interface WorkflowRun {
  status: string;
  conclusion: string | null;
  /** Those that may have caused it. GitHub does not say which did. */
  pullRequests: { number: number; baseRef: string }[];
  gateConclusions: (string | null)[];
}

/** What GitHub remembers of a pull request. A list that cannot be read to its end throws. */
export interface PullRequestHistory {
  wasRetargeted(signal: AbortSignal): Promise<boolean>;
  runsOn(sha: string, signal: AbortSignal): Promise<WorkflowRun[]>;
}
