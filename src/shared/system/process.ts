import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import type { Exit } from '../model/results.js';
import type { Environment } from '../model/settings.js';
import { errorCode, UserError } from '../util/errors.js';
import { commandFor, shellOf } from '../util/shell.js';
import { isProgram } from './files.js';
import { MARKER_DESCRIPTOR, ProcessTree } from './process-tree.js';

export type { ChildProcess };

// Every command starts here. It is Node's own spawn, since loading execa adds most of a Node start to each run, and
// simple-git waits 50 ms after a command that prints nothing.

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
  /** Its standard input, which is otherwise empty. */
  input?: Iterable<Buffer> | undefined;
  /** Of its standard output; latin1 keeps every byte. */
  encoding?: 'utf8' | 'latin1' | undefined;
}

/** Returning a promise holds the stream back until it settles. */
export type ChunkReader = (chunk: string) => Promise<void> | void;

export interface Readers {
  stdout: ChunkReader;
  stderr: ChunkReader;
  onSpawn?: ((pid: number) => void) | undefined;
}

const GRACE_MS = 2000;
const QUIET_PIPE_MS = 1000;
const CHATTY_PIPE_MS = 3000;

export function findProgram(name: string, searchPath: string = ''): string | undefined {
  return searchPath
    .split(path.delimiter)
    .map((dir) => path.resolve(dir, name))
    .find(isProgram);
}

/** For a command whose output is wanted whole. */
export async function capture(command: Command): Promise<{ exit: Exit; stdout: string; stderr: string }> {
  let [stdout, stderr] = ['', ''];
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
    await Promise.all([drain(stdout, readers.stdout, exited, command.encoding), drain(stderr, readers.stderr, exited)]);
  });
}

/**
 * Starts a command with both its outputs on `output`, and waits for it and for `watch`. If the signal comes first,
 * its processes are interrupted, and killed after a grace period.
 */
export async function supervise(
  command: Command,
  output: 'pipe' | 'inherit' | number,
  watch: (child: ChildProcess & { pid: number }, exited: Promise<Exit>) => Promise<void>,
): Promise<Exit> {
  const { signal } = command;
  if (signal.aborted) return 'SIGINT';
  const tree = new ProcessTree();
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    tree.interrupt();
    killTimer = setTimeout(() => tree.kill(), GRACE_MS);
  };
  signal.addEventListener('abort', stop);
  try {
    const child = await start(command, output, tree);
    const exited = new Promise<Exit>((resolve) =>
      child.once('exit', (code, stoppedBy) => {
        tree.remove(child.pid);
        if (signal.aborted) tree.kill();
        resolve(code ?? stoppedBy ?? 1);
      }),
    );
    await Promise.all([exited, watch(child, exited)]);
    if (command.killsLeftovers || signal.aborted) tree.kill();
    return await exited;
  } finally {
    signal.removeEventListener('abort', stop);
    clearTimeout(killTimer);
    tree.release();
  }
}

async function start(
  { file, args, cwd, env, shell, input }: Command,
  output: 'pipe' | 'inherit' | number,
  tree: ProcessTree,
): Promise<ChildProcess & { pid: number }> {
  const marker = tree.marker === null ? [] : [...Array<'ignore'>(MARKER_DESCRIPTOR - 3).fill('ignore'), tree.marker];
  try {
    const child = spawn(file, args, { cwd, env, shell, stdio: [input ? 'pipe' : 'ignore', output, output, ...marker] });
    if (child.pid !== undefined) tree.add(child.pid);
    await once(child, 'spawn');
    // A command that stops reading says why by its exit code.
    if (input && child.stdin) pipeline(input, child.stdin, () => {});
    return child as ChildProcess & { pid: number };
  } catch (error) {
    throw notStarted(file, cwd, errorCode(error));
  }
}

/** Reads to the end, but only for a while after the exit: a leftover child may hold it open for ever. */
function drain(
  stream: Readable,
  read: ChunkReader,
  exited: Promise<Exit>,
  encoding: BufferEncoding = 'utf8',
): Promise<void> {
  return new Promise((resolve, reject) => {
    let quietTimer: NodeJS.Timeout | undefined;
    let patienceEnds = Infinity;
    stream.setEncoding(encoding).on('data', (chunk: string) => {
      const held = read(chunk);
      if (Date.now() < patienceEnds) quietTimer?.refresh();
      if (held) held.then(() => (quietTimer?.refresh(), stream.resume()), reject);
      if (held) stream.pause();
    });
    stream.once('close', () => {
      clearTimeout(quietTimer);
      resolve();
    });
    void exited.then(() => {
      if (stream.destroyed) return;
      patienceEnds = Date.now() + CHATTY_PIPE_MS;
      quietTimer = setTimeout(() => (stream.isPaused() ? quietTimer?.refresh() : stream.destroy()), QUIET_PIPE_MS);
    });
  });
}

function notStarted(file: string, cwd: string, code: string | undefined): UserError {
  if (code === 'ENOENT' && file === 'go') {
    return new UserError('go is not on the PATH. Install Go 1.21 or later: https://go.dev/dl');
  }
  if (code === 'ENOENT' && file === 'git') return new UserError('git is not on the PATH');
  if (code === 'E2BIG') return new UserError(`the command line for ${file} is too long for this system`);
  return new UserError(`${file} could not be started in ${cwd} (${code ?? 'unknown error'})`);
}

/** A command as it is typed in the user's shell. */
export function typedCommand(words: readonly string[], variables?: Record<string, string>): string {
  return commandFor(shellOf(process.platform, process.env), words, variables);
}

/** Windows ignores the case of a name and calls PATH "Path", but a copy of its environment is an ordinary object. */
export function withUsualNames(env: Environment, platform: string): Environment {
  if (platform !== 'win32') return env;
  const usual = (name: string): string => (/^(?:path|pwd|go[a-z]+)$/i.test(name) ? name.toUpperCase() : name);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [usual(name), value]));
}
