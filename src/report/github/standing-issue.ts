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

const ACTIONS_BOT = 'github-actions[bot]';
const OUTSIDERS = ['NONE', 'CONTRIBUTOR', 'FIRST_TIMER', 'FIRST_TIME_CONTRIBUTOR', 'MANNEQUIN'];

/** Edits the standing issue, and returns where that is; null if there was nothing to write. */
export function updateIssue(update: IssueUpdate, access: GitHubAccess, parent: AbortSignal): Promise<string | null> {
  return runWithOneRetry(access, parent, (api) => write(update, api));
}

/** It looks before each write, so doing it twice is safe even if a write that seemed to fail went through. */
async function write(update: IssueUpdate, api: Api): Promise<string | null> {
  const { title, mayOpen, startedAt } = update;
  const issue = (await findIssue(title, api)) ?? (mayOpen ? await createIssue(title, api) : null);
  if (!issue) return null;
  const { issues } = api.rest;
  const target = { ...api.repo, issue_number: issue.number };
  const old = issue.body ?? '';
  const { body, comment } = await update.edit(old);
  // The comment goes first: once the body has a test, that test is no longer news.
  if (comment) {
    const mark = `<!-- gotriage run ${comment.key} -->`;
    const since = new Date(startedAt - DAY_MS).toISOString();
    const comments = await api.list('comments', (page) => issues.listComments({ ...target, ...page, since }));
    if (!comments.some((other) => other.body?.includes(mark))) {
      await issues.createComment({ ...target, body: `${mark}\n${comment.text}` });
    }
  }
  if (body === old) return null;
  await issues.update({ ...target, body });
  return issue.html_url ?? `issue ${issue.number}`;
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
