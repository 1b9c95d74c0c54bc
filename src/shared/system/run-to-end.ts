import { execa, type Options } from 'execa';
import type { Exit } from '../model/results.js';
import { superviseTree } from './process-tree.js';
import { type Captured, closeWhenQuiet, type Command, notStarted } from './process.js';

// Import this file dynamically, so that a green run does not load execa.

export interface Streams {
  /** Its standard input, which is otherwise empty. */
  input?: Iterable<Buffer> | undefined;
  /** Of its output; latin1 keeps every byte. */
  encoding?: 'utf8' | 'latin1' | undefined;
}

/** Runs a command whose output is wanted whole. It throws only if the command cannot be started. */
export async function runToEnd({
  file,
  args,
  cwd,
  env,
  signal,
  input,
  encoding,
}: Command & Streams): Promise<Captured> {
  if (signal.aborted) return { exit: 'SIGINT', stdout: '', stderr: '' };
  return superviseTree(signal, async (tree) => {
    const child = execa(file, args, {
      cwd,
      env,
      extendEnv: false,
      // The types know of no descriptor above 9.
      stdio: [input ?? 'ignore', 'pipe', 'pipe', ...tree.extraDescriptors] as NonNullable<Options['stdio']>,
      encoding: encoding ?? 'utf8',
      stripFinalNewline: false,
      maxBuffer: Infinity,
      reject: false,
      // The tree is stopped with all its processes, and execa's own handlers of signals would end us first.
      cleanup: false,
    });
    const exited = tree.adopt(child);
    for (const stream of [child.stdout, child.stderr]) if (stream) closeWhenQuiet(stream, exited);
    const result = await child;
    if (child.pid === undefined) throw notStarted(file, cwd, result.code);
    const exit: Exit = await exited;
    // As when `input` throws, or the output is longer than a string can be: what was read is not the whole answer.
    if (exit === 0 && result instanceof Error) throw result;
    return { exit, stdout: result.stdout as string, stderr: result.stderr as string };
  });
}
