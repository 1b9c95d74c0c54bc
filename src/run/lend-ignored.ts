import fs from 'node:fs';
import path from 'node:path';
import { listIgnored } from '../git/changes.js';
import { enclosingDirs, joinPath } from '../model/posix-path.js';
import { isSource, isWorkspaceFile, moduleSetBy } from '../select/file-kinds.js';
import { exists, statOf } from '../system/files.js';
import { makeFolders } from '../system/output-file.js';
import type { BaseSource } from './base-source.js';

const MOST_FILES = 2000;
const MOST_BYTES = 256 * 2 ** 20;

/**
 * Copies the ignored data files near a package to the base. A test that needs one fails in any fresh checkout,
 * which would pass for an old failure. Only the confirming run gets them, so they can turn green to red but never
 * red to green.
 */
export async function lendIgnoredFiles(source: BaseSource, dir: string, baseRoot: string): Promise<void> {
  const repository = await source.repository();
  const above = enclosingDirs(dir).flatMap((folder) => [
    `:(glob)${joinPath(folder.replace(/[*?[\\]/g, '\\$&'), '*')}`,
    `:(literal)${joinPath(folder, 'testdata')}`,
  ]);
  const depthOf = (file: string): number => file.split('/').length;
  const files = (await listIgnored(repository, [`:(literal)${dir}`, ...above]))
    .filter((file) => !isSource(file) && !isWorkspaceFile(file) && moduleSetBy(file) === null)
    .sort((a, b) => depthOf(a) - depthOf(b));
  let room = MOST_BYTES;
  for (const file of files.slice(0, MOST_FILES)) {
    const [from, to] = [path.join(repository.root, file), path.join(baseRoot, file)];
    const stats = statOf(from);
    if (!stats?.isFile() || stats.size > room || exists(to) || source.isFromThisRun(file)) continue;
    room -= stats.size;
    makeFolders(path.dirname(to));
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  }
}
