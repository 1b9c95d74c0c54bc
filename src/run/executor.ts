import { setTimeout as sleep } from 'node:timers/promises';
import type { TestedPackage } from '../go/packages.js';
import type { Run, Step } from '../shared/model/evidence.js';
import { emptyResult, type Listener } from '../shared/model/results.js';
import { causeOf } from '../shared/system/files.js';
import { Launcher } from '../shared/system/launcher.js';
import { untilAborted } from '../shared/system/lifetime.js';
import { remembered } from '../shared/util/collections.js';
import { errorCode, UserError } from '../shared/util/errors.js';
import { Binaries } from './binaries.js';
import type { Batch, PackageLocation, Processes, Revision, Start } from './revision.js';
import type { Sources } from './sources.js';
import { acquireFolders, type BatchFolders } from './start/batch-folders.js';
import { seedFlags, withBinaryWords } from './step-flags.js';
import { type ProcessOptions, runProcess, type TestProcess } from './test-process.js';
import type { KeptBinary } from './work-dir.js';

export interface ExecutorOptions extends ProcessOptions {
  revision: Revision;
  /** The run's: a build that one step began serves the next. */
  signal: AbortSignal;
  /** Without it a result has no `lines`, and failures at lines that the change moved differ. */
  sources?: Sources;
  /** Its processes have the real temporary folder, as those of `go test` do. */
  sharesTempFolder?: boolean;
  /** Hears of a process as it ends, before it is known whether it had the right start. */
  onRun?: (run: Run, tested: TestedPackage) => void;
}

export interface StepLimits {
  signal: AbortSignal;
  /** How long the tests of one process may run once they are built. */
  seconds: number;
  /** The packages that the step's `after` names. */
  others?: TestedPackage[];
  /** Hears the events of each process while it runs. */
  listener?: Listener;
}

const SIGNAL_LAG_MS = 250;
const BY_SIGNAL = /signal: (?:interrupt|terminated|hangup|quit)|SIG(?:INT|TERM|HUP|QUIT)/;

/** Takes steps in one revision, and records what happened without judging it. */
export class Executor {
  private readonly binaries: Binaries;
  private readonly preparations = new Map<TestedPackage, Promise<void>>();

  constructor(private readonly options: ExecutorOptions) {
    this.binaries = new Binaries(options.scratch, options.signal);
  }

  /** Later steps at this location then run the very binary that failed. */
  keep(tested: TestedPackage, location: PackageLocation, kept: KeptBinary): void {
    this.binaries.keep(tested, location, kept);
  }

  /** For when no further step of the package is expected. */
  removeBinaries(tested: TestedPackage): void {
    this.binaries.remove(tested);
  }

  /** Checks out and links what a step would need, and runs no test. What goes wrong here, the step records. */
  prepare(tested: TestedPackage): Promise<void> {
    const prepare = async (): Promise<void> => {
      const location = await this.options.revision.locate(tested);
      if ('target' in location) await this.binaries.get(tested, location);
    };
    return remembered(this.preparations, tested, () => prepare().catch(() => {}));
  }

  async settle(): Promise<void> {
    await Promise.all(this.preparations.values());
  }

  /**
   * One Run for each process that ended before the signal. They may be fewer than `step.times`: a package that hangs or
   * does not build is not run again, and a process that may have seen another's files is left out. A step that cannot
   * be taken gives one Run that says why.
   */
  async take(step: Step, tested: TestedPackage, limits: StepLimits): Promise<Run[]> {
    const startedAt = Date.now();
    const others = (limits.others ?? []).filter(({ importPath }) =>
      step.after?.some((one) => one.package === importPath),
    );
    await untilAborted(this.prepare(tested), limits.signal);
    while (!limits.signal.aborted) {
      const { runs, ...outcome } = await this.options.revision
        .run(tested, (start) => this.runBatch(step, tested, start, limits), others)
        .catch((error: unknown): Batch => {
          if (error instanceof UserError) return { notRun: error.message };
          if (errorCode(error)) return { notRun: `its start cannot be made again: ${causeOf(error)}` };
          throw error;
        });
      if (runs?.length) return runs.map((run) => ({ ...run, ...outcome }));
      const result = emptyResult(tested.importPath, 'unfinished');
      if (!runs && !limits.signal.aborted) {
        return [{ step, result, ...outcome, startedAt, elapsed: secondsSince(startedAt) }];
      }
    }
    return [];
  }

  private async runBatch(step: Step, tested: TestedPackage, start: Start, limits: StepLimits): Promise<Processes> {
    const { scratch, sharesTempFolder } = this.options;
    const temp = sharesTempFolder ? null : await acquireFolders(scratch, tested, start, limits.signal);
    const launcher = new Launcher();
    const runOnce = this.planProcess(step, tested, start, { ...limits, launcher, temp });
    const runs: Run[] = [];
    const allOpened = new Set<string>();
    const makeRoom = async (): Promise<boolean> => {
      launcher.killLeftovers();
      await temp?.reset();
      return start.reset();
    };
    try {
      while (runs.length < (step.times ?? 1) && !limits.signal.aborted && (runs.length === 0 || (await makeRoom()))) {
        const { run, opened } = await runOnce();
        // Ctrl-C reaches the tests as it does us, and their end can be seen before our own signal.
        if (wasInterrupted(run)) await untilAborted(sleep(SIGNAL_LAG_MS), limits.signal);
        const review = temp?.review(opened, run) ?? {};
        if (limits.signal.aborted || review === 'again') break;
        for (const file of opened) allOpened.add(file);
        runs.push({ ...run, ...review });
        this.options.onRun?.(run, tested);
        if (run.result.hardFailures.some(({ verdict }) => verdict === 'build' || verdict === 'timeout')) break;
      }
    } finally {
      await launcher.close();
    }
    const { isSound, ...lack } = temp?.release() ?? { isSound: true };
    return { runs: (isSound ? runs : runs.slice(0, 1)).map((run) => ({ ...lack, ...run })), opened: [...allOpened] };
  }

  /** Nothing is undone between the tests of `after` and the step's own, since what they leave is what is being tested. */
  private planProcess(
    step: Step,
    tested: TestedPackage,
    { location, others }: Start,
    common: StepLimits & { launcher: Launcher; temp: BatchFolders | null },
  ): () => Promise<{ run: Run; opened: string[] }> {
    const { purpose, side, plain, after = [] } = step;
    const describe = (own: Step, of: TestedPackage, at: PackageLocation, words: string[]): TestProcess => ({
      ...common,
      step: own,
      tested: of,
      location: withBinaryWords(at, [...words, ...at.testFlags.args.binary]),
      findBinary: () => this.binaries.get(of, at),
    });
    const before = after.flatMap(({ package: name, tests }) => {
      const other = [...others].find(([{ importPath }]) => importPath === name);
      if (!other && side === 'head') throw new UserError(`the change's tests in ${name} could not be run before it`);
      return other ? describe({ purpose, side, plain, tests, skip: [] }, ...other, []) : [];
    });
    const own = describe(step, tested, location, [
      ...seedFlags(step.seed, location.dir, tested.dir),
      ...(step.suiteFlags ?? []),
    ]);
    return async () => {
      const startedAt = Date.now();
      let opened: string[] = [];
      for (const other of before) opened = opened.concat((await runProcess(other, this.options)).opened);
      const ended = await runProcess(own, this.options);
      const result = (await this.options.sources?.withLines(ended.result, location.dir, tested.dir)) ?? ended.result;
      return {
        run: { step, result, startedAt, elapsed: secondsSince(startedAt) },
        opened: opened.concat(ended.opened),
      };
    };
  }
}

function wasInterrupted({ result }: Run): boolean {
  return result.hardFailures.some(({ reason, output }) => BY_SIGNAL.test(reason + output));
}

function secondsSince(time: number): number {
  return (Date.now() - time) / 1000;
}
