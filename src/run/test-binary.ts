import fs from 'node:fs';
import path from 'node:path';
import { allFlags, binaryArguments, type TestFlags, type TestSelection } from '../go/command-line.js';
import { measuresCoverage, splitQuoted, timeoutSeconds, valueOf } from '../go/flags.js';
import { type BinaryEvent, BinaryOutput } from '../go/testjson/binary-output.js';
import type { GoEnvironment } from '../go/toolchain.js';
import type { Exit } from '../shared/model/results.js';
import type { Environment } from '../shared/model/settings.js';
import { realPath } from '../shared/system/files.js';
import { canLaunch, type Launched, type Launcher } from '../shared/system/launcher.js';
import { afterRunningFor } from '../shared/system/lifetime.js';
import { type ChunkReader, findProgram } from '../shared/system/process.js';
import { ignoresHeldOutput } from './held-output.js';
import type { KeptBinary } from './work-dir.js';

/** A binary, and all that Go would start it with. */
export interface TestBinary {
  importPath: string;
  /** The words of -exec, then the file. */
  command: string[];
  dir: string;
  env: Environment;
  testFlags: TestFlags;
  marksErrors: boolean;
}

/** A later Go may start its binaries, or have them speak, in another way. */
const [OLDEST_GO, NEWEST_GO, FIRST_TO_MARK_ERRORS] = [21, 27, 27];

const SECONDS_FOR_LAST_OUTPUT = 1;

/** Whether it is known how this Go starts a binary. With a cross-compiler it may use an emulator. */
export function canStartBinaries(go: GoEnvironment): boolean {
  const minor = minorVersionOf(go);
  return canLaunch() && go.isNative && minor >= OLDEST_GO && minor <= NEWEST_GO;
}

/** Null if a test could tell that Go did not start it, as when a wrapper around go may have set variables unseen. */
export function testBinary(
  { file, goProcess }: KeptBinary,
  go: GoEnvironment,
  { importPath, dir, env: given, testFlags }: Pick<TestBinary, 'importPath' | 'dir' | 'env' | 'testFlags'>,
): TestBinary | null {
  const goBin = path.join(go.goRoot, 'bin');
  const { executable, env: own } = goProcess ?? {
    executable: realPath(findProgram('go', given.PATH) ?? ''),
    env: given,
  };
  if (executable !== realPath(path.join(goBin, 'go'))) return null;
  const kept = Object.entries(own).filter(([name]) => !name.startsWith('GOTOOLCHAIN_INTERNAL_'));
  const env = { ...Object.fromEntries(kept), PATH: [goBin, own.PATH].filter(Boolean).join(path.delimiter), PWD: dir };
  const [wrapper, ...words] = splitQuoted(valueOf(allFlags(testFlags), 'exec') ?? '');
  // Go looks for the program of -exec on its own PATH, not on the one that it hands on.
  const exec =
    wrapper === undefined
      ? []
      : [wrapper.includes('/') ? wrapper : (findProgram(wrapper, own.PATH) ?? wrapper), ...words];
  return {
    importPath,
    command: [...exec, file],
    dir,
    env,
    testFlags,
    marksErrors: minorVersionOf(go) >= FIRST_TO_MARK_ERRORS,
  };
}

/** Runs it as `go test -json` would, writes the same events, and returns the exit code that go would have. */
export async function runTestBinary(
  binary: TestBinary,
  selection: TestSelection,
  { launcher, signal }: { launcher: Launcher; signal: AbortSignal },
  write: ChunkReader,
): Promise<Exit> {
  const { importPath, command, dir, testFlags } = binary;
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
  const words = [...command, ...binaryArguments(testFlags, selection, coverDir)];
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
    stopped = launcher.stop();
  });
  const exit = await exited.finally(cancel);
  // Go names a child that still holds the output only if the tests passed, so only then is it waited for in full.
  const mayFail = exit === 0 && mindsHeldOutput;
  cancel = afterRunningFor(mayFail ? wait : SECONDS_FOR_LAST_OUTPUT, () => {
    if (mayFail) remark ??= `*** Test I/O incomplete ${wait}s after exiting.`;
    stopped = launcher.stop();
  });
  await closed.finally(cancel);
  await stopped;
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
