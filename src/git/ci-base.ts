import type { ActionsContext } from '../model/actions.js';
import { type BaseHint, isFullSha } from '../model/base-hint.js';
import type { Environment } from '../model/settings.js';

/** Where the CI event says that the base is; null outside the CI systems that gotriage knows. */
export function ciBaseHint(env: Environment, actions: ActionsContext | null): BaseHint | null {
  if (actions) return onGitHub(actions);
  if (env.GITLAB_CI) return onGitLab(env);
  if (env.BUILDKITE) return onBuildkite(env);
  if (env.CIRCLECI) return env.CIRCLE_TAG ? none('a tag') : branch(undefined, 'parent');
  if (env.JENKINS_URL) return onJenkins(env);
  return null;
}

function onGitHub({ event, ref, sha, pullRequest, push, mergeGroupBase, defaultBranch }: ActionsContext): BaseHint {
  if (event === 'pull_request_target') {
    return { kind: 'none', reason: 'pull_request_target checks out the default branch, not the change; pass --base' };
  }
  if (pullRequest) {
    return { kind: 'pullRequest', mergeSha: sha, headSha: pullRequest.headSha, branch: pullRequest.baseRef };
  }
  if (event === 'workflow_dispatch') return { kind: 'parent', source: 'HEAD~1, since the run was started by hand' };
  if (event === 'schedule') return none('a scheduled run');
  if (ref.startsWith('refs/tags/')) return none('a tag');
  if (event === 'merge_group') {
    return commit(mergeGroupBase, 'the base of the merge group', branch(defaultBranch, 'none'));
  }
  if (event !== 'push') return branch(defaultBranch, 'parent');
  // What a force push replaced is not in the history of what it pushed.
  return commit(push.forced ? '' : push.before, 'the commit before this push', branch(defaultBranch, 'none'));
}

function onGitLab(env: Environment): BaseHint {
  const target = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  const merged = ['merged_result', 'merge_train'].includes(env.CI_MERGE_REQUEST_EVENT_TYPE ?? '');
  if (merged) {
    return commit(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA, "the merge request's target", branch(target, 'none'));
  }
  if (target || env.CI_MERGE_REQUEST_DIFF_BASE_SHA) {
    return commit(env.CI_MERGE_REQUEST_DIFF_BASE_SHA, "the merge request's diff base", branch(target, 'none'));
  }
  if (env.CI_COMMIT_TAG) return none('a tag');
  if (env.CI_PIPELINE_SOURCE === 'schedule') return none('a scheduled run');
  const fallback = branch(env.CI_DEFAULT_BRANCH, env.CI_PIPELINE_SOURCE === 'web' ? 'parent' : 'none');
  return commit(env.CI_COMMIT_BEFORE_SHA, 'the commit before this push', fallback);
}

function onBuildkite(env: Environment): BaseHint {
  if (/^\d+$/.test(env.BUILDKITE_PULL_REQUEST ?? '')) return branch(env.BUILDKITE_PULL_REQUEST_BASE_BRANCH, 'none');
  if (env.BUILDKITE_TAG) return none('a tag');
  if (env.BUILDKITE_SOURCE === 'schedule') return none('a scheduled run');
  return commit(
    env.BUILDKITE_MERGE_QUEUE_BASE_COMMIT,
    'the base of the merge queue',
    branch(env.BUILDKITE_PIPELINE_DEFAULT_BRANCH, 'parent'),
  );
}

function onJenkins(env: Environment): BaseHint {
  // Jenkins merges the target into the head, so the parents' order says nothing; the merge base is right either way.
  if (env.CHANGE_ID) return branch(env.CHANGE_TARGET, 'none');
  if (env.TAG_NAME) return none('a tag');
  return commit(env.GIT_PREVIOUS_SUCCESSFUL_COMMIT, 'the last commit that built', branch(undefined, 'parent'));
}

function commit(sha: string | undefined, source: string, otherwise: BaseHint): BaseHint {
  return isFullSha(sha) ? { kind: 'commit', sha, source, otherwise } : otherwise;
}

function branch(name: string | undefined, ifHead: 'none' | 'parent'): BaseHint {
  return { kind: 'branch', branch: name || null, ifHead };
}

function none(what: string): BaseHint {
  return { kind: 'none', reason: `${what} has no base; pass --base to name one` };
}
