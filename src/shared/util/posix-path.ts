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
