import fs from 'node:fs';
import type { FailedPackage } from './types.js';
import { causeOf, displayPath, exists, readText } from '../../shared/system/files.js';
import { writeFileAtomically } from '../../shared/system/output-file.js';
import { UserError } from '../../shared/util/errors.js';

const VERSION = 1;
const MAX_MEGABYTES = 64;

export function readLastFailed(file: string): FailedPackage[] {
  if (!exists(file)) return [];
  const stored = parse(readText(file, MAX_MEGABYTES));
  if (typeof stored?.version === 'number' && stored.version > VERSION) {
    throw new UserError(`${displayPath(file)} has version ${stored.version}, which needs a later gotriage`);
  }
  if (Array.isArray(stored?.failed) && stored.failed.every(isFailedPackage)) return stored.failed;
  throw new UserError(`the list of failures in ${displayPath(file)} is damaged; a run of all the tests replaces it`);
}

/** An empty list is no file, so that a green run need only see that there is none. */
export function writeLastFailed(file: string, failed: FailedPackage[]): void {
  if (failed.length > 0) return writeFileAtomically(file, `${JSON.stringify({ version: VERSION, failed })}\n`);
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
  const { package: name, words, dir, cwd, flags, tests } = (value ?? {}) as Record<keyof FailedPackage, unknown>;
  const isText = (one: unknown): boolean => typeof one === 'string' && !one.includes('\0');
  return [words, flags, tests === null ? [] : tests, [cwd], [name, dir].filter((one) => one !== null)].every(
    (list) => Array.isArray(list) && list.every(isText),
  );
}
