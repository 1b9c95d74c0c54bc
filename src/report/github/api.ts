import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit, type RestEndpointMethodTypes } from '@octokit/rest';
import { runWithDeadline } from '../../shared/system/lifetime.js';
import { fetchViaProxy } from '../../shared/system/proxy.js';
import { messageOf } from '../../shared/util/errors.js';
import { firstLine } from '../../shared/util/text.js';
import type { GitHubAccess } from './context.js';

/** `retryAfter` is in seconds; it is null when asking again would not help, or could do a thing twice. */
export class ApiFailure extends Error {
  constructor(
    message: string,
    readonly retryAfter: number | null = null,
  ) {
    super(message);
  }
}

export type Issue = RestEndpointMethodTypes['issues']['get']['response']['data'];
export type Comment = RestEndpointMethodTypes['issues']['getComment']['response']['data'];

/** What Octokit's errors carry. */
interface Refusal {
  response?: { status?: number; headers?: Record<string, string | undefined> };
}

interface Paging {
  per_page: number;
  page: number;
}

/** The last two come in an object, under that name and with their total. */
type ListName = 'issues' | 'comments' | 'events' | 'pulls' | 'jobs' | 'workflow_runs';
type Listing<Row> = Row[] | { total_count: number; jobs?: Row[]; workflow_runs?: Row[] };
type PageFetcher<Row> = (page: Paging & Api['repo']) => Promise<{ data: Listing<Row>; headers: { link?: string } }>;

const PAGE_SIZE = 100;
const MOST_PAGES = 50;
const SECONDARY_LIMIT_SECONDS = 60;
const REQUEST_SECONDS = 10;
const DEADLINE_MS = 45_000;
const LONGEST_WAIT_SECONDS = 10;

/** Octokit's methods, with a deadline on each request. Whatever goes wrong in one is an ApiFailure. */
export class Api {
  readonly rest: Octokit['rest'];
  /** The parameters that name the repository. */
  readonly repo: { owner: string; repo: string };
  readonly isInWorkflow: boolean;

  constructor({ token, apiUrl, repository, runId }: GitHubAccess, requestSeconds: number, parent: AbortSignal) {
    const quiet = (): void => {};
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    const octokit = new Octokit({ auth: token, baseUrl: apiUrl, userAgent: 'gotriage', log });
    octokit.hook.wrap('request', (request, options) =>
      runWithDeadline(parent, requestSeconds * 1000, async (signal) => {
        try {
          // The inner hooks are bound to this very object, so a copy would not reach them.
          options.request = { ...options.request, signal, fetch: fetchViaProxy };
          const answer = await request(options);
          // Octokit takes a body that was cut off for an empty one.
          signal.throwIfAborted();
          return answer;
        } catch (error) {
          throw signal.aborted ? new ApiFailure('GitHub did not answer in time') : toApiFailure(error);
        }
      }),
    );
    const [owner = '', repo = ''] = repository.split('/');
    this.rest = octokit.rest;
    this.repo = { owner, repo };
    this.isInWorkflow = runId > 0;
  }

  /** Whose token it is. That of a workflow or an app has no login. */
  async fetchOwnLogin(): Promise<string | undefined> {
    try {
      return (await this.rest.users.getAuthenticated()).data.login;
    } catch {
      return undefined;
    }
  }

  /** Every row of a list, or a failure: a row that was not seen could be the one that matters. */
  async list<Row extends { id?: unknown }>(what: ListName, fetchPage: PageFetcher<Row>): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const row of this.iterate(what, fetchPage)) rows.push(row);
    return rows;
  }

  /**
   * Fetches a page only when its rows are wanted. Octokit's own paging takes an empty or a 409 answer for the end of the
   * list, and does not compare the rows with their total.
   */
  async *iterate<Row extends { id?: unknown }>(what: ListName, fetchPage: PageFetcher<Row>): AsyncGenerator<Row> {
    const seen = new Set<unknown>();
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { data, headers } = await fetchPage({ ...this.repo, per_page: PAGE_SIZE, page });
      const { found, total } = readPage(data, what);
      yield* found;
      for (const { id } of found) seen.add(id);
      if (headers.link?.includes('rel="next"') || (seen.size < total && found.length === PAGE_SIZE)) continue;
      // A filtered query stops at 1,000 results.
      if (seen.size >= total && total < 1000) return;
      break;
    }
    throw new ApiFailure(`a list from GitHub (${what.replace('workflow_', '')}) could not be read to its end`);
  }
}

/** A proxy can answer with anything, whatever the types say. */
function readPage<Row>(data: Listing<Row>, name: ListName): { found: Row[]; total: number } {
  const hasTotal = name === 'jobs' || name === 'workflow_runs';
  if (!hasTotal && Array.isArray(data)) return { found: data, total: 0 };
  if (hasTotal && !Array.isArray(data) && Array.isArray(data?.[name])) {
    return { found: data[name], total: data.total_count };
  }
  throw new ApiFailure('GitHub answered with something other than a list');
}

function toApiFailure(error: unknown): ApiFailure {
  const message = firstLine(messageOf(error)).replace(/ - https:\S+$/, '');
  const { status, headers = {} } = (error as Refusal).response ?? {};
  if (status === undefined) return new ApiFailure(`GitHub could not be reached (${message})`, 1);
  if (status >= 500) return new ApiFailure(`GitHub answered ${status}`, 1);
  if (status === 410) return new ApiFailure('issues are disabled in this repository');
  const spent = headers['x-ratelimit-remaining'] === '0';
  // Only its words tell a secondary limit that has no retry-after from a missing permission. Both are warnings.
  if (status === 429 || (status === 403 && (spent || headers['retry-after'] || /rate limit/i.test(message)))) {
    return new ApiFailure(
      "GitHub's rate limit was reached",
      spent ? null : Number(headers['retry-after'] ?? SECONDARY_LIMIT_SECONDS),
    );
  }
  return new ApiFailure(
    `GitHub answered ${status} (${message})${status === 403 ? "; check the job's permissions" : ''}`,
  );
}

/** For a task that looks before each write, so that doing it twice is safe even if a write only seemed to fail. */
export function runWithOneRetry<Result>(
  access: GitHubAccess,
  parent: AbortSignal,
  task: (api: Api) => Promise<Result>,
): Promise<Result> {
  return runWithDeadline(parent, DEADLINE_MS, async (signal) => {
    const api = new Api(access, REQUEST_SECONDS, signal);
    try {
      return await task(api);
    } catch (error) {
      if (!(error instanceof ApiFailure) || error.retryAfter === null || !(error.retryAfter <= LONGEST_WAIT_SECONDS)) {
        throw error;
      }
      await sleep(error.retryAfter * 1000, undefined, { signal });
      return task(api);
    }
  });
}
