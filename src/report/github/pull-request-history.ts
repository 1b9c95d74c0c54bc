import type { PullRequest, PullRequestHistory, WorkflowRun } from '../../shared/model/ci.js';
import { Api, ApiFailure } from './api.js';
import type { GitHubAccess } from './context.js';

interface ListedRun {
  id: number;
  path?: string;
  event: string;
  head_sha: string;
  head_branch: string | null;
  head_repository?: { full_name?: string } | null;
  created_at: string;
  status: string;
  conclusion: string | null;
  /** Those that are open now and match its head, whichever caused it. */
  pull_requests: ListedPullRequest[] | null;
}

interface ListedPullRequest {
  number: number;
  base?: { ref?: string };
  closed_at?: string | null;
}

interface ListedJob {
  name: string;
  conclusion: string | null;
  run_attempt?: number;
}

const REQUEST_SECONDS = 30;
/** A run can start some time after the event that caused it. */
const LAG_MS = 60 * 60 * 1000;
const RETARGETS = ['base_ref_changed', 'automatic_base_change_succeeded'];

export function pullRequestHistory(
  access: GitHubAccess,
  { number: pullRequest, headRef }: PullRequest,
  gateJob: string,
): PullRequestHistory {
  const api = new Api(access, REQUEST_SECONDS);
  const { workflowFile, repository } = access;
  let ofBranch: Promise<ListedPullRequest[]> | undefined;

  /** A pull request from the same branch into another base may have caused the run, and have been closed since. */
  const othersOpenAt = async (run: ListedRun, signal: AbortSignal): Promise<ListedPullRequest[]> => {
    ofBranch ??= api.list('{repo}/pulls', { state: 'all', head: `${repository.split('/')[0]}:${headRef}` }, signal);
    const all = await ofBranch;
    if (!all.some(({ number }) => number === pullRequest)) {
      throw new ApiFailure('GitHub does not list the pull request among those of its branch');
    }
    const closedEarlier = (time?: string | null): boolean =>
      Date.parse(run.created_at) - Date.parse(time ?? '') > LAG_MS;
    return all.filter(({ number, closed_at: closedAt }) => number !== pullRequest && !closedEarlier(closedAt));
  };

  const gateConclusions = async (run: ListedRun, signal: AbortSignal): Promise<(string | null)[]> => {
    const jobs = await api.list<ListedJob>(
      `{repo}/actions/runs/${Number(run.id)}/jobs`,
      { filter: 'latest' },
      signal,
      'jobs',
    );
    const gates = jobs.filter(({ name }) => name === gateJob);
    const newest = Math.max(...gates.map((job) => job.run_attempt ?? 1));
    return gates.filter((job) => (job.run_attempt ?? 1) === newest).map(({ conclusion }) => conclusion);
  };

  return {
    async wasRetargeted(signal) {
      const events = await api.list<{ event: string }>(`{repo}/issues/${pullRequest}/events`, {}, signal);
      return events.some(({ event }) => RETARGETS.includes(event));
    },

    async runsOn(sha, signal) {
      const query = { workflow_id: workflowFile, head_sha: sha, event: 'pull_request' };
      const listed = await api.list<ListedRun>(
        '{repo}/actions/workflows/{workflow_id}/runs',
        query,
        signal,
        'workflow_runs',
      );
      const runs: WorkflowRun[] = [];
      for (const run of listed) {
        // The filters are checked again, since a run of something else must never vouch for this commit.
        const file = run.path?.replace(/@.*/, '').split('/').at(-1) ?? workflowFile;
        if (run.head_sha !== sha || run.event !== 'pull_request' || file !== workflowFile) continue;
        // Another branch, or a fork, can be at the same commit.
        const origin = run.head_repository?.full_name?.toLowerCase();
        if (run.head_branch !== headRef || origin !== repository.toLowerCase()) continue;
        const pullRequests = [...(run.pull_requests ?? []), ...(await othersOpenAt(run, signal))].map(
          ({ number, base }) => ({ number, baseRef: base?.ref ?? '' }),
        );
        const isOwn = pullRequests.some(({ number }) => number === pullRequest);
        runs.push({
          status: run.status,
          conclusion: run.conclusion,
          pullRequests,
          gateConclusions: isOwn ? await gateConclusions(run, signal) : [],
        });
      }
      return runs;
    },
  };
}
