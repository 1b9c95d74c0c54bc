import type { TestedPackage } from '../../go/packages.js';
import { Executor } from '../../run/executor.js';
import type { PackageLocation, Revision } from '../../run/revision.js';
import type { Sources } from '../../run/sources.js';
import type { Run, Side, Step } from '../../shared/model/evidence.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { sum } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';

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
  private readonly executor: Executor;

  constructor(
    readonly side: Side,
    readonly tested: TestedPackage,
    location: PackageLocation,
    private readonly context: SamplerContext,
  ) {
    const { scratch, signal, sources } = context;
    const revision: Revision = {
      locate: () => Promise.resolve(location),
      run: async (_, runTests) => ({ runs: await runTests(location) }),
    };
    this.executor = new Executor({ scratch, signal, revision, plain: false, ...(side === 'head' && { sources }) });
  }

  build(): Promise<void> {
    return this.executor.prepare(this.tested);
  }

  /** At least one process, and up to `most` if they are quick. */
  async take(most: number): Promise<Run[]> {
    const times = Math.max(Math.min(this.nextBatch, most), 1);
    const step: Step = { purpose: 'sample', side: this.side, tests: null, skip: [], plain: false, times };
    this.started += times;
    const runs = await this.executor.take(step, this.tested, { signal: this.context.signal, seconds: Infinity });
    if (runs[0]?.notRun) throw new UserError(runs[0].notRun);
    this.started -= times - runs.length;
    const secondsEach = sum(runs.map(({ elapsed }) => elapsed)) / Math.max(runs.length, 1);
    this.nextBatch = Math.floor(BATCH_SECONDS / Math.max(secondsEach, 0.001));
    return runs;
  }
}
