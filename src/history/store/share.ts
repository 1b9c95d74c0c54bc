import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  commitFiles,
  countCommits,
  fetchRef,
  listStoredFiles,
  pushRef,
  readFiles,
  askRemoteTip,
  type StoredFile,
} from '../../git/file-ref.js';
import { type Clone, GitUnavailable } from '../../git/command.js';
import type { RunRecord } from '../../shared/model/history.js';
import { tryStat } from '../../shared/system/files.js';
import { UserError } from '../../shared/util/errors.js';
import type { Masker } from '../../shared/util/mask.js';
import { count, isoDate } from '../../shared/util/text.js';
import { markBroken } from './broken.js';
import {
  idOfList,
  isRecordOrList,
  listExpired,
  listHistoryFiles,
  listPath,
  LISTS,
  recordPath,
  RECORDS,
  removeFile,
  timeOfRecord,
} from './folder.js';
import { encodeOutgoing } from './outgoing.js';
import { MOST_FILE_BYTES, parseList, parseRecord, type Unreadable } from './parse.js';
import { encodePurge, isPurged, PURGE_FILE, readPurge } from './purge.js';
import { listsNamedBy, readFile, readRecords, warnOfSkipped } from './read.js';
import { addFile } from './write.js';

export const HISTORY_REF = 'refs/gotriage/history';

export interface Sharing {
  clone: Clone;
  remote: string;
  dir: string;
  now: number;
  masker: Masker;
  warn: (text: string) => void;
}

const MOST_TRIES = 12;
/** Each commit has a tree that names every record, so a fresh pull of a long chain takes the square of its length. */
const MOST_COMMITS = 20;
const PAUSE_MS = 100;
/** Twenty times what 5,000 runs of a large repository take. */
const MOST_MEGABYTES = 1000;

/** How many records were new here; null if the remote has no history. */
export async function pull({ clone, remote, dir, now, warn }: Sharing): Promise<number | null> {
  const tip = await fetchRef(clone, remote, HISTORY_REF);
  if (tip === null) return null;
  const shared = await sharedFiles(clone, tip);
  const expired = new Set(listExpired([...shared.map((file) => file.path), ...listHistoryFiles(dir, RECORDS)], now));
  const lastPurge = await readPurge(clone, shared);
  const missing = shared.filter(({ path: file, bytes }) => {
    const isWanted = isRecordOrList(file) && !expired.has(file) && !isPurged(file, lastPurge);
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
      if (!addFile(dir, file, () => content, isDamagedHere) || !('id' in parsed)) continue;
      markBroken(dir, parsed);
      added++;
    }
  }
  warnOfSkipped(skipped, (file) => `${file} in ${HISTORY_REF}`, warn);
  return added;
}

/** How many records were new there. */
export async function push(sharing: Sharing): Promise<number> {
  const { dir, now, warn } = sharing;
  const { records, skipped } = readRecords(dir, now);
  warnOfSkipped(skipped, (file) => path.join(dir, file), warn);
  return updateRef(sharing, (tip) => pushOnto(tip, records, sharing));
}

/** Deletes every record, there and here, and keeps other clones from pushing theirs again. Returns how many were there. */
export async function purge(sharing: Sharing): Promise<number> {
  const { clone, remote, dir, now } = sharing;
  const removed = await updateRef(sharing, async (tip) => {
    const paths = (tip ? await listStoredFiles(clone, tip) : []).map((file) => file.path);
    const added = new Map([[PURGE_FILE, encodePurge(paths, now)]]);
    const commit = await commitFiles(clone, { from: null, hasParent: false, message: 'Purge\n', removed: [], added });
    await pushRef(clone, remote, { ref: HISTORY_REF, commit, expected: tip });
    return paths.filter((file) => timeOfRecord(file) !== null).length;
  });
  for (const file of [...listHistoryFiles(dir, RECORDS), ...listHistoryFiles(dir, LISTS)]) {
    if (isRecordOrList(file)) removeFile(dir, file);
  }
  return removed;
}

/** If someone else pushes first, it starts again from what they pushed. */
async function updateRef({ clone, remote }: Sharing, update: (tip: string | null) => Promise<number>): Promise<number> {
  for (let tries = 1; ; tries++) {
    let tip: string | null | undefined;
    try {
      tip = await fetchRef(clone, remote, HISTORY_REF);
      return await update(tip);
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
  const { clone, remote, dir, now, masker, warn } = sharing;
  const shared = tip ? await sharedFiles(clone, tip) : [];
  const paths = shared.map((file) => file.path);
  const isShared = new Set(paths);
  const lastPurge = await readPurge(clone, shared);
  const allowed = records.filter(({ id }) => !isPurged(recordPath(id), lastPurge));
  const fresh = allowed.filter(({ id }) => !isShared.has(recordPath(id)));
  const outgoing = encodeOutgoing(dir, fresh, masker);
  // Release 0.2.0 does not know of a purge, and pushes the old records again.
  const expired = new Set([...listExpired(paths, now), ...paths.filter((file) => isPurged(file, lastPurge))]);
  const unneeded = expired.size > 0 ? await addUnneeded(expired, shared, clone) : [];
  const removed = unneeded.filter((file) => !outgoing.has(file));
  // A commit with a parent is cheaper to push, since only what is new is sent.
  const hasParent = tip !== null && removed.length === 0 && (await countCommits(clone, tip)) < MOST_COMMITS;
  if (fresh.length > 0 || (tip !== null && !hasParent)) {
    const added = [...outgoing].filter(([file]) => !isShared.has(file));
    const message = `Record ${count(fresh.length, 'test run')}\n`;
    const commit = await commitFiles(clone, { from: tip, hasParent, message, removed, added });
    await pushRef(clone, remote, { ref: HISTORY_REF, commit, expected: tip });
  }
  if (lastPurge && allowed.length < records.length) {
    warn(
      `left out ${count(records.length - allowed.length, 'run')} from before the purge, which reaches to ${isoDate(lastPurge.before)}`,
    );
  }
  return fresh.length;
}

/** The expired records, with the damaged ones and the lists that no other record names. */
async function addUnneeded(expired: ReadonlySet<string>, shared: StoredFile[], clone: Clone): Promise<string[]> {
  const others = shared.filter(({ path: file }) => timeOfRecord(file) !== null && !expired.has(file));
  const removed = [...expired, ...others.filter((file) => !isSmall(file)).map((file) => file.path)];
  const records: RunRecord[] = [];
  let hasNewer = false;
  for await (const [{ path: file }, content] of readFiles(clone, others.filter(isSmall))) {
    const record = parseRecord(file, content);
    if (record === 'damaged') removed.push(file);
    else if (record === 'newer') hasNewer = true;
    else records.push(record);
  }
  // What a later release's records name cannot be told.
  if (hasNewer) return removed;
  const needed = new Set([...listsNamedBy(records)].map(listPath));
  return [...removed, ...shared.map((file) => file.path).filter((file) => idOfList(file) && !needed.has(file))];
}

async function sharedFiles(clone: Clone, tip: string): Promise<StoredFile[]> {
  const files = await listStoredFiles(clone, tip);
  if (files.filter(isSmall).reduce((total, { bytes }) => total + bytes, 0) <= MOST_MEGABYTES * 2 ** 20) return files;
  throw new UserError(`${HISTORY_REF} holds more than the limit of ${MOST_MEGABYTES} MB; delete it on the remote`);
}

function isSmall({ bytes }: StoredFile): boolean {
  return bytes <= MOST_FILE_BYTES;
}
