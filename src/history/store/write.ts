import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { observationsOf, type TimedList } from '../observations.js';
import { type PackageEntry, packEntries } from '../package-entries.js';
import { RECORD_VERSION, type RunRecord, type TestList } from '../../shared/model/history.js';
import type { Report } from '../../shared/model/report.js';
import { digest } from '../../shared/system/digest.js';
import { tryStat } from '../../shared/system/files.js';
import { writeFileAtomically } from '../../shared/system/output-file.js';
import { compareText } from '../../shared/util/collections.js';
import { markBroken } from './broken.js';
import { listIdOf, listPath, recordPath } from './folder.js';

/** A record, and the test lists that it names. */
export interface Recording {
  record: RunRecord;
  lists: Map<string, TestList>;
}

/**
 * Null if the run has nothing to tell: it was interrupted, or no test passed or failed. `isCommitted` is whether it
 * tested its commit with no edit on top; null if that is not known.
 */
export function recordingOf(report: Report, isCommitted: boolean | null = null): Recording | null {
  const { outage, failures, packages, cached } = observationsOf(report, isCommitted === false);
  if (report.interrupted || (packages.length + cached.length === 0 && !outage)) return null;
  const lists = new Map<string, TestList>();
  const toEntry = ({ seconds, ...list }: TimedList): PackageEntry => {
    const id = listIdOf(list);
    lists.set(id, list);
    return { list: id, seconds };
  };
  const { label, mergedFrom, onDefaultBranch = false } = report;
  const commit = /^[\da-f]{4,64}$/.exec(report.head?.sha ?? '')?.[0] ?? null;
  const record: RunRecord = {
    version: RECORD_VERSION,
    id: recordIdOf(report),
    startedAt: Math.round(report.startedAt),
    commit,
    onDefaultBranch: onDefaultBranch && commit !== null,
    ...(isCommitted === true && { committed: true }),
    ...(label && { label }),
    ...(mergedFrom && { mergedFrom }),
    ...(outage && { outage }),
    failures,
    packages: packEntries(packages.map(toEntry)),
    ...(cached.length > 0 && { cached: packEntries(cached.map(toEntry)) }),
  };
  return { record, lists };
}

export function recordIdOf({ startedAt, elapsed, head, label, packages }: Report): string {
  const ran = packages.map((entry) => `${entry.package} ${entry.outcome} ${entry.elapsed.toFixed(3)}`);
  return `${Math.round(startedAt)}-${digest(JSON.stringify([elapsed, head?.sha, label, ran.sort(compareText)]))}`;
}

/** False if the run was there already. The lists go first, so that a record never names one that is yet to come. */
export function writeRecording(dir: string, { record, lists }: Recording): boolean {
  for (const [id, list] of lists) addFile(dir, listPath(id), () => encodeList(list));
  const isNew = addFile(dir, recordPath(record.id), () => encodeRecord(record));
  if (isNew) markBroken(dir, record);
  return isNew;
}

export function encodeList(list: TestList): Buffer {
  return gzipSync(JSON.stringify({ version: RECORD_VERSION, ...list }));
}

export function encodeRecord(record: RunRecord): Buffer {
  return Buffer.from(`${JSON.stringify(record)}\n`);
}

/** A file is written once. Only a damaged one is replaced, or an empty one, as a crash of the machine can leave. */
export function addFile(dir: string, file: string, content: () => Buffer, isDamaged: boolean = false): boolean {
  const target = path.join(dir, file);
  if (!isDamaged && tryStat(target)?.size) return false;
  writeFileAtomically(target, content());
  return true;
}
