import fs from 'node:fs';
import path from 'node:path';
import { listFolder, pathInside, realPath, tryStat } from '../../shared/system/files.js';
import { removeTree } from '../../shared/system/private-folders.js';
import { isUntouched, walk } from '../../shared/system/walk.js';
import { addTo, unique } from '../../shared/util/collections.js';
import { dirOf, enclosingDirs, joinPath, nameOf } from '../../shared/util/posix-path.js';
import { CHANGED, type Manifest, type Missing, writeEntry } from './manifest.js';
import type { WriteWatch } from './write-watch.js';

export interface RunFolderOptions {
  /** Writes those of the files that it can, which no manifest gave. */
  checkOut?(files: string[]): Promise<void>;
  /** Gets each link that a manifest gave, once all its files are there. */
  onLink?(file: string): void;
  /** It is given each folder of the start. */
  watch?: WriteWatch | null;
}

/** What the tests did to a folder since the last look. */
export interface Writes {
  /** Made, changed or removed, whether or not that has been undone. */
  files: string[];
  /** Some lay where `reset` did not look, so later processes of the batch may have seen them. */
  wereUnexpected: boolean;
}

/** Git's own, and Go's under a relative GOTMPDIR, which holds our binaries. */
const NOT_THE_TESTS = /^\.git$|(^|\/)go-build\d+$/;
const LARGEST_REMEMBERED = 2 ** 20;
const BEHIND_LINK: Missing = { kind: 'missing', fix: 'its folder is a link there; supply it with --base-setup' };

/**
 * A private folder in which tests run, and which is put back between two processes. A look at all of it is too slow for
 * that, so `reset` goes only to the places that tests have written to, and one `look` after a batch finds any others.
 */
export class RunFolder {
  private readonly lacked = new Map<string, Missing>();
  /** The stand-ins for logs. */
  private readonly logs = new Set<string>();
  private readonly manifest: Manifest = new Map();
  /** Each file and folder as it is to be, the names in each folder, and the target of each link. */
  private readonly wanted = new Map<string, fs.Stats>();
  private readonly names = new Map<string, string[]>();
  private readonly targets = new Map<string, string>();
  private readonly places = new Set<string>();
  private readonly written = new Set<string>();

  constructor(
    readonly root: string,
    private readonly options: RunFolderOptions = {},
  ) {}

  /** Each file and folder of the start. */
  get files(): ReadonlyMap<string, fs.Stats> {
    return this.wanted;
  }

  /** What the start had and this folder lacks. */
  get missing(): ReadonlyMap<string, Missing> {
    this.checkLogs();
    return this.lacked;
  }

  /** Those of some absolute paths that lie in it, from its root. */
  findInside(files: string[]): string[] {
    const roots = unique([this.root, realPath(this.root)]);
    return files.flatMap((file) => roots.flatMap((root) => pathInside(root, file) ?? []));
  }

  /** Takes all that is there now for the start. `sources` says how to get files again that no manifest gave. */
  record(sources: Manifest = new Map()): void {
    for (const [file, entry] of sources) this.manifest.set(file, entry);
    this.wanted.clear();
    this.names.clear();
    walk(this.root, '.', (file, stats) => !NOT_THE_TESTS.test(file) && this.note(file, stats));
  }

  /** Adds to the start. No test may be running, or have left anything. */
  fill(manifest: Manifest): void {
    const files: string[] = [];
    for (const [file, given] of manifest) {
      const absolute = path.join(this.root, file);
      if (given.kind !== 'missing' && this.isBehindLink(file)) {
        if (given.kind !== 'deleted' && !tryStat(absolute)) this.lacked.set(file, BEHIND_LINK);
        continue;
      }
      const entry = writeEntry(absolute, given);
      if (entry.kind === 'missing') this.lacked.set(file, entry);
      else this.manifest.set(file, entry);
      if (entry.kind === 'log') this.logs.add(file);
      if (given.kind !== 'missing') files.push(file);
    }
    // A later entry may have put a link in the place of a folder.
    const own = files.filter((file) => !this.isBehindLink(file));
    for (const file of own) this.options.onLink?.(path.join(this.root, file));
    this.accept(own);
  }

  /** Takes these files, which we have written ourselves, and their folders for part of the start as they are now. */
  accept(files: Iterable<string>): void {
    for (const file of new Set([...files].flatMap((one) => [one, ...enclosingDirs(one)]))) {
      const stats = tryStat(path.join(this.root, file));
      if (stats) this.note(file, stats);
      else this.wanted.delete(file);
    }
  }

  /** Has `reset` go there, and to the folders above, one of which a test might replace by a link. */
  expectWritesTo(file: string): void {
    if (this.wanted.has(file)) for (const place of [...enclosingDirs(file).reverse(), file]) this.places.add(place);
  }

  /** As far as the places that `reset` goes to show. */
  seemsUntouched(): boolean {
    return [...this.places].every((file) => isUntouched(this.wanted.get(file), tryStat(path.join(this.root, file))));
  }

  look(): Writes {
    const expected = new Set(this.places);
    let wereUnexpected = false;
    walk(this.root, '.', (file, stats) => {
      if (NOT_THE_TESTS.test(file)) return false;
      const wanted = this.wanted.get(file);
      if (isUntouched(wanted, stats)) return true;
      const place = wanted ? file : dirOf(file);
      wereUnexpected ||= !expected.has(place);
      this.expectWritesTo(place);
      this.written.add(file);
      return wanted?.isDirectory() === true;
    });
    const files = [...this.written];
    this.written.clear();
    return { files, wereUnexpected };
  }

  async reset(): Promise<void> {
    this.checkLogs();
    const done = new Set<string>();
    const fromGit: string[] = [];
    const restore = (file: string): void => {
      const absolute = path.join(this.root, file);
      const wanted = this.wanted.get(file);
      const now = tryStat(absolute);
      const isFolderStill = wanted?.isDirectory() === true && now?.isDirectory() === true;
      if (done.has(file) || NOT_THE_TESTS.test(file) || (!isFolderStill && isUntouched(wanted, now))) return;
      if (wanted) done.add(file);
      if (isFolderStill) {
        if (now.mode !== wanted.mode) fs.chmodSync(absolute, wanted.mode);
      } else {
        this.written.add(file);
        removeTree(absolute);
        if (wanted && !this.write(file, wanted)) fromGit.push(file);
      }
      if (!wanted?.isDirectory()) return;
      const extra = new Set(listFolder(absolute));
      const gone = (this.names.get(file) ?? []).filter(
        (name) => this.wanted.has(joinPath(file, name)) && !extra.delete(name),
      );
      for (const name of [...extra, ...gone]) restore(joinPath(file, name));
    };
    // Each folder was added before its content.
    for (const place of this.places) restore(place);
    if (fromGit.length > 0) await this.checkOut(fromGit);
    this.accept(done);
    for (const file of done) if (!this.wanted.has(file)) this.lacked.set(file, CHANGED);
  }

  /** Undoes what the last look found, so that the next is of one batch alone. */
  async resetForBatch(): Promise<void> {
    await this.reset();
    this.written.clear();
  }

  /** A log's old content is missed once a test has read the stand-in, or has put another file in its place. */
  private checkLogs(): void {
    for (const file of this.logs) {
      if (tryStat(path.join(this.root, file))?.atimeMs !== 0) this.lacked.set(file, CHANGED);
    }
  }

  /** A link may lead to the user's own files, so nothing is written or removed through one. */
  private isBehindLink(file: string): boolean {
    return enclosingDirs(file).some((dir) => tryStat(path.join(this.root, dir))?.isSymbolicLink());
  }

  /** False if only git may have it. */
  private write(file: string, wanted: fs.Stats): boolean {
    const absolute = path.join(this.root, file);
    const target = this.targets.get(file);
    const entry = this.manifest.get(file);
    if (wanted.isDirectory()) fs.mkdirSync(absolute, wanted.mode);
    else if (target !== undefined) fs.symlinkSync(target, absolute);
    else if (entry && writeEntry(absolute, entry).kind === 'log') this.logs.add(file);
    return wanted.isDirectory() || target !== undefined || entry !== undefined;
  }

  /** What git gives is remembered, so that the next sample needs no git. */
  private async checkOut(files: string[]): Promise<void> {
    await this.options.checkOut?.(files);
    for (const file of files) {
      const from = path.join(this.root, file);
      const stats = this.wanted.get(file);
      if (!stats || !tryStat(from)?.isFile()) continue;
      fs.utimesSync(from, stats.atime, stats.mtime);
      if (stats.size <= LARGEST_REMEMBERED) {
        this.manifest.set(file, { kind: 'copy', from, stats, content: fs.readFileSync(from) });
      }
    }
  }

  private note(file: string, stats: fs.Stats): void {
    if (!this.wanted.has(file) && file !== '.') addTo(this.names, dirOf(file), nameOf(file));
    this.wanted.set(file, stats);
    if (stats.isDirectory()) this.options.watch?.add(path.join(this.root, file), stats);
    if (stats.isSymbolicLink()) this.targets.set(file, fs.readlinkSync(path.join(this.root, file)));
    else this.targets.delete(file);
  }
}
