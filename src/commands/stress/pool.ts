import type { Run, Side } from '../../shared/model/evidence.js';
import type { HardFailure, Listener } from '../../shared/model/results.js';
import { afterRunningFor, childController, type Lifetime } from '../../shared/system/lifetime.js';
import { count } from '../../shared/util/text.js';
import { hasPassed } from '../../triage/observe.js';
import { Causes } from './causes.js';
import type { Artifacts } from './process-watch.js';
import { RunCounts } from './run-counts.js';
import type { Sampler, Unfinished } from './sampler.js';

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

/** The processes of one package that exited with 0 before any test: the first, and the number of each one's run. */
interface EmptyProcesses {
  first?: Run;
  runs: number[];
}

/** Keeps so many processes running, lets the packages and the sides take turns, and counts what comes back. */
export class Pool {
  readonly counts: Record<Side, RunCounts>;
  readonly causes: Causes;
  hasFailedFast: boolean = false;
  private readonly open: Set<Sampler>;
  /** Those in which no test has passed or failed yet. */
  private readonly idle: Map<Sampler, EmptyProcesses>;
  private readonly controller: ReturnType<typeof childController>;

  constructor(
    private readonly samplers: Sampler[],
    private readonly options: PoolOptions,
  ) {
    const countsOf = (side: Side): RunCounts =>
      new RunCounts(samplers.flatMap((sampler) => (sampler.side === side ? sampler.tested.importPath : [])));
    this.counts = { head: countsOf('head'), base: countsOf('base') };
    this.causes = new Causes(options.roots);
    this.open = new Set(samplers);
    this.idle = new Map(samplers.map((sampler) => [sampler, { runs: [] }]));
    this.controller = childController(options.lifetime.signal);
  }

  get unfinished(): Unfinished[] {
    return this.samplers.flatMap(({ unfinished }) => unfinished);
  }

  /** At the end of the time, what has started still ends, since to cut it short would hide a hang. */
  async run(): Promise<void> {
    const { runs, seconds, processes, lifetime } = this.options;
    const { signal } = this.controller;
    let isLate = false;
    const cancel = afterRunningFor(seconds, () => (isLate = true));
    const work = async (): Promise<void> => {
      for (let next: Sampler | undefined; !signal.aborted && (next = this.next(isLate));) {
        const sampler = next;
        const most = Math.ceil((runs - sampler.started) / processes);
        await sampler.take(most, signal, (run, artifacts) => this.add(sampler, run, artifacts));
        this.showCount();
        if (sampler.started >= runs || !this.open.has(sampler)) sampler.removeBinary();
      }
    };
    await lifetime.all(Array.from({ length: processes }, work)).finally(() => {
      cancel();
      this.controller.release();
    });
    for (const [sampler, { first }] of this.idle) {
      if (first) this.options.warn(`${nameOf(sampler)} is left out: it exited with 0 before any test`);
      // One that was stopped in its first process may have tests, so no run is whole.
      if (sampler.started > 0) this.leaveOut(sampler);
    }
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

  private add(sampler: Sampler, run: Run, artifacts: Artifacts[]): void {
    if (!this.open.has(sampler)) return;
    const { side, tested } = sampler;
    const { tests, hardFailures, summary } = run.result;
    if (hardFailures.some(({ verdict }) => verdict === 'build')) {
      if (side === 'base') this.options.warn(`${tested.importPath} does not build at the base`);
      this.addCause(sampler, run, []);
      return this.leaveOut(sampler);
    }
    const passed = hasPassed(run.result);
    const isEmpty = passed && tests.length === 0;
    const empty = this.idle.get(sampler) ?? { runs: [] };
    // Under -run most packages have no test to run, and would have none the next time.
    if (isEmpty && this.idle.has(sampler) && summary.includes('[no tests to run]')) return this.leaveOut(sampler);
    const number = this.counts[side].add(tested.importPath, !passed);
    if (isEmpty) {
      empty.first ??= run;
      empty.runs.push(number);
    }
    if (!passed) this.addCause(sampler, run, artifacts);
    if (!passed || tests.some(({ outcome }) => outcome === 'pass')) this.idle.delete(sampler);
    if (!this.idle.has(sampler)) this.failEmpty(sampler, empty);
  }

  /** A TestMain may give up by design, as without its database. It is a failure once another process has run tests. */
  private failEmpty(sampler: Sampler, { first, runs }: EmptyProcesses): void {
    if (!first) return;
    const reason = 'it exited with 0 before any test, though other runs of the package have tests';
    const failure: HardFailure = { verdict: 'crash', test: null, reason, output: '' };
    for (const number of runs) {
      this.counts[sampler.side].fail(number);
      this.addCause(sampler, { ...first, result: { ...first.result, hardFailures: [failure] } }, []);
    }
  }

  private addCause({ side, failsFast }: Sampler, run: Run, artifacts: Artifacts[]): void {
    if (side === 'head') this.causes.add(run, artifacts);
    if (!failsFast || this.controller.signal.aborted) return;
    this.hasFailedFast = true;
    this.controller.abort();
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

function nameOf({ tested, side }: Sampler): string {
  return side === 'base' ? `${tested.importPath} at the base` : tested.importPath;
}
