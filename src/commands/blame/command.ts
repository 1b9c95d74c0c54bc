import type { Invocation } from '../../cli/command-line.js';
import type { Tools } from '../../cli/setup.js';
import { resolveCommit, isAncestor, isShallow } from '../../git/commits.js';
import { type Repository } from '../../git/repository.js';
import { GitUnavailable } from '../../git/command.js';
import { commitUncommitted } from '../../git/make-commit.js';
import { listPackagesWithTests } from '../../go/packages.js';
import { EarlierRuns } from '../../history/store/earlier-runs.js';
import type { Settings } from '../../shared/model/settings.js';
import { UserError } from '../../shared/util/errors.js';
import { shortSha } from '../../shared/util/text.js';
import { publishResult, runInRevisions, setUpRepeating } from '../repeating.js';
import { blame } from './blame.js';
import { blameRequest } from './findings.js';
import { failuresOfAll } from './first-failures.js';
import { blameText, isAllTraced } from './printer.js';
import type { BlameReport, Culprit } from './culprit.js';

export async function blameCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const started = await setUpRepeating(invocation, tools);
  const { setup, command, change, listener } = started;
  const repository = await change.repository.catch((error: unknown) => {
    throw error instanceof GitUnavailable ? new UserError(`blame searches a git history, and ${error.message}`) : error;
  });
  const { head } = repository;
  const start = await commitUncommitted(change, setup.lifetime.signal);
  const isUncommitted = start !== head;
  const good = await resolveGoodCommit(setup.settings, { ...repository, head: start });
  if (isUncommitted) setup.terminal.note('the uncommitted changes count as the newest commit');
  const { options } = setup.settings;
  const earlierRuns = new EarlierRuns(options, setup.root, setup.warn);
  let tests = 0;
  const found = await runInRevisions(started, (context) =>
    blame({
      ...blameRequest(context, setup.project, options, earlierRuns),
      start,
      isUncommitted,
      good,
      findsHunks: true,
      async findFailures(runner) {
        const { packages } = await listPackagesWithTests(command, context.lifetime.signal);
        const first = await failuresOfAll(packages, runner, start, { ...context, listener, earlierRuns });
        tests = first.tests;
        return first.failing;
      },
    }),
  );
  const elapsed = (Date.now() - setup.startedAt) / 1000;
  const interrupted = setup.lifetime.stoppedBy;
  const report: BlameReport = {
    schemaVersion: 1,
    head: { sha: head, ...(isUncommitted && { uncommitted: true }) },
    tests,
    culprits: isUncommitted ? found.map((culprit) => markUncommitted(culprit, start)) : found,
    elapsed,
    interrupted,
  };
  return publishResult(setup, report, (masked) => blameText(masked, setup.terminal), isAllTraced(report));
}

/** `sha` is the commit that was made of the uncommitted changes. The user has no such commit, so nothing names it. */
function markUncommitted({ failingSince, ...culprit }: Culprit, sha: string): Culprit {
  const reason = culprit.reason.replaceAll(shortSha(sha), 'uncommitted');
  const own = {
    ...culprit,
    ...(failingSince && failingSince.sha !== sha && { failingSince }),
    candidates: culprit.candidates.filter((one) => one !== sha),
    commits: culprit.commits.filter((one) => one.sha !== sha),
  };
  if (culprit.commit === sha) {
    return { ...own, commit: null, uncommitted: true, reason: reason.replace('its parent', 'HEAD') };
  }
  return {
    ...own,
    reason: culprit.candidates.includes(sha) ? `${reason}; the uncommitted changes count as one of them` : reason,
  };
}

async function resolveGoodCommit({ options, origins }: Settings, repository: Repository): Promise<string | null> {
  if (options.good === null) return null;
  const sha = await resolveCommit(repository, options.good);
  if (sha === null) {
    const advice = isShallow(repository) ? '; this clone is shallow, so run git fetch --unshallow' : '';
    throw new UserError(`${origins.good}: "${options.good}" names no commit${advice}`);
  }
  if (await isAncestor(repository, repository.head, sha)) {
    throw new UserError(
      `${origins.good}: "${options.good}" is not older than HEAD; name a commit from before the failure`,
    );
  }
  return sha;
}
