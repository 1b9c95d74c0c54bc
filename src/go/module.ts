import path from 'node:path';
import { exists, foldersUpFrom, readIfPresent } from '../shared/system/files.js';
import { below, enclosingDirs, isWithin, joinPath } from '../shared/util/posix-path.js';
import { findDirective, parseGoMod } from './go-mod.js';

/** The path that the go.mod in this very folder declares. */
export function readModulePath(dir: string): string | null {
  return findDirective(readIfPresent(path.join(dir, 'go.mod')) ?? '', 'module');
}

/** The folder of the nearest go.mod at or above a folder. */
export function findModuleDir(dir: string): string | null {
  return foldersUpFrom(dir).find((folder) => exists(path.join(folder, 'go.mod'))) ?? null;
}

export function findModulePath(dir: string): string | null {
  const moduleDir = findModuleDir(dir);
  return moduleDir && readModulePath(moduleDir);
}

/**
 * Whether a go.mod above this folder keeps it out of patterns such as ./..., with `ignore ./web` for one folder or
 * `ignore web` for any of that name. `dir` is relative to `root`.
 */
export function isIgnoredByGoMod(root: string, dir: string): boolean {
  return enclosingDirs(dir).some((moduleDir) => {
    const { directives } = parseGoMod(readIfPresent(path.join(root, moduleDir, 'go.mod')) ?? '');
    const inModule = `/${below(dir, moduleDir)}/`;
    return directives.some(([verb, pattern]) => {
      if (verb !== 'ignore' || !pattern) return false;
      const folder = `/${pattern.replace(/^\.?\/|\/$/g, '')}/`;
      return pattern.startsWith('./') ? inModule.startsWith(folder) : inModule.includes(folder);
    });
  });
}

// Between import paths and directories, from go.mod alone, for when no go command has listed the package.

/** Directories are relative to `root`. Null outside a module. */
export function findImportPath(root: string, dir: string): string | null {
  const module = findModule(root, dir);
  return module && joinPath(module.path, below(dir, module.dir));
}

/** Null unless the package belongs to the module that holds the directory `near`. */
export function findPackageDir(root: string, near: string, importPath: string): string | null {
  const module = findModule(root, near);
  return module && isWithin(importPath, module.path) ? joinPath(module.dir, below(importPath, module.path)) : null;
}

function findModule(root: string, start: string): { dir: string; path: string } | null {
  for (const dir of [start, ...enclosingDirs(start)]) {
    const name = readModulePath(path.join(root, dir));
    if (name) return { dir, path: name };
  }
  return null;
}
