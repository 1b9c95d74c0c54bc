import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { exists, readText } from './files.js';
import { descriptorAt } from './output-path.js';
import { withDefaultSignals } from './signals.js';

const CHUNK_BYTES = 64 * 1024;

/** For what another program made, such as a report, and so may hand over through a pipe. */
export function readInput(file: string, maxMegabytes: number): string {
  return readText(file, maxMegabytes, (mostBytes) => withDefaultSignals(() => readStream(file, mostBytes)));
}

/** To its end, or until it has given more than `mostBytes`. */
function readStream(file: string, mostBytes: number): Buffer {
  // A socket cannot be opened again by its name.
  const inherited = fs.statSync(file).isSocket() ? descriptorAt(file) : null;
  const descriptor = inherited ?? fs.openSync(file, 'r');
  const [chunk, chunks] = [Buffer.alloc(CHUNK_BYTES), [] as Buffer[]];
  try {
    for (let total = 0; total <= mostBytes;) {
      const piece = Buffer.from(chunk.subarray(0, fs.readSync(descriptor, chunk)));
      chunks.push(piece);
      total += piece.length;
      // No text has a zero byte, so a device that gives one need not be read on.
      if (piece.length === 0 || piece.includes(0)) break;
    }
  } finally {
    if (inherited === null) fs.closeSync(descriptor);
  }
  return Buffer.concat(chunks);
}

/** The files that a pattern names. A plain path is returned as it is, so that its absence can be reported. */
export function expandGlob(pattern: string): string[] {
  const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(path.sep, '/'));
  if (!isGlob || exists(pattern)) return [pattern];
  // Starting at the fixed part keeps the results absolute if the pattern is.
  return globSync(glob, { cwd: base || '.', dot: true, expandDirectories: false })
    .sort()
    .map((file) => path.join(base, file));
}
