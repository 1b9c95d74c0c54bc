import { GitUnavailable } from '../../git/command.js';
import type { Listener } from '../../shared/model/results.js';
import type { Environment } from '../../shared/model/settings.js';
import { runCommand } from '../../shared/system/process.js';
import { BoundedLog } from '../../shared/util/bounded-log.js';
import { UserError } from '../../shared/util/errors.js';
import { firstLine, listOf, shortSha } from '../../shared/util/text.js';
import { dirAtBase } from '../package-change.js';
import type { WorktreeContext } from '../revision.js';
import type { Relocation } from './relocate.js';
import type { Commit } from './set-up.js';
import { Worktree } from './worktree.js';

export interface BaseSetup {
  command: string | null;
  env: Environment;
  listener: Listener;
}

const MAX_SETUP_TEXT = 8 * 1024;

export function baseWorktree(context: WorktreeContext, setup: BaseSetup): Worktree {
  const { change, lifetime } = context;
  return new Worktree(context, async () => {
    const { sha, doubt: untrusted } = await change.base().catch((error: unknown) => {
      throw error instanceof GitUnavailable
        ? new UserError(`there is no base to compare with: ${error.message}`)
        : error;
    });
    const name = `base ${shortSha(sha)}`;
    const changedFiles = await change.meaningfulFiles(sha);
    if (changedFiles.length === 0) {
      const untracked = listOf(await change.readableFiles(sha), 3);
      const fix = `${untracked && `git add ${untracked} if that is your change, or `}pass an earlier --base`;
      throw new UserError(
        `${name} has the same content as what was tested${untracked && ' but for untracked files'}, so it excuses nothing; ${fix}`,
      );
    }
    return {
      ...{ sha, name, changedFiles, untrusted, isHead: false },
      dirOf: (dir) => dirAtBase(change, dir),
      setUp: prepareSetup(setup, lifetime.signal),
    };
  });
}

/** HEAD with the uncommitted files, as they were at the start. */
export function copyOfHead(context: WorktreeContext): Worktree {
  return new Worktree(context, async () => {
    const { head } = await context.change.repository;
    return {
      ...{ sha: head, name: 'a copy of the checkout', changedFiles: [], untrusted: undefined, isHead: true },
      dirOf: (dir) => Promise.resolve(dir),
      setUp: null,
    };
  });
}

export function prepareSetup({ command, ...setup }: BaseSetup, signal: AbortSignal): Commit['setUp'] {
  return command === null ? null : (root, relocation) => runSetup({ command, ...setup }, root, relocation, signal);
}

async function runSetup(
  { command, env, listener }: BaseSetup & { command: string },
  cwd: string,
  relocation: Relocation,
  signal: AbortSignal,
): Promise<void> {
  listener({ type: 'phaseStarted', description: 'running --base-setup' });
  const log = new BoundedLog(MAX_SETUP_TEXT);
  const keep = (chunk: string): void => log.append(chunk);
  const workspace = env.GOWORK && env.GOWORK !== 'off' ? { GOWORK: relocation.path(env.GOWORK) } : {};
  const context = { cwd, env: { ...relocation.environment(env, true), ...workspace, PWD: cwd }, signal };
  const exit = await runCommand({ file: command, args: [], shell: true, ...context }, { stdout: keep, stderr: keep });
  const last = firstLine(log.text().trim().split('\n').at(-1) ?? '');
  if (exit !== 0) throw new UserError(`--base-setup failed at the base (exit ${exit})${last && `: ${last}`}`);
}
