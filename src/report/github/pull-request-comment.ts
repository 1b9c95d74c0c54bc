import type { Report } from '../../shared/model/report.js';
import { digest } from '../../shared/system/digest.js';
import { lazy } from '../../shared/util/collections.js';
import { pullRequestComment } from '../formats/markdown.js';
import { type Api, withOneRetry } from './api.js';
import type { GitHubAccess } from './context.js';

interface Comment {
  id: number;
  body?: string | null;
  user?: { login?: string; type?: string } | null;
}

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
  const route = `{repo}/issues/${pullRequest}/comments`;
  return withOneRetry(access, parent, async (api, signal) => {
    const own = await findOwn(await api.list<Comment>(route, {}, signal), marker, api, signal);
    if (!own) {
      if (report.verdict === 'green' && report.findings.length === 0) return 'untouched';
      await api.call(`POST ${route}`, { body }, signal);
      return 'created';
    }
    // A slow or repeated run of an earlier commit must not replace the verdict of a later one.
    const isLater = access.runId > 0 && parseInt(own.body?.slice(marker.length) ?? '') > access.runId;
    if (isLater || own.body === body) return 'untouched';
    await api.call(`PATCH {repo}/issues/comments/${Number(own.id)}`, { body }, signal);
    return 'edited';
  });
}

/** Anyone can quote the marker. */
async function findOwn(
  comments: Comment[],
  marker: string,
  api: Api,
  signal: AbortSignal,
): Promise<Comment | undefined> {
  const ownLogin = lazy(() => api.ownLogin(signal));
  for (const comment of comments.filter(({ body }) => body?.startsWith(marker))) {
    const { type, login } = comment.user ?? {};
    if (type === 'Bot' || (login !== undefined && login === (await ownLogin()))) return comment;
  }
  return undefined;
}
