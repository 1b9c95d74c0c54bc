import path from 'node:path';
import { allFlags, plainMode, stepCommand, type TestSelection, widened } from '../go/command-line.js';
import { isOn, valueOf } from '../go/flags.js';
import type { TestedPackage } from '../go/packages.js';
import type { RecorderOptions } from '../go/testjson/package-recorder.js';
import type { StreamResult } from '../go/testjson/stream-parser.js';
import { readEvents, runGoTest, type StreamHooks } from '../go/toolchain.js';
import type { Step } from '../shared/model/evidence.js';
import { emptyResult, type HardFailure, type Listener, type PackageResult } from '../shared/model/results.js';
import { readIfPresent } from '../shared/system/files.js';
import type { Launcher } from '../shared/system/launcher.js';
import { afterRunningFor, childController } from '../shared/system/lifetime.js';
import { removeTree, type Scratch } from '../shared/system/private-folders.js';
import { UserError } from '../shared/util/errors.js';
import { duration, escapeRegex } from '../shared/util/text.js';
import { MEANINGS } from '../triage/steps.js';
import type { Coverage } from './coverage.js';
import { withoutHeldOutput } from './held-output.js';
import type { PackageLocation } from './revision.js';
import type { BatchFolders } from './start/batch-folders.js';
import { withBinaryWords, withOwnOutputs } from './step-flags.js';
import { inFolderOfItsOwn, runTestBinary, type TestBinary } from './test-binary.js';
import { TestWatch } from './test-watch.js';

export interface ProcessOptions {
  scratch: Scratch;
  plain: boolean;
  /** Where the user's own output and files go. Runs that are not of the user's code have none. */
  outputs?: { listener: Listener; hooks: StreamHooks; coverage: Coverage };
}

export interface TestProcess {
  step: Step;
  tested: TestedPackage;
  location: PackageLocation;
  /** Null leaves the package to `go test`. */
  findBinary: () => Promise<TestBinary | null>;
  launcher: Launcher;
  /** Without it the process has the real temporary folder, and what it opens is not noted. */
  temp: BatchFolders | null;
  listener?: Listener;
  signal: AbortSignal;
  /** How long the tests may run once they are built. */
  seconds: number;
}

const TOO_MANY_NAMES = 'their names are too long for one command line; fix some of them first';

/** Runs one process of a step. Its text names the folders that the first pass had, and none that are ours. */
export async function runProcess(
  { step, tested, location, findBinary, launcher, temp, listener, seconds: allowed, signal: parent }: TestProcess,
  { scratch, plain, outputs }: ProcessOptions,
): Promise<{ result: PackageResult; opened: string[] }> {
  const { isFirstRun = false, isCounted, addsCoverage, keepsNames, mayRunMore } = MEANINGS[step.purpose];
  // Whoever reads the stream of --jsonfile would take each sample for an attempt.
  const userHooks = (!isCounted && outputs?.hooks) || {};
  const wider = widened(location.testFlags, step);
  if (wider && !mayRunMore) throw new UserError(TOO_MANY_NAMES);
  const mode = step.plain ? (plain ? plainMode(tested.job.args) : 'plain') : 'json';
  // Without Go's marks, as under --plain -v, only go can tell its own lines from those of a test.
  const kept = mode === 'verbose' ? null : await findBinary();
  const outputDir = path.dirname(scratch.file('output'));
  const coverProfile = (addsCoverage && outputs?.coverage.fileForLaterRun()) || null;
  const selection: TestSelection = { ...(wider ?? step), mode, benchmarks: isFirstRun, coverProfile, outputDir };
  const watchdog = childController(parent);
  const { signal } = watchdog;
  let cancel: (() => void) | undefined;
  const seconds = secondsForProcess(step, allowed);
  const binary = kept && inFolderOfItsOwn(kept);
  const watch = new TestWatch({
    limitsOf: () => step.limits,
    fileOf: () => binary && path.join(binary.folder, binary.name),
    listener: outputs?.listener,
    isFuzzing: false,
  });
  const hooks = watch.heedHoldBack(userHooks);
  const recording: RecorderOptions = {
    mode,
    stoppedIn: watch.stoppedIn,
    keepPassingOutput: keepsNames ?? step.hasSpecs,
    testsOwnRawText: plain && step.tests !== null,
    listener: (event) => {
      if (mode !== 'verbose') watch.handle(event);
      if (isFirstRun) outputs?.listener(event);
      listener?.(event);
      // The clock starts after the build, which a cold cache can make slow.
      if (event.type === 'packageStarted') cancel ??= afterRunningFor(seconds, () => watchdog.abort());
    },
  };
  if (isFirstRun) outputs?.listener({ type: 'noted', text: `running what was cut off in ${tested.importPath}` });
  try {
    const flags = allFlags(location.testFlags);
    const given = isFirstRun
      ? location
      : withOwnOutputs(location, tested, { outputDir, isHead: outputs !== undefined });
    // As Go does for its result cache. The program of -exec may run the binary where this file cannot be made.
    const log = temp && !valueOf(flags, 'exec') ? path.join(outputDir, 'testlog.txt') : null;
    const words = [...(log ? [`-test.testlogfile=${log}`] : []), ...given.testFlags.args.binary];
    const { cwd, env, testFlags, target } = withBinaryWords(given, words);
    const own = { ...temp?.env, ...(env.GOCOVERDIR && { GOCOVERDIR: env.GOCOVERDIR }) };
    const stream = await (binary
      ? readEvents(signal, recording, hooks, ({ stdout }) =>
          runTestBinary(
            { ...binary, testFlags, env: { ...binary.env, ...own } },
            selection,
            { launcher, signal },
            stdout,
          ),
        )
      : runGoTest(
          stepCommand(testFlags, selection, target),
          { cwd, env: { ...env, ...own }, signal, killsLeftovers: true },
          { ...recording, onSpawn: watch.onSpawn },
          hooks,
        ));
    const standsFor = [...(temp?.standsFor ?? [])];
    if (binary && kept) standsFor.push([binary.folder, kept.folder]);
    if (isOn(flags, 'artifacts')) {
      standsFor.push([outputDir, path.resolve(tested.job.cwd, valueOf(flags, 'outputdir') ?? '')]);
    }
    const result = replaceFolders(
      withoutHeldOutput(findResult(stream, tested.importPath), testFlags),
      new Map(standsFor),
    );
    const output = `gotriage stopped it after ${duration(seconds)}\n`;
    const hang: HardFailure = { verdict: 'timeout', test: null, reason: 'it hangs', output };
    return {
      result: signal.aborted ? { ...result, hardFailures: [hang] } : result,
      opened: log ? parseTestLog(readIfPresent(log) ?? '', location.dir) : [],
    };
  } finally {
    cancel?.();
    await watch.close();
    watchdog.release();
    binary?.remove();
    removeTree(outputDir);
  }
}

/** A test's own limit has to come before that of its process, which names no test. */
function secondsForProcess({ limits }: Step, allowed: number): number {
  if (!limits) return allowed;
  const longest = Math.max(limits.seconds, ...limits.rules.map(({ timeout = 0 }) => timeout));
  return longest + Math.min(allowed, limits.plain?.tests.length === 0 ? limits.plain.seconds : Infinity);
}

/** A process that ran one package. Whatever is wrong with the process is wrong with that package. */
function findResult({ packages, problems }: StreamResult, name: string): PackageResult {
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

/** In all its text, and in the names of subtests. */
function replaceFolders(result: PackageResult, folders: Map<string, string>): PackageResult {
  const json = JSON.stringify(result);
  const own = [...folders.keys()].filter((folder) => json.includes(JSON.stringify(folder).slice(1, -1)));
  if (own.length === 0) return result;
  const pattern = new RegExp(`(?:${own.map(escapeRegex).join('|')})(?![\\w-])`, 'g');
  const replace = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(pattern, (folder) => folders.get(folder) ?? folder) : value;
  return JSON.parse(json, replace) as PackageResult;
}

/** The absolute paths in a -test.testlogfile, whose lines are such as "open testdata/a.txt" and "chdir /tmp". */
function parseTestLog(log: string, dir: string): string[] {
  const opened = new Set<string>();
  let cwd = dir;
  for (const [, action, name = ''] of log.matchAll(/^(open|stat|chdir) (.*)$/gm)) {
    const file = path.resolve(cwd, name);
    if (action === 'chdir') cwd = file;
    opened.add(file);
  }
  return [...opened];
}
