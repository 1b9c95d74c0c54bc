import type { History, RecordedFailure, RunRecord } from '../shared/model/history.js';
import { groupBy, unique } from '../shared/util/collections.js';
import { entriesIn, findEntry } from './package-entries.js';

/** Counts each report once, though it was recorded alone and merged, or merged again after another leg was re-run. */
export function withoutRepeats(records: RunRecord[], listsOf: History['listsOf']): RunRecord[] {
  const latestMergeOf = new Map<string, RunRecord>();
  // Two merges start together if they share their first report.
  const inOrder = records.toSorted(
    (a, b) => a.startedAt - b.startedAt || (a.mergedFrom?.at(-1) ?? 0) - (b.mergedFrom?.at(-1) ?? 0),
  );
  const counted = inOrder.map((record) => {
    if (!record.mergedFrom) return record;
    const parts = record.mergedFrom.map((at) => `${record.commit} ${at}`);
    const earlier = unique(parts.flatMap((part) => latestMergeOf.get(part) ?? []));
    for (const part of parts) latestMergeOf.set(part, record);
    return earlier.reduce((rest, other) => without(rest, other, listsOf), record);
  });
  if (latestMergeOf.size === 0) return counted;
  return counted.filter(
    ({ commit, startedAt, mergedFrom }) => mergedFrom ?? !latestMergeOf.has(`${commit} ${startedAt}`),
  );
}

/**
 * A record does not say which leg ran a package, so one with the same tests, time and failures is taken for the same
 * run. That can lose a pass, but no failure that took another time.
 */
function without(record: RunRecord, earlier: RunRecord, listsOf: History['listsOf']): RunRecord {
  const now = failuresByPackage(record);
  const before = failuresByPackage(earlier);
  const known = new Set(entriesIn(earlier.packages));
  const entryOf = (name: string): string => findEntry(record.packages, listsOf(name))?.text ?? '';
  const ranAgain = new Set(
    [...now.keys(), ...before.keys()].filter((name) => now.get(name) !== before.get(name) || !known.has(entryOf(name))),
  );
  for (const name of ranAgain) known.delete(entryOf(name));
  return {
    ...record,
    failures: record.failures.filter((failure) => ranAgain.has(failure.package)),
    packages: entriesIn(record.packages)
      .filter((entry) => !known.has(entry))
      .join(''),
  };
}

function failuresByPackage({ failures }: RunRecord): Map<string, string> {
  const textOf = ({ test, verdict, timeLost }: RecordedFailure): string => `${test} ${verdict} ${timeLost}`;
  return new Map([...groupBy(failures, (one) => one.package)].map(([name, own]) => [name, own.map(textOf).join()]));
}
