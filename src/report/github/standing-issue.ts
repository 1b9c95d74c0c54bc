import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '../../shared/model/history.js';
import { lazy } from '../../shared/util/collections.js';
import { type Api, type Issue, runWithOneRetry } from './api.js';
import type { GitHubAccess } from './context.js';

export interface IssueEdit {
  body: string;
  /** One with the same key is made only once. */
  comment: { key: string; text: string } | null;
}

export interface IssueUpdate {
  title: string;
  /** Whether to open the issue if there is none. */
  mayOpen: boolean;
  startedAt: number;
  edit(body: string): Promise<IssueEdit>;
}

export const ISSUE_MARKER = '<!-- gotriage standing issue -->';

const MOST_LOOKS = 5;
const LONGEST_EDIT_MS = 2000;
const ACTIONS_BOT = 'github-actions[bot]';
const OUTSIDERS = ['NONE', 'CONTRIBUTOR', 'FIRST_TIMER', 'FIRST_TIME_CONTRIBUTOR', 'MANNEQUIN'];

/** Edits the standing issue, and returns where that is; null if there was nothing to write. */
export function updateIssue(update: IssueUpdate, access: GitHubAccess, parent: AbortSignal): Promise<string | null> {
  return runWithOneRetry(access, parent, (api) => write(update, api));
}

/**
 * GitHub cannot refuse an edit of a body that has changed since it was read, so of two jobs at once the later one wins.
 * Each therefore looks again, once an edit that began before its own must have ended, and repeats what was lost.
 */
async function write(update: IssueUpdate, api: Api): Promise<string | null> {
  const { title, mayOpen } = update;
  let readAt = performance.now();
  const issue = (await findIssue(title, api)) ?? (mayOpen ? await createIssue(title, api) : null);
  if (!issue || !(await editOnce(issue, update, api))) return null;
  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    await sleep(Math.min(performance.now() - readAt, LONGEST_EDIT_MS) * (1 + Math.random()));
    readAt = performance.now();
    // The edit is made, so a failure to look at it is no failure of the run's.
    const current = await api.rest.issues.get({ ...api.repo, issue_number: issue.number }).catch(() => null);
    if (!current?.data.body || !(await editOnce(current.data, update, api))) break;
  }
  return issue.html_url ?? `issue ${issue.number}`;
}

/** False if the body needed no change. Doing it twice is safe, even if a write that seemed to fail went through. */
async function editOnce(issue: Issue, update: IssueUpdate, api: Api): Promise<boolean> {
  const { issues } = api.rest;
  const target = { ...api.repo, issue_number: issue.number };
  const old = issue.body ?? '';
  const { body, comment } = await update.edit(old);
  // The comment goes first: once the body has a test, that test is no longer news.
  if (comment) {
    const mark = `<!-- gotriage run ${comment.key} -->`;
    const since = new Date(update.startedAt - DAY_MS).toISOString();
    const comments = await api.list('comments', (page) => issues.listComments({ ...target, ...page, since }));
    if (!comments.some((other) => other.body?.includes(mark))) {
      await issues.createComment({ ...target, body: `${mark}\n${comment.text}` });
    }
  }
  if (body === old) return false;
  await issues.update({ ...target, body });
  return true;
}

/**
 * Search is no help, since its index lags. A workflow's own token has opened most standing issues, and that bot's list
 * is short even among thousands of open issues.
 */
async function findIssue(title: string, api: Api): Promise<Issue | undefined> {
  const byWorkflow = api.isInWorkflow ? await findOldest(title, api, { creator: ACTIONS_BOT }) : undefined;
  return byWorkflow ?? findOldest(title, api, {});
}

/** Anyone can open an issue with our title. */
async function findOldest(title: string, api: Api, filter: { creator?: string }): Promise<Issue | undefined> {
  const issues = api.iterate('issues', (page) =>
    api.rest.issues.listForRepo({ ...page, ...filter, state: 'open', sort: 'created', direction: 'asc' }),
  );
  const ownLogin = lazy(() => api.fetchOwnLogin());
  for await (const issue of issues) {
    if (issue.pull_request || issue.title !== title) continue;
    const { user, author_association: association = '' } = issue;
    if (user?.type === 'Bot' || !OUTSIDERS.includes(association)) return issue;
    if (user?.login && issue.body?.includes(ISSUE_MARKER) && user.login === (await ownLogin())) return issue;
  }
  return undefined;
}

/** Two runs can create one at once; both then use the lower number. */
async function createIssue(title: string, api: Api): Promise<Issue> {
  const { data: created } = await api.rest.issues.create({ ...api.repo, title, body: ISSUE_MARKER });
  return (await findIssue(title, api)) ?? created;
}
