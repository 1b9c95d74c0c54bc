import fs from 'node:fs';
import path from 'node:path';
import { allFlags, binaryArguments, type TestFlags, type TestSelection } from '../go/command-line.js';
import { measuresCoverage, splitQuoted, timeoutSeconds, valueOf } from '../go/flags.js';
import { type BinaryEvent, BinaryOutput } from '../go/testjson/binary-output.js';
import type { GoEnvironment } from '../go/toolchain.js';
import type { Exit } from '../shared/model/results.js';
import type { Environment } from '../shared/model/settings.js';
import { realPath, tryStat } from '../shared/system/files.js';
import { canLaunch, type Launched, type Launcher } from '../shared/system/launcher.js';
import { afterRunningFor } from '../shared/system/lifetime.js';
import { removeTree } from '../shared/system/private-folders.js';
import { type ChunkReader, findProgram } from '../shared/system/process.js';
import { ignoresHeldOutput } from './held-output.js';
import type { PackageLocation } from './revision.js';
import type { KeptBinary } from './work-dir.js';

/** A binary, and all that Go would start it with. */
export interface TestBinary {
  importPath: string;
  /** The words of -exec. */
  wrapper: string[];
  folder: string;
  name: string;
  /** Those of the file as it was built. */
  stats: fs.Stats | undefined;
  remove: () => void;
  dir: string;
  env: Environment;
  testFlags: TestFlags;
  marksErrors: boolean;
}

/** A later Go may start its binaries, or have them speak, in another way. */
const OLDEST_GO = 21;
const NEWEST_GO = 27;
const FIRST_TO_MARK_ERRORS = 27;

const SECONDS_FOR_LAST_OUTPUT = 1;

/** Whether it is known how this Go starts a binary. With a cross-compiler it may use an emulator. */
export function canStartBinaries(go: GoEnvironment): boolean {
  const minor = minorVersionOf(go);
  return canLaunch() && go.isNative && minor >= OLDEST_GO && minor <= NEWEST_GO;
}

/** What to tell the user if only its version keeps this Go's binaries from being started directly. */
export function warningForNewerGo(go: GoEnvironment): string | null {
  if (!canLaunch() || !go.isNative || !(minorVersionOf(go) > NEWEST_GO)) return null;
  return `this gotriage knows Go up to 1.${NEWEST_GO}, so with ${go.version} each re-run is a whole go test, which is slower and leaves time for fewer checks; upgrade gotriage`;
}

/** Null if a test could tell that Go did not start it, as when a wrapper around go may have set variables unseen. */
export function testBinary(
  { file, goProcess, remove }: KeptBinary,
  go: GoEnvironment,
  { importPath, cwd, dir, env: given, testFlags }: PackageLocation & { importPath: string },
): TestBinary | null {
  const goBin = path.join(go.goRoot, 'bin');
  const { executable, env: own } = goProcess ?? {
    executable: realPath(findProgram('go', given.PATH) ?? ''),
    env: given,
  };
  if (executable !== realPath(path.join(goBin, 'go'))) return null;
  const kept = Object.entries(own).filter(([name]) => !name.startsWith('GOTOOLCHAIN_INTERNAL_'));
  const PATH = [goBin, own.PATH].filter(Boolean).join(path.delimiter);
  const env = { ...Object.fromEntries(kept), PATH, PWD: spellLikeGo(dir, cwd, own.PWD) };
  const [wrapper, ...words] = splitQuoted(valueOf(allFlags(testFlags), 'exec') ?? '');
  // Go looks for the program of -exec on its own PATH, not on the one that it hands on.
  const exec =
    wrapper === undefined
      ? []
      : [wrapper.includes('/') ? wrapper : (findProgram(wrapper, own.PATH) ?? wrapper), ...words];
  return {
    importPath,
    wrapper: exec,
    folder: path.dirname(file),
    name: path.basename(file),
    stats: tryStat(file),
    remove,
    dir,
    env,
    testFlags,
    marksErrors: minorVersionOf(go) >= FIRST_TO_MARK_ERRORS,
  };
}

/** Go reaches a package from PWD, with the links in that, provided that it names the folder in which go runs. */
function spellLikeGo(dir: string, cwd: string, pwd: string = ''): string {
  if (!path.isAbsolute(pwd) || realPath(pwd) !== realPath(cwd)) return dir;
  const spelt = path.resolve(pwd, path.relative(realPath(cwd), realPath(dir)));
  return realPath(spelt) === realPath(dir) ? spelt : dir;
}

/** A test can reach its own binary. The ctime is no sign of that, since a new link changes it. */
export function isIntact({ folder, name, stats }: TestBinary): boolean {
  const now = tryStat(path.join(folder, name));
  return now !== undefined && now.mtimeMs === stats?.mtimeMs && now.size === stats.size && now.mode === stats.mode;
}

/** Under Go each process has a new folder for its binary, with nothing in it that an earlier one left. */
export function inFolderOfItsOwn(binary: TestBinary): TestBinary {
  // Beside the old one, since that is where the system lets programs run.
  const home = fs.mkdtempSync(path.join(binary.folder, '..', 'run'));
  const folder = path.join(home, path.basename(binary.folder));
  const from = path.join(binary.folder, binary.name);
  fs.mkdirSync(folder);
  try {
    fs.linkSync(from, path.join(folder, binary.name));
  } catch {
    fs.copyFileSync(from, path.join(folder, binary.name), fs.constants.COPYFILE_FICLONE);
  }
  return { ...binary, folder, remove: () => removeTree(home) };
}

/** Runs it as `go test -json` would, writes the same events, and returns the exit code that go would have. */
export async function runTestBinary(
  binary: TestBinary,
  selection: TestSelection,
  { launcher, signal }: { launcher: Launcher; signal: AbortSignal },
  write: ChunkReader,
): Promise<Exit> {
  const { importPath, wrapper, folder, name, dir, testFlags } = binary;
  let lines = '';
  const output = new BinaryOutput(importPath, binary.marksErrors, (event) => (lines += formatEvent(importPath, event)));
  const flush = (): ReturnType<ChunkReader> => {
    const text = lines;
    lines = '';
    return write(text);
  };
  await flush();
  if (signal.aborted) return 'SIGINT';
  const flags = allFlags(testFlags);
  const coverDir = measuresCoverage(flags) ? fs.mkdtempSync(path.join(selection.outputDir, 'gocoverdir')) : null;
  const words = [...wrapper, path.join(folder, name), ...binaryArguments(testFlags, selection, coverDir)];
  const env = { ...binary.env, ...(coverDir && { GOCOVERDIR: coverDir }) };
  const timeout = selection.benchmarks && valueOf(flags, 'bench') ? 0 : timeoutSeconds(flags);
  const began = performance.now();
  const launched = launcher.launch({ words, dir, env }, (chunk) => (output.push(chunk), flush()));
  const stop = (): void => void launcher.stop();
  signal.addEventListener('abort', stop);
  const { exit, remark } = await enforceLimits(launcher, launched, timeout, !ignoresHeldOutput(testFlags)).finally(() =>
    signal.removeEventListener('abort', stop),
  );
  output.end(exit, (performance.now() - began) / 1000, remark);
  await flush();
  return exit === 0 && remark === null ? 0 : 1;
}

function formatEvent(importPath: string, { Action, ...rest }: BinaryEvent): string {
  return `${JSON.stringify({ Time: new Date().toISOString(), Action, Package: importPath, ...rest })}\n`;
}

/** Waits for the binary and its output as Go does. `remark` is Go's reason for failing it, if it has one. */
async function enforceLimits(
  launcher: Launcher,
  { exited, closed }: Launched,
  timeout: number,
  mindsHeldOutput: boolean,
): Promise<{ exit: Exit; remark: string | null }> {
  const { kill, wait } = limitsFor(timeout);
  let remark: string | null = null;
  let stopped: Promise<void> | undefined;
  let cancel = afterRunningFor(kill, () => {
    remark = `*** Test killed with quit: ran too long (${kill}s).`;
    launcher.quit();
    cancel = afterRunningFor(wait, () => void (stopped = launcher.stop()));
  });
  const exit = await exited.finally(() => cancel());
  // Go names a child that still holds the output only if the tests passed, so only then is it waited for in full.
  const mayFail = exit === 0 && mindsHeldOutput;
  cancel = afterRunningFor(mayFail ? wait : SECONDS_FOR_LAST_OUTPUT, () => {
    if (mayFail) remark ??= `*** Test I/O incomplete ${wait}s after exiting.`;
    stopped = launcher.stop();
  });
  await closed.finally(cancel);
  await (remark === null ? stopped : launcher.close());
  return { exit, remark };
}

/** In seconds: when Go kills a binary that outlives its timeout, and how long it waits for the output to close. */
function limitsFor(timeout: number): { kill: number; wait: number } {
  if (timeout === 0) return { kill: Infinity, wait: Infinity };
  const wait = Math.max(timeout / 10, 5);
  return { kill: timeout + Math.max(wait, 60), wait };
}

function minorVersionOf({ version }: GoEnvironment): number {
  return Number(/^go1\.(\d+)/.exec(version)?.[1]);
}
