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

/** Where to look for the base. Working this out needs no git; following it does. */
export type BaseHint =
  | { kind: 'none'; reason: string }
  | { kind: 'explicit'; ref: string }
  | { kind: 'commit'; sha: string; source: string; doubt?: string; otherwise: BaseHint | null }
  | { kind: 'parent'; source: string }
  /** The first parent if HEAD is the pull request's test merge, else the merge base with its base branch. */
  | { kind: 'pullRequest'; mergeSha: string; headSha: string; target: BranchHint }
  | BranchHint;

/** The merge base with a branch. */
export interface BranchHint {
  kind: 'branch';
  /** Null is the default branch. */
  branch: string | null;
  /** Applies when the merge base is HEAD itself. */
  ifHead: 'none' | 'parent' | 'parentUnlessChanged' | BaseHint;
  /** Where the CI event saw the branch. A ref that lacks this commit is stale. */
  knownTip?: string;
}

/** A type of its own, so that text which is no commit id stays text to the compiler. */
type FullSha = string & { readonly isFullSha?: true };

export function isFullSha(text: string | null | undefined): text is FullSha {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(text ?? '') && !/^0+$/.test(text ?? '');
}
