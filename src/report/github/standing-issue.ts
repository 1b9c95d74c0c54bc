import { DAY_MS } from '../../shared/model/history.js';
import { lazy } from '../../shared/util/collections.js';
import { type Api, withOneRetry } from './api.js';
import type { GitHubAccess } from './context.js';

interface Issue {
  number: number;
  title?: string;
  body?: string | null;
  html_url?: string;
  pull_request?: unknown;
  user?: { login?: string; type?: string } | null;
  author_association?: string;
}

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

const OUTSIDERS = ['NONE', 'CONTRIBUTOR', 'FIRST_TIMER', 'FIRST_TIME_CONTRIBUTOR', 'MANNEQUIN'];

/** Edits the standing issue, and returns where that is; null if there was nothing to write. */
export function updateIssue(update: IssueUpdate, access: GitHubAccess, parent: AbortSignal): Promise<string | null> {
  return withOneRetry(access, parent, (api, signal) => write(update, api, signal));
}

/** It looks before each write, so doing it twice is safe even if a write that seemed to fail went through. */
async function write(update: IssueUpdate, api: Api, signal: AbortSignal): Promise<string | null> {
  const { title, mayOpen, startedAt } = update;
  const issue = (await findIssue(title, api, signal)) ?? (mayOpen ? await createIssue(title, api, signal) : null);
  if (!issue) return null;
  const route = `{repo}/issues/${Number(issue.number)}`;
  const old = issue.body ?? '';
  const { body, comment } = await update.edit(old);
  // The comment goes first: once the body has a test, that test is no longer news.
  if (comment) {
    const mark = `<!-- gotriage run ${comment.key} -->`;
    const since = new Date(startedAt - DAY_MS).toISOString();
    const comments = await api.list<Pick<Issue, 'body'>>(`${route}/comments`, { since }, signal);
    if (!comments.some((other) => other.body?.includes(mark))) {
      await api.call(`POST ${route}/comments`, { body: `${mark}\n${comment.text}` }, signal);
    }
  }
  if (body === old) return null;
  await api.call(`PATCH ${route}`, { body }, signal);
  return issue.html_url ?? `issue ${issue.number}`;
}

/** Anyone can open an issue with our title. Search is no help, since its index lags. */
async function findIssue(title: string, api: Api, signal: AbortSignal): Promise<Issue | undefined> {
  const issues = await api.list<Issue>('{repo}/issues', { state: 'open', sort: 'created', direction: 'asc' }, signal);
  const ownLogin = lazy(() => api.ownLogin(signal));
  for (const issue of issues
    .filter((row) => !row.pull_request && row.title === title)
    .sort((a, b) => a.number - b.number)) {
    const { user, author_association: association = '' } = issue;
    if (user?.type === 'Bot' || !OUTSIDERS.includes(association)) return issue;
    if (user?.login && issue.body?.includes(ISSUE_MARKER) && user.login === (await ownLogin())) return issue;
  }
  return undefined;
}

/** Two runs can create one at once; both then use the lower number. */
async function createIssue(title: string, api: Api, signal: AbortSignal): Promise<Issue> {
  const created = await api.call<Issue>('POST {repo}/issues', { title, body: ISSUE_MARKER }, signal);
  return (await findIssue(title, api, signal)) ?? created;
}
