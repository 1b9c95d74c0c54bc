import { readHead, unregisterWorktrees } from '../git/checkout.js';
import { allFlags } from '../go/command-line.js';
import { parseGoFlagsVariable } from '../go/flags.js';
import { lazy } from '../model/collections.js';
import { UserError } from '../model/errors.js';
import type { Evidence, Policy } from '../model/evidence.js';
import type { Plan } from '../model/plan.js';
import type { Report } from '../model/report.js';
import { doubt, type Problem } from '../model/results.js';
import { listOf } from '../model/text.js';
import { sweepFolders } from '../system/private-folders.js';
import { conclude } from '../triage/conclude.js';
import { countTests, packageReports, packagesThatRanNothing, runSpans } from '../triage/summarise.js';
import type { BaseSource } from './base-source.js';
import { Coverage } from './coverage.js';
import { type FirstPass, readStream, runFirstPass } from './first-pass.js';
import type { Scope, Times } from './scope.js';
import { Scratch } from './scratch.js';
import type { Job, Session } from './session.js';

// Git, the selector and the triage loop are imported where they are needed, so that a green run loads none of them.

export interface TestRequest {
  plan: Plan | null;
  times: Times;
}

export interface TestOutcome {
  report: Omit<Report, 'schemaVersion' | 'gotriageVersion' | 'command' | 'warnings'>;
  /** Why the exit code is 2 although there is a report. */
  errors: string[];
}

/** Chooses the packages, tests them and triages what fails. */
export async function runTests(session: Session, request: TestRequest): Promise<TestOutcome> {
  const {
    settings: { options },
    lifetime,
    root,
  } = session;
  sweepFolders(unregisterWorktrees);
  const selecting = !options.stdin && options.touched !== false && !request.plan;
  const source = lazy(async () => new (await import('./base-source.js')).BaseSource(session, selecting));
  const head =
    root &&
    (readHead(root) ??
      (await source()
        .then((found) => found.repository())
        .then(
          (found) => found.head,
          () => null,
        )));
  const scope = await findScope(session, request, head, source).catch((error: unknown): Scope => {
    if (lifetime.signal.aborted) return { jobs: [], selection: null, leg: null, idleReason: null };
    throw error;
  });

  const scratch = new Scratch(lifetime);
  const coverage = new Coverage(session.cwd, scratch);
  if (!options.stdin)
    coverage.learn(allFlags({ inherited: parseGoFlagsVariable(session.env.GOFLAGS ?? ''), args: session.args }));
  const jobs = coverage.redirect(scope.jobs);
  const [pass, addedTests] = await Promise.all([
    options.stdin ? readStream(process.stdin, session) : runFirstPass(jobs, session),
    options.thorough && jobs.length > 0 ? testsToRepeat(session, source) : new Map<string, string[]>(),
  ]);
  if (isSpotless(pass)) for (const problem of missingPackages(pass, jobs)) pass.problems.set(problem, null);
  const evidence: Evidence = {
    packages: [...pass.subjects.keys()],
    problems: [...pass.problems.keys()],
    base: null,
    roots: [],
    failfast: false,
    iterates: false,
    benchmarks: false,
    budgetSpent: false,
  };
  const { findings, dirs } =
    isSpotless(pass) && addedTests.size === 0
      ? { findings: [], dirs: new Map<string, string | null>() }
      : await (
          await import('./investigate.js')
        ).investigate(evidence, policyOf(session), { session, scratch, coverage, pass, jobs, addedTests, source });

  const errors = pass.misused ? ['go test refused its arguments; see above'] : [];
  try {
    coverage.write(jobs.length);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    errors.push(error.message);
  }
  const silent = options.stdin ? [] : packagesThatRanNothing(evidence);
  if (silent.length > 0) session.warn(`Go passed ${listOf(silent, 3)} though no test ran; does TestMain call m.Run?`);
  const packages = packageReports(evidence, (name) => dirs.get(name) ?? null);
  const totals = {
    counts: countTests(packages),
    failuresOnly: evidence.packages.some(({ runs }) => runs[0]?.result.failuresOnly),
    interrupted: lifetime.stoppedBy,
  };
  const known =
    scope.selection?.since || session.baseHint.kind === 'explicit'
      ? await (await source()).base().catch(() => null)
      : null;
  const report = {
    ...conclude(findings, { ...totals, idleReason: jobs.length === 0 ? scope.idleReason : null }),
    base: request.plan?.base ?? evidence.base ?? known,
    head: head ? { sha: head } : null,
    startedAt: session.startedAt,
    elapsed: (Date.now() - session.startedAt) / 1000,
    ...totals,
    thorough: options.thorough && !options.stdin,
    findings,
    selection: scope.selection,
    leg: scope.leg,
    runs: runSpans(evidence),
    packages,
  };
  return { report, errors };
}

async function findScope(
  session: Session,
  { plan, times }: TestRequest,
  head: string | null,
  source: () => Promise<BaseSource>,
): Promise<Scope> {
  const { stdin, touched, shard, leg } = session.settings.options;
  const nothing = { selection: null, leg: null, idleReason: null };
  if (stdin) return { ...nothing, jobs: [] };
  if (session.baseHint.kind === 'explicit') await (await source()).requireExplicitBase();
  if (!plan && !touched && !shard)
    return { ...nothing, jobs: [{ cwd: session.cwd, env: session.env, args: session.args, targets: null }] };
  const [{ scopeOfLeg, scopeOfSelection, scopeOfShard }, { choosePackages, describeSelection }] = await Promise.all([
    import('./scope.js'),
    import('./choose-packages.js'),
  ]);
  if (plan) return scopeOfLeg(session, plan, leg ?? '', head);
  session.listener({ type: 'phaseStarted', description: 'selecting packages' });
  const selection = await choosePackages(session, await source(), { reach: touched, inLegs: shard !== null });
  describeSelection(selection, session);
  return shard ? scopeOfShard(session, selection, shard, times) : scopeOfSelection(session, selection);
}

async function testsToRepeat(session: Session, source: () => Promise<BaseSource>): Promise<Map<string, string[]>> {
  const added = await (await import('./added-tests.js')).findAddedTests(await source());
  if (typeof added !== 'string') return added;
  session.warn(`--thorough cannot tell which tests are new: ${added}`);
  return new Map();
}

function isSpotless({ subjects, problems }: FirstPass): boolean {
  const results = [...subjects.keys()].flatMap(({ runs }) => runs.map((run) => run.result));
  return (
    problems.size === 0 &&
    results.every(
      ({ outcome, hardFailures, tests }) =>
        (outcome === 'pass' || outcome === 'skip') &&
        hardFailures.length === 0 &&
        !tests.some((test) => test.outcome === 'fail'),
    )
  );
}

function missingPackages({ subjects }: FirstPass, jobs: Job[]): Problem[] {
  const reported = new Set([...subjects.keys()].map((subject) => subject.package));
  const missing = jobs
    .flatMap(({ targets }) => targets ?? [])
    .map((target) => target.package)
    .filter((name) => !reported.has(name));
  return missing.length > 0 ? [doubt(`go test gave no result for ${listOf(missing, 3)}`)] : [];
}

function policyOf({ settings: { options } }: Session): Policy {
  return {
    reruns: options['rerun-failed'],
    maxFailures: options['rerun-failed-max-failures'],
    abortOnRace: options['rerun-failed-abort-on-data-race'],
    rerunPanics: options['rerun-panics'],
    plain: options.plain,
    thorough: options.thorough,
    failOn: options['fail-on'],
    streamOnly: options.stdin,
  };
}
