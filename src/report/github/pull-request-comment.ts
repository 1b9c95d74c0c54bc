import type { Report } from '../../shared/model/report.js';
import { digest } from '../../shared/system/digest.js';
import { lazy } from '../../shared/util/collections.js';
import { pullRequestComment } from '../formats/markdown.js';
import { type Api, type Comment, runWithOneRetry } from './api.js';
import type { GitHubAccess } from './context.js';

export type CommentResult = 'created' | 'edited' | 'untouched';

/** Makes the pull request's one comment say what this report does. It looks before it writes, so it can be repeated. */
export function keepComment(
  report: Report,
  pullRequest: number,
  access: GitHubAccess,
  parent: AbortSignal,
): Promise<CommentResult> {
  // A labelled job that comments by itself must not hide what another found.
  const label = report.labels ? undefined : report.label;
  const marker = `<!-- gotriage comment${label === undefined ? '' : ` ${digest(label)}`}; run `;
  const body = `${marker}${access.runId} -->\n${pullRequestComment(report, access.runUrl)}`;
  return runWithOneRetry(access, parent, async (api) => {
    const { issues } = api.rest;
    const comments = await api.list('comments', (page) => issues.listComments({ ...page, issue_number: pullRequest }));
    const own = await findOwn(comments, marker, api);
    if (!own) {
      if (report.verdict === 'green' && report.findings.length === 0) return 'untouched';
      await issues.createComment({ ...api.repo, issue_number: pullRequest, body });
      return 'created';
    }
    // A slow or repeated run of an earlier commit must not replace the verdict of a later one.
    const isLater = access.runId > 0 && parseInt(own.body?.slice(marker.length) ?? '') > access.runId;
    if (isLater || own.body === body) return 'untouched';
    await issues.updateComment({ ...api.repo, comment_id: own.id, body });
    return 'edited';
  });
}

/** Anyone can quote the marker. */
async function findOwn(comments: Comment[], marker: string, api: Api): Promise<Comment | undefined> {
  const ownLogin = lazy(() => api.fetchOwnLogin());
  for (const comment of comments.filter(({ body }) => body?.startsWith(marker))) {
    const { type, login } = comment.user ?? {};
    if (type === 'Bot' || (login !== undefined && login === (await ownLogin()))) return comment;
  }
  return undefined;
}
