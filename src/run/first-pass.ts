import type { Job } from '../go/arguments.js';
import { allFlags, firstPassCommand, plainMode } from '../go/command-line.js';
import { findEndlessSource } from '../go/endless-source.js';
import { isOn, parseGoFlagsVariable, valueOf } from '../go/flags.js';
import { LineSplitter } from '../go/testjson/line-splitter.js';
import { StreamParser } from '../go/testjson/stream-parser.js';
import { runGoTest, type StreamHooks } from '../go/toolchain.js';
import type { Run, TimeLimits } from '../shared/model/evidence.js';
import type { Listener, PackageResult, Problem } from '../shared/model/results.js';
import { causeOf, displayPath } from '../shared/system/files.js';
import { childController } from '../shared/system/lifetime.js';
import type { Scratch } from '../shared/system/private-folders.js';
import { UserError } from '../shared/util/errors.js';
import { hasPassed } from '../triage/observe.js';
import { HELD_OUTPUT_IGNORED, withoutHeldOutput } from './held-output.js';
import { sayWhatNeverRan } from './never-ran.js';
import { TestWatch } from './test-watch.js';
import { type KeptBinary, WorkDir } from './work-dir.js';

export interface EndedPackage {
  run: Run;
  /** Null for a stream that another program made. */
  job: Job | null;
  /** Only that of a package which did not pass is kept. */
  binary: KeptBinary | null;
}

export interface FirstPass {
  packages: EndedPackage[];
  problems: Map<Problem, Job | null>;
  /** Go refused its arguments. */
  misused: boolean;
  /** The --max-fails at which it was stopped. */
  stoppedAt?: number;
}

export interface Output {
  listener: Listener;
  hooks: StreamHooks;
}

export interface FirstPassOptions extends Output {
  plain: boolean;
  /** What the tests leave running is killed. */
  killsLeftovers?: boolean;
  /** Otherwise the binary of a package that crashed is of no use. */
  rerunsCrashes?: boolean;
  limitsOf?: (importPath: string) => TimeLimits | undefined;
  scratch: Scratch;
  signal: AbortSignal;
  /** Gets each package once, as soon as its result is final. */
  onPackage(ended: EndedPackage): void;
}

const SLOW_LOADING_MS = 1000;

/** One job after another, since each go command already uses all the cores that -p allows. */
export async function runFirstPass(jobs: Job[], options: FirstPassOptions): Promise<FirstPass> {
  const pass: FirstPass = { packages: [], problems: new Map(), misused: false };
  for (const job of jobs) if (!options.signal.aborted) await runJob(job, options, pass);
  options.listener({ type: 'passEnded' });
  return pass;
}

async function runJob(job: Job, options: FirstPassOptions, pass: FirstPass): Promise<void> {
  const { plain, signal, killsLeftovers = false } = options;
  const flags = { inherited: parseGoFlagsVariable(job.env.GOFLAGS ?? ''), args: job.args };
  const work = new WorkDir(options.scratch, isOn(allFlags(flags), 'work'));
  const handedOn = new Set<PackageResult>();
  const handOn = (reported: PackageResult): void => {
    if (handedOn.has(reported)) return;
    handedOn.add(reported);
    let result = withoutHeldOutput(reported, flags);
    if (result !== reported) options.listener({ type: 'noted', text: HELD_OUTPUT_IGNORED });
    if (hasTimedOut(result)) result = sayWhatNeverRan(result, work.testsOf(result.package), allFlags(flags));
    const passed = hasPassed(result);
    if (passed && !result.cached) work.remove(result.package);
    const ended = { run: firstRun(result, plain), job, binary: passed ? null : work.binaryOf(result.package) };
    pass.packages.push(ended);
    options.onPackage(ended);
  };
  const watch = new TestWatch({
    limitsOf: options.limitsOf ?? (() => undefined),
    fileOf: (name) => work.binaryOf(name)?.file ?? null,
    listener: options.listener,
    isFuzzing: Boolean(valueOf(allFlags(flags), 'fuzz')),
  });
  const listener: Listener = (event) => {
    // Under --plain -v a subtest's result comes only with its parent's.
    if (!plain) watch.handle(event);
    options.listener(event);
    // Why a package has no closing line, as after a failed build or our own signal, shows only at the stream's end.
    if (event.type !== 'packageEnded') return;
    if (event.result.ranToEnd || hasPassed(event.result) || hasTimedOut(event.result)) handOn(event.result);
    else if (!options.rerunsCrashes) work.remove(event.result.package);
  };
  const mode = plain ? plainMode(job.args) : 'json';
  const onSpawn = (pid: number): void => {
    work.onSpawn(pid);
    watch.onSpawn(pid);
  };
  const { packages, problems, exit } = await unlessLoadingHangs(job, work, signal, (own) =>
    runGoTest(
      firstPassCommand(job.args, mode),
      { cwd: job.cwd, env: job.env, signal: own, killsLeftovers },
      { mode, listener, onSpawn, onWorkDir: work.onWorkDir, stoppedIn: watch.stoppedIn },
      watch.heedHoldBack(options.hooks),
    ),
  ).finally(() => watch.close());
  packages.forEach(handOn);
  for (const problem of problems) pass.problems.set(problem, job);
  pass.misused ||= exit === 2 && packages.length === 0;
}

function hasTimedOut({ hardFailures }: PackageResult): boolean {
  return hardFailures.some(({ verdict }) => verdict === 'timeout');
}

/** Go names its folder once it has read the packages. Only if that takes long is it worth looking for the cause. */
async function unlessLoadingHangs<Result>(
  job: Job,
  work: WorkDir,
  parent: AbortSignal,
  run: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = childController(parent);
  let file: string | undefined;
  const timer = setTimeout(() => {
    file = work.isNamed ? undefined : findEndlessSource(job);
    if (file) controller.abort();
  }, SLOW_LOADING_MS);
  try {
    const result = await run(controller.signal);
    if (file) {
      throw new UserError(`${displayPath(file)} is a device or a pipe, which Go would read for ever; remove it`);
    }
    return result;
  } finally {
    clearTimeout(timer);
    controller.release();
  }
}

export async function readStream(
  input: NodeJS.ReadStream,
  { listener, hooks }: Output,
  signal: AbortSignal,
): Promise<FirstPass> {
  const parser = new StreamParser({ mode: 'foreign', listener });
  const lines = hooks.onLine && new LineSplitter(hooks.onLine);
  signal.addEventListener('abort', () => input.destroy());
  try {
    for await (const chunk of input.setEncoding('utf8') as AsyncIterable<string>) {
      lines?.push(chunk);
      parser.pushStdout(chunk);
      await hooks.holdBack?.();
    }
  } catch (error) {
    if (!signal.aborted) throw new UserError(`cannot read standard input: ${causeOf(error)}`);
  }
  lines?.end();
  const { packages, problems } = parser.finish(null);
  listener({ type: 'passEnded' });
  return {
    packages: packages.map((result) => ({ run: firstRun(result, false), job: null, binary: null })),
    problems: new Map(problems.map((problem) => [problem, null])),
    misused: false,
  };
}

function firstRun(result: PackageResult, plain: boolean): Run {
  const step: Run['step'] = { purpose: 'first', side: 'head', tests: null, skip: [], plain };
  return { step, result, startedAt: result.startedAt, elapsed: result.elapsed };
}
