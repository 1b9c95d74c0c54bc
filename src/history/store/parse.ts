import { gunzipSync } from 'node:zlib';
import { RECORD_VERSION, type RecordedFailure, type RunRecord, type TestList } from '../../shared/model/history.js';
import { ENTRY_LENGTH } from '../package-entries.js';
import { listIdOf, listPath, recordPath, timeOfRecord } from './folder.js';

// A file may come from anyone who can push, so nothing in it is taken on trust. The checks are written out because a
// run with a flake reads thousands of records, and valibot took longer than reading them did.

/** `newer` is a format that a later release wrote. */
export type Unreadable = 'damaged' | 'newer';

type Unchecked<Value> = { [Key in keyof Value]?: unknown };

export const MOST_FILE_BYTES = 8 * 2 ** 20;
const MOST_LIST_BYTES = 64 * 2 ** 20;
const MOST_SECONDS = 1e9;

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isEntries = (value: unknown): boolean => isText(value) && value.length % ENTRY_LENGTH === 0;
/** Blame hands these to git. */
const isSha = (value: unknown): boolean => isText(value) && /^[\da-f]{4,64}$/.test(value);

export function parseRecord(file: string, content: Buffer): RunRecord | Unreadable {
  const record = parse<RunRecord>(() => JSON.parse(content.toString()), isRecord);
  if (typeof record === 'string') return record;
  return recordPath(record.id) === file && timeOfRecord(file) === record.startedAt ? record : 'damaged';
}

export function parseList(file: string, content: Buffer): TestList | Unreadable {
  const list = parse<TestList>(
    () => JSON.parse(gunzipSync(content, { maxOutputLength: MOST_LIST_BYTES }).toString()),
    ({ package: name, tests }) => isText(name) && (tests === null || isTexts(tests)),
  );
  return typeof list === 'string' || listPath(listIdOf(list)) === file ? list : 'damaged';
}

function parse<Value>(read: () => unknown, isWhole: (value: Unchecked<Value>) => boolean): Value | Unreadable {
  try {
    const value = read() as { version?: unknown } & Unchecked<Value>;
    if (typeof value.version === 'number' && value.version > RECORD_VERSION) return 'newer';
    return value.version === RECORD_VERSION && isWhole(value) ? (value as Value) : 'damaged';
  } catch {
    return 'damaged';
  }
}

function isRecord(record: Unchecked<RunRecord>): boolean {
  const { id, commit, onDefaultBranch, label = '', mergedFrom = [], outage = false, failures, packages } = record;
  const { committed = false, cached = '' } = record;
  return (
    isText(id) &&
    (commit === null || isSha(commit)) &&
    typeof onDefaultBranch === 'boolean' &&
    isText(label) &&
    Array.isArray(mergedFrom) &&
    mergedFrom.every(Number.isFinite) &&
    typeof outage === 'boolean' &&
    Array.isArray(failures) &&
    failures.every(isFailure) &&
    typeof committed === 'boolean' &&
    isEntries(packages) &&
    isEntries(cached)
  );
}

/** A later release may have more verdicts, so any text will do for one. */
function isFailure(failure: Unchecked<RecordedFailure>): boolean {
  const { test, dir = '', verdict, flaked, quarantined = false, timeLost, cause = '', owners = [] } = failure;
  const since = failure.since as { sha?: unknown; subject?: unknown } | undefined;
  return (
    isTexts([failure.package, test, dir, verdict, cause]) &&
    typeof flaked === 'boolean' &&
    typeof quarantined === 'boolean' &&
    typeof timeLost === 'number' &&
    timeLost >= 0 &&
    timeLost <= MOST_SECONDS &&
    isTexts(owners) &&
    (since === undefined || (isSha(since.sha) && isText(since.subject)))
  );
}
