import path from 'node:path';
import { exists, foldersUpFrom, readIfPresent } from '../shared/system/files.js';

const MODULE_PATH = /^\ufeff?\s*module\s+"?([^\s"]+)/m;

/** The path that the go.mod in this very folder declares. */
export function modulePathIn(dir: string): string | null {
  return MODULE_PATH.exec(readIfPresent(path.join(dir, 'go.mod')) ?? '')?.[1] ?? null;
}

/** The folder of the nearest go.mod at or above a folder. */
export function moduleDirAt(dir: string): string | null {
  return foldersUpFrom(dir).find((folder) => exists(path.join(folder, 'go.mod'))) ?? null;
}

export function modulePathAt(dir: string): string | null {
  const moduleDir = moduleDirAt(dir);
  return moduleDir && modulePathIn(moduleDir);
}
