import path from 'node:path';
import { buildCommand, plainMode, stepCommand, type TestSelection, widened } from '../go/command-line.js';
import type { TestedPackage } from '../go/packages.js';
import type { RecorderOptions } from '../go/testjson/package-recorder.js';
import type { StreamResult } from '../go/testjson/stream-parser.js';
import { readEvents, readGoEnvironment, runGoTest, type StreamHooks } from '../go/toolchain.js';
import type { Run, Step } from '../shared/model/evidence.js';
import { emptyResult, type HardFailure, type Listener, type PackageResult } from '../shared/model/results.js';
import { Launcher } from '../shared/system/launcher.js';
import { afterRunningFor, childController, untilAborted } from '../shared/system/lifetime.js';
import { removeTree, type Scratch } from '../shared/system/private-folders.js';
import { remembered } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { duration } from '../shared/util/text.js';
import { MEANINGS } from '../triage/purposes.js';
import type { Coverage } from './coverage.js';
import { withoutHeldOutput } from './held-output.js';
import type { Batch, PackageLocation, Revision } from './revision.js';
import type { Sources } from './sources.js';
import { seedFlags, withBinaryWords, withOwnOutputs } from './step-flags.js';
import { canStartBinaries, runTestBinary, testBinary, type TestBinary } from './test-binary.js';
import { type KeptBinary, WorkDir } from './work-dir.js';

export interface ExecutorOptions {
  revision: Revision;
  scratch: Scratch;
  /** The run's: a build that one step began serves the next. */
  signal: AbortSignal;
  plain: boolean;
  /** Without it a result has no `lines`, and failures at lines that the change moved differ. */
  sources?: Sources;
  /** Where the user's own output and files go. Runs that are not of the user's code have none. */
  outputs?: { listener: Listener; hooks: StreamHooks; coverage: Coverage };
}

export interface StepLimits {
  signal: AbortSignal;
  /** How long the tests may run once they are built. */
  seconds: number;
  /** The packages that the step's `after` names. */
  others?: TestedPackage[];
}

const TOO_MANY_NAMES = 'their names are too long for one command line; fix some of them first';

/** Takes steps in one revision, and records what happened without judging it. */
export class Executor {
  private readonly binaries = new Map<PackageLocation, Promise<TestBinary | null>>();
  private readonly preparations = new Map<TestedPackage, Promise<void>>();

  constructor(private readonly options: ExecutorOptions) {}

  /** Later steps at this location then run the very binary that failed. */
  keep(tested: TestedPackage, location: PackageLocation, kept: KeptBinary): void {
    const { go, importPath } = tested;
    this.binaries.set(
      location,
      Promise.resolve(canStartBinaries(go) ? testBinary(kept, go, { ...location, importPath }) : null),
    );
  }

  /** Checks out and links what a step would need, and runs no test. What goes wrong here, the step records. */
  prepare(tested: TestedPackage): Promise<void> {
    const prepare = async (): Promise<void> => {
      const location = await this.options.revision.locate(tested);
      if ('target' in location) await this.binaryAt(tested, location);
    };
    return remembered(this.preparations, tested, () => prepare().catch(() => {}));
  }

  async settle(): Promise<void> {
    await Promise.all(this.preparations.values());
  }

  /**
   * One Run for each process that ended before the signal. They may be fewer than `step.times`: a package that hangs or
   * does not build is not run again. A step that cannot be taken gives one Run that says why.
   */
  async take(step: Step, tested: TestedPackage, limits: StepLimits): Promise<Run[]> {
    const startedAt = Date.now();
    await untilAborted(this.prepare(tested), limits.signal);
    if (limits.signal.aborted) return [];
    const { runs, ...outcome } = await this.options.revision
      .run(tested, (location) => this.runBatch(step, tested, location, limits))
      .catch((error: unknown): Batch => {
        if (error instanceof UserError) return { notRun: error.message };
        throw error;
      });
    if (runs) return runs.map((run) => ({ ...run, ...outcome }));
    const result = emptyResult(tested.importPath, 'unfinished');
    return limits.signal.aborted ? [] : [{ step, result, ...outcome, startedAt, elapsed: secondsSince(startedAt) }];
  }

  private async runBatch(
    step: Step,
    tested: TestedPackage,
    location: PackageLocation,
    limits: StepLimits,
  ): Promise<Run[]> {
    const own = [...seedFlags(step.seed, location.dir, tested.dir), ...(step.suiteFlags ?? [])];
    const words = [...own, ...location.testFlags.args.binary];
    const place = { location, seeded: withBinaryWords(location, words), launcher: new Launcher() };
    const runs: Run[] = [];
    try {
      while (runs.length < (step.times ?? 1) && !limits.signal.aborted) {
        const startedAt = Date.now();
        await this.runTestsBefore(step, place.launcher, limits);
        const result = await this.runProcess(step, tested, place, limits);
        if (limits.signal.aborted) break;
        runs.push({ step, result, startedAt, elapsed: secondsSince(startedAt) });
        if (result.hardFailures.some(({ verdict }) => verdict === 'build' || verdict === 'timeout')) break;
      }
    } finally {
      await place.launcher.close();
    }
    return runs;
  }

  /** Nothing is undone between these and the step's own process, since what they leave is what is being tested. */
  private async runTestsBefore(
    { after = [], purpose, side, plain }: Step,
    launcher: Launcher,
    limits: StepLimits,
  ): Promise<void> {
    for (const { package: name, tests } of after) {
      const tested = limits.others?.find(({ importPath }) => importPath === name);
      const location = tested && (await this.options.revision.locate(tested));
      if (tested && location && 'target' in location) {
        const place = { location, seeded: location, launcher };
        await this.runProcess({ purpose, side, plain, tests, skip: [] }, tested, place, limits);
      } else if (side === 'head') throw new UserError(`the change's tests in ${name} could not be run before it`);
    }
  }

  private async runProcess(
    step: Step,
    tested: TestedPackage,
    { location, seeded, launcher }: { location: PackageLocation; seeded: PackageLocation; launcher: Launcher },
    limits: StepLimits,
  ): Promise<PackageResult> {
    const { scratch, plain, outputs, sources } = this.options;
    const { isFirstRun = false, addsCoverage, keepsNames, mayRunMore } = MEANINGS[step.purpose];
    const wider = widened(location.testFlags, step);
    if (wider && !mayRunMore) throw new UserError(TOO_MANY_NAMES);
    const selection: TestSelection = {
      ...(wider ?? step),
      mode: step.plain ? (plain ? plainMode(tested.job.args) : 'plain') : 'json',
      benchmarks: isFirstRun,
      coverProfile: (addsCoverage && outputs?.coverage.fileForLaterRun()) || null,
      outputDir: path.dirname(scratch.file('output')),
    };
    const watchdog = childController(limits.signal);
    let cancel: (() => void) | undefined;
    const recording: RecorderOptions = {
      mode: selection.mode,
      keepPassingOutput: keepsNames ?? step.hasSpecs,
      testsOwnRawText: plain && step.tests !== null,
      listener: (event) => {
        if (isFirstRun) outputs?.listener(event);
        // The clock starts after the build, which a cold cache can make slow.
        if (event.type === 'packageStarted') cancel ??= afterRunningFor(limits.seconds, () => watchdog.abort());
      },
    };
    if (isFirstRun) outputs?.listener({ type: 'noted', text: `running what was cut off in ${tested.importPath}` });
    try {
      const { outputDir } = selection;
      const { cwd, env, testFlags, target } = isFirstRun
        ? seeded
        : withOwnOutputs(seeded, tested, { outputDir, isHead: outputs !== undefined });
      const coverDir = env.GOCOVERDIR && { GOCOVERDIR: env.GOCOVERDIR };
      const { signal } = watchdog;
      // Without Go's marks, as under --plain -v, only go can tell its own lines from those of a test.
      const binary = selection.mode === 'verbose' ? null : await this.binaryAt(tested, location);
      const stream = await (binary
        ? readEvents(signal, recording, outputs?.hooks ?? {}, ({ stdout }) =>
            runTestBinary(
              { ...binary, testFlags, env: { ...binary.env, ...coverDir } },
              selection,
              { launcher, signal },
              stdout,
            ),
          )
        : runGoTest(
            stepCommand(testFlags, selection, target),
            { cwd, env, signal, killsLeftovers: true },
            recording,
            outputs?.hooks,
          ));
      const found = withoutHeldOutput(resultIn(stream, tested.importPath), testFlags);
      cancel?.();
      const result = sources && !signal.aborted ? await sources.withLines(found, location.dir, tested.dir) : found;
      const output = `gotriage stopped it after ${duration(limits.seconds)}\n`;
      return signal.aborted
        ? { ...result, hardFailures: [{ verdict: 'timeout', test: null, reason: 'it hangs', output }] }
        : result;
    } finally {
      cancel?.();
      watchdog.release();
      removeTree(selection.outputDir);
    }
  }

  private binaryAt(tested: TestedPackage, location: PackageLocation): Promise<TestBinary | null> {
    const binary = this.binaries.get(location) ?? this.build(tested, location);
    this.binaries.set(location, binary);
    return binary;
  }

  /** Null leaves the package to `go test`, which also says why it does not build. */
  private async build(tested: TestedPackage, location: PackageLocation): Promise<TestBinary | null> {
    if (!canStartBinaries(tested.go)) return null;
    const { scratch, signal } = this.options;
    const context = { cwd: location.cwd, env: location.env, signal };
    const work = new WorkDir(scratch, false);
    const { onSpawn, onWorkDir } = work;
    const [go, { packages, exit }] = await Promise.all([
      // Another commit's go.mod may ask for another toolchain.
      readGoEnvironment(context),
      runGoTest(buildCommand(location.testFlags, location.target), context, { mode: 'json', onSpawn, onWorkDir }),
    ]);
    const kept = exit === 0 && canStartBinaries(go) ? work.binaryOf(packages[0]?.package ?? '') : null;
    return kept && testBinary(kept, go, { ...location, importPath: tested.importPath });
  }
}

function secondsSince(time: number): number {
  return (Date.now() - time) / 1000;
}

/** A process that ran one package. Whatever is wrong with the process is wrong with that package. */
function resultIn({ packages, problems }: StreamResult, name: string): PackageResult {
  const result = packages.find((entry) => entry.package === name) ?? packages[0] ?? emptyResult(name, 'unfinished');
  if (result.hardFailures.length > 0) return result;
  const hardFailures = problems.slice(0, 1).map(({ verdict, reason, output }): HardFailure => ({
    verdict: verdict === 'unverified' ? 'crash' : verdict,
    test: null,
    reason,
    output,
  }));
  return { ...result, hardFailures };
}
