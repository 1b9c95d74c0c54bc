import { goCommand, linkedRoots, openChange, sinceGreen } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';
import type { Change } from '../../git/change.js';
import type { GoArguments } from '../../go/arguments.js';
import { removeOutputs } from '../../report/destination.js';
import type { Leftovers } from '../../report/publish.js';
import type { readTimings } from '../../report/stored-files.js';
import { runTests, type TestOutcome } from '../../run/test-run.js';
import { reachingFiles } from '../../select/find-reaching.js';
import { countPackages, findScope, NO_SCOPE } from '../../select/find-scope.js';
import { findNestedModules, leftOutModules } from '../../select/nested-modules.js';
import { projectAt } from '../../select/project.js';
import type { Scope } from '../../select/scope.js';
import type { Report } from '../../shared/model/report.js';
import type { Plan } from '../../shared/model/selection.js';
import { warnIfNoTestPassed } from '../../triage/conclude.js';
import { buildReport } from '../../triage/summarise.js';
import { openOutput, type RunOutput } from './output.js';

/** A report that is not yet published. */
export interface FinishedRun extends Leftovers, Pick<TestOutcome, 'ended'> {
  report: Report;
  change: Change;
}

/**
 * One run, from choosing its packages to its report. It records and publishes nothing, so a caller can drop the
 * result, as watch does when it cancels a run. Without a `scope` the options and the arguments say what to test.
 */
export async function runOnce(setup: Setup, args: GoArguments, scope?: Scope): Promise<FinishedRun> {
  const { options } = setup.settings;
  const plan =
    options.leg !== null && options.plan !== null
      ? (await import('../../report/stored-files.js')).readPlan(options.plan)
      : null;
  const timings =
    options.shard && options.timings
      ? (await import('../../report/stored-files.js')).readTimings(options.timings, setup.warn)
      : null;
  removeOutputs(setup.outputs);
  const output = openOutput(setup, args);
  try {
    return { ...(await testAndReport(setup, args, output, { plan, timings, scope })), events: output.events };
  } finally {
    setup.terminal.endProgress();
  }
}

interface Inputs {
  plan: Plan | null;
  timings: ReturnType<typeof readTimings> | null;
  scope: Scope | undefined;
}

async function testAndReport(
  setup: Setup,
  args: GoArguments,
  output: RunOutput,
  { plan, timings, scope: given }: Inputs,
): Promise<Omit<FinishedRun, 'events'>> {
  const { root, cwd, settings, lifetime, warn } = setup;
  const [{ options }, { signal }] = [settings, lifetime];
  const [project, command] = [projectAt(root, cwd, settings), goCommand(setup, args)];
  const isSelecting = options.touched !== false && !plan;
  const change = openChange(setup, { args, isSelecting, plannedBase: plan?.base, timingFiles: timings?.files ?? [] });
  const head = (await change.repository.catch(() => null))?.head ?? null;
  const times = timings
    ? (await import('../../select/rules/legs.js')).timesFrom(timings.reports)
    : new Map<string, number>();
  const choose = async (): Promise<Scope> => {
    await change.requireExplicitBase(settings.origins.base);
    if (given) return given;
    return findScope({
      project,
      command,
      change,
      options,
      plan,
      times,
      head,
      signal,
      sinceGreen: sinceGreen(options),
      listener: output.listener,
    });
  };
  const scope = options.stdin
    ? NO_SCOPE
    : await choose().catch((error: unknown) => {
        if (signal.aborted) return NO_SCOPE;
        throw error;
      });
  const findReaching = reachingFiles(project, command, signal);
  const places = { root, linkedRoots: linkedRoots(root, command.env) };
  const rules = project.rules.tests.length > 0 ? await import('../annotate/rules.js') : null;
  const rulesOf = rules?.rulesInForce(setup, project);
  const adding = options.stdin ? undefined : rules?.addedQuarantines(project, change, setup.startedAt);
  const cleanRunsOf = options.thorough ? (await import('../annotate/known.js')).cleanRunsIn(setup) : undefined;
  const tested = await lifetime.within(async (own) => {
    if (output.hasLiveLine) countPackages(scope.jobs, output.listener, own);
    const running = runTests(
      { jobs: scope.jobs, command, options, change, ...places, findReaching, rulesOf, cleanRunsOf, output, warn },
      own,
    );
    const nested = settings.sources['all-modules'] ? [] : findNestedModules(project, scope.jobs, own.signal);
    const outcome = await running;
    const remark = leftOutModules(await nested, outcome.packages);
    if (remark) output.listener({ type: 'noted', text: remark });
    return outcome;
  });
  const hasLookedUpBase = Boolean(scope.selection?.since) || (options.base !== null && !options.stdin);
  const base = tested.base ?? (hasLookedUpBase ? await change.base().catch(() => null) : null) ?? plan?.base ?? null;
  const addedQuarantines = await adding;
  if (options.blame && tested.findings.length > 0) {
    const { withCulprits } = await import('../blame/findings.js');
    tested.findings = await withCulprits(tested, setup, { command, change, listener: output.listener }, scope.jobs);
  }
  const report = buildReport(tested, scope, {
    gotriageVersion: VERSION,
    command: setup.invocation.text,
    base: base && { sha: base.sha, source: base.source },
    head: head ? { sha: head } : null,
    startedAt: setup.startedAt,
    elapsed: (Date.now() - setup.startedAt) / 1000,
    interrupted: lifetime.stoppedBy,
    thorough: options.thorough && !options.stdin,
    warnings: setup.warnings,
    ...(options.label !== null && { label: options.label }),
    ...(addedQuarantines?.length && { addedQuarantines }),
  });
  // One leg may well have no test to run; `merge` speaks for them all.
  if (report.verdict === 'green' && !report.leg) warnIfNoTestPassed(report).forEach(warn);
  return { report, errors: tested.errors, ended: tested.ended, change };
}
