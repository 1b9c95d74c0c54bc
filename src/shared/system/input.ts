import fs from 'node:fs';
import { readText } from './files.js';
import { findDescriptor } from './output-path.js';
import { runWithDefaultSignals } from './signals.js';

const CHUNK_BYTES = 64 * 1024;

/** For what another program made, such as a report, and so may hand over through a pipe. */
export function readInput(file: string, maxMegabytes: number): string {
  return readText(file, maxMegabytes, (mostBytes) => runWithDefaultSignals(() => readStream(file, mostBytes)));
}

/** To its end, or until it has given more than `mostBytes`. */
function readStream(file: string, mostBytes: number): Buffer {
  // A socket cannot be opened again by its name.
  const inherited = fs.statSync(file).isSocket() ? findDescriptor(file) : null;
  const descriptor = inherited ?? fs.openSync(file, 'r');
  const chunk = Buffer.alloc(CHUNK_BYTES);
  const chunks: Buffer[] = [];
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
