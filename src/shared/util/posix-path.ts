// Paths inside the repository: forward slashes, relative to its root, which is ".".
import posix from 'node:path/posix';

/** Never with a slash at either end. */
export function joinPath(...parts: string[]): string {
  return posix.join('.', ...parts).replace(/\/$/, '');
}

export function dirOf(path: string): string {
  return posix.dirname(path);
}

export function nameOf(path: string): string {
  return posix.basename(path);
}

/** True also for the directory itself. */
export function isWithin(path: string, dir: string): boolean {
  if (dir === '.') return path !== '..' && !path.startsWith('../');
  return path.startsWith(dir) && (path.length === dir.length || path[dir.length] === '/');
}

/** The part of a path below a directory that holds it. */
export function below(path: string, dir: string): string {
  return dir === '.' ? path : path.slice(dir.length + 1) || '.';
}

/** The directories that hold a path, nearest first, ending with the root. */
export function enclosingDirs(path: string): string[] {
  const dirs: string[] = [];
  for (let dir = path; dir !== '.' && dir !== '/';) dirs.push((dir = dirOf(dir)));
  return dirs;
}

/** A directory as Go takes it on a command line, where a bare name would be an import path. */
export function asPackageArgument(relativeDir: string): string {
  return /^\.\.?(\/|$)/.test(relativeDir) ? relativeDir : `./${relativeDir}`;
}

function isMajorVersion(element: string): boolean {
  return /^v\d+$/.test(element);
}

/** The end of an import path: "store", or "chi/v5", since a version alone names nothing. */
export function shortName(importPath: string): string {
  const elements = importPath.split('/');
  return elements.slice(isMajorVersion(elements.at(-1) ?? '') ? -2 : -1).join('/');
}

/** The import path without the module's; "." for the module's root. A package of another module keeps its path. */
export function nameInModule(importPath: string, module: string | null): string {
  return module !== null && isWithin(importPath, module) ? below(importPath, module) : importPath;
}

/** As short as still tells a reader where the package is. */
export function labelOf(importPath: string, module: string | null): string {
  return labelByDir(importPath, nameInModule(importPath, module));
}

/** A package by its directory, where that is known and names something. */
export function labelByDir(importPath: string, dir: string = importPath): string {
  return dir === '.' || isMajorVersion(dir) ? shortName(importPath) : dir;
}
