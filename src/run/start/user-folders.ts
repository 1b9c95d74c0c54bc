import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../shared/model/settings.js';
import { foldersUpFrom, listFolder, pathInside, realPath, relativePath, tryStat } from '../../shared/system/files.js';
import { isSince } from '../../shared/system/walk.js';
import { joinPath } from '../../shared/util/posix-path.js';
import { copyOrLink, type Manifest } from './manifest.js';

/** A folder of the user's, and the variable by which a process can be given another in its place. */
export interface UserFolder {
  variable: string;
  real: string;
}

/** Where programs keep their state in a home folder. The rest holds checkouts, and the work of CI. */
const STATE = /^(\.[^/]|Library(\/|$)|AppData(\/|$))/;
/** Go, git and gotriage write there during every run. */
const NOT_THE_TESTS = /(^|\/)(go|go-build\d*|gotriage(-\w+)?|\.git)(\/|$)/;
const MOST_LINKS = 2000;

/** The nearest first: where Go reads the XDG variables, setting them spares the rest of the home folder. */
export function listUserFolders(env: Environment): UserFolder[] {
  const home = env.HOME ?? '';
  const folders: Environment =
    process.platform === 'win32'
      ? { LOCALAPPDATA: env.LOCALAPPDATA, APPDATA: env.APPDATA }
      : {
          ...(process.platform !== 'darwin' && {
            XDG_CACHE_HOME: env.XDG_CACHE_HOME || path.join(home, '.cache'),
            XDG_CONFIG_HOME: env.XDG_CONFIG_HOME || path.join(home, '.config'),
          }),
          HOME: home,
        };
  return Object.entries(folders).flatMap(([variable, real = '']) =>
    path.isAbsolute(real) ? { variable, real: path.resolve(real) } : [],
  );
}

/** Whether a test may keep its state in this file of that folder. */
export function holdsState({ variable, real }: UserFolder, file: string): boolean {
  const inside = pathInside(real, file);
  return inside !== null && !NOT_THE_TESTS.test(inside) && (variable !== 'HOME' || STATE.test(inside));
}

/** Whether the file lies in os.UserCacheDir. */
export function isInCache({ variable, real }: UserFolder, file: string): boolean {
  const cache = variable === 'HOME' ? path.join(real, 'Library', 'Caches') : variable === 'XDG_CACHE_HOME' && real;
  return cache !== false && pathInside(cache, file) !== null;
}

/**
 * Plans stand-ins for the user's folders, without what has been made in them since the start. The folders on the way to
 * such a file are made anew, and all else is a link to the real thing. In most runs there is nothing to plan.
 */
export class UserFolderCopies {
  /** The folders that are made anew, by their path in the manifest, which begins with the variable. */
  private readonly copied = new Set<string>();

  constructor(private readonly startedAt: number) {}

  plan(folders: UserFolder[]): Manifest {
    const manifest: Manifest = new Map();
    const add = (real: string, file: string): void => {
      const stats = statTarget(real);
      if (stats && this.copied.has(file)) {
        manifest.set(file, copyOrLink(real, stats));
        for (const name of listFolder(real)) add(path.join(real, name), `${file}/${name}`);
      } else if (stats && (!this.isNew(stats) || NOT_THE_TESTS.test(file))) {
        manifest.set(file, { kind: 'link', to: real });
      }
    };
    for (const folder of folders) {
      if (folder.variable === 'XDG_CACHE_HOME') this.findUnlogged(folder, folder.real);
      if (this.copied.has(folder.variable)) add(folder.real, folder.variable);
    }
    return manifest;
  }

  /** Has later manifests make the folders from `folder` down to `dir` anew. Returns their paths in them. */
  copyWayTo(folder: UserFolder, dir: string): string[] {
    // Windows lets few users link to a file.
    const way = process.platform === 'win32' ? [] : foldersUpFrom(dir).reverse();
    const files: string[] = [];
    for (const one of way.filter((other) => pathInside(folder.real, other) !== null)) {
      const stats = statTarget(one);
      // On a new machine Go makes ~/.cache after the start.
      if (!stats || (this.isNew(stats) && one !== folder.real) || listFolder(one).length > MOST_LINKS) break;
      files.push(nameInManifest(folder, one));
    }
    for (const file of files) this.copied.add(file);
    return files;
  }

  isNew(stats: fs.Stats): boolean {
    return (stats.isFile() || stats.isDirectory()) && isSince(stats.birthtimeMs, this.startedAt);
  }

  /** Go's test log shows nothing of TestMain or a child process, but near the top of a folder the times do. */
  private findUnlogged(folder: UserFolder, dir: string): void {
    for (const file of listFolder(dir).map((name) => path.join(dir, name))) {
      const stats = tryStat(file);
      if (!stats || !isSince(stats.ctimeMs, this.startedAt) || !holdsState(folder, file)) continue;
      if (this.isNew(stats)) this.copyWayTo(folder, dir);
      else if (stats.isDirectory()) this.findUnlogged(folder, file);
    }
  }
}

export function nameInManifest({ variable, real }: UserFolder, file: string): string {
  return joinPath(variable, relativePath(real, file));
}

export function statTarget(file: string): fs.Stats | undefined {
  return tryStat(realPath(file));
}
