import path from 'node:path';
import picomatch from 'picomatch';
import { type Classify, NEVER_READ, UNDER_TEST } from '../../git/classify.js';
import type { SavedFile, Snapshot } from '../../git/snapshot.js';
import { inTestdata, isHiddenFromGo, isSource, isWorkspaceFile } from '../../go/file-kinds.js';
import { embedPatternsIn } from '../../go/source/directives.js';
import { isProgram, listFolder, readIfPresent } from '../../shared/system/files.js';
import { isSince, walk } from '../../shared/system/walk.js';
import { remembered } from '../../shared/util/collections.js';
import { hasProgramName } from '../../shared/util/native-path.js';
import { below, enclosingDirs, nameOf } from '../../shared/util/posix-path.js';
import {
  CHANGED,
  type Copy,
  copyOrLink,
  countBytes,
  type Entry,
  entryAtStart,
  type Manifest,
  MOST_BYTES,
  MOST_FILES,
} from '../start/manifest.js';
import type { RunFolder } from '../start/run-folder.js';
import type { FindOrigin } from './generated.js';

/** A checkout, and what it held at the start. */
export interface Source {
  root: string;
  snapshot: Snapshot;
  classify: Classify;
}

/** So much that git ignores is copied for every package. The rest waits for one that may read it. */
const MOST_FILES_AT_ONCE = 2000;
const MOST_BYTES_AT_ONCE = 32 * 2 ** 20;

/** Other tools fill these. A test reads them only if it names them. */
export const TOOLS_FOLDER = /(^|\/)(node_modules|vendor|venv|target|__pycache__|\.[^/]+)\//;

const TOO_MUCH = `at most ${MOST_FILES} ignored files and 1 GB are copied; supply them with --base-setup`;
const IS_PROGRAM = 'a program that git ignores may be built from the head; build it there with --base-setup';

/** The uncommitted files, as they were at the start. */
export function planUncommitted({ root, snapshot, classify }: Source): Manifest {
  const manifest: Manifest = new Map();
  for (const [file, saved] of snapshot.files) {
    const kind = classify(file, saved.state === 'tracked');
    if (saved.state === 'ignored' || NEVER_READ.includes(kind)) continue;
    const entry = entryOf(path.join(root, file), saved);
    manifest.set(
      file,
      entry.kind === 'missing' && UNDER_TEST.includes(kind) ? { ...entry, readBy: 'selection' } : entry,
    );
    // A submodule with edits, or another repository.
    walk(root, file, (inner, stats) => {
      if (inner === file) return true;
      if (nameOf(inner) === '.git') return false;
      manifest.set(inner, entryAtStart(path.join(root, inner), stats, snapshot.since));
      return true;
    });
  }
  return manifest;
}

/** Git has no empty folders, and a test that writes into one fails without it. */
export function planEmptyFolders({ root, snapshot }: Source, untrackedFolders: string[]): Manifest {
  const manifest: Manifest = new Map();
  const taken = new Set([
    ...snapshot.ignored,
    ...snapshot.uncommitted.flatMap(({ file }) => [file, ...enclosingDirs(file)]),
  ]);
  for (const folder of untrackedFolders) {
    walk(root, folder, (file, stats) => {
      if (!stats.isDirectory() || taken.has(file) || isSince(stats.birthtimeMs, snapshot.since)) return false;
      manifest.set(file, copyOrLink(path.join(root, file), stats));
      return true;
    });
  }
  return manifest;
}

/** The files of each outermost file or folder that git ignores, as they were at the start. */
export function listIgnoredFiles({ root, snapshot, classify }: Source): Map<string, Manifest> {
  const groups = new Map<string, Manifest>(snapshot.ignored.map((top) => [top, new Map()]));
  const isWanted = (file: string): boolean =>
    !NEVER_READ.includes(classify(file)) && (!isWorkspaceFile(file) || inTestdata(file));
  for (const [file, saved] of [...snapshot.files].sort(([a], [b]) => a.length - b.length)) {
    const top = saved.state === 'ignored' && [file, ...enclosingDirs(file)].find((one) => groups.has(one));
    if (top && isWanted(file)) groups.get(top)?.set(file, entryOf(path.join(root, file), saved));
  }
  for (const [top, group] of groups) {
    if (!snapshot.files.has(top)) {
      walk(root, top, (file, stats) => {
        if (stats.isDirectory() && !isWanted(file)) return false;
        group.set(file, entryAtStart(`${root}/${file}`, stats, snapshot.since));
        return true;
      });
    }
    // A vendor folder in part would stop every build there. Without the folder Go takes the module cache.
    if (nameOf(top) === 'vendor' && group.has(`${top}/modules.txt`) && !inTestdata(top)) groups.delete(top);
  }
  return groups;
}

function entryOf(from: string, { stats, content, isLate }: SavedFile): Entry {
  if (!stats) return { kind: 'deleted' };
  return isLate ? CHANGED : copyOrLink(from, stats, content);
}

/**
 * Gives a worktree the files that git ignores. A test that needs one fails in any fresh checkout, which would pass for
 * an old failure. Another commit gets none that may be the head's own work: a program, or what the change generates.
 */
export class IgnoredFiles {
  /** The outermost files and folders that are not copied yet. */
  readonly waiting = new Map<string, Manifest>();
  /** The folders and the data that are copied from the checkout. */
  readonly supplied = new Set<string>();
  private readonly embeds = new Map<string, (file: string) => boolean>();

  /** `findOrigin` is null for a copy of the head. */
  constructor(
    readonly groups: ReadonlyMap<string, Manifest>,
    private readonly folder: RunFolder,
    private readonly findOrigin: FindOrigin | null,
  ) {}

  /** Beside a committed .gitkeep a package builds without what it embeds, so that comes before any build. */
  supplyAtOnce(): void {
    let files = MOST_FILES_AT_ONCE;
    let bytes = MOST_BYTES_AT_ONCE;
    for (const [top, group] of [...this.groups].sort(([, a], [, b]) => a.size - b.size)) {
      const fits = group.size <= files && countBytes(group) <= bytes;
      files -= fits ? group.size : 0;
      bytes -= fits ? countBytes(group) : 0;
      const mayBeBuiltIn = !TOOLS_FOLDER.test(`${top}/`) || this.isEmbedded(top);
      this.waiting.set(top, group);
      if (fits || (mayBeBuiltIn && [...group.keys()].some((file) => this.isBuiltIn(file)))) this.supply(top);
    }
  }

  /** `rename` is for a package that lay elsewhere at that commit. */
  supply(top: string, rename: (file: string) => string = (file) => file): void {
    const group = this.groups.get(top) ?? new Map<string, Entry>();
    const isTooMuch = group.size > MOST_FILES || countBytes(group) > MOST_BYTES;
    const manifest: Manifest = new Map();
    for (const [file, entry] of group) {
      if (this.folder.files.has(rename(file))) continue;
      const isBuiltIn = this.isBuiltIn(file);
      const fix = isTooMuch
        ? TOO_MUCH
        : entry.kind === 'missing'
          ? entry.fix
          : this.findObjection(file, entry, isBuiltIn);
      const readBy = isBuiltIn ? 'selection' : isTooMuch && 'folder';
      manifest.set(fix ? file : rename(file), fix ? { kind: 'missing', fix, ...(readBy && { readBy }) } : entry);
    }
    for (const [file, { kind }] of manifest) if (kind === 'copy' && !isSource(file)) this.supplied.add(file);
    this.waiting.delete(top);
    this.folder.fill(manifest);
  }

  private findObjection(file: string, entry: Entry, isBuiltIn: boolean): string | undefined {
    if (!this.findOrigin || entry.kind !== 'copy' || entry.stats.isDirectory()) return undefined;
    if (isExecutable(entry) && !isSource(file)) return IS_PROGRAM;
    const origin = this.findOrigin(file, entry.stats, isBuiltIn);
    return origin && `git ignores it, and it may be generated from ${origin}; generate it there with --base-setup`;
  }

  private isBuiltIn(file: string): boolean {
    return (isSource(file) && !isHiddenFromGo(file) && !TOOLS_FOLDER.test(file)) || this.isEmbedded(file);
  }

  /** A package embeds only what lies below it. */
  private isEmbedded(file: string): boolean {
    const dirs = enclosingDirs(file);
    return dirs.some((dir, at) => {
      const matches = remembered(this.embeds, dir, () => this.readEmbeds(dir));
      return [file, ...dirs.slice(0, at)].some((place) => matches(below(place, dir)));
    });
  }

  private readEmbeds(dir: string): (file: string) => boolean {
    const folder = path.join(this.folder.root, dir);
    const patterns = listFolder(folder)
      .filter((name) => name.endsWith('.go'))
      .map((name) => readIfPresent(path.join(folder, name)) ?? '')
      .flatMap((source) => (source.includes('//go:embed') ? embedPatternsIn(source) : []));
    return patterns.length > 0 ? picomatch(patterns, { dot: true }) : () => false;
  }
}

function isExecutable({ from, stats }: Copy): boolean {
  return stats.isSymbolicLink() ? isProgram(from) : (stats.mode & 0o111) !== 0 || hasProgramName(from);
}
