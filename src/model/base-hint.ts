/** Where to look for the base. Working this out needs no git; following it does. */
export type BaseHint =
  | { kind: 'none'; reason: string }
  | { kind: 'explicit'; ref: string }
  | { kind: 'commit'; sha: string; source: string; otherwise: BaseHint | null }
  | { kind: 'parent'; source: string }
  /** The first parent if HEAD is the pull request's test merge, else the merge base with its base branch. */
  | { kind: 'pullRequest'; mergeSha: string; headSha: string; branch: string }
  /** A null branch is the default branch. `ifHead` applies when the merge base is HEAD itself. */
  | { kind: 'branch'; branch: string | null; ifHead: 'none' | 'parent' | 'parentUnlessChanged' };

/** A type of its own, so that text which is no commit id stays text to the compiler. */
type FullSha = string & { readonly isFullSha?: true };

export function isFullSha(text: string | null | undefined): text is FullSha {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(text ?? '') && !/^0+$/.test(text ?? '');
}
