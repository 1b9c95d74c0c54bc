import type { Exit } from '../shared/model/results.js';
import { realPath } from '../shared/system/files.js';
import { capture, type Command } from '../shared/system/process.js';
import { UserError } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';
import { commonDirOf, readHead, REPOSITORY_VARIABLES } from './git-dir.js';

export interface Repository {
  root: string;
  commonDir: string;
  head: string;
  signal: AbortSignal;
}

type Checkout = Pick<Repository, 'root' | 'signal'>;

/** Git, the repository or a commit cannot be had. The message reads on from "and ...". */
export class GitUnavailable extends UserError {
  constructor(
    message: string,
    readonly exit: Exit | null = null,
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

export async function git(
  { root, signal, input, encoding }: Checkout & Pick<Command, 'input' | 'encoding'>,
  ...args: string[]
): Promise<string> {
  const env = {
    ...process.env,
    ...Object.fromEntries(WITHHELD.map((name) => [name, undefined])),
    // Nobody is there to type a password.
    GIT_TERMINAL_PROMPT: '0',
    // LFS content that cannot be had stays a pointer, which costs only the packages that may read it.
    GIT_LFS_SKIP_DOWNLOAD_ERRORS: '1',
  };
  const words = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  const { exit, stdout, stderr } = await capture({
    file: 'git',
    args: words,
    cwd: root,
    env,
    signal,
    input,
    encoding,
  }).catch((error: unknown) => {
    throw error instanceof UserError ? new GitUnavailable(error.message) : error;
  });
  if (exit === 0) return stdout;
  const cause = /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? stderr;
  const what = signal.aborted ? 'ran out of time' : `failed: ${firstLine(cause) || `exit ${exit}`}`;
  throw new GitUnavailable(`git ${args[0]} ${what}`, exit);
}

/** For questions that git answers with its exit code. */
export async function tryGit(repository: Checkout, ...args: string[]): Promise<string | null> {
  try {
    return (await git(repository, ...args)).trim();
  } catch (error) {
    if (repository.signal.aborted) throw error;
    return null;
  }
}

/** It starts git only where HEAD is not a plain file. */
export async function openRepository(root: string | null, signal: AbortSignal): Promise<Repository> {
  if (root === null) throw new GitUnavailable('this is not a git repository');
  const head =
    readHead(root) ??
    (await git({ root, signal }, 'rev-parse', '--quiet', '--verify', 'HEAD').catch((error: unknown) => {
      const isUnborn = error instanceof GitUnavailable && error.exit === 1;
      throw isUnborn ? new GitUnavailable('the repository has no commit yet') : error;
    }));
  return { root, commonDir: realPath(commonDirOf(root)), head: head.trim(), signal };
}

/** For `catch`, where there is a way on without git. */
export function orUnavailable(error: unknown): GitUnavailable {
  if (error instanceof GitUnavailable) return error;
  throw error;
}

export function splitOnNul(text: string): string[] {
  return text.split('\0').filter(Boolean);
}

/** Where the default branch may be, the likeliest first. */
export const DEFAULT_REFS: readonly string[] = [
  ...['origin', '*'].flatMap((name) => ['HEAD', 'main', 'master'].map((branch) => `refs/remotes/${name}/${branch}`)),
  'refs/heads/main',
  'refs/heads/master',
];

/** The commit of each of those refs. A remote's HEAD goes by the branch that it names. */
export async function defaultTips(repository: Repository): Promise<Map<string, string>> {
  const listing = await git(repository, 'for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...DEFAULT_REFS);
  const rows = listing.split('\n').map((line) => line.split(' '));
  return new Map(rows.map(([sha = '', name = '', named]) => [named || name, sha]));
}
