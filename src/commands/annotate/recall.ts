import type { Memory } from '../../report/destination.js';
import { projectAt } from '../../select/project.js';
import type { Setup } from '../../cli/setup.js';
import { openHistory } from './open.js';
import { withQuarantines } from './quarantines.js';
import { historyTable } from '../history/table.js';

/** The history as it is once this run is recorded, for the standing issue. */
export function recall(setup: Setup): Memory {
  const { root, cwd, settings, startedAt } = setup;
  // The findings have had any warning about the same files.
  const quiet = { ...setup, warn: (): void => {} };
  const history = openHistory(quiet);
  return {
    history: history && {
      tests: historyTable(history, quiet).table.tests,
      ids: new Set(history.records.map(({ id }) => id)),
    },
    withQuarantines: (tests) => withQuarantines(tests, projectAt(root, cwd, settings), startedAt),
  };
}
