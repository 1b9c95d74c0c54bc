import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../../shared/system/lifetime.js';
import { Api, ApiFailure } from './api.js';
import type { GitHubAccess } from './context.js';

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
