import fs from 'node:fs';
import path from 'node:path';
import { DAY_MS, type History, type RunRecord, type TestList } from '../../shared/model/history.js';
import { displayPath, tryStat } from '../../shared/system/files.js';
import { groupBy, lazy } from '../../shared/util/collections.js';
import { errorCode } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';
import { withoutRepeats } from '../merges.js';
import { listIdsIn } from '../package-entries.js';
import {
  listHistoryFiles,
  idOfList,
  isCurrent,
  isRecordOrList,
  LIST_PATH_START_LENGTH,
  listExpired,
  listPathStart,
  LISTS,
  RECORDS,
  removeFile,
  timeOfRecord,
} from './folder.js';
import { MOST_FILE_BYTES, parseList, parseRecord, type Unreadable } from './parse.js';

/** Never throws: a folder that is missing has no records, and what cannot be read is left out with a warning. */
export function readHistory(dir: string, warn: (text: string) => void, now: number = Date.now()): History {
  const { records, skipped } = readRecords(dir, now);
  warnOfSkipped(skipped, (file) => displayPath(path.join(dir, file)), warn);
  const listsOf = listReader(dir, warn);
  return { records: withoutRepeats(records, listsOf), listsOf };
}

/** Those that count at that time, or all of them. */
export function readRecords(
  dir: string,
  now: number | 'all',
): { records: RunRecord[]; skipped: Map<string, Unreadable> } {
  const records: RunRecord[] = [];
  const skipped = new Map<string, Unreadable>();
  for (const file of listHistoryFiles(dir, RECORDS).sort()) {
    const time = timeOfRecord(file);
    const content = time !== null && (now === 'all' || isCurrent(time, now)) ? readFile(dir, file) : null;
    const record = content && parseRecord(file, content);
    if (typeof record === 'string') skipped.set(file, record);
    else if (record) records.push(record);
  }
  return { records, skipped };
}

export function warnOfSkipped(
  skipped: ReadonlyMap<string, Unreadable>,
  shown: (file: string) => string,
  warn: (text: string) => void,
): void {
  for (const [why, files] of groupBy(skipped.keys(), (file) => skipped.get(file))) {
    const example = `${files.length > 1 ? ', such as' : ':'} ${shown(files[0] ?? '')}`;
    warn(
      why === 'newer'
        ? `skipped ${count(files.length, 'history record')} that only a later gotriage can read`
        : `skipped ${count(files.length, 'damaged history record')}${example}`,
    );
  }
}

/** Null if another process has just removed it. It is cut at the limit, and a pipe or a device is empty. */
export function readFile(dir: string, file: string): Buffer | null {
  try {
    const descriptor = fs.openSync(`${dir}/${file}`, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const content = Buffer.allocUnsafe(Math.min(fs.fstatSync(descriptor).size, MOST_FILE_BYTES));
      return content.subarray(0, fs.readSync(descriptor, content));
    } finally {
      fs.closeSync(descriptor);
    }
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? null : Buffer.alloc(0);
  }
}

function listReader(dir: string, warn: (text: string) => void): History['listsOf'] {
  const filesByStart = lazy(() =>
    groupBy(listHistoryFiles(dir, LISTS), (file) => file.slice(0, LIST_PATH_START_LENGTH)),
  );
  const warnOnce = lazy(() =>
    warn(`skipped a damaged list of tests in ${displayPath(dir)}, so some passes go uncounted until it runs again`),
  );
  const known = new Map<string, Map<string, TestList>>();
  return (importPath) => {
    const earlier = known.get(importPath);
    if (earlier) return earlier;
    const lists = new Map<string, TestList>();
    for (const file of filesByStart().get(listPathStart(importPath)) ?? []) {
      const id = idOfList(file);
      if (id === null) continue;
      const content = readFile(dir, file);
      const list = content && parseList(file, content);
      if (typeof list === 'object' && list?.package === importPath) lists.set(id, list);
      if (list !== 'damaged') continue;
      // The next run of those tests, or the next pull, writes it afresh.
      if (content?.length) removeFile(dir, file);
      warnOnce();
    }
    known.set(importPath, lists);
    return lists;
  };
}

/** Removes old records, the lists that only they named, and the drafts of writers that were killed. */
export function pruneIfDue(dir: string, now: number): void {
  const expired = listExpired(listHistoryFiles(dir, RECORDS), now);
  if (expired.length === 0) return;
  for (const file of expired) removeFile(dir, file);
  const files = [...listHistoryFiles(dir, RECORDS), ...listHistoryFiles(dir, LISTS)];
  const { records, skipped } = readRecords(dir, 'all');
  // What a later release's records name cannot be told.
  const named = [...skipped.values()].includes('newer') ? null : listsNamedBy(records);
  for (const file of files) {
    const id = idOfList(file);
    const drafted = /^(.*)\.\d+\.tmp$/.exec(file)?.[1] ?? '';
    const isUnused = id ? named?.has(id) === false : isRecordOrList(drafted);
    // A newer one may belong to a run that is being recorded just now.
    if (isUnused && (tryStat(path.join(dir, file))?.mtimeMs ?? now) < now - DAY_MS) removeFile(dir, file);
  }
}

export function listsNamedBy(records: Iterable<RunRecord>): Set<string> {
  const ids = new Set<string>();
  for (const { packages, cached = '' } of records) for (const id of listIdsIn(packages + cached)) ids.add(id);
  return ids;
}
