import fs from 'node:fs';
import path from 'node:path';
import { findCommonDir } from '../../git/git-dir.js';
import { DAY_MS, KEPT_DAYS, type TestList } from '../../shared/model/history.js';
import type { Options } from '../../shared/model/settings.js';
import { digest } from '../../shared/system/digest.js';
import { listFolder, tryStat } from '../../shared/system/files.js';
import { LIST_ID_LENGTH, PACKAGE_PREFIX_LENGTH } from '../package-entries.js';

// Where a history is kept, and the paths of its files, which are the same in its folder and in the shared ref.

export const RECORDS = 'runs';
export const LISTS = 'tests';

const RECORD_PATH = /^runs\/(\d{13})-[\da-f]{12}\.json$/;
const LIST_PATH = /^tests\/([\da-f]{9})\.json\.gz$/;
const HEX_PER_DIGIT = 1.5;
/** Days with runs. The ten spare ones are for those that a wrong clock adds. */
const STORED_DAYS = KEPT_DAYS + 10;

export const LIST_PATH_START_LENGTH = `${LISTS}/`.length + PACKAGE_PREFIX_LENGTH * HEX_PER_DIGIT;

/** Null with --no-history, and outside a repository unless --history names a folder. */
export function historyDir(options: Pick<Options, 'history' | 'no-history'>, root: string | null): string | null {
  if (options['no-history']) return null;
  if (options.history !== null || root === null) return options.history;
  const commonDir = findCommonDir(root);
  return tryStat(path.join(commonDir, 'objects')) ? path.join(commonDir, 'gotriage') : null;
}

/** Paths from the history's folder, with forward slashes. */
export function listHistoryFiles(dir: string, subfolder: string): string[] {
  return listFolder(path.join(dir, subfolder)).map((name) => `${subfolder}/${name}`);
}

/** What stays behind is tried again by a later run. */
export function removeFile(dir: string, file: string): void {
  try {
    fs.unlinkSync(path.join(dir, file));
  } catch {
    // Another run was quicker, or the folder is read-only.
  }
}

export function recordPath(id: string): string {
  return `${RECORDS}/${id}.json`;
}

/** When the run started; null for any other file. */
export function timeOfRecord(file: string): number | null {
  const time = RECORD_PATH.exec(file)?.[1];
  return time === undefined ? null : Number(time);
}

/** Whether a run counts. A day allows for another machine's clock. */
export function isCurrent(time: number, now: number): boolean {
  return time >= now - KEPT_DAYS * DAY_MS && time <= now + DAY_MS;
}

/**
 * The records among these files that may be removed. This machine's clock may be a year ahead, so its word is not
 * enough: the files must also hold runs of that many later days, and a wrong clock adds only one of those a day.
 */
export function listExpired(files: readonly string[], now: number): string[] {
  const dayOfFile = (file: string): number => Math.floor((timeOfRecord(file) ?? NaN) / DAY_MS);
  const today = Math.floor(now / DAY_MS);
  const days = [...new Set(files.map(dayOfFile))].filter((day) => day <= today).sort((a, b) => b - a);
  const firstKept = days[STORED_DAYS - 1];
  // Files go a whole day's at a time, since dropping any means reading all the others.
  return firstKept === undefined ? [] : files.filter((file) => dayOfFile(file) < firstKept);
}

export function listIdOf(list: TestList): string {
  const own = digest(JSON.stringify([list.package, list.tests]));
  return packagePrefix(list.package) + fromHex(own, LIST_ID_LENGTH - PACKAGE_PREFIX_LENGTH);
}

function packagePrefix(importPath: string): string {
  return fromHex(digest(importPath), PACKAGE_PREFIX_LENGTH);
}

/** In hex, since some file systems ignore the case of letters. */
export function listPath(id: string): string {
  const hex = Buffer.from(`${id}AA`, 'base64url').toString('hex');
  return `${LISTS}/${hex.slice(0, LIST_ID_LENGTH * HEX_PER_DIGIT)}.json.gz`;
}

/** How the paths of a package's lists begin. */
export function listPathStart(importPath: string): string {
  return `${LISTS}/${digest(importPath)}`.slice(0, LIST_PATH_START_LENGTH);
}

/** Null for any other file. */
export function idOfList(file: string): string | null {
  const hex = LIST_PATH.exec(file)?.[1];
  return hex === undefined ? null : fromHex(`${hex}0`, LIST_ID_LENGTH);
}

export function isRecordOrList(file: string): boolean {
  return RECORD_PATH.test(file) || LIST_PATH.test(file);
}

function fromHex(hex: string, digits: number): string {
  return Buffer.from(hex, 'hex').toString('base64url').slice(0, digits);
}
