import fs from 'node:fs';
import { listFolder, tryStat } from './files.js';

/**
 * Visits `start` and all below it, a folder before its content, and follows no link. Paths are from `root`, with
 * forward slashes. A folder is not entered if `visit` returns false for it.
 */
export function walk(root: string, start: string, visit: (file: string, stats: fs.Stats) => boolean | void): void {
  const absolute = `${root}/${start}`;
  const stats = tryStat(absolute);
  if (!stats || visit(start, stats) === false || !stats.isDirectory()) return;
  for (const name of listFolder(absolute)) walk(root, start === '.' ? name : `${start}/${name}`, visit);
}

/** All that `walk` finds, or null if that is more than `most`. */
export function listTree(root: string, start: string, most: number): Map<string, fs.Stats> | null {
  const found = new Map<string, fs.Stats>();
  const addTree = (file: string): boolean => {
    const stats = tryStat(`${root}/${file}`);
    if (stats) found.set(file, stats);
    const names = stats?.isDirectory() ? listFolder(`${root}/${file}`) : [];
    return found.size + names.length <= most && names.every((name) => addTree(`${file}/${name}`));
  };
  return addTree(start) ? found : null;
}

/** A file's time comes from a coarser clock than Go's, so a quick test's write can be dated before its process began. */
export const CLOCK_SLACK_MS = 20;

/** Whether a time that a file system gave lies between a moment and now. */
export function isSince(time: number, moment: number): boolean {
  // Some file systems keep whole seconds. A time in the future comes from another machine's clock.
  return (time % 1000 === 0 ? time + 999 : time) >= moment && time <= Date.now() + 1;
}

/** Any write changes the ctime, which no program can set back. Two within one tick of the clock show in the rest. */
export function isUntouched(before: fs.Stats | undefined, now: fs.Stats | undefined): boolean {
  if (!before || !now) return before === now;
  return before.ctimeMs === now.ctimeMs && before.mtimeMs === now.mtimeMs && before.size === now.size;
}

/** A link's content is its target. Null for anything else that is no readable file. */
export function readContent(file: string, stats: fs.Stats): Buffer | null {
  try {
    return stats.isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : stats.isFile() ? fs.readFileSync(file) : null;
  } catch {
    return null;
  }
}
