import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  commitFiles,
  fetchRef,
  listStoredFiles,
  pushRef,
  readFiles,
  askRemoteTip,
  type StoredFile,
} from '../../git/file-ref.js';
import { GitUnavailable } from '../../git/command.js';
import { DAY_MS, type RunRecord } from '../../shared/model/history.js';
import { tryStat } from '../../shared/system/files.js';
import { UserError } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';
import { idOfList, isCurrent, isExpired, listPath, recordPath, timeOfRecord } from './folder.js';
import { MOST_FILE_BYTES, parseList, parseRecord, type Unreadable } from './parse.js';
import { listsNamedBy, readFile, readRecords, warnOfSkipped } from './read.js';
import { addFile } from './write.js';

export const HISTORY_REF = 'refs/gotriage/history';

export interface Sharing {
  clone: { root: string; signal: AbortSignal };
  remote: string;
  dir: string;
  now: number;
  warn: (text: string) => void;
}

const MOST_TRIES = 12;
const PAUSE_MS = 100;
/** Twenty times what 5,000 runs of a large repository take. */
const MOST_MEGABYTES = 1000;

/** How many records were new here; null if the remote has no history. */
export async function pull({ clone, remote, dir, now, warn }: Sharing): Promise<number | null> {
  const tip = await fetchRef(clone, remote, HISTORY_REF);
  if (tip === null) return null;
  const missing = (await sharedFiles(clone, tip)).filter(({ path: file, bytes }) => {
    const isWanted = idOfList(file) !== null || isCurrent(timeOfRecord(file) ?? 0, now);
    return isWanted && (tryStat(path.join(dir, file))?.size ?? 0) !== bytes;
  });
  const skipped = new Map<string, Unreadable>(
    missing.filter(({ bytes }) => bytes > MOST_FILE_BYTES).map((file) => [file.path, 'damaged']),
  );
  let added = 0;
  // The lists come first.
  for await (const [{ path: file }, content] of readFiles(clone, missing.filter(isSmall).reverse())) {
    const parse = idOfList(file) ? parseList : parseRecord;
    const parsed = parse(file, content);
    if (typeof parsed === 'string') skipped.set(file, parsed);
    else {
      const isDamagedHere = parse(file, readFile(dir, file) ?? content) === 'damaged';
      if (addFile(dir, file, () => content, isDamagedHere) && 'id' in parsed) added++;
    }
  }
  warnOfSkipped(skipped, (file) => `${file} in ${HISTORY_REF}`, warn);
  return added;
}

/** How many records were new there. If someone else pushes first, it starts again from what they pushed. */
export async function push(sharing: Sharing): Promise<number> {
  const { clone, remote, dir, now, warn } = sharing;
  const { records, skipped } = readRecords(dir, now);
  warnOfSkipped(skipped, (file) => path.join(dir, file), warn);
  for (let tries = 1; ; tries++) {
    let tip: string | null | undefined;
    try {
      tip = await fetchRef(clone, remote, HISTORY_REF);
      return await pushOnto(tip, records, sharing);
    } catch (error) {
      if (!(error instanceof GitUnavailable) || tries === MOST_TRIES || clone.signal.aborted) throw error;
      await sleep(PAUSE_MS * tries * (1 + Math.random()));
      // A second try gets past a ref that was locked for a moment.
      const hasMoved = tip !== undefined && (await askRemoteTip(clone, remote, HISTORY_REF)) !== tip;
      if (!hasMoved && tries > 2) throw error;
    }
  }
}

async function pushOnto(tip: string | null, records: RunRecord[], sharing: Sharing): Promise<number> {
  const { clone, remote, dir, now } = sharing;
  const shared = tip ? await sharedFiles(clone, tip) : [];
  const isStale = ({ path: file }: StoredFile): boolean => {
    const time = timeOfRecord(file) ?? now;
    return isExpired(time, now) || time > now + DAY_MS;
  };
  // Only a commit without parents lets the remote forget. Others are cheaper, since they send only what is new.
  const startsAfresh = shared.some(isStale);
  const named = listsNamedBy(records);
  const kept = startsAfresh
    ? await stillNeeded(
        shared.filter((file) => !isStale(file)),
        named,
        sharing,
      )
    : shared;
  const isShared = new Set(kept.map((file) => file.path));
  const fresh = records.map(({ id }) => recordPath(id)).filter((file) => !isShared.has(file));
  if (fresh.length === 0 && !startsAfresh) return 0;
  function* files(): Generator<[string, Buffer | string]> {
    if (startsAfresh) for (const file of kept) yield [file.path, file.blob];
    for (const file of [...fresh, ...[...named].map(listPath).filter((list) => !isShared.has(list))]) {
      const content = readFile(dir, file);
      if (content && (!idOfList(file) || parseList(file, content) !== 'damaged')) yield [file, content];
    }
  }
  const message = `Record ${count(fresh.length, 'test run')}\n`;
  const commit = await commitFiles(clone, HISTORY_REF, { parent: startsAfresh ? null : tip, message, files: files() });
  await pushRef(clone, remote, { ref: HISTORY_REF, commit, expected: tip });
  return fresh.length;
}

/** Without damaged records, and without the lists that no record names. */
async function stillNeeded(files: StoredFile[], named: Set<string>, { clone }: Sharing): Promise<StoredFile[]> {
  const kept: StoredFile[] = [];
  const records: RunRecord[] = [];
  const candidates = files.filter((file) => isSmall(file) && timeOfRecord(file.path) !== null);
  for await (const [file, content] of readFiles(clone, candidates)) {
    const record = parseRecord(file.path, content);
    if (record !== 'damaged') kept.push(file);
    if (typeof record === 'object') records.push(record);
  }
  // What a later release's records name cannot be told.
  const needed = kept.length > records.length ? null : new Set([...named, ...listsNamedBy(records)]);
  const isNeeded = (id: string | null): boolean => id !== null && (needed?.has(id) ?? true);
  return [...kept, ...files.filter((file) => isNeeded(idOfList(file.path)))];
}

async function sharedFiles(clone: Sharing['clone'], tip: string): Promise<StoredFile[]> {
  const files = await listStoredFiles(clone, tip);
  if (files.filter(isSmall).reduce((total, { bytes }) => total + bytes, 0) <= MOST_MEGABYTES * 2 ** 20) return files;
  throw new UserError(`${HISTORY_REF} holds more than the limit of ${MOST_MEGABYTES} MB; delete it on the remote`);
}

function isSmall({ bytes }: StoredFile): boolean {
  return bytes <= MOST_FILE_BYTES;
}
