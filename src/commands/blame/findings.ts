import { isInCi } from '../../cli/environment.js';
import type { Job } from '../../go/arguments.js';
import { listJob, testedPackage } from '../../go/packages.js';
import type { EarlierRuns } from '../../history/store/earlier-runs.js';
import { loadReachingFiles } from '../../select/find-reaching.js';
import type { Project } from '../../select/project.js';
import type { Finding, Report } from '../../shared/model/report.js';
import type { Options } from '../../shared/model/settings.js';
import { groupBy } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { type RevisionContext, runInRevisions, type Started } from '../repeating.js';
import { blame, type BlameRequest } from './blame.js';
import type { CommitRunner } from './commit-runner.js';
import { type FailingPackage, failuresOfSome } from './first-failures.js';

/** What `gotriage blame` and --blame ask alike. */
export function blameRequest(
  context: RevisionContext,
  project: Project,
  options: Pick<Options, 'blame-budget'>,
  earlierRuns: EarlierRuns,
): Omit<BlameRequest, 'start' | 'good' | 'findFailures'> {
  return {
    ...context,
    mayFetch: isInCi(),
    budget: options['blame-budget'],
    loadReaching: () => loadReachingFiles(project, context.command, context.lifetime.signal),
    knownOf: (name) => earlierRuns.lookUp(name),
  };
}

/** Gives inherited findings the commit at which they began. A search that fails changes no verdict. */
export async function addCulprits(
  { findings, base }: Pick<Report, 'findings' | 'base'>,
  jobs: Job[],
  started: Started,
  earlierRuns: EarlierRuns,
): Promise<Finding[]> {
  const { project, settings, startedAt, lifetime, warn } = started.setup;
  const inherited = findings.filter(({ verdict, test }) => verdict === 'inherited' && test !== null);
  if (inherited.length === 0 || !base || lifetime.signal.aborted) return findings;
  // In a run's log, only the outcome earns a line.
  const listener: Started['listener'] = (event) => event.type === 'phaseStarted' && started.listener(event);
  const culprits = await runInRevisions({ ...started, listener }, (context) =>
    blame({
      ...blameRequest(context, project, settings.options, earlierRuns),
      start: base.sha,
      good: null,
      findFailures(runner, startClock) {
        startClock();
        return reproduceFailures(base.sha, inherited, jobs, runner, {
          signal: context.lifetime.signal,
          startedAt,
        });
      },
    }),
  ).catch((error: unknown) => {
    if (error instanceof UserError) warn(`--blame could not search: ${error.message}`);
    else if (!lifetime.signal.aborted) throw error;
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

async function reproduceFailures(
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
