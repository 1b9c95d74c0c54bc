import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { exists } from './files.js';

/** The files that a pattern names. A plain path is returned as it is, so that its absence can be reported. */
export function expandGlob(pattern: string): string[] {
  const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(path.sep, '/'));
  if (!isGlob || exists(pattern)) return [pattern];
  const matches = picomatch(glob, { dot: true });
  const depth = glob.includes('**') ? Infinity : glob.split('/').length;
  return filesBelow(base || '.', '', depth)
    .filter((file) => matches(file))
    .sort()
    .map((file) => path.join(base, file));
}

function filesBelow(base: string, dir: string, depth: number): string[] {
  if (depth === 0 || !exists(path.join(base, dir, '.'))) return [];
  return fs.readdirSync(path.join(base, dir), { withFileTypes: true }).flatMap((entry) => {
    const file = path.posix.join(dir, entry.name);
    return entry.isDirectory() ? filesBelow(base, file, depth - 1) : [file];
  });
}
