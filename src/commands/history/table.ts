import { dirOfPackage } from '../../go/module.js';
import { keyOf } from '../../history/known.js';
import { RunCounts } from '../../history/run-counts.js';
import { dayTallies, roundedSeconds, troubledTests } from '../../history/table.js';
import type { DayTally, History, HistoryTable, TestName, TroubledTest } from '../../shared/model/history.js';
import { projectAt } from '../../select/project.js';
import { relativePath } from '../../shared/system/files.js';
import { sum } from '../../shared/util/collections.js';
import { isoTime } from '../../shared/util/text.js';
import type { Setup } from '../../cli/setup.js';
import { VERSION } from '../../cli/version.js';
import { readOwners } from '../annotate/owners.js';
import { quarantineStatuses, withQuarantines } from '../annotate/quarantines.js';

/** The troubled tests, with their owners and quarantines as the checkout has them today. */
export function historyTable(
  history: History,
  setup: Setup,
  pattern: RegExp | null = null,
): { table: HistoryTable; daysOf: (name: TestName) => DayTally[] } {
  const project = projectAt(setup.root, setup.cwd, setup.settings);
  const counts = new RunCounts(history);
  const all = withQuarantines(withOwners(troubledTests(history, counts), setup), project, setup.startedAt);
  const tests = all.filter((row) => pattern?.test(keyOf(row)) ?? true);
  const [first] = history.records;
  const table: HistoryTable = {
    schemaVersion: 1,
    gotriageVersion: VERSION,
    runs: history.records.length,
    outages: history.records.filter(({ outage }) => outage).length,
    from: first ? isoTime(first.startedAt) : null,
    timeLost: roundedSeconds(sum(tests.map(({ timeLost }) => timeLost))),
    tests,
    quarantines: quarantineStatuses(project, all, counts, setup.startedAt),
  };
  return { table, daysOf: (name) => dayTallies(history, counts, name) };
}

function withOwners(tests: TroubledTest[], { root, cwd, warn }: Setup): TroubledTest[] {
  if (root === null) return tests;
  const ownersOf = readOwners(root, warn);
  return tests.map((row) => {
    const dir = row.dir ?? dirOfPackage(root, relativePath(root, cwd), row.package);
    return dir === null ? row : { ...row, dir, owners: ownersOf?.(dir, row.test) ?? row.owners };
  });
}
