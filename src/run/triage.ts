import { orUnavailable } from '../git/command.js';
import type { Job } from '../go/arguments.js';
import { allFlags } from '../go/command-line.js';
import { valueOf } from '../go/flags.js';
import { testedPackage, type TestedPackage } from '../go/packages.js';
import { readTestMain } from '../go/test-functions.js';
import type { Evidence, PackageEvidence, Policy, Run, Side } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import { pathInside } from '../shared/system/files.js';
import { shortName } from '../shared/util/posix-path.js';
import { listOf } from '../shared/util/text.js';
import { decide } from '../triage/decide.js';
import type { Assignment } from '../triage/next-steps.js';
import { failedNames } from '../triage/observe.js';
import { MEANINGS } from '../triage/purposes.js';
import type { PackageRuns } from '../triage/summarise.js';
import { unrepeatedTests } from '../triage/thorough/added-tests.js';
import { Executor } from './executor.js';
import { findingContext } from './finding-context.js';
import type { EndedPackage, FirstPass } from './first-pass.js';
import { JobProgress } from './job-progress.js';
import { changeToPackage, dirsWithChangedTests } from './package-change.js';
import { firstPassFlags, type TestRun } from './request.js';
import type { WorktreeContext } from './revision.js';
import { Scheduler, type SchedulerHost } from './scheduler.js';
import { Sources } from './sources.js';
import { Checkout } from './start/checkout.js';
import { baseWorktree } from './worktree/commits.js';

export interface Triaged {
  findings: Finding[];
  /** Every package, with all its runs. */
  packages: PackageRuns[];
  /** Each package's directory in the repository. */
  dirs: Map<string, string | null>;
  base: Evidence['base'];
}

/** A test that hangs only at the base would otherwise cost Go's whole ten minutes. */
const LEAST_BASE_SECONDS = 30;
const BASE_SECONDS_PER_HEAD_SECOND = 10;

/** Gathers the evidence of one run: it takes packages as their first pass ends, and gives the scheduler what it needs. */
export class Triage implements SchedulerHost {
  private readonly evidence: Evidence;
  private readonly policy: Policy;
  private readonly scheduler: Scheduler;
  private readonly checkout: Checkout;
  private readonly sources: Sources;
  private readonly executors: Record<Side, Executor>;
  private readonly tested = new Map<PackageEvidence, TestedPackage>();
  private readonly subjects = new Map<EndedPackage, Promise<PackageEvidence>>();
  private readonly prepared = new Set<PackageEvidence>();
  private readonly progress: JobProgress;

  /** `ended` holds the packages of each job whose first pass is over, and grows as it goes on. */
  constructor(
    private readonly run: TestRun,
    ended: ReadonlyMap<Job, ReadonlySet<string>>,
  ) {
    const { policy, command, root, linkedRoots, scratch, lifetime, output, coverage } = run;
    const roots = [root ?? command.cwd, ...linkedRoots];
    this.evidence = { packages: [], problems: [], firstPassEnded: false, base: null, roots, spentBudgets: [] };
    this.policy = policy;
    this.progress = new JobProgress(run.jobs, ended, lifetime.signal);
    const context: WorktreeContext = { ...run, onCheckedOut: (worktree) => roots.push(worktree) };
    const base = baseWorktree(context, { command: policy.baseSetup, env: command.env, listener: output.listener });
    this.sources = new Sources(run, roots);
    const common = { scratch, sources: this.sources, signal: lifetime.signal, plain: policy.plain };
    this.checkout = new Checkout(context);
    this.executors = {
      head: new Executor({ ...common, revision: this.checkout, outputs: { ...output, coverage } }),
      base: new Executor({ ...common, revision: base }),
    };
    const budgets = { thorough: policy.thoroughBudget, base: policy.baseBudget };
    this.scheduler = new Scheduler(this.evidence, this.policy, this, budgets, lifetime.signal);
  }

  /** Begins the triage of a package whose first pass left something to check. */
  add(ended: EndedPackage): void {
    if (this.subjects.has(ended)) return;
    const adding = this.addPackage(ended.run.result.package, ended.job, ended);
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
    await Promise.all(run.jobs.map(progress.listingOf));
    if (this.policy.thorough) await this.addPackagesWithNewTests(pass);
    const adding = progress.unstarted().map(([name, job]) => this.addPackage(name, job, null));
    const [unstarted] = await Promise.all([Promise.all(adding), ...this.subjects.values()]);
    const idle = progress.idleJob();
    if (idle) pass.problems.set(...idle);
    Object.assign(evidence, { problems: [...pass.problems.keys()], firstPassEnded: true, stoppedAt: pass.stoppedAt });
    this.update();
    await this.scheduler.done;
    const unrepeated = evidence.spentBudgets.includes('thorough') ? evidence.packages.flatMap(unrepeatedTests) : [];
    if (unrepeated.length > 0 && this.policy.thorough) {
      run.warn(`--thorough-budget ended before these new tests were repeated in full: ${listOf(unrepeated, 5)}`);
    }
    const packages: PackageRuns[] = [];
    for (const ended of pass.packages) {
      packages.push((await this.subjects.get(ended)) ?? { package: ended.run.result.package, runs: [ended.run] });
    }
    const root = run.root ?? run.command.cwd;
    return {
      findings: decide(evidence, this.policy, findingContext(this.tested, pass.problems, run.command, root)),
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

  take({ subject, step }: Assignment, signal: AbortSignal): Promise<Run[]> {
    const tested = this.tested.get(subject);
    if (!tested) throw new Error(`${subject.package} was not run, so it cannot be run again`);
    const names = step.tests?.length ? listOf(step.tests, 2) : shortName(subject.package);
    const description = `${MEANINGS[step.purpose].activity} ${names}${step.side === 'base' ? ' at the base' : ''}`;
    if (this.evidence.firstPassEnded) this.run.output.listener({ type: 'phaseStarted', description });
    const longest = Math.max(...subject.runs.map((run) => (run.step.side === 'head' ? run.result.elapsed : 0)));
    const limits = { head: Infinity, base: Math.max(LEAST_BASE_SECONDS, BASE_SECONDS_PER_HEAD_SECOND * longest) };
    return this.executors[step.side].take(step, tested, { signal, seconds: limits[step.side] });
  }

  /** A test that has failed twice will most likely need the base. A setup command is too costly to run on a guess. */
  prepare(subject: PackageEvidence): Promise<void> | null {
    const [tested, last] = [this.tested.get(subject), subject.runs.at(-1)];
    const failedAgain = last?.step.purpose === 'rerun' && last.result.outcome === 'fail';
    if (!tested || !failedAgain || this.prepared.has(subject) || this.run.policy.baseSetup !== null) return null;
    this.prepared.add(subject);
    return this.executors.base.prepare(tested);
  }

  private async addPackage(importPath: string, job: Job | null, ended: EndedPackage | null): Promise<PackageEvidence> {
    const runs = ended ? [ended.run] : [];
    const subject: PackageEvidence = { package: importPath, runs, flags: {}, testMain: 'unknown', change: null };
    if (job) {
      const { change, root, findReaching, coverage } = this.run;
      const [listing, base] = await Promise.all([this.progress.listingOf(job), change.base().catch(orUnavailable)]);
      const tested = testedPackage(importPath, job, listing, ended?.run.result);
      const [flags, dir] = [allFlags(tested.testFlags), tested.dir && pathInside(root ?? '', tested.dir)];
      subject.flags = firstPassFlags(tested);
      if (tested.dir && !valueOf(flags, 'overlay')) subject.testMain = readTestMain(tested.dir);
      if ('sha' in base) {
        this.evidence.base = { sha: base.sha, source: base.source };
        const found = dir ? await changeToPackage(change, dir, findReaching).catch(orUnavailable) : null;
        subject.change = found instanceof Error ? null : found;
      }
      coverage.learn(flags);
      this.tested.set(subject, tested);
      if (ended?.binary && tested.dir) this.executors.head.keep(tested, this.checkout.locationOf(tested), ended.binary);
    }
    const dir = this.tested.get(subject)?.dir ?? null;
    if (ended) runs[0] = { ...ended.run, result: await this.sources.withLines(ended.run.result, dir, dir) };
    subject.rules = this.run.rulesOf?.(importPath, dir) ?? [];
    if (ended && this.run.cleanRunsOf) {
      subject.cleanRuns = this.run.cleanRunsOf(importPath, failedNames(ended.run.result));
    }
    this.evidence.packages.push(subject);
    this.update();
    return subject;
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
