import path from 'node:path';
import type { Edit } from '../../git/snapshot.js';
import { inTestdata, isSource } from '../../go/file-kinds.js';
import type { TestedPackage } from '../../go/packages.js';
import { listFolder } from '../../shared/system/files.js';
import { dirOf, joinPath } from '../../shared/util/posix-path.js';
import type { Look } from './leftovers.js';

/** A quick test's own write can be dated before its process began: a file's time comes from a coarser clock. */
const CLOCK_SLACK_MS = 20;

/**
 * The edits that a package's first pass may have failed on, by the first look after it. A file saved twice has only
 * the time of the second save, so no time clears an edit, except that of data which the package's own tests wrote.
 */
export function editsBeforeFirstPass(look: Look, { startedAt, endedAt }: TestedPackage, root: string): string[] {
  const touched = new Set(look.files);
  // What a generator's test leaves in a folder of its own is in no binary.
  const isBesideOldSource = (file: string): boolean =>
    listFolder(path.join(root, dirOf(file))).some(
      (name) => isSource(name) && !touched.has(joinPath(dirOf(file), name)),
    );
  const isCompiled = ({ file, isTracked }: Edit): boolean =>
    isSource(file) && !inTestdata(file) && (isTracked || isBesideOldSource(file));
  // Under stress there is no first pass.
  const mayHideEarlierEdit = (edit: Edit): boolean => endedAt > 0 && (edit.changedAt > endedAt || isCompiled(edit));
  return look.edits
    .filter(({ file, isTracked }) => isTracked || isSource(file))
    .filter((edit) => edit.changedAt < startedAt - CLOCK_SLACK_MS || mayHideEarlierEdit(edit))
    .map(({ file }) => file);
}
