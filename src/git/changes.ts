import { type Clone, git, orUnavailable, pipeGit, splitOnNul, tryGit } from './command.js';
import type { Repository } from './repository.js';

/** Paths from the repository root. A rename counts as both its ends. */
export interface Changes {
  /** Committed, staged and unstaged alike. */
  tracked: string[];
  untracked: string[];
}

const DIFF_OPTIONS = [
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-relative',
  '--ignore-submodules=untracked',
  '-z',
];

const LINE_DIFF_OPTIONS = ['--no-ext-diff', '--no-textconv', '--no-color', '--text', '--inter-hunk-context=0', '-U0'];

export async function listChangesSince(repository: Repository, sha: string): Promise<Changes> {
  const [tracked, untracked] = await Promise.all([
    listEditedSince(repository, sha),
    git(repository, 'ls-files', '--others', '--exclude-standard', '-z'),
  ]);
  return { tracked, untracked: splitOnNul(untracked).map((file) => file.replace(/\/$/, '')) };
}

/** Unlike --name-only, --numstat compares content, so a file that was only touched does not count. */
async function listEditedSince(repository: Repository, sha: string): Promise<string[]> {
  const rows = splitOnNul(await git(repository, 'diff', '--numstat', ...DIFF_OPTIONS, sha, '--'));
  return rows.map((row) => row.replace(/^\S+\t\S+\t/, ''));
}

/** The changes since HEAD, and the outermost files and folders that git ignores. A clean tree takes one process. */
export async function readStatus(repository: Repository): Promise<Changes & { ignored: string[] }> {
  const options = ['--porcelain', '--no-renames', '-uall', '--ignored=matching', '--ignore-submodules=untracked', '-z'];
  const rows = splitOnNul(await git(repository, 'status', ...options));
  const withMark = (mark: RegExp): string[] =>
    rows.filter((row) => mark.test(row)).map((row) => row.slice(3).replace(/\/$/, ''));
  // Status also lists a file that is staged and then put back, and one that differs only in the ends of its lines.
  const tracked = withMark(/^[^?!]/).length > 0 ? await listEditedSince(repository, repository.head) : [];
  return { tracked, untracked: withMark(/^\?/), ignored: withMark(/^!/) };
}

export async function listChangesBetween(repository: Repository, from: string, to: string): Promise<string[]> {
  return splitOnNul(await git(repository, 'diff', '--name-only', ...DIFF_OPTIONS, from, to, '--'));
}

/** The tracked files and those that git does not ignore. */
export async function listFiles(repository: Clone): Promise<{ files: string[]; links: string[] }> {
  const rows = splitOnNul(await git(repository, 'ls-files', '--stage', '--others', '--exclude-standard', '-z'));
  const pathOf = (row: string): string => row.replace(/^\d{6} \w+ \d\t/, '');
  return { files: rows.map(pathOf), links: rows.filter((row) => row.startsWith('120000 ')).map(pathOf) };
}

/** The outermost folders in which git tracks nothing, ignored or not. */
export async function listUntrackedFolders(repository: Repository): Promise<string[]> {
  const entries = splitOnNul(await git(repository, 'ls-files', '--others', '--directory', '-z'));
  return entries.filter((entry) => entry.endsWith('/')).map((entry) => entry.slice(0, -1));
}

export async function listInLfs(repository: Repository): Promise<string[]> {
  return splitOnNul(await git(repository, 'ls-files', '-z', '--', ':(attr:filter=lfs)'));
}

/** The Go files that git sees as moved since a commit. */
export async function listRenamesSince(repository: Repository, sha: string): Promise<{ from: string; to: string }[]> {
  const options = ['--name-status', '--diff-filter=R', ...DIFF_OPTIONS, '--find-renames'];
  const rows = (await pipeGit(repository, 'diff', ...options, sha, '--', '*.go')).matchAll(
    /R\d+\0([^\0]*)\0([^\0]*)\0/g,
  );
  return [...rows].map(([, from = '', to = '']) => ({ from, to }));
}

/** Null when the commit has no such file. It throws when git cannot read one that is there, as in a partial clone. */
export async function readCommittedFile(repository: Repository, sha: string, file: string): Promise<string | null> {
  try {
    return await pipeGit(repository, 'cat-file', 'blob', `${sha}:${file}`);
  } catch (error) {
    if (/^\d+ blob /.test(await git(repository, 'ls-tree', sha, '--', `./${file}`))) throw error;
    return null;
  }
}

export async function isIgnored(repository: Repository, file: string): Promise<boolean> {
  return (await tryGit(repository, 'check-ignore', '--', file)) !== null;
}

/** `git diff` of any two files, without context and blind to indentation. Null if git cannot make it. */
export async function diffFiles(
  before: string,
  after: string,
  cwd: string,
  signal: AbortSignal,
): Promise<string | null> {
  const args = ['diff', '--no-index', ...LINE_DIFF_OPTIONS, '--patience', '--ignore-all-space', '--', before, after];
  const answer = await pipeGit({ root: cwd, signal }, ...args).catch(orUnavailable);
  if (typeof answer === 'string') return answer;
  // Git exits with 1 when the files differ, if only in their indentation, and also when it cannot read one.
  return answer.exit === 1 && (answer.printed.stdout !== '' || answer.printed.stderr === '')
    ? answer.printed.stdout
    : null;
}
