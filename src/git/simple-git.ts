import type { ChildProcess } from 'node:child_process';
import diagnostics from 'node:diagnostics_channel';
import { simpleGit, type SimpleGit } from 'simple-git';
import type { Exit } from '../shared/model/results.js';
import { superviseTree } from '../shared/system/process-tree.js';
import { type Captured, closeWhenQuiet, type Command, notStarted } from '../shared/system/process.js';
import { errorCode, messageOf, UserError } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';

// Makes simple-git behave as any other command of ours does. Only command.ts imports it, and dynamically.

/** simple-git hides its process, and without that a signal would leave git's ssh running. Node announces each one. */
let lastSpawned: ChildProcess | undefined;
diagnostics.subscribe(
  'child_process',
  (message) => void (lastSpawned = (message as { process: ChildProcess }).process),
);

/**
 * Runs a task of one git command. The exit is the process's own: simple-git takes a failure that printed no error for a
 * success, and so the partial output of a git that was killed.
 */
export async function runTask<Result>(
  { cwd, env, signal }: Command,
  config: string[],
  task: (client: SimpleGit) => Promise<Result>,
): Promise<Captured & { result?: Result }> {
  if (signal.aborted) return { exit: 'SIGINT', stdout: '', stderr: '' };
  return superviseTree(signal, async (tree) => {
    let exited: Promise<Exit> | undefined;
    let startError: unknown;
    let stderr = '';
    const adopt = (): void => {
      const child = lastSpawned as ChildProcess;
      child.once('error', (error) => (startError = error));
      if (child.pid === undefined) return;
      exited = tree.adopt(child);
      child.stdin?.end();
      child.stderr?.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
      for (const stream of [child.stdout, child.stderr]) if (stream) closeWhenQuiet(stream, exited);
    };
    try {
      // The handler is called in the same tick as the spawn.
      const result = await task(openClient(cwd, env, config).outputHandler(adopt));
      if (!exited) throw new Error('it was not started');
      return { exit: await exited, stdout: '', stderr, result };
    } catch (error) {
      if (startError) throw notStarted('git', cwd, errorCode(startError));
      const exit = await exited;
      if (exit) return { exit, stdout: '', stderr };
      throw new UserError(`git could not be run in ${cwd} (${firstLine(messageOf(error))})`);
    }
  });
}

function openClient(baseDir: string, env: Command['env'], config: string[]): SimpleGit {
  return simpleGit({
    baseDir,
    config,
    // The environment is the user's own, and a fetch may need GIT_SSH_COMMAND or GIT_CONFIG_COUNT from it.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    // The first is for GIT_CONFIG_PARAMETERS. Without the second, a credential helper's own git would refuse them too.
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    // Otherwise what is still unread 50 ms after the exit is lost.
    completion: { onClose: true, onExit: false },
  }).env(env);
}
