import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../shared/model/settings.js';
import { pathInside, realPath, tryStat } from '../../shared/system/files.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { isSince } from '../../shared/system/walk.js';
import { memoised } from '../../shared/util/collections.js';
import { dirOf } from '../../shared/util/posix-path.js';
import type { Manifest } from './manifest.js';
import { RunFolder } from './run-folder.js';
import { type Review, wasChanged } from './temp-folders.js';
import {
  holdsState,
  isInCache,
  listUserFolders,
  nameInManifest,
  statTarget,
  type UserFolder,
  UserFolderCopies,
} from './user-folders.js';

/** Where a batch runs. Other rules see to these places, wherever they lie. */
export interface Surroundings {
  env: Environment;
  checkout: string;
  /** GOCACHE and GOMODCACHE. */
  caches: Record<string, string>;
}

/** A file's time comes from a coarser clock than ours. */
const CLOCK_SLACK_MS = 10;

const findCopies = memoised((scratch: Scratch) => new UserFolderCopies(scratch.startedAt));

/** Keeps from one batch what earlier runs left in the user's folders, and names what they left behind a link. */
export class OutsideFiles {
  /** It holds the stand-ins for the user's folders, each under the name of its variable. */
  readonly folder: RunFolder | null = null;
  readonly env: Record<string, string> = {};
  readonly standsFor: [own: string, real: string][] = [];
  private readonly copies: UserFolderCopies;
  private readonly userFolders: UserFolder[];
  private readonly manifest: Manifest;

  /** `remade` takes the place of some files. */
  constructor(
    private readonly scratch: Scratch,
    private readonly around: Surroundings,
    remade: Manifest = new Map(),
  ) {
    this.copies = findCopies(scratch);
    this.userFolders = listUserFolders(around.env).filter(({ real }) => pathInside(around.checkout, real) === null);
    this.manifest = this.copies.plan(this.userFolders);
    if (this.manifest.size === 0) return;
    this.folder = new RunFolder(path.dirname(scratch.file('home')));
    this.folder.record();
    this.folder.fill(new Map([...this.manifest, ...remade]));
    // Go would look for its caches in the new folders.
    Object.assign(this.env, around.caches);
    for (const { variable, real } of this.userFolders.filter((one) => this.manifest.has(one.variable))) {
      this.env[variable] = path.join(this.folder.root, variable);
      this.standsFor.push([path.join(this.folder.root, variable), real]);
    }
  }

  /** For the files that a process opened, which began at that time. */
  review(opened: string[], began: number): Review {
    const isEarlier = (time: number): boolean => isSince(time, this.scratch.startedAt) && time < began - CLOCK_SLACK_MS;
    const { checkout } = this.around;
    let mustRepeat = false;
    let leftover: string | undefined;
    for (const { file, real, stats, folders } of this.listOutside(opened)) {
      if (pathInside(checkout, file) !== null) {
        const isLeft = isEarlier(stats.birthtimeMs) || (stats.isFile() && isEarlier(stats.ctimeMs));
        if (isLeft) leftover ??= realPath(file);
      } else if (file !== real && stats.isDirectory() && tryStat(file)?.isSymbolicLink()) {
        // filepath.Walk would not enter the link.
        mustRepeat = this.copyWayTo(folders.slice(0, 1), real) || mustRepeat;
      } else if (this.copies.isNew(stats) && this.copyWayTo(folders, path.dirname(real))) {
        mustRepeat = true;
      } else if (folders.length > 0 && stats.isFile() && isEarlier(stats.ctimeMs)) {
        // A file that this process wrote as well, such as a log, has a later time.
        leftover ??= real;
      }
    }
    return mustRepeat ? 'again' : leftover === undefined ? {} : { untrusted: wasChanged(leftover) };
  }

  /** Those of the opened files that the user's cache had at the start, by their paths in the next batch's `folder`. */
  findCached(opened: string[]): string[] {
    return this.listOutside(opened).flatMap(({ real, stats, folders: [folder] }) => {
      if (!folder || !isInCache(folder, real) || !stats.isFile()) return [];
      const file = nameInManifest(folder, real);
      return this.copies.copyWayTo(folder, path.dirname(real)).includes(dirOf(file)) ? file : [];
    });
  }

  /** In the nearest folder whose stand-in lacks the way, since a test may spell $HOME/.cache itself. False if none does. */
  private copyWayTo(folders: UserFolder[], dir: string): boolean {
    return folders.some((folder) =>
      this.copies.copyWayTo(folder, dir).some((file) => this.manifest.get(file)?.kind !== 'copy'),
    );
  }

  /** `real` is the path without a stand-in, and `folders` are those of the user's that hold it. */
  private listOutside(opened: string[]): { file: string; real: string; stats: fs.Stats; folders: UserFolder[] }[] {
    const { checkout, caches } = this.around;
    const own = [checkout, this.folder?.root ?? [], Object.values(caches)].flat().map(realPath);
    const temp = this.scratch.tempAtStart.path;
    return opened.flatMap((file) => {
      const [copy = '', original] = this.standsFor.find(([one]) => pathInside(one, file) !== null) ?? [];
      const real = original === undefined ? file : path.join(original, path.relative(copy, file));
      const isInTemp = ({ real: top }: UserFolder): boolean =>
        pathInside(top, temp) !== null && pathInside(temp, real) !== null;
      const folders = this.userFolders.filter((folder) => holdsState(folder, real) && !isInTemp(folder));
      if (folders.length === 0 && pathInside(checkout, file) === null) return [];
      const target = realPath(file);
      const stats = own.some((place) => pathInside(place, target) !== null) ? undefined : statTarget(file);
      return stats ? { file, real, stats, folders } : [];
    });
  }
}
