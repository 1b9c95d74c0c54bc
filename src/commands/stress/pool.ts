import type { TestedPackage } from '../../go/packages.js';
import { Executor } from '../../run/executor.js';
import type { PackageLocation, Revision, Start } from '../../run/revision.js';
import type { Sources } from '../../run/sources.js';
import type { Run, Side, Step } from '../../shared/model/evidence.js';
import type { Tally } from '../../shared/model/report.js';
import type { Listener } from '../../shared/model/results.js';
import { afterRunningFor, type Lifetime } from '../../shared/system/lifetime.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { sum } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';
import { hasPassed } from '../../triage/observe.js';
import { Causes } from './causes.js';

export interface PoolOptions {
  /** It ends at whichever comes first. Either may be Infinity. */
  runs: number;
  seconds: number;
  processes: number;
  /** The folders in which tests run. */
  roots: readonly string[];
  lifetime: Lifetime;
  listener: Listener;
  warn(text: string): void;
}

/** Keeps so many processes running, lets the packages and the sides take turns, and counts what comes back. */
export class Pool {
  readonly counts: Record<Side, RunCounts>;
  readonly causes: Causes;
  private readonly open: Set<Sampler>;
  /** Those that have done nothing but skip their tests. */
  private readonly idle: Set<Sampler>;

  constructor(
    samplers: Sampler[],
    private readonly options: PoolOptions,
  ) {
    const countsOf = (side: Side): RunCounts =>
      new RunCounts(samplers.flatMap((sampler) => (sampler.side === side ? sampler.tested.importPath : [])));
    this.counts = { head: countsOf('head'), base: countsOf('base') };
    this.causes = new Causes(options.roots);
    this.open = new Set(samplers);
    this.idle = new Set(samplers);
  }

  /** At the end of the time, what has started still ends, since to cut it short would hide a hang. */
  async run(): Promise<void> {
    const { runs, seconds, processes, lifetime } = this.options;
    let isLate = false;
    const cancel = afterRunningFor(seconds, () => (isLate = true));
    const work = async (): Promise<void> => {
      for (let next: Sampler | undefined; !lifetime.signal.aborted && (next = this.next(isLate));) {
        for (const run of await next.take(Math.ceil((runs - next.started) / processes))) this.add(next, run);
        this.showCount();
        if (next.started >= runs || !this.open.has(next)) next.removeBinary();
      }
    };
    await lifetime.all(Array.from({ length: processes }, work)).finally(cancel);
    for (const sampler of this.idle) if (sampler.started > 0) this.leaveOut(sampler);
  }

  /** The one that is furthest behind. However short the time, each gets one run. */
  private next(isLate: boolean): Sampler | undefined {
    const open = [...this.open];
    const wanting = open.filter(({ started }) => started < (isLate ? 1 : this.options.runs));
    if (!open.some(({ side }) => side === 'head')) return undefined;
    return wanting.reduce<Sampler | undefined>(
      (one, other) => (one && one.started <= other.started ? one : other),
      undefined,
    );
  }

  private add(sampler: Sampler, run: Run): void {
    if (!this.open.has(sampler)) return;
    const { side, tested } = sampler;
    const { tests, hardFailures } = run.result;
    const passed = hasPassed(run.result);
    const isUnbuilt = hardFailures.some(({ verdict }) => verdict === 'build');
    if (side === 'head' && !passed) this.causes.add(run);
    if (!passed || tests.some(({ outcome }) => outcome === 'pass')) this.idle.delete(sampler);
    const isEmpty = passed && tests.length === 0;
    if (isEmpty && !this.idle.has(sampler)) {
      this.options.warn(`${tested.importPath} exited with 0 before any test, which counts as a failure`);
      return this.counts[side].add(tested.importPath, true);
    }
    if (!isUnbuilt && !isEmpty) return this.counts[side].add(tested.importPath, !passed);
    if (side === 'base' && isUnbuilt) this.options.warn(`${tested.importPath} does not build at the base`);
    this.leaveOut(sampler);
  }

  private leaveOut(sampler: Sampler): void {
    this.open.delete(sampler);
    this.counts[sampler.side].leaveOut(sampler.tested.importPath);
  }

  private showCount(): void {
    const { runs, listener } = this.options;
    const head = this.counts.head.tally;
    const base = this.counts.base.tally;
    const done = runs === Infinity ? count(head.runs, 'run') : `${head.runs} of ${count(runs, 'run')}`;
    const atBase = base.runs > 0 ? ` · at the base ${base.failed} of ${base.runs} failed` : '';
    listener({ type: 'phaseStarted', description: `${done}, ${head.failed} failed${atBase}` });
  }
}

export interface SamplerContext {
  scratch: Scratch;
  sources: Sources;
  signal: AbortSignal;
}

/** A batch is this short, so that the count is live, the sides take turns, and --for is kept. */
const BATCH_SECONDS = 0.25;

/** Runs one package's tests on one side, again and again. It builds once, and undoes nothing that a test writes. */
export class Sampler {
  /** Processes that have been given out, with those that still run. */
  started: number = 0;
  private nextBatch: number = 1;
  private batches: number = 0;
  private readonly executor: Executor;

  constructor(
    readonly side: Side,
    readonly tested: TestedPackage,
    location: PackageLocation,
    private readonly context: SamplerContext,
  ) {
    const { scratch, signal, sources } = context;
    const start: Start = { location, others: new Map(), reset: () => Promise.resolve(true) };
    const revision: Revision = {
      locate: () => Promise.resolve(location),
      run: async (_, runTests) => ({ runs: (await runTests(start)).runs }),
    };
    this.executor = new Executor({
      scratch,
      signal,
      revision,
      plain: false,
      sharesTempFolder: true,
      ...(side === 'head' && { sources }),
    });
  }

  build(): Promise<void> {
    return this.executor.prepare(this.tested);
  }

  /** Unless another batch of it still runs. */
  removeBinary(): void {
    if (this.batches === 0) this.executor.removeBinaries(this.tested);
  }

  /** At least one process, and up to `most` if they are quick. */
  async take(most: number): Promise<Run[]> {
    const times = Math.max(Math.min(this.nextBatch, most), 1);
    const step: Step = { purpose: 'sample', side: this.side, tests: null, skip: [], plain: false, times };
    this.started += times;
    this.batches++;
    const runs = await this.executor.take(step, this.tested, { signal: this.context.signal, seconds: Infinity });
    this.batches--;
    if (runs[0]?.notRun) throw new UserError(runs[0].notRun);
    this.started -= times - runs.length;
    const secondsEach = sum(runs.map(({ elapsed }) => elapsed)) / Math.max(runs.length, 1);
    this.nextBatch = Math.floor(BATCH_SECONDS / Math.max(secondsEach, 0.001));
    return runs;
  }
}

/** The runs of one side. A run is the nth process of each package, and fails if any of them does. */
export class RunCounts {
  private readonly ended: Map<string, number>;
  private readonly failed = new Set<number>();

  constructor(packages: readonly string[]) {
    this.ended = new Map(packages.map((name) => [name, 0]));
  }

  add(importPath: string, hasFailed: boolean): void {
    const before = this.ended.get(importPath);
    if (before === undefined) return;
    if (hasFailed) this.failed.add(before);
    this.ended.set(importPath, before + 1);
  }

  /** For a package that turns out to have nothing to run. */
  leaveOut(importPath: string): void {
    this.ended.delete(importPath);
  }

  /** A run that some package has yet to end counts once it has failed. */
  get tally(): Tally {
    const whole = this.ended.size === 0 ? 0 : Math.min(...this.ended.values());
    return { failed: this.failed.size, runs: whole + [...this.failed].filter((run) => run >= whole).length };
  }
}
