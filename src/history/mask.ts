import type { History, RunRecord, TestList, TroubledTest } from '../shared/model/history.js';
import { compareText, memoised, unique } from '../shared/util/collections.js';
import type { Masker } from '../shared/util/mask.js';

// A run masks its report before it is recorded. But release 0.2.0 did not, and --redact may name a variable only later.

export function maskHistory(history: History, masker: Masker): History {
  const maskLists = memoised(
    (lists: ReadonlyMap<string, TestList>) => new Map([...lists].map(([id, list]) => [id, maskList(list, masker)])),
  );
  return {
    records: history.records.map((record) => maskRecord(record, masker)),
    listsOf: (importPath) => maskLists(history.listsOf(importPath)),
  };
}

export function maskRecord(record: RunRecord, masker: Masker): RunRecord {
  const failures = record.failures.map((failure) => maskTest(failure, masker));
  return { ...record, failures, ...(record.label && { label: masker.mask(record.label) }) };
}

/** A failure in a record, or a row of a table. */
export function maskTest<Test extends Pick<TroubledTest, 'test' | 'since' | 'labels'>>(
  row: Test,
  masker: Masker,
): Test {
  const { test, since, labels } = row;
  return {
    ...row,
    test: masker.mask(test),
    ...(since && { since: { ...since, subject: masker.mask(since.subject) } }),
    ...(labels && { labels: labels.map((label) => masker.mask(label)) }),
  };
}

export function maskList(list: TestList, masker: Masker): TestList {
  return { ...list, tests: list.tests && unique(list.tests.map((test) => masker.mask(test))).sort(compareText) };
}
