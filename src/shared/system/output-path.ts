import fs from 'node:fs';
import path from 'node:path';
import { realPath, tryStat } from './files.js';

/** As Linux. Beyond it the path is a loop, which opening it will say. */
const MOST_LINKS = 40;

const STANDARD_NAMES = ['stdin', 'stdout', 'stderr'];

/** The file that the shell's > would write: links are followed also to a file that does not exist yet. */
export function writtenPath(file: string): string {
  return linkChain(file).at(-1) ?? file;
}

/** The descriptor of ours that a path stands for: by its name, through links, or as the file that output goes to. */
export function findDescriptor(file: string): number | null {
  for (const link of [file, ...linkChain(file)]) {
    const descriptor = descriptorNamed(link, process.pid);
    if (descriptor !== null) return descriptor;
  }
  return [1, 2].find((descriptor) => isOpenAs(file, descriptor)) ?? null;
}

/** Windows has no /dev, and resolves such a name against the current drive. */
export function descriptorNamed(file: string, pid: number): number | null {
  const slashed = file.replace(/^[a-z]:\\dev\\.*/i, (whole) => whole.slice(2).replaceAll('\\', '/'));
  const standard = STANDARD_NAMES.findIndex((name) => slashed === `/dev/${name}`);
  const [, folder, number] = /^(.*)\/fd\/(\d+)$/.exec(slashed) ?? [];
  if (standard >= 0) return standard;
  return folder && ['/dev', '/proc/self', `/proc/${pid}`].includes(folder) ? Number(number) : null;
}

/** Windows has NUL in every folder. Node gives it paths in a form that takes the name for a file's, and makes that file. */
export function isWindowsNull(file: string, platform: string = process.platform): boolean {
  return platform === 'win32' && /(^|[\\/])nul$|^([a-z]:)?[\\/]dev[\\/]null$/i.test(file);
}

function isOpenAs(file: string, descriptor: number): boolean {
  try {
    const named = fs.statSync(file, { bigint: true });
    const open = fs.fstatSync(descriptor, { bigint: true });
    // Any number of writers can share /dev/null.
    return !named.isCharacterDevice() && named.ino !== 0n && named.ino === open.ino && named.dev === open.dev;
  } catch {
    return false;
  }
}

/** The path, and each one that it leads to. */
export function linkChain(file: string): string[] {
  const chain: string[] = [];
  for (let next = file; chain.length < MOST_LINKS;) {
    const dir = realPath(path.dirname(next));
    const link = path.join(dir, path.basename(next));
    chain.push(link);
    if (!tryStat(link)?.isSymbolicLink()) break;
    next = path.resolve(dir, fs.readlinkSync(link));
  }
  return chain;
}
