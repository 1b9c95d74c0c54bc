import path from 'node:path';
import { listFiles } from '../../git/changes.js';
import { isSource } from '../../go/file-kinds.js';
import { readBuildInputs, type TestedPackage } from '../../go/packages.js';
import { pathInside } from '../../shared/system/files.js';
import { CLOCK_SLACK_MS } from '../../shared/system/walk.js';
import { dirOf, isWithin, joinPath } from '../../shared/util/posix-path.js';
import type { WorktreeContext } from '../revision.js';
import type { Look } from './leftovers.js';

// The edits that a package's first pass may have failed on, by the first look after it. A file that was written twice
// has only the time of the second write, so a late time does not show that the first pass had the old content.

/** Source or an embedded file in the test binary whose content is not that of the start, whatever its time. */
export async function findEditedBuildInput(
  look: Look,
  tested: TestedPackage,
  root: string,
  { change, lifetime }: Pick<WorktreeContext, 'change' | 'lifetime'>,
): Promise<string | undefined> {
  if (look.files.length === 0) return undefined;
  const isBuildInput = await readBuildInputs(tested, lifetime.signal);
  const touched = look.files.filter((file) => isBuildInput(path.join(root, file)));
  if (touched.length === 0) return undefined;
  const [snapshot, listed] = await Promise.all([change.snapshot(), change.repository.then(listFiles)]);
  const edited = new Set(look.edits.map(({ file }) => file));
  // A new file that git ignores is not among the edits.
  const known = new Set([...listed.files, ...snapshot.files.keys()]);
  return touched.find((file) => edited.has(file) || !known.has(file));
}

/** Files that tests read as they run. What changed during the package's own process, its tests most likely wrote. */
export function listEditedData(look: Look, { dir, startedAt, endedAt }: TestedPackage, root: string): string[] {
  const own = pathInside(root, dir ?? root) ?? '.';
  // Elsewhere a later write is most often that of another package's test.
  const isOwn = (file: string): boolean => dirOf(file) === own || isWithin(file, joinPath(own, 'testdata'));
  return look.edits
    .filter(({ file, isTracked }) => isTracked || isSource(file))
    .filter(({ file, changedAt }) => changedAt < startedAt - CLOCK_SLACK_MS || (changedAt > endedAt && isOwn(file)))
    .map(({ file }) => file);
}
