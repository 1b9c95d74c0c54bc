import path from 'node:path';
import type { Environment } from '../shared/model/settings.js';
import { isProgram, readStart, realPath } from '../shared/system/files.js';
import { UserError } from '../shared/util/errors.js';

const OLDEST_MINOR = 21;

/** Takes a version as Go or go.mod writes it. One that cannot be read is not too old. */
export function isTooOld(version: string): boolean {
  return Number(/^(?:devel )?(?:go)?1\.(\d+)/.exec(version)?.[1] ?? OLDEST_MINOR) < OLDEST_MINOR;
}

export function refuseOldGo(version: string): void {
  if (!isTooOld(version)) return;
  throw new UserError(
    `${version} is too old: install Go 1.${OLDEST_MINOR} or later, which also builds a module with an older go line`,
  );
}

/**
 * Starts no process: an installed Go has its version in a file. One behind a wrapper, or chosen by GOTOOLCHAIN, is
 * refused only when a run has reason to ask `go env`.
 */
export function refuseOldGoOnPath({ PATH = '' }: Environment): void {
  const name = process.platform === 'win32' ? 'go.exe' : 'go';
  const dir = PATH.split(path.delimiter).find((folder) => isProgram(path.join(folder, name)));
  if (dir === undefined) return;
  const text = readStart(path.join(realPath(path.join(dir, name)), '..', '..', 'VERSION'), 64);
  refuseOldGo(/^go\S+/.exec(text)?.[0] ?? '');
}
