import { git, type Repository } from './repository.js';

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
  const words = (await git(repository, 'log', ...options, tip, ...(stop ? [`^${stop}`] : []), '--')).split('\0');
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
