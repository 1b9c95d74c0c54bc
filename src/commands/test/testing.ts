import { goCommand, linkedRoots, openChange, sinceGreen } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';
import type { Change } from '../../git/change.js';
import type { GoArguments, GoCommand } from '../../go/arguments.js';
import type { EarlierRuns } from '../../history/store/earlier-runs.js';
import { removeOutputs } from '../../report/destination.js';
import type { readTimings } from '../../report/stored-files.js';
import type { TestRequest } from '../../run/request.js';
import { runTests, type TestOutcome } from '../../run/test-run.js';
import { reachingFiles } from '../../select/find-reaching.js';
import { findScope, NO_SCOPE } from '../../select/find-scope.js';
import { findNestedModules, leftOutModules } from '../../select/nested-modules.js';
import type { Scope } from '../../select/scope.js';
import { bypassStaleCaches } from '../../select/stale-caches.js';
import type { Base } from '../../shared/model/evidence.js';
import type { Finding } from '../../shared/model/report.js';
import type { Plan } from '../../shared/model/selection.js';
import type { RulesOf, TestRule } from '../../shared/model/verdict.js';
import { lazy } from '../../shared/util/collections.js';
import type { DraftReport } from '../../triage/conclude.js';
import { draftReport, warnIfNoTestPassed } from '../../triage/summarise.js';
import type { RunMode } from './mode.js';
import { countPackages, openOutput, type RunOutput } from './output.js';

// The steps of a run up to its draft report. Each loads the code of an option only where that option is given.

export interface RunRequest {
  args: GoArguments;
  mode: RunMode;
  /** What to test, in place of what the options and the arguments select. */
  scope?: Scope;
}

/** What the steps of one run share. */
export interface OpenRun extends RunRequest {
  setup: Setup;
  command: GoCommand;
  change: Change;
  output: RunOutput;
  plan: Plan | null;
  timings: ReturnType<typeof readTimings> | null;
  openHistory: () => Promise<EarlierRuns>;
}

export interface TestedRun extends OpenRun, Pick<TestOutcome, 'errors' | 'ended'> {
  report: DraftReport;
}

type RunOutcome = TestOutcome & { addedQuarantines: string[] };

/** Reads the run's inputs before it removes earlier outputs, since a report may be both. */
export async function openRun(setup: Setup, request: RunRequest): Promise<OpenRun> {
  const {
    root,
    cwd,
    settings: { options },
    terminal,
    lifetime,
    warn,
  } = setup;
  const { args, mode } = request;
  const loadReaders = (): Promise<typeof import('../../report/stored-files.js')> =>
    import('../../report/stored-files.js');
  const plan = options.leg !== null && options.plan !== null ? (await loadReaders()).readPlan(options.plan) : null;
  const timings = options.shard && options.timings ? (await loadReaders()).readTimings(options.timings, warn) : null;
  removeOutputs(setup.outputs);
  const command = goCommand(cwd, args, mode.uploads);
  const change = openChange({
    root,
    command,
    options,
    signal: lifetime.signal,
    isSelecting: options.touched !== false && !plan,
    base: mode.base,
    plannedBase: plan?.base,
    timingFiles: timings?.files,
  });
  const output = openOutput({
    terminal,
    lifetime,
    command,
    options,
    hasScope: request.scope !== undefined,
    isDroppedIfStopped: mode.isDroppedIfStopped,
  });
  const openHistory = lazy(
    async () => new (await import('../../history/store/earlier-runs.js')).EarlierRuns(options, root, warn),
  );
  return { ...request, setup, command, change, output, plan, timings, openHistory };
}

/** There is nothing to run for --stdin, or after a signal. */
export async function selectPackages({
  setup,
  scope,
  command,
  change,
  output,
  plan,
  timings,
}: OpenRun): Promise<Scope> {
  const {
    project,
    settings: { options, origins },
    lifetime: { signal },
  } = setup;
  const head = await readHead(change);
  if (options.stdin) return NO_SCOPE;
  try {
    await change.requireExplicitBase(origins.base);
    if (scope) return scope;
    const times = timings
      ? (await import('../../select/rules/legs.js')).timesFrom(timings.reports)
      : new Map<string, number>();
    const request = { project, command, change, options, plan, times, head, signal };
    return await findScope({ ...request, sinceGreen: sinceGreen(options), listener: output.listener });
  } catch (error) {
    if (signal.aborted) return NO_SCOPE;
    throw error;
  }
}

/** One step, since each package that fails is triaged while the others still run. */
export async function runAndTriage(run: OpenRun, { jobs }: Scope): Promise<RunOutcome> {
  const {
    command,
    change,
    output,
    mode: { policy },
  } = run;
  const { root, project, settings, lifetime, warn } = run.setup;
  const { rulesOf, addedQuarantines } = await loadRules(run);
  const request: TestRequest = {
    jobs: await bypassStaleCaches(jobs, {
      project,
      command,
      change,
      failsOnInherited: policy.failOn.includes('inherited'),
      listener: output.listener,
      signal: lifetime.signal,
    }),
    command,
    policy,
    change,
    root,
    linkedRoots: linkedRoots(root, command.env),
    findReaching: reachingFiles(project, command, lifetime.signal),
    rulesOf,
    cleanRunsOf: async (importPath, tests) => (await run.openHistory()).countCleanRuns(importPath, tests),
    output,
    warn,
  };
  const outcome = await lifetime.within(async (own) => {
    if (output.hasLiveLine) countPackages(jobs, output.listener, own);
    const running = runTests(request, own);
    const nested = settings.sources['all-modules'] ? [] : findNestedModules(project, jobs, change, own.signal);
    const tested = await running;
    const remark = leftOutModules(await nested, tested.packages);
    if (remark) output.listener({ type: 'noted', text: remark });
    return tested;
  });
  return { ...outcome, addedQuarantines: (await addedQuarantines) ?? [] };
}

/** The configuration's rules for single tests. The quarantines that the change adds are found while the tests run. */
async function loadRules({
  setup,
  mode,
  change,
}: OpenRun): Promise<{ rulesOf?: RulesOf; addedQuarantines?: Promise<string[]> }> {
  const { project, cwd, startedAt: now, warn } = setup;
  if (project.rules.tests.length === 0) return {};
  const { applyRules, findAddedQuarantines } = await import('../../history/annotate/rules.js');
  const rulesOf = applyRules({ project, cwd, now, follows: mode.followsRules, warn });
  if (mode.policy.streamOnly) return { rulesOf };
  const parseRules = async (text: string, file: string): Promise<TestRule[]> =>
    (await import('../../cli/config/config-file.js')).parseConfig(text, file).rules.tests;
  return { rulesOf, addedQuarantines: findAddedQuarantines(project, change, now, parseRules) };
}

/** Gives each red finding the changed lines that most likely caused it. */
export async function nameSuspects({ setup, command, change }: OpenRun, outcome: TestOutcome): Promise<Finding[]> {
  const { findings, base, dirs } = outcome;
  const { project, lifetime } = setup;
  if (!base || lifetime.signal.aborted || findings.every(({ colour }) => colour === 'green')) return findings;
  const { addSuspects } = await import('./suspects.js');
  return addSuspects(findings, dirs, { project, command, change, signal: lifetime.signal });
}

/** With --blame, gives the change's failures their hunks, and inherited ones the commit at which they began. */
export async function blameFindings(run: OpenRun, { jobs }: Scope, outcome: TestOutcome): Promise<Finding[]> {
  const { setup, command, change, output } = run;
  if (!setup.settings.options.blame || outcome.findings.length === 0) return outcome.findings;
  const { addCulprits } = await import('../blame/findings.js');
  return addCulprits(outcome, jobs, { setup, command, change, listener: output.listener }, await run.openHistory());
}

export async function describeRun(run: OpenRun, scope: Scope, outcome: RunOutcome): Promise<DraftReport> {
  const {
    invocation,
    settings: { options },
    startedAt,
    lifetime,
    warnings,
    warn,
  } = run.setup;
  const { policy } = run.mode;
  const { addedQuarantines } = outcome;
  const base = outcome.base ?? (await findKnownBase(run, scope));
  const head = await readHead(run.change);
  const report = draftReport(outcome, scope, {
    gotriageVersion: VERSION,
    command: invocation.text,
    base: base && { sha: base.sha, source: base.source },
    head: head ? { sha: head } : null,
    startedAt,
    elapsed: (Date.now() - startedAt) / 1000,
    interrupted: lifetime.stoppedBy,
    thorough: policy.effort === 'thorough' && !policy.streamOnly,
    ...(policy.effort === 'quick' && { quick: true }),
    warnings,
    ...(options.label !== null && { label: options.label }),
    ...(addedQuarantines.length > 0 && { addedQuarantines }),
  });
  // One leg may well have no test to run; `merge` speaks for them all.
  if (!report.leg) warnIfNoTestPassed(report).forEach(warn);
  return report;
}

/** A run that needed no base names one only if that costs nothing: selection, --base or a plan has found it. */
async function findKnownBase({ mode, change, plan }: OpenRun, { selection }: Scope): Promise<Base | null> {
  const isFound = Boolean(selection?.since) || (mode.base?.kind === 'explicit' && !mode.policy.streamOnly);
  return (isFound ? await change.base().catch(() => null) : null) ?? plan?.base ?? null;
}

async function readHead(change: Change): Promise<string | null> {
  return (await change.repository.catch(() => null))?.head ?? null;
}
