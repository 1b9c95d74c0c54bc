import { ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { Exit } from '../model/results.js';
import type { Environment } from '../model/settings.js';
import { errorCode, UserError } from '../util/errors.js';
import { commandFor, shellOf } from '../util/shell.js';
import { isProgram } from './files.js';
import { superviseTree } from './process-tree.js';

// Node's own spawn starts Go, the user's shell commands and short questions to git: loading execa adds most of a Node
// start to a run, and it reads a stream at half the speed. Git's diffs and file contents go through run-to-end.ts.

export interface Command {
  file: string;
  args: readonly string[];
  cwd: string;
  env: Environment;
  /** Stops the command and everything that it started. */
  signal: AbortSignal;
  shell?: boolean;
  /** What it leaves running is killed when it ends. */
  killsLeftovers?: boolean;
}

export interface Captured {
  exit: Exit;
  stdout: string;
  stderr: string;
}

/** Returning a promise holds the stream back until it settles. */
export type ChunkReader = (chunk: string) => Promise<void> | void;

export interface Readers {
  stdout: ChunkReader;
  stderr: ChunkReader;
  onSpawn?: ((pid: number) => void) | undefined;
}

const QUIET_PIPE_MS = 1000;
const CHATTY_PIPE_MS = 3000;

/** For a command whose output is wanted whole. */
export async function capture(command: Command): Promise<Captured> {
  let stdout = '';
  let stderr = '';
  const exit = await runCommand(command, {
    stdout: (chunk) => void (stdout += chunk),
    stderr: (chunk) => void (stderr += chunk),
  });
  return { exit, stdout, stderr };
}

/** For a command whose output is read as it comes; without readers it shares our own. */
export function runCommand(command: Command, readers?: Readers): Promise<Exit> {
  return supervise(command, readers ? 'pipe' : 'inherit', async ({ pid, stdout, stderr }, exited) => {
    readers?.onSpawn?.(pid);
    if (!readers || !stdout || !stderr) return;
    await Promise.all([drain(stdout, readers.stdout, exited), drain(stderr, readers.stderr, exited)]);
  });
}

/** Starts a command with both its outputs on `output`, and waits for it and for `watch`. */
async function supervise(
  command: Command,
  output: 'pipe' | 'inherit',
  watch: (child: ChildProcess & { pid: number }, exited: Promise<Exit>) => Promise<void>,
): Promise<Exit> {
  const { file, args, cwd, env, shell, signal } = command;
  if (signal.aborted) return 'SIGINT';
  return superviseTree(signal, async (tree) => {
    let child: ChildProcess;
    let exited: Promise<Exit>;
    try {
      child = spawn(file, args, { cwd, env, shell, stdio: ['ignore', output, output, ...tree.extraDescriptors] });
      exited = tree.adopt(child);
      await once(child, 'spawn');
    } catch (error) {
      throw notStarted(file, cwd, errorCode(error));
    }
    await Promise.all([exited, watch(child as ChildProcess & { pid: number }, exited)]);
    if (command.killsLeftovers) tree.kill();
    return exited;
  });
}

function drain(stream: Readable, read: ChunkReader, exited: Promise<Exit>): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const held = read(chunk);
      if (!held) return;
      stream.pause();
      held.then(() => stream.resume(), reject);
    });
    stream.once('close', resolve);
    closeWhenQuiet(stream, exited);
  });
}

/** Lets a command's output be read for only a while after its exit: a leftover child may hold it open for ever. */
export function closeWhenQuiet(stream: Readable, exited: Promise<Exit>): void {
  void exited.then(() => {
    if (stream.destroyed) return;
    const patienceEnds = Date.now() + CHATTY_PIPE_MS;
    const timer = setTimeout(() => (stream.isPaused() ? timer.refresh() : stream.destroy()), QUIET_PIPE_MS);
    stream.on('data', () => Date.now() < patienceEnds && timer.refresh());
    stream.on('resume', () => timer.refresh());
    stream.once('close', () => clearTimeout(timer));
  });
}

export function notStarted(file: string, cwd: string, code: string | undefined): UserError {
  if (code === 'ENOENT' && file === 'go') {
    return new UserError('go is not on the PATH. Install Go 1.21 or later: https://go.dev/dl');
  }
  if (code === 'ENOENT' && file === 'git') return new UserError('git is not on the PATH');
  if (code === 'E2BIG') return new UserError(`the command line for ${file} is too long for this system`);
  return new UserError(`${file} could not be started in ${cwd} (${code ?? 'unknown error'})`);
}

export function findProgram(name: string, searchPath: string = ''): string | undefined {
  return searchPath
    .split(path.delimiter)
    .map((dir) => path.resolve(dir, name))
    .find(isProgram);
}

/** A command as it is typed in the user's shell. */
export function typedCommand(words: readonly string[], variables?: Record<string, string>): string {
  return commandFor(shellOf(process.platform, process.env), words, variables);
}

/** Windows ignores the case of a name and calls PATH "Path", but a copy of its environment is an ordinary object. */
export function normaliseNames(env: Environment, platform: string): Environment {
  if (platform !== 'win32') return env;
  const usual = (name: string): string => (/^(?:path|pwd|go[a-z]+)$/i.test(name) ? name.toUpperCase() : name);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [usual(name), value]));
}
