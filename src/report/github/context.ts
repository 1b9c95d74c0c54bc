import type { ActionsContext } from '../../shared/model/ci.js';
import type { Environment } from '../../shared/model/settings.js';
import { readIfPresent } from '../../shared/system/files.js';

/** How to reach the API, and which run is speaking. Text that the environment leaves out is empty. */
export interface GitHubAccess {
  apiUrl: string;
  token: string;
  /** "owner/name". */
  repository: string;
  runUrl: string | null;
  /** A later run has a higher one; 0 if unknown. */
  runId: number;
  /** Names this attempt of this job. */
  runMark: string;
  /** Such as "ci.yml". */
  workflowFile: string;
}

/** Tests get neither the tokens nor the files through which a step commands the runner. */
export const RUNNER_VARIABLES = [
  'GITHUB_TOKEN',
  'GH_TOKEN',
  'GITHUB_OUTPUT',
  'GITHUB_ENV',
  'GITHUB_PATH',
  'GITHUB_STATE',
  'GITHUB_STEP_SUMMARY',
  'ACTIONS_RUNTIME_TOKEN',
  'ACTIONS_ID_TOKEN_REQUEST_TOKEN',
  'ACTIONS_ID_TOKEN_REQUEST_URL',
];

/** Null outside GitHub Actions. */
export function readActionsContext(env: Environment): ActionsContext | null {
  if (env.GITHUB_ACTIONS !== 'true') return null;
  const payload = readPayload(env.GITHUB_EVENT_PATH ?? '');
  const field = (path: string): string => {
    const value = path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null)?.[key], payload);
    return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
  };
  const event = env.GITHUB_EVENT_NAME ?? '';
  const origin = field('pull_request.head.repo.full_name');
  const pullRequest = {
    number: Number(field('pull_request.number') || field('number')),
    headSha: field('pull_request.head.sha'),
    headRef: field('pull_request.head.ref') || (env.GITHUB_HEAD_REF ?? ''),
    baseRef: field('pull_request.base.ref') || (env.GITHUB_BASE_REF ?? ''),
    baseSha: field('pull_request.base.sha'),
    fromFork: origin.toLowerCase() !== env.GITHUB_REPOSITORY?.toLowerCase(),
  };
  return {
    event,
    ref: env.GITHUB_REF ?? field('ref'),
    isRefProtected: env.GITHUB_REF_PROTECTED === 'true',
    sha: env.GITHUB_SHA ?? '',
    pullRequest: event.startsWith('pull_request') ? pullRequest : null,
    push: { before: field('before'), forced: field('forced') === 'true' },
    mergeGroup: { baseRef: field('merge_group.base_ref') },
    defaultBranch: field('repository.default_branch'),
  };
}

export function readAccess(env: Environment): GitHubAccess {
  const { GITHUB_REPOSITORY: repository = '', GITHUB_RUN_ID: run } = env;
  return {
    apiUrl: (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/$/, ''),
    token: env.GITHUB_TOKEN || env.GH_TOKEN || '',
    repository,
    runUrl: run ? `${env.GITHUB_SERVER_URL || 'https://github.com'}/${repository}/actions/runs/${run}` : null,
    runId: Number(run) || 0,
    runMark: run ? `${run} ${env.GITHUB_RUN_ATTEMPT} ${env.GITHUB_JOB}` : '',
    workflowFile: /\.github\/workflows\/([^/@]+)/.exec(env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? '',
  };
}

/** Why the API cannot be called, if so. */
export function missingAccess({ token, repository }: GitHubAccess): string | null {
  if (!token) return 'GITHUB_TOKEN is not set; pass it to the step with env';
  return /^[\w.-]+\/[\w.-]+$/.test(repository) ? null : 'GITHUB_REPOSITORY is not set to owner/name';
}

/** Without its payload an event still has a base, found from the branches. */
function readPayload(file: string): unknown {
  try {
    return JSON.parse(readIfPresent(file) ?? '');
  } catch {
    return null;
  }
}
