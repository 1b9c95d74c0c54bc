import type { GoRegex } from '../../go/regex.js';
import { findPackageDir } from '../../go/module.js';
import type { Project } from '../../select/project.js';
import type { DayTally, History, HistoryTable, TestName, TroubledTest } from '../../shared/model/history.js';
import type { Options } from '../../shared/model/settings.js';
import { relativePath } from '../../shared/system/files.js';
import { sum } from '../../shared/util/collections.js';
import type { Masker } from '../../shared/util/mask.js';
import { isoTime } from '../../shared/util/text.js';
import type { HistoryOnIssue } from '../issue-table.js';
import { keyOf } from '../known.js';
import { maskHistory, maskTest } from '../mask.js';
import { RunCounts } from '../run-counts.js';
import { EarlierRuns } from '../store/earlier-runs.js';
import { dayTallies, roundedSeconds, troubledTests } from '../table.js';
import { readOwners } from './owners.js';
import { markQuarantines, quarantineStatuses } from './quarantines.js';

/** What the history adds to one run's report on the standing issue. */
export interface HistoryForIssue {
  history: HistoryOnIssue | null;
  markQuarantines(tests: TroubledTest[]): TroubledTest[];
  maskSecrets(test: TroubledTest): TroubledTest;
}

export interface TableSources {
  project: Project;
  cwd: string;
  now: number;
  gotriageVersion: string;
  warn: (text: string) => void;
}

/** The troubled tests, with their owners and quarantines as the checkout has them today. */
export function buildHistoryTable(
  history: History,
  sources: TableSources,
  pattern: GoRegex | null = null,
): { table: HistoryTable; daysOf: (name: TestName) => DayTally[] } {
  const { project, now, gotriageVersion } = sources;
  const counts = new RunCounts(history);
  const all = markQuarantines(addOwners(troubledTests(history, counts), sources), project, now);
  const tests = all.filter((row) => pattern?.test(keyOf(row)) ?? true);
  // A record of nothing but cached passes is no run.
  const runs = history.records.filter(({ packages, outage, cached }) => packages !== '' || outage === true || !cached);
  const [first] = runs;
  const table: HistoryTable = {
    schemaVersion: 1,
    gotriageVersion,
    runs: runs.length,
    outages: runs.filter(({ outage }) => outage).length,
    from: first ? isoTime(first.startedAt) : null,
    timeLost: roundedSeconds(sum(tests.map(({ timeLost }) => timeLost))),
    tests,
    quarantines: quarantineStatuses(project, all, counts, now),
  };
  return { table, daysOf: (name) => dayTallies(history, counts, name) };
}

/** The history as it is once a run is recorded, for the standing issue. */
export function readHistoryForIssue(
  options: Pick<Options, 'history' | 'no-history'>,
  given: Omit<TableSources, 'warn'>,
  masker: Masker,
): HistoryForIssue {
  const { project, now } = given;
  // The findings have had any warning about the same files.
  const sources = { ...given, warn: (): void => {} };
  const history = new EarlierRuns(options, project.isRepository ? project.top : null, sources.warn).read();
  return {
    history: history && {
      tests: buildHistoryTable(maskHistory(history, masker), sources).table.tests,
      ids: new Set(history.records.map(({ id }) => id)),
    },
    markQuarantines: (tests) => markQuarantines(tests, project, now),
    maskSecrets: (test) => maskTest(test, masker),
  };
}

function addOwners(tests: TroubledTest[], { project, cwd, warn }: TableSources): TroubledTest[] {
  if (!project.isRepository) return tests;
  const root = project.top;
  const ownersOf = readOwners(root, warn);
  return tests.map((row) => {
    const dir = row.dir ?? findPackageDir(root, relativePath(root, cwd), row.package);
    return dir === null ? row : { ...row, dir, owners: ownersOf?.(dir, row.test) ?? row.owners };
  });
}
