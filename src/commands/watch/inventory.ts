import path from 'node:path';
import { globSync } from 'tinyglobby';
import { git, splitOnNul } from '../../git/command.js';
import { findRoot } from '../../git/git-dir.js';
import { inBatches } from '../../go/run-pattern.js';
import { exists, relativePath, tryStat } from '../../shared/system/files.js';
import { groupBy } from '../../shared/util/collections.js';
import { asUnknown } from '../../shared/util/errors.js';
import { dirOf, joinPath, nameOf } from '../../shared/util/posix-path.js';

/** What is worth watching in some places of a tree. Paths are relative to its top. */
export interface Inventory {
  files: string[];
  /** Folders that git ignores, and other repositories. */
  skipped: string[];
}

// With "matching" a folder is listed only if a rule names it, and not because its present files are all ignored.
const LIST_IGNORED = [
  ...['--no-optional-locks', 'status', '--porcelain', '-z', '--ignored=matching', '--untracked-files=normal'],
  ...['--no-renames', '--ignore-submodules'],
];
const LIST_FILES = ['ls-files', '--stage', '--others', '--exclude-standard', '-z'];
const SUBMODULE = '160000 ';

export function isAlwaysSkipped(folder: string): boolean {
  return ['.git', '.hg', '.jj', 'node_modules'].includes(nameOf(folder));
}

/** Lists these files and folders alone, so that its cost is theirs and not the tree's. */
export async function takeInventory(top: string, places: string[], signal: AbortSignal): Promise<Inventory> {
  const parts: Inventory[] = [];
  // A place in a submodule is that checkout's to list.
  for (const [root, own] of groupBy(places, (place) => findRoot(path.join(top, dirOf(place))))) {
    for (const batch of inBatches(own, (place) => `:(literal)${place}`)) {
      const listed = root === null ? null : await listCheckout(top, root, batch, signal).catch(asUnknown);
      parts.push(listed ?? { files: batch.flatMap((place) => listWithoutGit(top, place)), skipped: [] });
    }
  }
  return joinParts(parts);
}

async function listCheckout(top: string, root: string, places: string[], signal: AbortSignal): Promise<Inventory> {
  const pathspecs = places.map((place) => `:(literal)${relativePath(root, path.join(top, place))}`);
  const [rows, status] = await Promise.all([
    git({ root, signal }, ...LIST_FILES, '--', ...pathspecs).then(splitOnNul),
    git({ root, signal }, ...LIST_IGNORED, '--', ...pathspecs).then(splitOnNul),
  ]);
  const fromTop = (file: string): string => (root === top ? file : relativePath(top, path.join(root, file)));
  const pathOf = (row: string): string => fromTop(row.replace(/^\d{6} \w+ \d\t|\/$/g, ''));
  const submodules = rows.filter((row) => row.startsWith(SUBMODULE)).map(pathOf);
  const inner = await Promise.all(
    submodules
      .filter((dir) => exists(path.join(top, dir, '.git')))
      .map((dir) => listCheckout(top, path.join(top, dir), [dir], signal)),
  );
  const files = rows.filter((row) => !row.endsWith('/') && !row.startsWith(SUBMODULE)).map(pathOf);
  const ignored = status.flatMap((row) => /^!! (.*\/)$/s.exec(row)?.[1] ?? []);
  // Git tracks what was added by force, whatever the rules say.
  const skipped = [...ignored, ...rows.filter((row) => row.endsWith('/'))]
    .map(pathOf)
    .filter((folder) => !files.some((file) => file.startsWith(folder) && file[folder.length] === '/'));
  return joinParts([{ files, skipped }, ...inner]);
}

function listWithoutGit(top: string, place: string): string[] {
  const cwd = path.join(top, place);
  if (/(^|\/)\.[^/]+\//.test(place)) return [];
  if (!tryStat(cwd)?.isDirectory()) return tryStat(cwd) ? [place] : [];
  if (place !== '.' && nameOf(place).startsWith('.')) return [];
  const ignore = ['**/.*/**', '**/node_modules/**'];
  return globSync('**', { cwd, dot: true, ignore, followSymbolicLinks: false }).map((file) => joinPath(place, file));
}

function joinParts(parts: Inventory[]): Inventory {
  return { files: parts.flatMap(({ files }) => files), skipped: parts.flatMap(({ skipped }) => skipped) };
}
