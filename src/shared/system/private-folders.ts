import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { lazy } from '../util/collections.js';
import { errorCode, UserError } from '../util/errors.js';
import { causeOf, listFolder, makeFolders, readIfPresent, realPath, tryStat } from './files.js';
import type { Lifetime } from './lifetime.js';
import { type SavedTemp, saveTempFolder } from './temp-folder.js';

// A process claims a folder by creating the file <folder>~<pid>~<host> beside it, and keeps the folder only if it
// then sees no other live claim. Two that race may both step aside, but can never both stay.

export interface PrivateFolder {
  path: string;
  /** With `isLarge` a process that outlives ours does the removing, which may take longer than all the tests. */
  release(isLarge?: boolean): void;
}

/** Undoes what else a folder's owner had set up, given the note in its claim. */
export type Teardown = (folder: string, note: string) => void;

const ADOPTED = '.adopted';

/** Whether a process on another host, such as a container that shares the folder, is alive cannot be seen. */
const FOREIGN_CLAIM_MS = 24 * 60 * 60 * 1000;

/** An empty folder whose path repeats from run to run, unless another run is using it. */
export function claimFolder(key: string, note: string = '', teardown: Teardown = () => {}): PrivateFolder {
  const home = privateHome();
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    if (!isPrivate(home)) throw new Error('it is a link, or others can write to it');
    for (let slot = 0; ; slot++) {
      const name = `${key}-${slot}`;
      const folder = tryClaim(home, name, note, teardown);
      if (!folder) continue;
      fs.mkdirSync(folder.path);
      return folder;
    }
  } catch (error) {
    throw new UserError(`the temporary folder ${home} cannot be used (${causeOf(error)}); set TMPDIR to another`);
  }
}

/** Makes a folder that lies elsewhere go when this one does, also after a kill. */
function adoptFolder(own: PrivateFolder, other: string): void {
  fs.writeFileSync(path.join(own.path, path.basename(other) + ADOPTED), other);
}

/** Removes what runs that were killed left behind. With nothing left it costs one system call or two. */
export function sweepFolders(teardown: Teardown): void {
  const home = privateHome();
  if (!isPrivate(home)) return;
  for (const claim of claimsIn(home).filter(({ live }) => !live)) {
    try {
      tryClaim(home, claim.folder, readIfPresent(claim.file) ?? '', teardown)?.release();
    } catch {
      // It stays for a later run to try again.
    }
  }
}

function tryClaim(home: string, name: string, note: string, teardown: Teardown): PrivateFolder | null {
  const folder = path.join(home, name);
  const own = `${folder}~${process.pid}~${hostName()}`;
  // One process may hold several folders of one kind.
  if (tryStat(own)) return null;
  fs.writeFileSync(own, note);
  const others = claimsIn(home).filter((claim) => claim.folder === name && claim.file !== own);
  if (others.some(({ live }) => live)) {
    fs.rmSync(own);
    return null;
  }
  const clear = (): void => {
    teardown(folder, note);
    for (const name of listFolder(folder)) {
      if (name.endsWith(ADOPTED)) removeTree(readIfPresent(path.join(folder, name)) ?? '');
    }
    removeTree(folder);
  };
  clear();
  for (const { file } of others) fs.rmSync(file, { force: true });
  return {
    path: folder,
    release: (isLarge = false) => {
      if (isLarge) removeInBackground(folder);
      clear();
      fs.rmSync(own, { force: true });
    },
  };
}

/** It leaves the path free at once. Should `rm` be killed, its claim lapses, and the next run removes the rest. */
function removeInBackground(folder: string): void {
  if (process.platform === 'win32') return;
  const old = `${folder}-old${process.pid}`;
  const script = 'rm -rf "$1" && rm -f "$1~$$~$2"';
  fs.renameSync(folder, old);
  const child = spawn('/bin/sh', ['-c', script, 'sh', old, hostName()], { cwd: '/', detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  fs.writeFileSync(`${old}~${child.pid ?? process.pid}~${hostName()}`, '');
}

function claimsIn(home: string): { file: string; folder: string; live: boolean }[] {
  return listFolder(home).flatMap((entry) => {
    const [folder, pid, host] = entry.split('~');
    if (!folder || !pid) return [];
    const file = path.join(home, entry);
    const live =
      host === hostName() ? isAlive(Number(pid)) : Date.now() - (tryStat(file)?.mtimeMs ?? 0) < FOREIGN_CLAIM_MS;
    return [{ file, folder, live }];
  });
}

export function isAlive(pid: number): boolean {
  try {
    // A killed process that nobody has waited for still answers signals.
    return process.kill(pid, 0) && !/^\d+ \(.*\) Z/.test(readIfPresent(`/proc/${pid}/stat`) ?? '');
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function privateHome(): string {
  return path.join(realPath(os.tmpdir()), `gotriage-${process.getuid?.() ?? 'user'}`);
}

function isPrivate(dir: string): boolean {
  const stats = tryStat(dir);
  if (!stats?.isDirectory()) return false;
  return process.getuid === undefined || (stats.uid === process.getuid() && (stats.mode & 0o022) === 0);
}

function hostName(): string {
  return os.hostname().replace(/[^\w.-]/g, '_');
}

/** Tests, and Go's module cache, leave read-only folders. */
export function removeTree(dir: string): void {
  try {
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    makeWritable(dir);
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

function makeWritable(dir: string): void {
  if (!tryStat(dir)?.isDirectory()) return;
  fs.chmodSync(dir, 0o700);
  for (const entry of listFolder(dir)) makeWritable(path.join(dir, entry));
}

/** Private files that last as long as the run. The folder is made on first use. */
export class Scratch {
  /** When the run began, and what the temporary folder held then. */
  readonly startedAt: number = Date.now();
  readonly tempAtStart: SavedTemp = saveTempFolder();
  private readonly home: () => PrivateFolder;
  private folders: number = 0;

  constructor(private readonly lifetime: Lifetime) {
    this.home = lazy(() => {
      const folder = claimFolder('scratch');
      lifetime.onCleanUp(() => folder.release());
      return folder;
    });
  }

  /** Removes another program's folder with our own. */
  adopt(dir: string): void {
    try {
      adoptFolder(this.home(), dir);
    } catch {
      // Only after a kill would it then stay.
      this.lifetime.onCleanUp(() => removeTree(dir));
    }
  }

  /** A path with this name, in a folder of its own. */
  file(name: string): string {
    const folder = path.join(this.home().path, String(++this.folders));
    makeFolders(folder);
    return path.join(folder, name);
  }
}
