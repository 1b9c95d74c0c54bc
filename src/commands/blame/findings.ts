import type { Job } from '../../go/arguments.js';
import { listJob, testedPackage } from '../../go/packages.js';
import type { Finding, Report } from '../../shared/model/report.js';
import { blame, type BlameRequest } from './blame.js';
import type { CommitRunner } from './commit-runner.js';
import { type FailingPackage, failuresOfSome } from './first-failures.js';
import { loadReachingFiles } from '../../select/find-reaching.js';
import { projectAt } from '../../select/project.js';
import { groupBy } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { isInCi } from '../../cli/environment.js';
import { knownOf } from '../annotate/known.js';
import { inRevisions, type RevisionContext, type Started } from '../repeating.js';
import type { Setup } from '../../cli/setup.js';

/** What `gotriage blame` and --blame ask alike. */
export function blameRequest(
  setup: Setup,
  context: RevisionContext,
): Omit<BlameRequest, 'start' | 'good' | 'findFailures'> {
  const { root, cwd, settings } = setup;
  return {
    ...context,
    mayFetch: isInCi(),
    budget: settings.options['blame-budget'],
    loadReaching: () => loadReachingFiles(projectAt(root, cwd, settings), context.command, context.lifetime.signal),
    knownOf: (name) => knownOf(setup, name),
  };
}

/** Gives inherited findings the commit at which they began. A search that fails changes no verdict. */
export async function withCulprits(
  { findings, base }: Pick<Report, 'findings' | 'base'>,
  setup: Setup,
  started: Started,
  jobs: Job[],
): Promise<Finding[]> {
  const inherited = findings.filter(({ verdict, test }) => verdict === 'inherited' && test !== null);
  if (inherited.length === 0 || !base || setup.lifetime.signal.aborted) return findings;
  // In a run's log, only the outcome earns a line.
  const listener: Started['listener'] = (event) => event.type === 'phaseStarted' && started.listener(event);
  const culprits = await inRevisions(setup, { ...started, listener }, (context) =>
    blame({
      ...blameRequest(setup, context),
      start: base.sha,
      good: null,
      findFailures(runner, startClock) {
        startClock();
        return failuresAt(base.sha, inherited, jobs, runner, {
          signal: context.lifetime.signal,
          startedAt: setup.startedAt,
        });
      },
    }),
  ).catch((error: unknown) => {
    if (error instanceof UserError) setup.warn(`--blame could not search: ${error.message}`);
    else if (!setup.lifetime.signal.aborted) throw error;
    return null;
  });
  return findings.map((finding): Finding => {
    if (!culprits || !inherited.includes(finding)) return finding;
    const { package: name, test, spec, reason } = finding;
    const own = culprits.find((culprit) => culprit.package === name && culprit.test === test && culprit.spec === spec);
    const [commit] = own?.commit ? own.commits : [];
    if (commit) return { ...finding, since: { sha: commit.sha, subject: commit.subject } };
    return { ...finding, reason: `${reason}; --blame: ${own?.reason ?? 'it did not fail there again in time'}` };
  });
}

async function failuresAt(
  sha: string,
  findings: Finding[],
  jobs: Job[],
  runner: CommitRunner,
  { signal, startedAt }: { signal: AbortSignal; startedAt: number },
): Promise<FailingPackage[]> {
  const names = groupBy(findings, (finding) => finding.package ?? '');
  const failing: FailingPackage[] = [];
  for (const job of jobs) {
    const listing = await listJob(job, signal);
    for (const [name, own] of [...names].filter(([importPath]) => listing.dirs.has(importPath))) {
      names.delete(name);
      const tested = { ...testedPackage(name, job, listing, undefined), startedAt };
      failing.push(
        await failuresOfSome(
          tested,
          own.flatMap(({ test }) => test ?? []),
          runner,
          sha,
        ),
      );
    }
  }
  return failing;
}
