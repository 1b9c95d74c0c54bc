import path from 'node:path';
import { allFlags } from '../../go/command-line.js';
import { isOn, valueOf } from '../../go/flags.js';
import type { TestedPackage } from '../../go/packages.js';
import { Executor } from '../../run/executor.js';
import type { PackageLocation, Revision, Start } from '../../run/revision.js';
import type { Sources } from '../../run/sources.js';
import type { Run, Side, Step } from '../../shared/model/evidence.js';
import { emptyResult, type HardFailure, type Listener } from '../../shared/model/results.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { sum } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { listOf } from '../../shared/util/text.js';
import { hasPassed, passedTests } from '../../triage/observe.js';
import { type Artifacts, ProcessWatch } from './process-watch.js';

export interface SamplerContext {
  scratch: Scratch;
  sources: Sources;
  signal: AbortSignal;
  listener: Listener;
  warn: (text: string) => void;
}

type OnRun = (run: Run, artifacts: Artifacts[]) => void;

/** A process that was stopped before it ended. */
export interface Unfinished {
  package: string;
  side: Side;
  /** Those that were running. */
  tests: string[];
  seconds: number;
}

/** A batch is this short, so that the sides take turns and --for is kept. */
const BATCH_SECONDS = 0.25;
/** A process seems to hang once it has run for this long, and so many times as long as any that passed. */
const LEAST_SECONDS_OF_HANG = 5;
const TIMES_THE_SLOWEST = 10;
const MOST_NAMED = 3;

/** Runs one package's tests on one side, again and again. It builds once, and undoes nothing that a test writes. */
export class Sampler {
  /** Processes that have been given out, with those that still run. */
  started: number = 0;
  readonly unfinished: Unfinished[] = [];
  readonly failsFast: boolean;
  private nextBatch: number = 1;
  /** The seconds of the slowest process that passed. */
  private slowest: number | null = null;
  private hasNotedHang: boolean = false;
  private readonly batches = new Map<Step, (run: Run) => void>();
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
    this.failsFast = side === 'head' && isOn(allFlags(tested.testFlags), 'failfast');
    this.executor = new Executor({
      scratch,
      signal,
      revision,
      plain: false,
      sharesTempFolder: true,
      onRun: (run) => this.batches.get(run.step)?.(run),
      ...(side === 'head' && { sources }),
    });
  }

  build(): Promise<void> {
    return this.executor.prepare(this.tested);
  }

  /** Unless another batch of it still runs. */
  removeBinary(): void {
    if (this.batches.size === 0) this.executor.removeBinaries(this.tested);
  }

  /** At least one process, and up to `most` if they are quick. `onRun` gets each as it ends, and one that hung at the signal. */
  async take(most: number, signal: AbortSignal, onRun: OnRun): Promise<void> {
    const times = Math.max(Math.min(this.nextBatch, most), 1);
    const step: Step = { purpose: 'sample', side: this.side, tests: null, skip: [], plain: false, times };
    if (this.failsFast) step.suiteFlags = ['-test.failfast=true'];
    const current: { watch?: ProcessWatch | undefined } = {};
    const listener: Listener = (event) => {
      if (event.type === 'packageStarted') {
        const watch: ProcessWatch = (current.watch = new ProcessWatch(() => this.noteIfHung(watch)));
      }
      current.watch?.handle(event);
      if (event.type === 'packageEnded' && current.watch) this.endProcess(current.watch, signal.aborted);
    };
    this.started += times;
    this.batches.set(step, (run) => {
      const { result } = run;
      if (hasPassed(result) && passedTests(result).length > 0) {
        this.slowest = Math.max(this.slowest ?? 0, result.elapsed);
      }
      onRun(run, current.watch?.artifacts ?? []);
      current.watch = undefined;
    });
    const runs = await this.executor
      .take(step, this.tested, { signal, seconds: Infinity, listener })
      .finally(() => current.watch?.stopClock());
    this.batches.delete(step);
    if (runs[0]?.notRun) throw new UserError(runs[0].notRun);
    if (current.watch) this.reportStopped(current.watch, step, onRun);
    this.started -= times - runs.length;
    const secondsEach = sum(runs.map(({ elapsed }) => elapsed)) / Math.max(runs.length, 1);
    this.nextBatch = Math.floor(BATCH_SECONDS / Math.max(secondsEach, 0.001));
  }

  private endProcess(watch: ProcessWatch, wasStopped: boolean): void {
    const { job, testFlags } = this.tested;
    watch.stopClock();
    const hasFailed = wasStopped ? this.isHung(watch) : watch.result !== null && !hasPassed(watch.result);
    if (!hasFailed || this.side === 'base') return;
    watch.keepArtifacts(path.resolve(job.cwd, valueOf(allFlags(testFlags), 'outputdir') ?? ''), this.context.warn);
  }

  private isHung({ seconds }: ProcessWatch): boolean {
    return this.slowest !== null && seconds >= Math.max(LEAST_SECONDS_OF_HANG, TIMES_THE_SLOWEST * this.slowest);
  }

  /** It may only be slow, so Go's -timeout decides. That is ten minutes by default, in which nothing else would show. */
  private noteIfHung(watch: ProcessWatch): void {
    if (this.hasNotedHang || !this.isHung(watch)) return;
    this.hasNotedHang = true;
    const what = [this.tested.importPath, listOf(watch.running, MOST_NAMED), this.side === 'base' && 'at the base'];
    const text = `${what.filter(Boolean).join(' ')} is ${this.describeHang(watch)}; waiting for Go's -timeout`;
    this.context.listener({ type: 'noted', text });
  }

  private describeHang({ seconds }: ProcessWatch): string {
    return `still running after ${seconds}s, though no pass took over ${Math.ceil(this.slowest ?? 0) || 1}s`;
  }

  private reportStopped(watch: ProcessWatch, step: Step, onRun: OnRun): void {
    const { side, tested } = this;
    const { seconds, running, result, artifacts } = watch;
    if (!this.isHung(watch)) {
      if (seconds > 0) this.unfinished.push({ package: tested.importPath, side, tests: running, seconds });
      return;
    }
    const hardFailures = (running.length > 0 ? running : [null]).map((test): HardFailure => {
      // Go's line on the signal is about our own stop.
      const printed = result?.tests.find(({ name }) => name === test)?.output?.replace(/^signal: .*\n$/m, '') ?? '';
      const output = `${printed}it hung: it was ${this.describeHang(watch)}\nfor its goroutines, pass a short -timeout\n`;
      return { verdict: 'timeout', test, reason: 'it hangs', output };
    });
    const hung = { ...(result ?? emptyResult(tested.importPath, 'unfinished')), hardFailures };
    onRun({ step, result: hung, startedAt: hung.startedAt, elapsed: seconds }, artifacts);
  }
}
