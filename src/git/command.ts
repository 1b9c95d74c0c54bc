import type { SimpleGit } from 'simple-git';
import type { Exit } from '../shared/model/results.js';
import { realPath } from '../shared/system/files.js';
import { capture, type Captured, type Command } from '../shared/system/process.js';
import type { Streams } from '../shared/system/run-to-end.js';
import { UserError } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';
import { findRoot, REPOSITORY_VARIABLES } from './git-dir.js';

// Git is started in three ways, and all three get their settings, their environment and their errors here.

/** Where git runs, and what stops it. */
export interface Clone {
  root: string;
  signal: AbortSignal;
}

/** Git, the repository or a commit cannot be had. The message reads on from "and ...". */
export class GitUnavailable extends UserError {
  constructor(
    message: string,
    readonly exit: Exit | null = null,
    readonly printed: Omit<Captured, 'exit'> = { stdout: '', stderr: '' },
  ) {
    super(message);
  }
}

// Hooks stay out of the base's checkout, and neither the index nor the object store is tidied behind the user's back.
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'diff.autoRefreshIndex=false',
  'gc.auto=0',
  'maintenance.auto=false',
  // A worktree's path is longer than the checkout's, and git on Windows stops at 260 characters.
  'core.longpaths=true',
];

/** These would point git at another repository, or change what our pathspecs mean. */
const WITHHELD = [
  ...REPOSITORY_VARIABLES,
  ...['LITERAL', 'GLOB', 'NOGLOB', 'ICASE'].map((kind) => `GIT_${kind}_PATHSPECS`),
];

/** With Node's spawn, which loads nothing: for what a green run asks, and for short questions. */
export async function git(clone: Clone, ...args: string[]): Promise<string> {
  return (await check(clone, args[0], capture(gitCommand(clone, args)))).stdout;
}

/** For questions that git answers with its exit code. */
export function tryGit(clone: Clone, ...args: string[]): Promise<string | null> {
  return orNull(clone, git(clone, ...args));
}

/** With execa: for diffs and the content of files, in or out. */
export async function pipeGit(clone: Clone & Streams, ...args: string[]): Promise<string> {
  const { runToEnd } = await import('../shared/system/run-to-end.js');
  const { input, encoding } = clone;
  return (await check(clone, args[0], runToEnd({ ...gitCommand(clone, args), input, encoding }))).stdout;
}

/**
 * With simple-git: for one command, `name`, such as a user would type. Never call it per file, since simple-git waits
 * 50 ms after a command that prints nothing.
 */
export async function driveGit<Result>(
  clone: Clone,
  name: string,
  task: (client: SimpleGit) => Promise<Result>,
): Promise<Result> {
  const { runTask } = await import('./simple-git.js');
  return (await check(clone, name, runTask(gitCommand(clone, []), listSettings(clone.root), task))).result as Result;
}

export function tryDriveGit(clone: Clone, name: string, ...args: string[]): Promise<string | null> {
  const asking = driveGit(clone, name, (client) => client.raw(name, ...args));
  return orNull(clone, asking);
}

async function orNull({ signal }: Clone, asking: Promise<string>): Promise<string | null> {
  try {
    return (await asking).trim();
  } catch (error) {
    if (signal.aborted) throw error;
    return null;
  }
}

function gitCommand({ root, signal }: Clone, args: string[]): Command {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.includes(name))),
    // Nobody is there to type a password.
    GIT_TERMINAL_PROMPT: '0',
    // Otherwise git status would rewrite the user's index.
    GIT_OPTIONAL_LOCKS: '0',
    // LFS content that cannot be had stays a pointer, which costs only the packages that may read it.
    GIT_LFS_SKIP_DOWNLOAD_ERRORS: '1',
  };
  const settings = listSettings(root).flatMap((setting) => ['-c', setting]);
  return { file: 'git', args: [...settings, ...args], cwd: root, env, signal };
}

/**
 * In a `container:` job of GitHub Actions the workspace has another owner, so git refuses it. actions/checkout marks it
 * as safe only while its own step runs. We mark that one repository again, for our own commands alone.
 */
function listSettings(dir: string): string[] {
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE } = process.env;
  if (GITHUB_ACTIONS !== 'true' || !GITHUB_WORKSPACE) return SETTINGS;
  const workspace = realPath(GITHUB_WORKSPACE);
  return findRoot(realPath(dir)) === workspace ? [...SETTINGS, `safe.directory=${workspace}`] : SETTINGS;
}

/** Only an exit code of 0 is success, whatever git printed. */
async function check<Ended extends Captured>(
  { signal }: Clone,
  name: string | undefined,
  running: Promise<Ended>,
): Promise<Ended> {
  const ended = await running.catch((error: unknown) => {
    throw error instanceof UserError ? new GitUnavailable(error.message) : error;
  });
  const { exit, stdout } = ended;
  if (exit === 0) return ended;
  // A remote's URL may have a token in the user's place.
  const stderr = ended.stderr.replace(/(?<=:\/\/)[^\s/]*@/g, '');
  const cause = /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? stderr;
  const what = signal.aborted ? 'ran out of time' : `failed: ${firstLine(cause) || `exit ${exit}`}`;
  const trustCommand = /^\s*(git config --global --add safe\.directory .*)/m.exec(stderr)?.[1];
  const fix = trustCommand ? `; if you trust its owner, run: ${trustCommand}` : '';
  throw new GitUnavailable(`git ${name} ${what}${fix}`, exit, { stdout, stderr });
}

/** For `catch`, where there is a way on without git. */
export function orUnavailable(error: unknown): GitUnavailable {
  if (error instanceof GitUnavailable) return error;
  throw error;
}

export function splitOnNul(text: string): string[] {
  return text.split('\0').filter(Boolean);
}
