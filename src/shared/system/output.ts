import fs from 'node:fs';
import { type Writer, OutputFile, piecesOf } from './output-file.js';
import { descriptorAt } from './output-path.js';
import { OutputStream } from './output-stream.js';

/** For a path that the user gave, which may be a pipe or standard output. It never throws before `commit`. */
export function openWriter(file: string, signal: AbortSignal): Writer {
  return isStream(file) ? new OutputStream(file, descriptorAt(file), signal) : new OutputFile(file);
}

export async function writeOutput(
  file: string,
  content: string | Iterable<string>,
  signal: AbortSignal,
): Promise<void> {
  const output = openWriter(file, signal);
  try {
    for (const piece of piecesOf(content)) {
      output.write(piece);
      const held = output.holdBack();
      if (held) await held;
    }
    await output.commit();
  } finally {
    output.discard();
  }
}

/** It has a reader, and what is written cannot be taken back. */
export function isStream(file: string): boolean {
  if ([1, 2].includes(descriptorAt(file) ?? 0)) return true;
  try {
    const stats = fs.statSync(file);
    return stats.isFIFO() || stats.isSocket();
  } catch {
    return false;
  }
}
