import path from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { exists } from './files.js';

/** The files that a pattern names. A plain path is returned as it is, so that its absence can be reported. */
export function expandGlob(pattern: string): string[] {
  const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(path.sep, '/'));
  if (!isGlob || exists(pattern)) return [pattern];
  // Starting at the fixed part keeps the results absolute if the pattern is.
  return globSync(glob, { cwd: base || '.', dot: true, expandDirectories: false })
    .sort()
    .map((file) => path.join(base, file));
}
