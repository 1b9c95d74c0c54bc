import type { ActionsContext } from '../../shared/model/ci.js';
import type { Report } from '../../shared/model/report.js';
import { wasExcused } from '../../shared/model/verdict.js';
import { messageOf } from '../../shared/util/errors.js';
import type { Destination } from '../destination.js';
import { annotations } from '../formats/annotations.js';
import { markdownReport } from '../formats/markdown.js';
import { missingAccess, readAccess, readActionsContext } from './context.js';
import { writeStepOutputs, writeStepSummary } from './step-files.js';

/** Nothing here changes the verdict or the exit code. */
export async function publishToGitHub(report: Report, destination: Destination): Promise<void> {
  const {
    terminal,
    settings: { options },
    warn,
  } = destination;
  const actions = readActionsContext(process.env);
  const attempt = (step: () => unknown, consequence: string = ''): Promise<unknown> =>
    Promise.resolve()
      .then(step)
      .catch((error: unknown) => warn(consequence + messageOf(error)));
  if (actions) await attempt(() => writeStepOutputs(process.env, outputsOf(report)));
  if (actions && options.annotations) {
    terminal.write(
      annotations(report)
        .map((line) => `${line}\n`)
        .join(''),
    );
    await attempt(() => writeStepSummary(process.env, markdownReport(report)));
  }
  if (options.comment) {
    await attempt(() => commentOnPullRequest(report, actions, destination), 'the comment was not written: ');
  }
  const { issue: title } = destination.uploads;
  const fromFork = Boolean(actions?.pullRequest?.number && actions.pullRequest.fromFork);
  if (title !== false) {
    await attempt(() => keepIssue(title, report, fromFork, destination), 'the standing issue was not updated: ');
  }
}

function outputsOf({ verdict, reason, base, counts, findings }: Report): Record<string, string | number> {
  const having = (colour: string): number => findings.filter((finding) => finding.colour === colour).length;
  return { verdict, reason, base: base?.sha ?? '', tests: counts.tests, red: having('red'), excused: having('green') };
}

/** A run that excused nothing can still show that a test has recovered. A leg leaves the issue to `merge`. */
async function keepIssue(title: string, report: Report, fromFork: boolean, destination: Destination): Promise<void> {
  const { terminal, lifetime, readHistory } = destination;
  const hasExcused = report.findings.some(wasExcused);
  const hasSamples = report.packages.some(({ cached, outcome }) => !cached && outcome !== 'skip');
  const access = readAccess(process.env);
  const missing = fromFork ? 'a pull request from a fork has a read-only token' : missingAccess(access);
  if (report.interrupted || (!hasExcused && (!hasSamples || report.leg || missing))) return;
  if (report.leg) return terminal.note('a leg leaves the standing issue to gotriage merge --issue');
  if (missing) throw new Error(missing);
  const { updateStandingIssue } = await import('./update-issue.js');
  const place = await updateStandingIssue({ title, report, readHistory }, access, lifetime.signal);
  if (place) terminal.note(`recorded on ${place}`);
}

/** One workflow serves pushes and merge queues too, so an event with no pull request is not worth a word. */
async function commentOnPullRequest(
  report: Report,
  actions: ActionsContext | null,
  { terminal, lifetime, settings }: Destination,
): Promise<void> {
  if (!actions && settings.sources.comment === 'flag') throw new Error('this is not a run of GitHub Actions');
  if (!actions?.pullRequest || report.interrupted) return;
  if (report.leg) return terminal.note('a leg leaves the comment to gotriage merge --comment');
  const { number, fromFork } = actions.pullRequest;
  const access = readAccess(process.env);
  if (!number) throw new Error("the event's payload does not name the pull request");
  if (fromFork && actions.event !== 'pull_request_target') {
    if (report.verdict === 'green' && report.findings.length === 0) return;
    throw new Error("a pull request from a fork has a read-only token; the step's summary has the same text");
  }
  const missing = missingAccess(access);
  if (missing) throw new Error(missing);
  const { keepComment } = await import('./pull-request-comment.js');
  const result = await keepComment(report, number, access, lifetime.signal);
  if (result !== 'untouched') terminal.note(`${result} the comment on pull request ${number}`);
}
