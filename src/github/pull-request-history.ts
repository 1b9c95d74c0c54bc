import type { PullRequestHistory, WorkflowRun } from '../model/actions.js';
import { Api } from './api.js';
import type { GitHubAccess } from './context.js';

interface ListedRun {
  id: number;
  path?: string;
  event: string;
  head_sha: string;
  status: string;
  conclusion: string | null;
  pull_requests: { number: number; base?: { ref?: string } }[] | null;
}

interface ListedJob {
  name: string;
  conclusion: string | null;
  run_attempt?: number;
}

const REQUEST_SECONDS = 30;
const RETARGETS = ['base_ref_changed', 'automatic_base_change_succeeded'];

export function pullRequestHistory(access: GitHubAccess, pullRequest: number, gateJob: string): PullRequestHistory {
  const api = new Api(access, REQUEST_SECONDS);
  const { workflowFile } = access;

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
        const pullRequests = (run.pull_requests ?? []).map(({ number, base }) => ({
          number,
          baseRef: base?.ref ?? '',
        }));
        if (run.head_sha !== sha || run.event !== 'pull_request' || file !== workflowFile) continue;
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
