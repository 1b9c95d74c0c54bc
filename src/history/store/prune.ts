import path from 'node:path';
import { listIdsIn } from '../package-entries.js';
import { DAY_MS, type RunRecord } from '../../shared/model/history.js';
import { statOf } from '../../shared/system/files.js';
import { filesIn, removeFile } from './folder.js';
import { idOfList, isExpired, LISTS, RECORDS, timeOfRecord } from './names.js';
import { readRecords } from './read.js';

/** Removes old records, the lists that only they named, and the drafts of writers that were killed. */
export function pruneIfDue(dir: string, now: number): void {
  const expired = filesIn(dir, RECORDS).filter((file) => isExpired(timeOfRecord(file) ?? now, now));
  if (expired.length === 0) return;
  for (const file of expired) removeFile(dir, file);
  const files = [...filesIn(dir, RECORDS), ...filesIn(dir, LISTS)];
  const { records, skipped } = readRecords(dir, now);
  // What a later release's records name cannot be told.
  const named = [...skipped.values()].includes('newer') ? null : listsNamedBy(records);
  for (const file of files) {
    const [id, drafted] = [idOfList(file), /^(.*)\.\d+\.tmp$/.exec(file)?.[1] ?? ''];
    const isUnused = id ? named?.has(id) === false : (idOfList(drafted) ?? timeOfRecord(drafted)) !== null;
    // A newer one may belong to a run that is being recorded just now.
    if (isUnused && (statOf(path.join(dir, file))?.mtimeMs ?? now) < now - DAY_MS) removeFile(dir, file);
  }
}

export function listsNamedBy(records: Iterable<RunRecord>): Set<string> {
  const ids = new Set<string>();
  for (const { packages } of records) for (const id of listIdsIn(packages)) ids.add(id);
  return ids;
}
