import { findRoot } from '../../git/git-dir.js';
import { findModuleDir } from '../../go/module.js';
import type { TestedPackage } from '../../go/packages.js';
import type { Run } from '../../shared/model/evidence.js';
import { removeTree, type Scratch } from '../../shared/system/private-folders.js';
import { memoised } from '../../shared/util/collections.js';
import type { Start } from '../revision.js';
import { OutsideFiles } from './outside-files.js';
import { RemadeFiles } from './remade-files.js';
import { findTempFolders, type Review, type Temp } from './temp-folders.js';

/** All that one batch has in place of folders outside the checkout. */
export interface BatchFolders extends Omit<Temp, 'folder' | 'review'> {
  review(opened: string[], run: Run): Review;
}

const findRemade = memoised((scratch: Scratch) => ({
  inTemp: new RemadeFiles(scratch),
  inCache: new RemadeFiles(scratch),
}));

/** Null where no temporary folder can be made. */
export async function acquireFolders(
  scratch: Scratch,
  tested: TestedPackage,
  { location: { env, dir }, isBase }: Start,
  signal: AbortSignal,
): Promise<BatchFolders | null> {
  const remade = isBase ? findRemade(scratch) : null;
  const temp = await findTempFolders(scratch).acquire(remade?.inTemp.files);
  if (!temp) return null;
  const around = { env, checkout: findRoot(dir) ?? findModuleDir(dir) ?? dir, caches: tested.go.caches };
  const outside = new OutsideFiles(scratch, around, remade?.inCache.files);
  const endTrial =
    remade?.inTemp.beginTrial(tested, temp.folder) ??
    (outside.folder && remade?.inCache.beginTrial(tested, outside.folder));
  return {
    env: { ...temp.env, ...outside.env },
    standsFor: [...outside.standsFor, ...temp.standsFor],
    review: (opened, { result, startedAt }) => {
      if (endTrial) {
        if (!signal.aborted) endTrial(opened);
        return 'again';
      }
      const inTemp = temp.review(opened);
      const elsewhere = outside.review(opened, startedAt);
      if (inTemp === 'again' || elsewhere === 'again') return 'again';
      if (remade && result.outcome === 'fail') {
        const old = temp.folder.findInside(opened).filter((file) => temp.folder.files.has(file));
        if (remade.inTemp.plan(tested, old) || remade.inCache.plan(tested, outside.findCached(opened))) return 'again';
      }
      return { ...elsewhere, ...inTemp };
    },
    reset: async () => {
      await temp.reset();
      // It holds little but links, so a look at all of it is quick.
      outside.folder?.look();
      await outside.folder?.reset();
    },
    release: () => {
      if (outside.folder) removeTree(outside.folder.root);
      return temp.release();
    },
  };
}
