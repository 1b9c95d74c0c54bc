import type { Hunk } from '../shared/model/report.js';
import { pipeGit } from './command.js';
import type { Repository } from './repository.js';

const OPTIONS = ['--no-ext-diff', '--no-textconv', '--no-color', '--no-relative', '--inter-hunk-context=0', '-U0'];
/** Whatever the user's settings say. A larger file is data or generated, and git then calls it binary. */
const SETTINGS = ['core.quotePath=false', 'core.bigFileThreshold=2m'];

/**
 * The lines of these files that differ from a commit, in the checkout. A file that is deleted, untracked, binary or only
 * moved has none.
 */
export async function listHunksSince(repository: Repository, sha: string, files: string[]): Promise<Hunk[]> {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  const paths = files.map((file) => `:(literal)${file}`);
  const args = ['diff', ...OPTIONS, '--find-renames', '--dst-prefix=b/', sha, '--', ...paths];
  return parseDiff(await pipeGit(repository, ...settings, ...args));
}

/** Without context every line of content begins with a sign, so none can pass for a header. */
function parseDiff(diff: string): Hunk[] {
  return diff.split(/(?:^|\n)diff --git /).flatMap((section) => {
    const [header = '', ...hunks] = section.split('\n@@ ');
    const file = /\n\+\+\+ b\/([^\t\n]+)/.exec(header)?.[1];
    if (file === undefined) return [];
    return hunks.map((hunk) => {
      const [, line, lines = 1] = /\+(\d+)(?:,(\d+))?/.exec(hunk) ?? [];
      return { file, line: Math.max(Number(line), 1), lines: Number(lines), diff: hunk.slice(hunk.indexOf('\n') + 1) };
    });
  });
}
