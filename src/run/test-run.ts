import { unregisterWorktrees } from '../git/git-dir.js';
import type { Job } from '../go/arguments.js';
import { flagsOfJob } from '../go/command-line.js';
import { filtersTests } from '../go/flags.js';
import type { TimeLimits } from '../shared/model/evidence.js';
import type { Listener, Problem } from '../shared/model/results.js';
import type { Lifetime } from '../shared/system/lifetime.js';
import { Scratch, sweepFolders } from '../shared/system/private-folders.js';
import { lazy, remembered } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { listOf } from '../shared/util/text.js';
import { hasPassed, ranNoTest, ranNothing } from '../triage/observe.js';
import { timeLimits } from '../triage/test-rules.js';
import { Coverage } from './coverage.js';
import { type EndedPackage, type FirstPass, readStream, runFirstPass } from './first-pass.js';
import { type TestRequest, type TestRun, whyNoTimeLimits } from './request.js';
import type { Triage, Triaged } from './triage.js';

export interface TestOutcome extends Triaged {
  /** Why the exit code is 2 although there is a report. */
  errors: string[];
  /** The packages for which each job gave a result. */
  ended: ReadonlyMap<Job, ReadonlySet<string>>;
  /** The --max-fails at which the first pass was stopped. */
  stoppedAt: number | undefined;
}

/** Tests the jobs' packages, and triages each that fails while the others go on. It leaves nothing behind. */
export function runTests(request: TestRequest, parent: Lifetime): Promise<TestOutcome> {
  sweepFolders(unregisterWorktrees);
  return parent.within(async (lifetime) => {
    const { command, policy } = request;
    const scratch = new Scratch(lifetime);
    const coverage = new Coverage(command.cwd, scratch);
    if (!policy.streamOnly) coverage.learn(flagsOfJob(command));
    const jobs = coverage.redirect(request.jobs);
    const ended = new Map(jobs.map((job) => [job, new Set<string>()]));
    const run = { ...request, jobs, startedAt: Date.now(), lifetime, scratch, coverage };
    const { pass, triaged } = await testAndTriage(run, ended);
    const errors = pass.misused ? ['go test refused its arguments; see above'] : [];
    try {
      await coverage.write(jobs.length, parent.signal);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(error.message);
    }
    return { ...triaged, errors, ended, stoppedAt: pass.stoppedAt };
  });
}

async function testAndTriage(
  run: TestRun,
  ended: Map<Job, Set<string>>,
): Promise<{ pass: FirstPass; triaged: Triaged }> {
  const { jobs, policy, output, scratch, lifetime } = run;
  // A green run loads none of the code for triage.
  let started: Promise<Triage> | undefined;
  const triage = lazy(() => (started = import('./triage.js').then(({ Triage }) => new Triage(run, ended))));
  const begun = new Set<string>();
  const limitsOf = limitFinder(run);
  const listener: Listener = (event) => {
    if (event.type === 'packageStarted') begun.add(event.package);
    // A cached result ran no test that could pollute another.
    else if (event.type === 'packageEnded' && event.result.cached) begun.delete(event.result.package);
    output.listener(event);
  };
  const onPackage = (ending: EndedPackage): void => {
    const { result } = ending.run;
    if (ending.job) ended.get(ending.job)?.add(result.package);
    const { job } = ending;
    if (!hasPassed(result) || (job && ranNoTest(result, filtersTests(flagsOfJob(job))))) {
      const others = [...begun];
      void triage().then((own) => own.add(ending, others));
    }
    void started?.then((own) => own.update());
  };
  const { maxFails, plain, killsLeftovers } = policy;
  const manner = { plain, killsLeftovers, limitsOf, rerunsCrashes: policy.rerunPanics };
  const runPass = maxFails > 0 ? (await import('./max-fails.js')).limitFirstPass(maxFails, run.rulesOf) : runFirstPass;
  try {
    const passing = policy.streamOnly
      ? readStream(process.stdin, output, lifetime.signal)
      : runPass(jobs, { ...output, listener, ...manner, scratch, signal: lifetime.signal, onPackage });
    // While go builds, and before any test can write a file. Only a run with a failure waits for it.
    if (jobs.length > 0) run.change.snapshot().catch(() => {});
    const pass = await passing;
    const results = pass.packages.map(({ run: { result } }) => result);
    const why = whyNoTimeLimits(policy);
    if (why && results.some((result) => timeLimits(policy, run.rulesOf?.(result.package, null)))) {
      run.warn(`a time limit for a test ${why}; only Go's -timeout held`);
    }
    if (pass.problems.size === 0 && results.every(hasPassed)) {
      for (const problem of missingPackages(jobs, ended)) pass.problems.set(problem, null);
    }
    const silent = policy.streamOnly ? [] : results.filter(ranNothing).map((result) => result.package);
    if (silent.length > 0) {
      run.warn(`Go passed ${listOf(silent, 3)} though no test ran, as when TestMain does not call m.Run`);
    }
    // A flag such as -n may be why no test ran, and Go's own settings can hold one.
    const mayBeIdle = results.some(({ summary }) => summary === '') || results.every(({ tests }) => tests.length === 0);
    const hasFailure = started !== undefined || pass.problems.size > 0 || !results.every(hasPassed);
    if (hasFailure || (jobs.length > 0 && (policy.effort === 'thorough' || mayBeIdle))) {
      return { pass, triaged: await (await triage()).finish(pass) };
    }
    const packages = pass.packages.map(({ run: first }) => ({ package: first.result.package, runs: [first] }));
    return { pass, triaged: { findings: [], packages, dirs: new Map(), base: null } };
  } finally {
    lifetime.stop('the end of the run');
    await (await started)?.settle();
  }
}

function limitFinder({ policy, rulesOf }: TestRun): (importPath: string) => TimeLimits | undefined {
  if (whyNoTimeLimits(policy)) return () => undefined;
  const known = new Map<string, { limits: TimeLimits | undefined }>();
  return (name) => remembered(known, name, () => ({ limits: timeLimits(policy, rulesOf?.(name, null)) })).limits;
}

function missingPackages(jobs: Job[], ended: Map<Job, Set<string>>): Problem[] {
  const missing = jobs.flatMap((job) =>
    (job.targets ?? []).map((target) => target.package).filter((name) => !ended.get(job)?.has(name)),
  );
  const reason = `go test gave no result for ${listOf(missing, 3)}; run it on those to see why`;
  return missing.length > 0 ? [{ verdict: 'unverified', package: null, reason, output: '' }] : [];
}
