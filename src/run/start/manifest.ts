import fs from 'node:fs';
import path from 'node:path';
import { causeOf, makeFolders, tryStat } from '../../shared/system/files.js';
import { removeTree } from '../../shared/system/private-folders.js';
import { isSince, isUntouched } from '../../shared/system/walk.js';

/** How a place to run gets one file or folder. */
export type Entry = Copy | Log | { kind: 'link'; to: string } | { kind: 'deleted' } | Missing;

/** `stats` are those that `from` had at the start. Without `content` it serves only while it is untouched. */
export interface Copy {
  kind: 'copy';
  from: string;
  stats: fs.Stats;
  content?: Buffer | null;
}

/** A log whose old content was not kept. An empty file of its size stands in, for as long as nothing reads it. */
export interface Log {
  kind: 'log';
  stats: fs.Stats;
}

export interface Missing {
  kind: 'missing';
  /** Why, and what to do. It follows the file's name and a colon. */
  fix: string;
  /**
   * Which packages may read it, beside those that name it or have it in their testdata: those that it reaches by the
   * rules of selection, or those in whose folder it lies.
   */
  readBy?: 'selection' | 'folder';
}

/** By the path in the place, with forward slashes. */
export type Manifest = Map<string, Entry>;

/** For what a package is known to need. */
export const MOST_FILES = 20_000;
export const MOST_BYTES = 2 ** 30;

export const CHANGED: Missing = {
  kind: 'missing',
  fix: 'it changed during the run, and its old content was not kept; if a test rewrote it, check it, and run again',
};

/** Returns what the place now has: a copy whose source has changed is missing. */
export function writeEntry(file: string, entry: Entry): Entry {
  const isFolder = entry.kind === 'copy' && entry.stats.isDirectory();
  if (entry.kind === 'missing' || (isFolder && tryStat(file)?.isDirectory())) return entry;
  if (tryStat(file)) removeTree(file);
  if (entry.kind === 'deleted') return entry;
  makeFolders(path.dirname(file));
  try {
    if (entry.kind === 'link') fs.symlinkSync(entry.to, file, 'junction');
    else if (entry.kind === 'log') return writeLog(file, entry);
    else if (isFolder) fs.mkdirSync(file, entry.stats.mode | 0o700);
    else if (!writeCopy(file, entry)) return writeEntry(file, entryForChanged(entry.from, entry.stats));
    return entry;
  } catch (error) {
    return entry.kind !== 'log' && tryStat(entry.kind === 'link' ? entry.to : entry.from) ? cannotCopy(error) : CHANGED;
  }
}

function writeCopy(file: string, { from, stats, content }: Copy): boolean {
  if (stats.isSymbolicLink()) {
    fs.symlinkSync(content ?? fs.readlinkSync(from), file);
    return true;
  }
  if (content) fs.writeFileSync(file, content, { mode: 0o600 });
  else fs.copyFileSync(from, file, fs.constants.COPYFILE_FICLONE);
  if (!content && !isUntouched(stats, tryStat(from))) {
    removeTree(file);
    return false;
  }
  fs.chmodSync(file, stats.mode);
  fs.utimesSync(file, stats.atime, stats.mtime);
  return true;
}

/** A read shows in the time of access, which begins at 0. Where the file system keeps none, no log can stand in. */
function writeLog(file: string, log: Log): Entry {
  const { size, mode, mtime } = log.stats;
  fs.writeFileSync(file, '\n');
  fs.utimesSync(file, 0, mtime);
  fs.readFileSync(file);
  if (fs.statSync(file).atimeMs === 0) {
    removeTree(file);
    return CHANGED;
  }
  fs.truncateSync(file, size);
  fs.chmodSync(file, mode);
  fs.utimesSync(file, 0, mtime);
  return log;
}

export function isLog(file: string): boolean {
  return /\.log$/i.test(file);
}

function entryForChanged(from: string, stats: fs.Stats): Entry {
  return stats.isFile() && isLog(from) ? { kind: 'log', stats } : CHANGED;
}

function cannotCopy(error: unknown): Missing {
  return { kind: 'missing', fix: `it cannot be copied (${causeOf(error)})` };
}

/** A socket, a pipe or a device cannot be copied, and holds nothing that a run could leave there. */
export function copyOrLink(from: string, stats: fs.Stats, content: Buffer | null = null): Entry {
  const canCopy = stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
  return canCopy ? { kind: 'copy', from, stats, content } : { kind: 'link', to: from };
}

/** For a file that was not listed at the start. If it is newer than that, it may have taken the place of an old one. */
export function entryAtStart(from: string, stats: fs.Stats, start: number): Entry {
  if (isSince(stats.birthtimeMs, start)) return CHANGED;
  return stats.isFile() && isSince(stats.ctimeMs, start) ? entryForChanged(from, stats) : copyOrLink(from, stats);
}

export function countBytes(manifest: Manifest): number {
  let bytes = 0;
  for (const entry of manifest.values()) if (entry.kind === 'copy' && entry.stats.isFile()) bytes += entry.stats.size;
  return bytes;
}
