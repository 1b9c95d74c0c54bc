import type { Listener } from '../../shared/model/results.js';
import type { Run, Side } from '../../shared/model/evidence.js';
import { Causes } from './causes.js';
import { RunCounts } from './counts.js';
import { afterRunningFor, type Lifetime } from '../../shared/system/lifetime.js';
import { hasPassed } from '../../triage/observe.js';
import { count } from '../../shared/util/text.js';
import type { Sampler } from './sampler.js';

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
    [this.open, this.idle] = [new Set(samplers), new Set(samplers)];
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
    const [passed, isUnbuilt] = [hasPassed(run.result), hardFailures.some(({ verdict }) => verdict === 'build')];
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
    const [head, base] = [this.counts.head.tally, this.counts.base.tally];
    const done = runs === Infinity ? count(head.runs, 'run') : `${head.runs} of ${count(runs, 'run')}`;
    const atBase = base.runs > 0 ? ` · at the base ${base.failed} of ${base.runs} failed` : '';
    listener({ type: 'phaseStarted', description: `${done}, ${head.failed} failed${atBase}` });
  }
}
