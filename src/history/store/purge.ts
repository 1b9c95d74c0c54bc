import * as v from 'valibot';
import type { Clone } from '../../git/command.js';
import { readFiles, type StoredFile } from '../../git/file-ref.js';
import { UserError } from '../../shared/util/errors.js';
import { timeOfRecord } from './folder.js';
import { MOST_FILE_BYTES } from './parse.js';

// Every clone that has pulled holds the records, and would push them to an empty ref again. So a purge leaves a file.

export const PURGE_FILE = 'purged.json';

/** `later` are the purged records that seem to be newer than the purge, since some clock was wrong. */
const purgeSchema = v.object({
  before: v.pipe(v.number(), v.minValue(0), v.maxValue(1e13)),
  later: v.array(v.string()),
});

export type Purge = v.InferOutput<typeof purgeSchema>;

/** This machine's clock may be a year ahead, and would then bar a year of runs. So it reaches only to the newest record. */
export function encodePurge(files: string[], now: number): Buffer {
  const newest = files.reduce((latest, file) => Math.max(latest, timeOfRecord(file) ?? 0), 0);
  const before = newest > 0 ? Math.min(now, newest + 1) : now;
  const purge: Purge = { before, later: files.filter((file) => (timeOfRecord(file) ?? 0) >= before) };
  return Buffer.from(`${JSON.stringify(purge)}\n`);
}

/** Null if the shared history was never purged. */
export async function readPurge(clone: Clone, shared: StoredFile[]): Promise<Purge | null> {
  const files = shared.filter(({ path, bytes }) => path === PURGE_FILE && bytes <= MOST_FILE_BYTES);
  for await (const [, content] of readFiles(clone, files)) {
    try {
      return v.parse(purgeSchema, JSON.parse(content.toString()));
    } catch {
      throw new UserError(`${PURGE_FILE} in the shared history is damaged; gotriage history purge REMOTE replaces it`);
    }
  }
  return null;
}

export function isPurged(file: string, purge: Purge | null): boolean {
  return purge !== null && ((timeOfRecord(file) ?? Infinity) < purge.before || purge.later.includes(file));
}
