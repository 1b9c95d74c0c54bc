import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { withDeadline } from '../../shared/system/lifetime.js';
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

type Parameters = Record<string, string | number>;

interface ApiResponse {
  status?: number;
  headers?: Record<string, string | undefined>;
  data?: unknown;
}

const PAGE_SIZE = 100;
const MOST_PAGES = 50;
const SECONDARY_LIMIT_SECONDS = 60;

/** GitHub's REST API, with a deadline on each request. `{repo}` in a route is the repository's path. */
export class Api {
  private readonly octokit: Octokit;

  constructor(
    private readonly access: GitHubAccess,
    private readonly requestSeconds: number,
  ) {
    const quiet = (): void => {};
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    this.octokit = new Octokit({ auth: access.token, baseUrl: access.apiUrl, userAgent: 'gotriage', log });
  }

  async call<Data>(route: string, parameters: Parameters, signal: AbortSignal): Promise<Data> {
    return (await this.request(route, parameters, signal)).data as Data;
  }

  /** Whose token it is. That of a workflow or an app has no login. */
  ownLogin(signal: AbortSignal): Promise<string | undefined> {
    return this.call<{ login?: string }>('GET /user', {}, signal).then(
      ({ login }) => login,
      () => undefined,
    );
  }

  /**
   * Every row of a list, or a failure: a row that was not seen could be the one that matters. `key` names the rows
   * of an answer that also has a total. Octokit's own paging would lose that total, and the deadline.
   */
  async list<Row>(route: string, parameters: Parameters, signal: AbortSignal, key?: string): Promise<Row[]> {
    const rows: Row[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { data, headers } = await this.request(
        `GET ${route}`,
        { ...parameters, per_page: PAGE_SIZE, page },
        signal,
      );
      const body = data as Record<string, unknown> | null;
      const found = key ? body?.[key] : data;
      if (!Array.isArray(found)) throw new ApiFailure('GitHub answered with something other than a list');
      rows.push(...(found as Row[]));
      const total = key ? Number(body?.total_count) : 0;
      const seen = new Set(rows.map((row) => (row as { id?: unknown }).id)).size;
      if (headers?.link?.includes('rel="next"') || (seen < total && found.length === PAGE_SIZE)) continue;
      // A filtered query stops at 1,000 results.
      if (seen >= total && total < 1000) return rows;
      break;
    }
    throw new ApiFailure(`a list from GitHub (${route.split('/').at(-1)}) could not be read to its end`);
  }

  private request(route: string, parameters: Parameters, parent: AbortSignal): Promise<ApiResponse> {
    return withDeadline(parent, this.requestSeconds * 1000, async (signal) => {
      try {
        const path = route.replace('{repo}', `/repos/${this.access.repository}`);
        const answer = (await this.octokit.request(path, { ...parameters, request: { signal } })) as ApiResponse;
        // Octokit takes a body that was cut off for an empty one.
        signal.throwIfAborted();
        return answer;
      } catch (error) {
        throw signal.aborted ? new ApiFailure('GitHub did not answer in time') : failureOf(error);
      }
    });
  }
}

function failureOf(error: unknown): ApiFailure {
  const message = firstLine(messageOf(error)).replace(/ - https:\S+$/, '');
  const { status, headers = {} } = (error as { response?: ApiResponse }).response ?? {};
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

const REQUEST_SECONDS = 10;
const DEADLINE_MS = 45_000;
const LONGEST_WAIT_SECONDS = 10;

/** For a task that looks before each write, so that doing it twice is safe even if a write only seemed to fail. */
export function withOneRetry<Result>(
  access: GitHubAccess,
  parent: AbortSignal,
  task: (api: Api, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const api = new Api(access, REQUEST_SECONDS);
  return withDeadline(parent, DEADLINE_MS, async (signal) => {
    try {
      return await task(api, signal);
    } catch (error) {
      if (!(error instanceof ApiFailure) || error.retryAfter === null || !(error.retryAfter <= LONGEST_WAIT_SECONDS)) {
        throw error;
      }
      await sleep(error.retryAfter * 1000, undefined, { signal });
      return task(api, signal);
    }
  });
}
