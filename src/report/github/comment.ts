import { missingAccess, readAccess } from './context.js';
import type { ActionsContext } from '../../shared/model/actions.js';
import type { Report } from '../../shared/model/report.js';
import type { Destination } from '../destination.js';

/** One workflow serves pushes and merge queues too, so an event with no pull request is not worth a word. */
export async function commentOnPullRequest(
  report: Report,
  actions: ActionsContext | null,
  { terminal, lifetime, settings }: Destination,
): Promise<void> {
  if (!actions && settings.sources.comment === 'flag') throw new Error('this is not a run of GitHub Actions');
  if (!actions?.pullRequest || report.interrupted) return;
  if (report.leg) return terminal.note('a leg leaves the comment to gotriage merge --comment');
  const [{ number, fromFork }, access] = [actions.pullRequest, readAccess(process.env)];
  if (!number) throw new Error("the event's payload does not name the pull request");
  if (fromFork && actions.event !== 'pull_request_target') {
    if (report.verdict === 'green' && report.findings.length === 0) return;
    throw new Error("a pull request from a fork has a read-only token; the step's summary has the same text");
  }
  const obstacle = missingAccess(access);
  if (obstacle) throw new Error(obstacle);
  const { keepComment } = await import('./pull-request-comment.js');
  const result = await keepComment(report, number, access, lifetime.signal);
  if (result !== 'untouched') terminal.note(`${result} the comment on pull request ${number}`);
}
