import path from 'node:path';
import type { TestedPackage } from '../../go/packages.js';
import { Executor } from '../../run/executor.js';
import type { PackageLocation, Revision } from '../../run/revision.js';
import type { Sources } from '../../run/sources.js';
import type { Run, Side, Step } from '../../shared/model/evidence.js';
import { removeTree, type Scratch } from '../../shared/system/private-folders.js';
import { sum } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { hasPassed } from '../../triage/observe.js';
import { canRunSeries, runSeries } from './series.js';

export interface SamplerContext {
  scratch: Scratch;
  sources: Sources;
  signal: AbortSignal;
}

/** A series is this short, so that the count is live, the sides take turns, and --for is kept. */
const SERIES_SECONDS = 0.25;
/** On a busy machine, where starting one is slow, it may last so many starts, up to a limit. */
const [STARTS_PER_SERIES, MOST_SERIES_SECONDS] = [10, 3];

/** Runs one package's tests on one side, again and again. It builds once, and undoes nothing that a test writes. */
export class Sampler {
  /** Processes that have been given out, with those that still run. */
  started: number = 0;
  /** How many processes the next series is to have. */
  private length: number = 1;
  private readonly executor: Executor;

  constructor(
    readonly side: Side,
    readonly tested: TestedPackage,
    private readonly location: PackageLocation,
    private readonly context: SamplerContext,
  ) {
    const revision: Revision = {
      locate: () => Promise.resolve(location),
      run: async (_, runTests) => ({ result: await runTests(location) }),
    };
    this.executor = new Executor({ scratch: context.scratch, signal: context.signal, revision, plain: false });
  }

  build(): Promise<void> {
    return this.executor.prepare(this.tested);
  }

  /** At least one process, and up to `most` if they are quick. Nothing, if the signal cut it short. */
  async take(most: number): Promise<Run[]> {
    const { tested, location, context } = this;
    const [times, began] = [Math.max(Math.min(this.length, most), 1), Date.now()];
    this.started += times;
    const runs = await this.run(times);
    this.started -= times - runs.length;
    const running = sum(runs.map(({ result }) => result.elapsed));
    const starting = (Date.now() - began) / 1000 - running;
    const seconds = Math.min(Math.max(SERIES_SECONDS, STARTS_PER_SERIES * starting), MOST_SERIES_SECONDS);
    // Go rounds a time to milliseconds.
    this.length = Math.floor(seconds / Math.max(running / Math.max(runs.length, 1), 0.001));
    for (const run of runs.filter(({ result }) => this.side === 'head' && !hasPassed(result))) {
      run.result = await context.sources.withLines(run.result, location.dir, tested.dir);
    }
    return context.signal.aborted ? [] : runs;
  }

  private async run(times: number): Promise<Run[]> {
    const { scratch, signal } = this.context;
    const step: Step = { purpose: 'sample', side: this.side, tests: null, skip: [], plain: false };
    const binary = times > 1 ? await this.executor.binaryOf(this.tested) : null;
    // A suite's own flags may name files to write, which only the executor keeps apart.
    if (!binary || !canRunSeries(binary) || binary.testFlags.args.binary.length > 0 || binary.env.GOCOVERDIR) {
      const run = await this.executor.take(step, this.tested, { signal, seconds: Infinity });
      if (run?.notRun) throw new UserError(run.notRun);
      return run ? [run] : [];
    }
    const outputDir = path.dirname(scratch.file('output'));
    const selection = { ...step, mode: 'json', benchmarks: false, coverProfile: null, outputDir } as const;
    const results = await runSeries(binary, selection, times, signal).finally(() => removeTree(outputDir));
    return results.map((result) => ({ step, result, startedAt: result.startedAt, elapsed: result.elapsed }));
  }
}
