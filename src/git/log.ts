import { driveGit } from './command.js';
import type { Repository } from './repository.js';

export interface CommitSummary {
  sha: string;
  subject: string;
  author: string;
  /** When it was written, as in 2026-11-02T09:14:00+01:00. */
  date: string;
}

/** A commit in a line of first parents. */
export interface LoggedCommit extends CommitSummary {
  parents: string[];
  /** Milliseconds since the epoch. */
  committedAt: number;
  /** What differs from its first parent. */
  files: string[];
}

// The empty first field marks where a commit begins, since no file has an empty name.
const FIELDS = ['', '%H', '%P', '%aN', '%aI', '%ct', '%s'];
const OPTIONS = '--first-parent -m --root --name-only --no-renames --no-relative --no-show-signature --no-color -z';

/** A commit and its first parents with the files that each changes, nearest first, down to those that `stop` has. */
export async function logFirstParents(
  repository: Repository,
  tip: string,
  stop: string | null,
  most: number,
): Promise<LoggedCommit[]> {
  const options = [...OPTIONS.split(' '), '--encoding=UTF-8', `--format=${FIELDS.join('%x00')}`, `--max-count=${most}`];
  const range = stop ? [tip, `^${stop}`] : [tip];
  // simple-git's own parser splits at characters that a subject or a file's name can hold.
  const log = await driveGit(repository, 'log', (client) => client.raw('log', ...options, ...range, '--'));
  const words = log.split('\0');
  const commits: LoggedCommit[] = [];
  for (let at = 0; at + FIELDS.length <= words.length;) {
    const [, sha = '', parents = '', author = '', date = '', seconds, subject = ''] = words.slice(
      at,
      at + FIELDS.length,
    );
    const start = at + FIELDS.length;
    at = Math.max(words.indexOf('', start), start);
    const files = words.slice(start, at).map((file, index) => (index === 0 ? file.replace(/^\n/, '') : file));
    commits.push({
      sha,
      subject,
      author,
      date,
      parents: parents.split(' ').filter(Boolean),
      committedAt: Number(seconds) * 1000,
      files,
    });
  }
  return commits;
}

/** A commit and its first parents, nearest first. */
export async function listFirstParents(
  repository: Repository,
  tip: string,
  most: number,
): Promise<{ sha: string; parents: string[] }[]> {
  const format = { sha: '%H', parents: '%P' };
  const options = { '--first-parent': null, '--no-show-signature': null, [tip]: null, '--': null };
  const { all } = await driveGit(repository, 'log', (client) => client.log({ format, maxCount: most, ...options }));
  return all.map(({ sha, parents }) => ({ sha, parents: parents.split(' ').filter(Boolean) }));
}
