import fs from 'node:fs';
import { devNull } from 'node:os';
import path, { type PlatformPath } from 'node:path';
import { errorCode, messageOf, UserError } from '../util/errors.js';
import { hasProgramName } from '../util/native-path.js';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is not a folder',
  EEXIST: 'a part of its path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  ELOOP: 'its links form a loop',
  EPIPE: 'its reader has gone',
  ENXIO: 'nothing reads it',
  EROFS: 'the file system is read-only',
};

export function causeOf(error: unknown): string {
  return CAUSES[errorCode(error) ?? ''] ?? messageOf(error);
}

/** Reads UTF-8 without its byte order mark, up to a limit. A device or a pipe is refused unless `readStream` takes it. */
export function readText(
  file: string,
  maxMegabytes: number,
  readStream: (mostBytes: number) => Buffer = refuseStream,
): string {
  if (file === devNull) return '';
  try {
    const stats = fs.statSync(file);
    const mostBytes = maxMegabytes * 2 ** 20;
    const streamed = stats.isFile() || stats.isDirectory() ? null : readStream(mostBytes);
    if ((streamed?.length ?? stats.size) > mostBytes) {
      throw new Error(`it is larger than the limit of ${maxMegabytes} MB`);
    }
    const text = new TextDecoder().decode(streamed ?? fs.readFileSync(file));
    if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8, not UTF-16');
    return text;
  } catch (error) {
    throw new UserError(`cannot read ${displayPath(file)}: ${causeOf(error)}`);
  }
}

function refuseStream(): never {
  throw new Error('it is a device or a pipe, which may never end; save it to a file first');
}

/** For files of the repository whose absence is ordinary. A device or a pipe counts as absent. */
export function readIfPresent(file: string): string | null {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : null;
  } catch {
    return null;
  }
}

/** Empty for anything but a readable file. */
export function readStart(file: string, bytes: number): string {
  try {
    if (!fs.statSync(file).isFile()) return '';
    const buffer = Buffer.alloc(bytes);
    const descriptor = fs.openSync(file, 'r');
    const length = fs.readSync(descriptor, buffer);
    fs.closeSync(descriptor);
    return buffer.toString('utf8', 0, length);
  } catch {
    return '';
  }
}

export function listFolder(dir: string): string[] {
  try {
    return fs.readdirSync(dir);
  } catch {
    return [];
  }
}

export function tryStat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

export function isProgram(file: string): boolean {
  const stats = tryStat(realPath(file));
  return stats?.isFile() === true && ((stats.mode & 0o111) !== 0 || hasProgramName(file));
}

export function exists(file: string): boolean {
  return fs.existsSync(file);
}

/** Follows links as far as the path exists. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

/** The folder and those above it, nearest first. */
export function foldersUpFrom(dir: string): string[] {
  const parent = path.dirname(dir);
  return parent === dir ? [dir] : [dir, ...foldersUpFrom(parent)];
}

/** With forward slashes; "." for the folder itself. */
export function relativePath(from: string, to: string, paths: PlatformPath = path): string {
  return paths.relative(from, to).replaceAll(paths.sep, '/') || '.';
}

/** The path relative to a root, or null if it lies outside. */
export function pathInside(root: string, file: string, paths: PlatformPath = path): string | null {
  const relative = relativePath(root, file, paths);
  return relative === '..' || relative.startsWith('../') || paths.isAbsolute(relative) ? null : relative;
}

export function displayPath(file: string): string {
  return pathInside(process.cwd(), file) ?? file;
}

/** One level at a time: Node's recursive mkdir never returns below /proc. */
export function makeFolders(dir: string): void {
  for (const folder of foldersUpFrom(dir).reverse()) {
    try {
      if (!fs.existsSync(folder)) fs.mkdirSync(folder);
    } catch (error) {
      if (!fs.existsSync(folder)) throw error;
    }
  }
}
