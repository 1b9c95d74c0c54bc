import { type ActionsContext, type BaseHint, type BranchHint, isFullSha } from '../shared/model/ci.js';
import type { Environment } from '../shared/model/settings.js';

/** A build of a branch. Text that the CI system does not give is empty or unset. */
interface BranchBuild {
  branch: string | undefined;
  defaultBranch: string | undefined;
  isProtected?: boolean;
  /** The base if the branch is the default one or protected. */
  previous: BaseHint;
}

const STARTED_BY_HAND: BaseHint = { kind: 'parent', source: 'HEAD~1, since the run was started by hand' };
const PARENT: BaseHint = { kind: 'parent', source: 'HEAD~1, since HEAD is on the default branch' };

/** Where the CI event says that the base is; null outside the CI systems that gotriage knows. */
export function ciBaseHint(env: Environment, actions: ActionsContext | null): BaseHint | null {
  if (actions) return onGitHub(actions);
  if (env.GITLAB_CI) return onGitLab(env);
  if (env.BUILDKITE) return onBuildkite(env);
  if (env.CIRCLECI) return onCircleCi(env);
  if (env.JENKINS_URL) return onJenkins(env);
  return null;
}

export function buildsDefaultBranch(env: Environment, actions: ActionsContext | null): boolean {
  if (actions) return actions.ref === `refs/heads/${actions.defaultBranch}` && !actions.pullRequest;
  return Boolean(env.CI_DEFAULT_BRANCH) && env.CI_COMMIT_BRANCH === env.CI_DEFAULT_BRANCH;
}

function onGitHub(actions: ActionsContext): BaseHint {
  const { event, ref, sha, pullRequest, push, mergeGroup, defaultBranch, isRefProtected } = actions;
  if (event === 'pull_request_target') {
    return { kind: 'none', reason: 'pull_request_target checks out the default branch, not the change; pass --base' };
  }
  if (pullRequest) {
    const target = mergeBase(pullRequest.baseRef, pullRequest.baseSha);
    return { kind: 'pullRequest', mergeSha: sha, headSha: pullRequest.headSha, target };
  }
  if (event === 'schedule') return none('a scheduled run');
  const build = { branch: branchName(ref), defaultBranch, isProtected: isRefProtected };
  if (event === 'merge_group') {
    return mergeBase(branchName(mergeGroup.baseRef) || queueTarget(build.branch) || defaultBranch);
  }
  if (ref.startsWith('refs/tags/')) return none('a tag');
  if (event === 'workflow_dispatch') return onBranch({ ...build, previous: STARTED_BY_HAND });
  if (event !== 'push') return { ...mergeBase(defaultBranch), ifHead: 'parent' };
  // What a force push replaced is not in the history of what it pushed.
  const before = push.forced ? '' : push.before;
  return onBranch({ ...build, previous: commit(before, 'the commit before this push', mergeBase(defaultBranch)) });
}

function onGitLab(env: Environment): BaseHint {
  const target = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (env.CI_MERGE_REQUEST_EVENT_TYPE === 'merge_train') return mergeBase(target);
  if (env.CI_MERGE_REQUEST_EVENT_TYPE === 'merged_result') {
    return commit(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA, "the merge request's target", mergeBase(target));
  }
  if (target || env.CI_MERGE_REQUEST_DIFF_BASE_SHA) {
    return commit(env.CI_MERGE_REQUEST_DIFF_BASE_SHA, "the merge request's diff base", mergeBase(target));
  }
  if (env.CI_COMMIT_TAG) return none('a tag');
  if (env.CI_PIPELINE_SOURCE === 'schedule') return none('a scheduled run');
  const otherwise = env.CI_PIPELINE_SOURCE === 'web' ? STARTED_BY_HAND : mergeBase(env.CI_DEFAULT_BRANCH);
  return onBranch({
    branch: env.CI_COMMIT_BRANCH || env.CI_COMMIT_REF_NAME,
    defaultBranch: env.CI_DEFAULT_BRANCH,
    isProtected: env.CI_COMMIT_REF_PROTECTED === 'true',
    previous: commit(env.CI_COMMIT_BEFORE_SHA, 'the commit before this push', otherwise),
  });
}

function onBuildkite(env: Environment): BaseHint {
  if (env.BUILDKITE_MERGE_QUEUE_BASE_BRANCH) return mergeBase(branchName(env.BUILDKITE_MERGE_QUEUE_BASE_BRANCH));
  if (/^\d+$/.test(env.BUILDKITE_PULL_REQUEST ?? '')) return mergeBase(env.BUILDKITE_PULL_REQUEST_BASE_BRANCH);
  if (env.BUILDKITE_TAG) return none('a tag');
  if (env.BUILDKITE_SOURCE === 'schedule') return none('a scheduled run');
  const defaultBranch = env.BUILDKITE_PIPELINE_DEFAULT_BRANCH;
  return onBranch({ branch: env.BUILDKITE_BRANCH, defaultBranch, previous: PARENT });
}

function onCircleCi(env: Environment): BaseHint {
  if (env.CIRCLE_TAG) return none('a tag');
  // CircleCI has the trigger only as a pipeline value, which the job has to hand over.
  const triggers = [env.CIRCLE_PIPELINE_TRIGGER_TYPE, env.CIRCLE_PIPELINE_TRIGGER_SOURCE];
  if (triggers.some((trigger) => trigger?.startsWith('schedule'))) return none('a scheduled run');
  return onBranch({ branch: env.CIRCLE_BRANCH, defaultBranch: undefined, previous: PARENT });
}

function onJenkins(env: Environment): BaseHint {
  // Jenkins merges the target into the head, so the parents' order says nothing; the merge base is right either way.
  if (env.CHANGE_ID) return mergeBase(env.CHANGE_TARGET);
  if (env.TAG_NAME) return none('a tag');
  const causes = `${env.BUILD_CAUSE},${env.ROOT_BUILD_CAUSE}`.split(',');
  const timers = [env.BUILD_CAUSE_TIMERTRIGGER, env.ROOT_BUILD_CAUSE_TIMERTRIGGER];
  if (causes.includes('TIMERTRIGGER') || timers.includes('true')) return none('a scheduled run');
  const branch = env.BRANCH_NAME || env.GIT_BRANCH?.replace(/^(refs\/remotes\/)?origin\//, '');
  return onBranch({
    branch,
    defaultBranch: env.BRANCH_IS_PRIMARY === 'true' ? branch : undefined,
    previous: commit(env.GIT_PREVIOUS_SUCCESSFUL_COMMIT, 'the last commit that built', PARENT),
  });
}

/** Compared with its own previous push, a feature branch would inherit whatever it broke earlier. */
function onBranch({ branch, defaultBranch, isProtected, previous }: BranchBuild): BaseHint {
  const target = queueTarget(branch);
  if (target) return mergeBase(target);
  if (isProtected || (branch && branch === defaultBranch)) return previous;
  // Without both names, only the history can show that HEAD is on the default branch.
  if (!branch || !defaultBranch) return { ...mergeBase(defaultBranch), ifHead: previous };
  return { ...mergeBase(defaultBranch), ifHead: previous.kind === 'parent' ? previous : 'none' };
}

/** GitHub's merge queue pushes a branch for each entry, which any CI system may build. */
function queueTarget(branch: string | undefined): string | undefined {
  return /^gh-readonly-queue\/(.+)\/pr-\d+-/.exec(branch ?? '')?.[1];
}

function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, '');
}

function commit(sha: string | undefined, source: string, otherwise: BaseHint): BaseHint {
  return isFullSha(sha) ? { kind: 'commit', sha, source, otherwise } : otherwise;
}

/** In a merge queue this is the target's own commit, not the entry ahead, which may itself be red. */
function mergeBase(branch: string | undefined, knownTip?: string): BranchHint {
  return { kind: 'branch', branch: branch || null, ifHead: 'none', ...(isFullSha(knownTip) && { knownTip }) };
}

function none(what: string): BaseHint {
  return { kind: 'none', reason: `${what} has no base; pass --base to name one` };
}
