import fs from 'node:fs';
import path from 'node:path';
import { findRoot } from '../../git/git-dir.js';
import type { Environment } from '../../shared/model/settings.js';
import { listFolder, pathInside, realPath, tryStat } from '../../shared/system/files.js';
import type { Scratch } from '../../shared/system/private-folders.js';
import { isToolsOwn } from '../../shared/system/temp-folder.js';
import { isSince, listTree } from '../../shared/system/walk.js';
import { memoised, unique } from '../../shared/util/collections.js';
import { errorCode } from '../../shared/util/errors.js';
import { dirOf, enclosingDirs } from '../../shared/util/posix-path.js';
import { CHANGED, copyOrLink, countBytes, entryAtStart, type Manifest, MOST_BYTES, MOST_FILES } from './manifest.js';
import { RunFolder } from './run-folder.js';

/** What the files that one process opened say of it. `again` is that it lacked what the next will have. */
export type Review = { untrusted?: string } | 'again';

/** A private temporary folder, for one batch. */
export interface Temp {
  folder: RunFolder;
  env: Environment;
  /** Each of its spellings, with that of the real one. */
  standsFor: [own: string, real: string][];
  review(opened: string[]): Review;
  reset(): Promise<void>;
  /** Gives it back. False if a later process of the batch may have seen what an earlier one left. */
  release(): { isSound: boolean; untrusted?: string };
}

// /tmp may hold any amount. So much of its newest is copied at once, and the rest is linked until a test opens it.
const MOST_FILES_AT_ONCE = 300;
const MOST_BYTES_AT_ONCE = 8 * 2 ** 20;
const MOST_LINKS = 2000;
const LONG_PATH = 40;

/** A run has one set, for both its sides. */
export const findTempFolders = memoised((scratch: Scratch) => new TempFolders(scratch));

/** Gives each batch a temporary folder that holds what the real one held at the start, and nothing that runs left. */
class TempFolders {
  private readonly real: string;
  private readonly atStart: Set<string>;
  private readonly own = new Set<string>();
  /** Names that a test was seen to open, and that are therefore copied. */
  private readonly needed = new Set<string>();
  private manifest: Manifest | null = null;
  private idle: { folder: RunFolder; manifest: Manifest; remade: Manifest | null }[] = [];

  constructor(private readonly scratch: Scratch) {
    this.real = scratch.tempAtStart.path;
    this.atStart = new Set(scratch.tempAtStart.names);
  }

  /** `remade` takes the place of some files. Null where no folder can be made, so that tests cannot leave anything. */
  async acquire(remade: Manifest = new Map()): Promise<Temp | null> {
    const manifest = (this.manifest ??= this.plan());
    const kind = { manifest, remade: remade.size > 0 ? remade : null };
    const reused = this.idle.findLast((one) => one.manifest === manifest && one.remade === kind.remade);
    this.idle = this.idle.filter((one) => one.manifest === manifest && one !== reused);
    const folder = reused?.folder ?? this.make(manifest);
    if (!folder) return null;
    await folder.resetForBatch();
    folder.fill(remade);
    const { root } = folder;
    const left = new Set(listFolder(this.real));
    const findLost = (files: string[]): { untrusted?: string } => {
      const lost = files.flatMap((file) => [file, ...enclosingDirs(file)]).find((file) => folder.missing.has(file));
      return lost === undefined ? {} : { untrusted: wasChanged(path.join(this.real, lost)) };
    };
    // macOS ends TMPDIR with a slash.
    const spelt = root + (/[/\\]$/.exec(this.real)?.[0] ?? '');
    return {
      folder,
      env: process.platform === 'win32' ? { TMP: spelt, TEMP: spelt } : { TMPDIR: spelt },
      standsFor: [
        [realPath(root), realPath(this.real)],
        [root, path.resolve(this.real)],
      ],
      review: (opened) => {
        const files = folder.findInside(opened);
        if (this.learnNeeded(files, manifest)) return 'again';
        const linked = files.filter((file) => leadsOut(folder, file));
        return { ...this.findShared(linked, opened, left), ...findLost(files) };
      },
      reset: () => folder.reset(),
      release: () => {
        const { files, wereUnexpected } = folder.look();
        this.idle.push({ folder, ...kind });
        return { isSound: !wereUnexpected, ...this.findForbidden(files), ...findLost(files) };
      },
    };
  }

  private make(manifest: Manifest): RunFolder | null {
    const root = this.makeBeside() ?? this.makeInside();
    if (root === null) return null;
    this.scratch.adopt(root);
    const folder = new RunFolder(root);
    folder.record();
    folder.fill(manifest);
    folder.expectWritesTo('.');
    return folder;
  }

  /** So it is on the same file system and behind the same links. */
  private makeInside(): string | null {
    const isFree = (name: string): boolean => !this.atStart.has(name);
    const root = path.isAbsolute(this.real)
      ? this.makeFirstFree((slot) => isFree(slot) && path.join(this.real, slot))
      : null;
    if (root !== null) this.own.add(path.basename(root));
    return root;
  }

  /** A socket's path has about 100 bytes. Where the real folder takes many of them, ours must not take more. */
  private makeBeside(): string | null {
    const real = path.resolve(this.real);
    const parent = path.dirname(real);
    const stats = tryStat(real);
    const isLong = process.platform !== 'win32' && path.isAbsolute(this.real) && real.length > LONG_PATH;
    if (!isLong || !stats?.isDirectory() || stats.dev !== tryStat(realPath(parent))?.dev || findRoot(parent)) {
      return null;
    }
    return this.makeFirstFree((slot) => path.join(parent, path.basename(real).slice(0, -slot.length) + slot));
  }

  /** Null if no folder can be made there. */
  private makeFirstFree(pathFor: (slot: string) => string | false): string | null {
    // A test may start a server as another user, but the copies are for none who cannot read the real folder.
    const isPublic = ((tryStat(realPath(this.real))?.mode ?? 0) & 0o005) === 0o005;
    for (let slot = 0; ; slot++) {
      const folder = pathFor(slot.toString(36));
      try {
        if (!folder) continue;
        fs.mkdirSync(folder, isPublic ? 0o755 : 0o700);
        return folder;
      } catch (error) {
        if (errorCode(error) !== 'EEXIST') return null;
      }
    }
  }

  private plan(): Manifest {
    const { real, needed } = this;
    const { startedAt, tempAtStart } = this.scratch;
    const entries = [...this.atStart]
      .filter((name) => !tempAtStart.trees.has(name))
      .map((name) => ({ name, stats: tryStat(path.join(real, name)) }))
      .sort((a, b) => (b.stats?.ctimeMs ?? 0) - (a.stats?.ctimeMs ?? 0));
    const manifest: Manifest = new Map();
    for (const tree of tempAtStart.trees.values()) {
      for (const [file, { stats, content }] of tree) {
        manifest.set(file, copyOrLink(path.join(real, file), stats, content));
      }
    }
    const atOnce = { files: MOST_FILES_AT_ONCE, bytes: MOST_BYTES_AT_ONCE };
    const onDemand = { files: MOST_FILES, bytes: MOST_BYTES };
    for (const [at, { name, stats }] of entries.entries()) {
      const own = stats ? entryAtStart(path.join(real, name), stats, startedAt) : CHANGED;
      const room = needed.has(name) ? onDemand : atOnce;
      // What is large, or another user's, is not read on a guess.
      const isTried =
        needed.has(name) || (at < MOST_FILES_AT_ONCE / 10 && (stats?.uid ?? 0) === (process.getuid?.() ?? 0));
      const copy = own.kind === 'copy' && isTried ? this.planCopy(name, room.files) : null;
      if (copy && countBytes(copy) <= room.bytes) {
        room.files -= copy.size;
        room.bytes -= countBytes(copy);
        for (const [file, entry] of copy) manifest.set(file, entry);
      } else if (own.kind === 'missing' || own.kind === 'log') {
        manifest.set(name, own);
      } else if (at < MOST_LINKS || needed.has(name)) {
        manifest.set(name, { kind: 'link', to: path.join(real, name) });
      }
    }
    return manifest;
  }

  private planCopy(name: string, most: number): Manifest | null {
    const tree = listTree(this.real, name, most);
    const copy: Manifest = new Map();
    for (const [file, stats] of tree ?? []) {
      copy.set(file, entryAtStart(path.join(this.real, file), stats, this.scratch.startedAt));
    }
    return tree && copy;
  }

  /** Through a link a test sees what earlier runs wrote, and it does not walk a folder that is one. */
  private learnNeeded(files: string[], manifest: Manifest): boolean {
    const isLinked = (name: string): boolean => (manifest.get(name)?.kind ?? 'link') === 'link';
    const names = files.map(topOf).filter((name) => this.atStart.has(name) && isLinked(name));
    const isNew = names.some((name) => !this.needed.has(name));
    for (const name of names) this.needed.add(name);
    if (isNew) this.manifest = null;
    return names.length > 0 && this.manifest !== manifest;
  }

  /** A copy is ours to write to, also where the first pass failed because the real file or its folder is not. */
  private findForbidden(written: string[]): { untrusted?: string } {
    const place = unique(written.flatMap((file) => [dirOf(file), file]))
      .map((file) => path.join(this.real, file))
      .find(isWriteDenied);
    return place === undefined ? {} : { untrusted: `the test writes to ${place}, which this user may not` };
  }

  /**
   * What a test reaches in the real folder: through a link, such as to what is too large to copy, or by a fixed path such as
   * "/tmp/cache". `left` has the names that were there before the process, and gets those that it adds.
   */
  private findShared(linked: string[], opened: string[], left: Set<string>): { untrusted?: string } {
    const { real, atStart } = this;
    const hasChanged = (file: string): boolean => {
      const stats = tryStat(realPath(path.join(real, file)));
      return stats?.isFile() === true && isSince(stats.ctimeMs, this.scratch.startedAt);
    };
    const names = unique(opened.flatMap((file) => pathInside(real, file) ?? []).map(topOf)).filter(
      (name) => name !== '.' && !isToolsOwn(name) && !this.own.has(name),
    );
    const shared =
      linked.find(hasChanged) ?? names.find((name) => (atStart.has(name) ? hasChanged(name) : left.has(name)));
    for (const name of names) if (tryStat(path.join(real, name))) left.add(name);
    return shared === undefined ? {} : { untrusted: wasChanged(path.join(real, shared)) };
  }
}

function leadsOut({ root, files }: RunFolder, file: string): boolean {
  const hasLink = [file, ...enclosingDirs(file)].some((one) => files.get(one)?.isSymbolicLink());
  return hasLink && pathInside(realPath(root), realPath(path.join(root, file))) === null;
}

function isWriteDenied(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return false;
  } catch (error) {
    return errorCode(error) === 'EACCES';
  }
}

function topOf(file: string): string {
  return file.split('/', 1)[0] ?? '';
}

export function wasChanged(file: string): string {
  return `the test uses ${file}, which an earlier run changed; have it write below t.TempDir()`;
}
