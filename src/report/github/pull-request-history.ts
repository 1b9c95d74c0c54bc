import type { RestEndpointMethodTypes } from '@octokit/rest';
import type { PullRequest, PullRequestHistory, WorkflowRun } from '../../shared/model/ci.js';
import { Api, ApiFailure } from './api.js';
import type { GitHubAccess } from './context.js';

type ListedRun = RestEndpointMethodTypes['actions']['getWorkflowRun']['response']['data'];
type ListedPullRequest = RestEndpointMethodTypes['pulls']['list']['response']['data'][number];

const REQUEST_SECONDS = 30;
/** A run can start some time after the event that caused it. */
const LAG_MS = 60 * 60 * 1000;
const RETARGETS = ['base_ref_changed', 'automatic_base_change_succeeded'];

export function pullRequestHistory(
  access: GitHubAccess,
  { number: pullRequest, headRef }: PullRequest,
  gateJob: string,
): PullRequestHistory {
  const { workflowFile, repository } = access;
  let ofBranch: Promise<ListedPullRequest[]> | undefined;

  /** A pull request from the same branch into another base may have caused the run, and have been closed since. */
  const listOthersOpen = async (run: ListedRun, api: Api): Promise<ListedPullRequest[]> => {
    const head = `${api.repo.owner}:${headRef}`;
    ofBranch ??= api.list('pulls', (page) => api.rest.pulls.list({ ...page, state: 'all', head }));
    const all = await ofBranch;
    if (!all.some(({ number }) => number === pullRequest)) {
      throw new ApiFailure('GitHub does not list the pull request among those of its branch');
    }
    const closedEarlier = (time?: string | null): boolean =>
      Date.parse(run.created_at) - Date.parse(time ?? '') > LAG_MS;
    return all.filter(({ number, closed_at: closedAt }) => number !== pullRequest && !closedEarlier(closedAt));
  };

  const fetchGateConclusions = async (run: ListedRun, api: Api): Promise<(string | null)[]> => {
    const jobs = await api.list('jobs', (page) =>
      api.rest.actions.listJobsForWorkflowRun({ ...page, run_id: run.id, filter: 'latest' }),
    );
    const gates = jobs.filter(({ name }) => name === gateJob);
    const newest = Math.max(...gates.map((job) => job.run_attempt ?? 1));
    return gates.filter((job) => (job.run_attempt ?? 1) === newest).map(({ conclusion }) => conclusion);
  };

  return {
    async wasRetargeted(signal) {
      const api = new Api(access, REQUEST_SECONDS, signal);
      const events = await api.list('events', (page) =>
        api.rest.issues.listEvents({ ...page, issue_number: pullRequest }),
      );
      return events.some(({ event }) => RETARGETS.includes(event));
    },

    async runsOn(sha, signal) {
      const query = { workflow_id: workflowFile, head_sha: sha, event: 'pull_request' };
      const api = new Api(access, REQUEST_SECONDS, signal);
      const listed = await api.list('workflow_runs', (page) =>
        api.rest.actions.listWorkflowRuns({ ...page, ...query }),
      );
      const runs: WorkflowRun[] = [];
      for (const run of listed) {
        // The filters are checked again, since a run of something else must never vouch for this commit.
        const file = run.path?.replace(/@.*/, '').split('/').at(-1) ?? workflowFile;
        if (run.head_sha !== sha || run.event !== 'pull_request' || file !== workflowFile) continue;
        // Another branch, or a fork, can be at the same commit.
        const origin = run.head_repository?.full_name?.toLowerCase();
        if (run.head_branch !== headRef || origin !== repository.toLowerCase()) continue;
        // GitHub names those that are open now and match the run's head, whichever caused it.
        const pullRequests = [...(run.pull_requests ?? []), ...(await listOthersOpen(run, api))].map(
          ({ number, base }) => ({ number, baseRef: base?.ref ?? '' }),
        );
        const isOwn = pullRequests.some(({ number }) => number === pullRequest);
        runs.push({
          status: run.status ?? '',
          conclusion: run.conclusion,
          pullRequests,
          gateConclusions: isOwn ? await fetchGateConclusions(run, api) : [],
        });
      }
      return runs;
    },
  };
}
