import type { Invocation } from '../../cli/command-line.js';
import type { Tools } from '../../cli/setup.js';
import { resolveCommit, isAncestor, isShallow } from '../../git/commits.js';
import { type Repository } from '../../git/repository.js';
import { GitUnavailable } from '../../git/command.js';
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
import type { BlameReport } from './culprit.js';

export async function blameCommand(invocation: Invocation, tools: Tools): Promise<number> {
  const started = await setUpRepeating(invocation, tools);
  const { setup, command, change, listener } = started;
  const repository = await change.repository.catch((error: unknown) => {
    throw error instanceof GitUnavailable ? new UserError(`blame searches a git history, and ${error.message}`) : error;
  });
  const { head } = repository;
  const [good, edits] = await Promise.all([
    resolveGoodCommit(setup.settings, repository),
    change.meaningfulFiles(head),
  ]);
  if (edits.length > 0) setup.terminal.note(`uncommitted changes are left out: this tests HEAD, ${shortSha(head)}`);
  const { options } = setup.settings;
  const earlierRuns = new EarlierRuns(options, setup.root, setup.warn);
  let tests = 0;
  const culprits = await runInRevisions(started, (context) =>
    blame({
      ...blameRequest(context, setup.project, options, earlierRuns),
      start: head,
      good,
      async findFailures(runner) {
        const { packages } = await listPackagesWithTests(command, context.lifetime.signal);
        const found = await failuresOfAll(packages, runner, head, { ...context, listener, earlierRuns });
        tests = found.tests;
        return found.failing;
      },
    }),
  );
  const elapsed = (Date.now() - setup.startedAt) / 1000;
  const interrupted = setup.lifetime.stoppedBy;
  const report: BlameReport = { schemaVersion: 1, head: { sha: head }, tests, culprits, elapsed, interrupted };
  return publishResult(setup, report, blameText(report, setup.terminal), isAllTraced(report));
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
