import { pipeGit } from '../../git/command.js';
import type { Repository } from '../../git/repository.js';
import { unique } from '../../shared/util/collections.js';
import { dirOf } from '../../shared/util/posix-path.js';
import type { Line } from './trace.js';

/** The lines that one commit removes and adds, without their indentation. */
interface Edits {
  removed: Set<string>;
  added: Set<string>;
}

const MOST_FILES = 100;
const MOST_DIFFS = 100;
/** For each sign of a fix, the newest so many commits. Each costs a build. */
const MOST_PER_SIGN = 6;
const SAYS_IT_FIXES = /\b(revert|undo|roll(s|ed)? ?back|back(s|ed)? ?out|fix|unbreak|repair|restore|re-?land)/i;

const DIFF_OPTIONS =
  '--first-parent -m --root --no-walk -p -U0 --no-renames --no-ext-diff --no-textconv --no-relative --no-show-signature --no-color';

/**
 * A test can be broken, fixed and broken again, and bisecting may land on the first breakage. These are the commits
 * newer than the one at `at` that may have fixed it: they undo a line of that commit, edit the tests in `dir`, or say so.
 */
export async function findLaterFixes(repository: Repository, line: Line, at: number, dir: string): Promise<string[]> {
  const later = line.commits.slice(0, at).filter((_, index) => line.reaching[index]?.length);
  const signs = [
    await findUndoing(repository, line, at),
    later.filter(({ files }) => files.some((file) => file.endsWith('_test.go') && dirOf(file) === dir)).map(shaOf),
    later.filter(({ subject }) => SAYS_IT_FIXES.test(subject)).map(shaOf),
  ];
  return unique(signs.flatMap((shas) => shas.slice(0, MOST_PER_SIGN)));
}

async function findUndoing(repository: Repository, { commits, reaching }: Line, at: number): Promise<string[]> {
  const culprit = commits[at];
  if (!culprit) return [];
  const files = new Set((reaching[at]?.length ? reaching[at] : culprit.files).slice(0, MOST_FILES));
  // A breakage is mostly undone soon, so the commits just after it come first.
  const shas = commits
    .slice(0, at)
    .filter((commit) => commit.files.some((file) => files.has(file)))
    .slice(-MOST_DIFFS)
    .map(shaOf);
  if (shas.length === 0) return [];
  const paths = [...files].map((file) => `:(literal)${file}`);
  const options = [...DIFF_OPTIONS.split(' '), '--format=commit %H'];
  const edits = parseEdits(await pipeGit(repository, 'log', ...options, culprit.sha, ...shas, '--', ...paths));
  const own = edits.get(culprit.sha);
  const countUndone = (sha: string): number => {
    const { added = [], removed = [] } = edits.get(sha) ?? {};
    const restored = [...added].filter((text) => own?.removed.has(text));
    return restored.length + [...removed].filter((text) => own?.added.has(text)).length;
  };
  return shas.filter((sha) => countUndone(sha) > 0).sort((a, b) => countUndone(b) - countUndone(a));
}

/** A binary file, or a file's mode, counts as one line that each change of it replaces. */
function parseEdits(log: string): Map<string, Edits> {
  const bySha = new Map<string, Edits>();
  let edits: Edits | undefined;
  for (const row of log.split('\n')) {
    const text = row.slice(1).trim();
    if (row.startsWith('commit ')) {
      edits = { removed: new Set(), added: new Set() };
      bySha.set(row.slice('commit '.length), edits);
    } else if (/^(Binary files|old mode) /.test(row)) {
      edits?.removed.add(row.slice(0, 'old mode'.length));
      edits?.added.add(row.slice(0, 'old mode'.length));
    } else if (/^[-+](?!(--|\+\+) )/.test(row) && /[\p{L}\d]/u.test(text)) {
      edits?.[row.startsWith('+') ? 'added' : 'removed'].add(text);
    }
  }
  return bySha;
}

function shaOf({ sha }: { sha: string }): string {
  return sha;
}
