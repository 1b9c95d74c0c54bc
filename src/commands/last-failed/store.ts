import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findGitDir } from '../../git/git-dir.js';
import { causeOf, displayPath, exists, readIfPresent, readText } from '../../shared/system/files.js';
import { writeFileAtomically } from '../../shared/system/output-file.js';
import { UserError } from '../../shared/util/errors.js';

/** Where and how Go tested something. Folders are relative to the repository's root. */
export interface TestSite {
  /** Null for a go command that failed before it came to any package. */
  package: string | null;
  /** What names it to Go: its import path, or else the user's files or patterns. */
  words: string[];
  /** Null where it is not known, or lies outside the repository. */
  dir: string | null;
  /** Where Go ran. */
  cwd: string;
  /** With GOWORK=off. */
  standsAlone: boolean;
  /** Go's flags and the test binary's, without those that only choose what is printed or written. */
  flags: string[];
}

/** What failed in one package with one set of flags, and has not passed since. */
export interface FailedPackage extends TestSite {
  /** Full names. Null is the whole package, as after a hard failure. */
  tests: string[] | null;
  /** Where `tests` is null: those that are known to have failed, which have to pass and not only skip. */
  known?: string[];
  /** The package's tests that did not run or skipped when these failed. Any other that skips may be one of these, renamed. */
  idle?: string[];
  /** They may pass alone, so only a pass among the package's other tests counts. */
  inCompany?: boolean;
  /** The folders of other packages whose tests may have polluted them, and so have to run first. */
  after?: string[];
  /** A digest of the checkout in which they failed among other tests. A pass alone in that same one fixes nothing. */
  checkout?: string;
}

/** The list is a later gotriage's, and is left as it is. */
export class LaterVersion extends UserError {}

const VERSION = 1;
const MAX_MEGABYTES = 64;

/** In the worktree's own git directory. Outside a repository it is in the user's cache, under the module's path. */
export function lastFailedFile({ top, isRepository }: { top: string; isRepository: boolean }): string {
  if (isRepository) return path.join(findGitDir(top), 'gotriage-last-failed.json');
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return path.join(cache, 'gotriage', top.replace(':', ''), 'last-failed.json');
}

export function readLastFailed(file: string): FailedPackage[] {
  if (!exists(file)) return [];
  const stored = parse(readText(file, MAX_MEGABYTES));
  if (typeof stored?.version === 'number' && stored.version > VERSION) {
    throw new LaterVersion(`${displayPath(file)} has version ${stored.version}, which needs a later gotriage`);
  }
  if (Array.isArray(stored?.failed) && stored.failed.every(isFailedPackage)) return stored.failed;
  throw new UserError(`the list of failures in ${displayPath(file)} is damaged; a run of all the tests replaces it`);
}

/** For those who only read it, and can do without. */
export function readLastFailedOrNone(file: string): FailedPackage[] {
  try {
    return readLastFailed(file);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

export function saveLastFailed(file: string, failed: FailedPackage[], warn: (text: string) => void): void {
  try {
    writeLastFailed(file, failed);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(`--last-failed will not know of this run: ${error.message}`);
  }
}

/** An empty list is no file, so that a green run need only see that there is none. */
function writeLastFailed(file: string, failed: FailedPackage[]): void {
  const text = `${JSON.stringify({ version: VERSION, failed })}\n`;
  // A test may look for .git to find the root. A write there would void Go's cached pass of that test.
  if (readIfPresent(file) === text) return;
  if (failed.length > 0) return writeFileAtomically(file, text);
  try {
    fs.rmSync(file, { force: true });
  } catch (error) {
    throw new UserError(`cannot remove ${displayPath(file)}: ${causeOf(error)}`);
  }
}

function parse(text: string): { version?: unknown; failed?: unknown } | null {
  try {
    return JSON.parse(text) as object | null;
  } catch {
    return null;
  }
}

// Every red run reads the list, and loading valibot would cost it more than the reading.
function isFailedPackage(value: unknown): value is FailedPackage {
  const {
    package: name,
    words,
    dir,
    cwd,
    flags,
    tests,
    known = [],
    after = [],
    idle = [],
  } = (value ?? {}) as Record<keyof FailedPackage, unknown>;
  const isText = (one: unknown): boolean => typeof one === 'string' && !one.includes('\0');
  return [
    words,
    flags,
    known,
    after,
    idle,
    tests === null ? [] : tests,
    [cwd],
    [name, dir].filter((one) => one !== null),
  ].every((list) => Array.isArray(list) && list.every(isText));
}
