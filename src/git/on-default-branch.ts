import type { ActionsContext } from '../shared/model/actions.js';
import type { Environment } from '../shared/model/settings.js';
import { defaultBranch } from './branches.js';
import { isAncestor } from './commits.js';
import type { Repository } from './repository.js';

/** Whether the default branch holds HEAD. A commit that is only on the local branch of that name is still a change. */
export async function isOnDefaultBranch(
  repository: Repository,
  env: Environment,
  actions: ActionsContext | null,
): Promise<boolean> {
  const { head } = repository;
  const build = actions
    ? { main: actions.defaultBranch, branch: /^refs\/heads\/(.*)/.exec(actions.ref)?.[1], sha: actions.sha }
    : { main: env.CI_DEFAULT_BRANCH, branch: env.CI_COMMIT_BRANCH, sha: env.CI_COMMIT_SHA };
  // A CI checkout seldom has origin/HEAD, and may have no branch at all.
  if (build.main && build.sha === head && build.branch === build.main) return true;
  const named = build.main || env.BUILDKITE_PIPELINE_DEFAULT_BRANCH;
  const ref = named ? `refs/remotes/origin/${named}` : (await defaultBranch({ repository, mayFetch: false })).ref;
  return isAncestor(repository, head, ref);
}
