import { isInCi } from '../../cli/environment.js';
import { commitUncommitted } from '../../git/make-commit.js';
import type { Job } from '../../go/arguments.js';
import { listJob, testedPackage } from '../../go/packages.js';
import type { EarlierRuns } from '../../history/store/earlier-runs.js';
import { loadReachingFiles } from '../../select/find-reaching.js';
import type { Project } from '../../select/project.js';
import type { Step } from '../../shared/model/evidence.js';
import type { Finding, Report } from '../../shared/model/report.js';
import type { Options } from '../../shared/model/settings.js';
import type { Verdict } from '../../shared/model/verdict.js';
import { relativePath } from '../../shared/system/files.js';
import { afterRunningFor } from '../../shared/system/lifetime.js';
import { groupBy, lazy, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { failuresIn, type RunFailure } from '../../triage/describe.js';
import { type RevisionContext, runInRevisions, type Started } from '../repeating.js';
import { blame, type BlameRequest } from './blame.js';
import { BUDGET, explainStop, startBudget } from './budget.js';
import { CommitRunner } from './commit-runner.js';
import { type FailingPackage, failuresOfSome } from './first-failures.js';
import { findHunks, type HunkTask, withHunks } from './hunks/find-hunks.js';
import { Trace } from './trace.js';

/** What `gotriage blame` and --blame ask alike. */
export function blameRequest(
  context: RevisionContext,
  project: Project,
  options: Pick<Options, 'blame-budget'>,
  earlierRuns: EarlierRuns,
): Omit<BlameRequest, 'start' | 'isUncommitted' | 'good' | 'findsHunks' | 'findFailures'> {
  return {
    ...context,
    mayFetch: isInCi(),
    budget: options['blame-budget'],
    loadReaching: () => loadReachingFiles(project, context.command, context.lifetime.signal),
    knownOf: (name) => earlierRuns.lookUp(name),
  };
}

/** With these the test fails on the head, and is not known to at the base. A timeout would use up the budget. */
const NARROWED: readonly Verdict[] = ['regression', 'changed-failure', 'new-test', 'crash', 'race'];
/** These fail only at times, or only in one order. */
const NARROWED_IF_IT_RECURS: readonly Verdict[] = ['newly-flaky', 'order-dependent'];
const MOST_BATCHES_TO_RECUR = 16;

type Outcome = Pick<Report, 'findings' | 'base'>;

/** --blame: the hunks of the change's failures, and then the commits of inherited ones. It changes no verdict. */
export async function addCulprits(
  { findings, base }: Outcome,
  jobs: Job[],
  given: Started,
  earlierRuns: EarlierRuns,
): Promise<Finding[]> {
  // In a run's log, only the outcome earns a line.
  const listener: Started['listener'] = (event) => event.type === 'phaseStarted' && given.listener(event);
  const started = { ...given, listener };
  const budget = given.setup.settings.options['blame-budget'];
  const stopClock = lazy(afterRunningFor(budget, () => {}));
  const narrowed = await addHunks(findings, jobs, started).finally(stopClock);
  return addCommits({ findings: narrowed, base }, jobs, started, { earlierRuns, budget: stopClock() });
}

async function addHunks(findings: Finding[], jobs: Job[], started: Started): Promise<Finding[]> {
  const { project, settings, startedAt } = started.setup;
  const own = findings.filter(
    ({ verdict, test }) => test !== null && [...NARROWED, ...NARROWED_IF_IT_RECURS].includes(verdict),
  );
  if (own.length === 0) return findings;
  const answers = await search(started, async (context) => {
    const { lifetime, change, command, listener } = context;
    const { signal } = lifetime;
    const checkout = { ...(await change.repository), signal };
    const { sha: older } = await change.base();
    const head = await commitUncommitted(change, signal);
    const repository = { ...checkout, head };
    const runner = new CommitRunner(context, repository, head);
    startBudget(lifetime, settings.options['blame-budget']);
    const [failing, reaching] = await lifetime.all([
      reproduceFailures(head, own, jobs, runner, { signal, startedAt }),
      loadReachingFiles(project, command, signal),
    ]);
    const tasks = new Map<Finding, HunkTask>();
    for (const { tested, failures } of failing) {
      const dir = relativePath(repository.root, tested.dir ?? '');
      const rare = own.filter(
        (one) => one.package === tested.importPath && NARROWED_IF_IT_RECURS.includes(one.verdict),
      );
      for (const failure of await waitForFailures(rare, { tested, failures }, runner, head)) {
        const finding = own.find((one) => isSameTest(one, { ...failure, package: tested.importPath }));
        const task = { trace: new Trace(failure, head, runner.roots), tested, dir, older, newer: head };
        if (finding && !tasks.has(finding)) tasks.set(finding, { ...task, suspects: finding.suspects ?? [] });
      }
    }
    const whyStopped = (): string => explainStop(lifetime);
    const found = await findHunks([...tasks.values()], { repository, runner, reaching, listener, whyStopped });
    return new Map([...tasks].map(([finding, task]) => [finding, found.get(task)]));
  });
  return findings.map((finding): Finding => {
    if (!answers || !own.includes(finding)) return finding;
    return withHunks(finding, answers.get(finding) ?? { remark: 'no hunk was found: it did not fail again in time' });
  });
}

async function addCommits(
  { findings, base }: Outcome,
  jobs: Job[],
  started: Started,
  { earlierRuns, budget }: { earlierRuns: EarlierRuns; budget: number },
): Promise<Finding[]> {
  const { project, startedAt } = started.setup;
  const inherited = findings.filter(({ verdict, test }) => verdict === 'inherited' && test !== null);
  if (inherited.length === 0 || !base) return findings;
  const culprits = await search(started, (context) =>
    blame({
      ...blameRequest(context, project, { 'blame-budget': budget }, earlierRuns),
      start: base.sha,
      isUncommitted: false,
      good: null,
      findsHunks: false,
      findFailures(runner, startClock) {
        startClock();
        return reproduceFailures(base.sha, inherited, jobs, runner, { signal: context.lifetime.signal, startedAt });
      },
    }),
  );
  return findings.map((finding): Finding => {
    if (!culprits || !inherited.includes(finding)) return finding;
    const own = culprits.find((culprit) => isSameTest(culprit, finding));
    const [commit] = own?.commit ? own.commits : [];
    if (commit) return { ...finding, since: { sha: commit.sha, subject: commit.subject } };
    return {
      ...finding,
      reason: `${finding.reason}; --blame: ${own?.reason ?? 'it did not fail there again in time'}`,
    };
  });
}

/** Null if it was stopped or could not be made. */
async function search<Result>(
  started: Started,
  work: (context: RevisionContext) => Promise<Result>,
): Promise<Result | null> {
  const { lifetime, warn } = started.setup;
  if (lifetime.signal.aborted) return null;
  return runInRevisions(started, (context) =>
    work(context).catch((error: unknown) => {
      if (lifetime.signal.aborted) return null;
      if (context.lifetime.stoppedBy === BUDGET) warn(`--blame could not search: ${explainStop(context.lifetime)}`);
      else if (error instanceof UserError) warn(`--blame could not search: ${error.message}`);
      else throw error;
      return null;
    }),
  );
}

type TestOrSpec = Pick<Finding, 'package' | 'test'> & { spec?: string | undefined };

function isSameTest(one: TestOrSpec, other: TestOrSpec): boolean {
  return one.package === other.package && one.test === other.test && one.spec === other.spec;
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
      const tests = own.flatMap(({ test }) => test ?? []);
      failing.push(await failuresOfSome(tested, tests, runner, sha));
    }
  }
  return failing;
}

/** Adds a failure for each of these findings that has none yet, by runs alone and with the package in turn. */
async function waitForFailures(
  findings: Finding[],
  { tested, failures: known }: FailingPackage,
  runner: CommitRunner,
  sha: string,
): Promise<RunFailure[]> {
  const failures = [...known];
  for (let batch = 0; batch < MOST_BATCHES_TO_RECUR; batch++) {
    const wanted = findings.flatMap(({ test }) => (test && !failures.some((one) => one.test === test) ? test : []));
    if (wanted.length === 0) break;
    const tests = batch % 2 === 0 ? unique(wanted.map(topLevelOf)) : null;
    const step: Step = { purpose: 'sample', side: 'base', tests, skip: [], plain: false, times: batch + 1 };
    const runs = await runner.take(sha, tested, step, Infinity);
    if (runs.length === 0) break;
    failures.push(
      ...runs.flatMap((run) => failuresIn(run, runner.roots)).filter(({ test }) => wanted.includes(test ?? '')),
    );
  }
  return failures;
}
