import { orUnavailable } from '../git/command.js';
import { isLargeCheckout } from '../git/git-dir.js';
import type { Job } from '../go/arguments.js';
import { allFlags } from '../go/command-line.js';
import { findModuleDir } from '../go/module.js';
import { testedPackage, type TestedPackage } from '../go/packages.js';
import type { Evidence, PackageEvidence, Run, Side } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import { pathInside } from '../shared/system/files.js';
import { groupBy } from '../shared/util/collections.js';
import { shortName } from '../shared/util/posix-path.js';
import { listOf } from '../shared/util/text.js';
import { unrepeatedTests } from '../triage/checks/new-tests.js';
import { skipsAtBaseToo } from '../triage/checks/skipped.js';
import { decide } from '../triage/decide.js';
import type { Assignment } from '../triage/next-steps.js';
import { hasPassed } from '../triage/observe.js';
import { MEANINGS } from '../triage/steps.js';
import type { PackageRuns } from '../triage/summarise.js';
import { Executor } from './executor.js';
import { findingContext } from './finding-context.js';
import type { EndedPackage, FirstPass } from './first-pass.js';
import { JobProgress } from './job-progress.js';
import { dirsWithChangedTests } from './package-change.js';
import { PackageFacts } from './package-facts.js';
import type { TestRun } from './request.js';
import type { WorktreeContext } from './revision.js';
import { Scheduler, type SchedulerHost } from './scheduler.js';
import { Sources } from './sources.js';
import { Checkout } from './start/checkout.js';
import { findStreamGaps } from './stream-gaps.js';
import { baseWorktree } from './worktree/commits.js';

export interface Triaged {
  findings: Finding[];
  /** Every package, with all its runs. */
  packages: PackageRuns[];
  /** Each package's directory in the repository. */
  dirs: Map<string, string | null>;
  base: Evidence['base'];
}

/** A test that hangs only at the base, or in a sample, would otherwise cost Go's whole ten minutes. */
const LEAST_SECONDS_TO_HANG = 30;
const TIMES_AS_LONG_TO_HANG = 10;

/** Gathers the evidence of one run: it takes packages as their first pass ends, and gives the scheduler what it needs. */
export class Triage implements SchedulerHost {
  private readonly evidence: Evidence;
  private readonly scheduler: Scheduler;
  private readonly checkout: Checkout;
  private readonly sources: Sources;
  private readonly executors: Record<Side, Executor>;
  private readonly tested = new Map<PackageEvidence, TestedPackage>();
  private readonly subjects = new Map<EndedPackage, Promise<PackageEvidence>>();
  private readonly prepared = new Set<PackageEvidence>();
  private readonly progress: JobProgress;
  private readonly facts: PackageFacts;

  /** `ended` holds the packages of each job whose first pass is over, and grows as it goes on. */
  constructor(
    private readonly run: TestRun,
    ended: ReadonlyMap<Job, ReadonlySet<string>>,
  ) {
    const { policy, command, root, linkedRoots, scratch, lifetime, output, coverage } = run;
    const roots = [root ?? command.cwd, ...linkedRoots];
    this.evidence = { packages: [], problems: [], firstPassEnded: false, base: null, roots, spentBudgets: [] };
    this.progress = new JobProgress(run.jobs, ended, lifetime.signal);
    this.facts = new PackageFacts(run, this.progress);
    const context: WorktreeContext = { ...run, onCheckedOut: (worktree) => roots.push(worktree) };
    const base = baseWorktree(context, { command: policy.baseSetup, env: command.env, listener: output.listener });
    this.sources = new Sources(run, roots);
    const common = { scratch, sources: this.sources, signal: lifetime.signal, plain: policy.plain };
    this.checkout = new Checkout(context);
    const onRun = this.prepareInLargeCheckout.bind(this);
    this.executors = {
      head: new Executor({ ...common, revision: this.checkout, outputs: { ...output, coverage }, onRun }),
      base: new Executor({ ...common, revision: base }),
    };
    this.scheduler = new Scheduler(this.evidence, policy, this, lifetime.signal);
  }

  /** Begins the triage of a package whose first pass left something to check. `started` had begun by then. */
  add(ended: EndedPackage, started: readonly string[] = []): void {
    if (this.subjects.has(ended) || !ended.job) return;
    const adding = this.addPackage(ended.run.result.package, ended.job, ended, started);
    // `finish` waits for it, and throws what it did.
    adding.catch(() => {});
    this.subjects.set(ended, adding);
  }

  /** The first pass has freed a slot. */
  update(): void {
    this.scheduler.update();
  }

  async finish(pass: FirstPass): Promise<Triaged> {
    const { evidence, progress, run } = this;
    const { policy } = run;
    const firstPassSeconds = (Date.now() - run.startedAt) / 1000;
    await Promise.all(run.jobs.map(progress.listingOf));
    if (policy.streamOnly) await this.addStream(pass.packages);
    else if (policy.effort === 'thorough') await this.addPackagesWithNewTests(pass);
    const adding = progress.unstarted().map(([name, job]) => this.addPackage(name, job, null, []));
    const [unstarted] = await Promise.all([Promise.all(adding), ...this.subjects.values()]);
    const idle = progress.idleJob();
    if (idle) pass.problems.set(...idle);
    const problems = [...pass.problems.keys()];
    Object.assign(evidence, { problems, firstPassEnded: true, firstPassSeconds, stoppedAt: pass.stoppedAt });
    this.update();
    await this.scheduler.done;
    const unrepeated = evidence.packages.flatMap((subject) => unrepeatedTests({ subject, policy }));
    if (unrepeated.length > 0) {
      run.warn(`--thorough-budget ended before these new tests were repeated in full: ${listOf(unrepeated, 5)}`);
    }
    for (const [subject, tested] of this.tested) {
      if (subject.runs[0] && skipsAtBaseToo(subject)) await this.facts.rememberSkip(tested, subject.runs[0].result);
    }
    const packages: PackageRuns[] = [];
    for (const ended of pass.packages) {
      packages.push((await this.subjects.get(ended)) ?? { package: ended.run.result.package, runs: [ended.run] });
    }
    const root = run.root ?? run.command.cwd;
    return {
      findings: decide(evidence, policy, findingContext(this.tested, pass.problems, run.command, root)),
      packages: [...packages, ...unstarted],
      dirs: new Map([...progress.dirs()].map(([name, dir]) => [name, pathInside(root, dir)])),
      base: evidence.base,
    };
  }

  /** Once the run's lifetime has stopped: waits for the builds and checkouts that no step came to need. */
  async settle(): Promise<void> {
    await Promise.allSettled([...this.subjects.values(), this.executors.head.settle(), this.executors.base.settle()]);
  }

  slots(): number {
    return this.progress.mostProcesses() - (this.evidence.firstPassEnded ? 0 : this.progress.packagesLeft());
  }

  isInFirstPass(importPath: string): boolean {
    return !this.evidence.firstPassEnded && this.progress.mayStillRun(importPath);
  }

  async take({ subject, step, progress }: Assignment, signal: AbortSignal): Promise<Run[]> {
    const tested = this.tested.get(subject);
    if (!tested) throw new Error(`${subject.package} was not run, so it cannot be run again`);
    // These steps run other tests than the ones that they are about.
    const isOfPackage = step.purpose === 'replay' || step.purpose === 'shrink';
    const names = step.tests?.length && !isOfPackage ? listOf(step.tests, 2) : shortName(subject.package);
    const activity = `${MEANINGS[step.purpose].activity} ${names}${step.side === 'base' ? ' at the base' : ''}`;
    const description = progress ? `${activity}: ${progress}` : activity;
    if (this.evidence.firstPassEnded) this.run.output.listener({ type: 'phaseStarted', description });
    const longest = subject.runs.reduce(
      (most, run) => Math.max(most, run.step.side === 'head' ? run.result.elapsed : 0),
      0,
    );
    const mayHang = step.side === 'base' || (MEANINGS[step.purpose].isCounted && !step.after);
    const seconds = mayHang ? Math.max(LEAST_SECONDS_TO_HANG, TIMES_AS_LONG_TO_HANG * longest) : Infinity;
    const others = step.after ? await this.facts.packagesWithChangedTests() : [];
    return this.executors[step.side].take(step, tested, { signal, seconds, others });
  }

  /** A test that has failed twice will most likely need the base. A setup command is too costly to run on a guess. */
  prepare(subject: PackageEvidence): Promise<void> | null {
    const tested = this.tested.get(subject);
    const last = subject.runs.at(-1);
    const failedAgain = last?.step.purpose === 'rerun' && last.result.outcome === 'fail';
    if (!tested || !failedAgain || this.prepared.has(subject) || this.run.policy.baseSetup !== null) return null;
    this.prepared.add(subject);
    return this.executors.base.prepare(tested);
  }

  removeBinary(subject: PackageEvidence, side: Side): void {
    const tested = this.tested.get(subject);
    if (tested) this.executors[side].removeBinaries(tested);
  }

  /** There the look that follows a run takes seconds, and git can check the base out meanwhile. */
  private prepareInLargeCheckout({ step, result }: Run, tested: TestedPackage): void {
    const { root, policy } = this.run;
    const failedAgain = step.purpose === 'rerun' && result.outcome === 'fail';
    if (failedAgain && policy.baseSetup === null && root && isLargeCheckout(root)) {
      void this.executors.base.prepare(tested);
    }
  }

  private async addPackage(
    importPath: string,
    job: Job,
    ended: EndedPackage | null,
    started: readonly string[],
  ): Promise<PackageEvidence> {
    const { change, coverage } = this.run;
    const [listing, base] = await Promise.all([this.progress.listingOf(job), change.base().catch(orUnavailable)]);
    if ('sha' in base) this.evidence.base = { sha: base.sha, source: base.source };
    const tested = testedPackage(importPath, job, listing, ended?.run.result);
    coverage.learn(allFlags(tested.testFlags));
    if (ended?.binary && tested.dir) this.executors.head.keep(tested, this.checkout.locationOf(tested), ended.binary);
    const facts = await this.facts.gather(tested, ended?.run.result, started);
    const subject = { package: importPath, runs: ended ? [await this.readLines(ended.run, tested.dir)] : [], ...facts };
    this.tested.set(subject, tested);
    this.evidence.packages.push(subject);
    this.update();
    return subject;
  }

  /** A stream with re-runs, as the --jsonfile of gotestsum, holds a package several times. */
  private async addStream(ended: EndedPackage[]): Promise<void> {
    const { root, command, rulesOf } = this.run;
    const stream = ended.map(({ run }) => run.result);
    for (const [name, own] of groupBy(ended, ({ run }) => run.result.package)) {
      const failed = own.find(({ run }) => !hasPassed(run.result))?.run.result;
      if (!failed) continue;
      const rules = rulesOf?.(name, null) ?? [];
      const runs = await Promise.all(own.map(({ run }) => this.readLines(run, null)));
      const top = root ?? findModuleDir(command.cwd) ?? command.cwd;
      const gaps = rules.some(({ quarantine }) => quarantine) && findStreamGaps(top, command.cwd, stream, failed);
      this.evidence.packages.push({
        package: name,
        runs,
        flags: {},
        testMain: 'unknown',
        change: null,
        rules,
        ...gaps,
      });
    }
  }

  private async readLines(run: Run, dir: string | null): Promise<Run> {
    return { ...run, result: await this.sources.withLines(run.result, dir, dir) };
  }

  private async addPackagesWithNewTests({ packages }: FirstPass): Promise<void> {
    const { change, root } = this.run;
    const changed =
      this.run.jobs.length > 0 ? await dirsWithChangedTests(change).catch(orUnavailable) : new Set<string>();
    if (changed instanceof Error) {
      return this.run.warn(`--thorough cannot tell which tests are new: ${changed.message}`);
    }
    const dirs = this.progress.dirs();
    for (const ended of packages) {
      const dir = ended.job && dirs.get(ended.run.result.package);
      if (dir && changed.has(pathInside(root ?? '', dir) ?? '')) this.add(ended);
    }
  }
}
