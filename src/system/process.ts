import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { UserError } from '../model/errors.js';
import type { Environment } from '../model/settings.js';
import { forgetIfGone, interruptTree, killTree, watchTree } from './process-tree.js';

export interface Command {
  file: string;
  args: readonly string[];
  cwd: string;
  env: Environment;
  /** Stops the command and everything that it started. */
  signal: AbortSignal;
  shell?: boolean;
}

/** Returning a promise holds the stream back until it settles. */
export type ChunkReader = (chunk: string) => Promise<void> | void;

/** The exit code, or the name of the signal that ended the process. */
export type Exit = number | string;

const GRACE_MS = 2000;
const QUIET_PIPE_MS = 1000;

/** Without readers the command shares our own output. */
export async function runCommand(
  command: Command,
  readers?: { stdout: ChunkReader; stderr: ChunkReader },
): Promise<Exit> {
  const { file, args, cwd, env, signal, shell } = command;
  if (signal.aborted) return 'SIGINT';
  const output = readers ? 'pipe' : 'inherit';
  // Its own process group is the only way to reach the test binaries that go starts.
  const detached = process.platform !== 'win32';
  const child = execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    shell,
    detached,
    stdio: ['ignore', output, output],
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new UserError(whyNotStarted(command, (await child).code));
  watchTree(pid);
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    interruptTree(pid);
    killTimer = setTimeout(() => killTree(pid), GRACE_MS);
  };
  signal.addEventListener('abort', stop);
  const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
  void exited.then(() => signal.aborted && killTree(pid));
  try {
    if (readers && child.stdout && child.stderr) {
      await Promise.all([drain(child.stdout, readers.stdout, exited), drain(child.stderr, readers.stderr, exited)]);
    }
    const result = await child;
    return result.exitCode ?? result.signal ?? 1;
  } finally {
    signal.removeEventListener('abort', stop);
    clearTimeout(killTimer);
    forgetIfGone(pid);
  }
}

export interface Captured {
  exit: Exit;
  stdout: string;
  stderr: string;
}

export async function capture(command: Command): Promise<Captured> {
  const text = { stdout: '', stderr: '' };
  const exit = await runCommand(command, {
    stdout: (chunk) => void (text.stdout += chunk),
    stderr: (chunk) => void (text.stderr += chunk),
  });
  return { exit, ...text };
}

/** Reads to the end, or until the pipe falls quiet after the exit: a leftover child may hold it open for ever. */
function drain(stream: Readable, read: ChunkReader, exited: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    let quietTimer: NodeJS.Timeout | undefined;
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const held = read(chunk);
      quietTimer?.refresh();
      if (held) held.then(() => (quietTimer?.refresh(), stream.resume()), reject);
      if (held) stream.pause();
    });
    stream.once('close', () => {
      clearTimeout(quietTimer);
      resolve();
    });
    void exited.then(() => {
      if (stream.destroyed) return;
      quietTimer = setTimeout(() => (stream.isPaused() ? quietTimer?.refresh() : stream.destroy()), QUIET_PIPE_MS);
    });
  });
}

function whyNotStarted({ file, cwd }: Command, code: string | undefined): string {
  if (code === 'ENOENT' && file === 'go') return 'go is not on the PATH. Install Go 1.21 or later: https://go.dev/dl';
  if (code === 'E2BIG') return `the command line for ${file} is too long for this system`;
  return `${file} could not be started in ${cwd} (${code ?? 'unknown error'})`;
}
