import type { History, Known, TestName } from '../../shared/model/history.js';
import type { Options } from '../../shared/model/settings.js';
import { lazy } from '../../shared/util/collections.js';
import { knownOnDefaultBranch } from '../known.js';
import { historyDir } from './folder.js';
import { readHistory } from './read.js';

/** The history as it was before a run. It is read at the first question, and only once. */
export class EarlierRuns {
  /** Null if no history is kept. */
  readonly read: () => History | null;

  constructor(options: Pick<Options, 'history' | 'no-history'>, root: string | null, warn: (text: string) => void) {
    this.read = lazy(() => {
      const dir = historyDir(options, root);
      return dir === null ? null : readHistory(dir, warn);
    });
  }

  /** What the default branch's runs say of a test. */
  lookUp(name: TestName): Known | null {
    const history = this.read();
    return history && knownOnDefaultBranch(history, name);
  }

  /** How often each of these tests ran on the default branch, if it never failed there. */
  countCleanRuns(importPath: string, tests: string[]): Record<string, number> {
    return Object.fromEntries(
      tests.flatMap((test) => {
        const known = this.lookUp({ package: importPath, test });
        return known?.failures === 0 ? [[test, known.runs]] : [];
      }),
    );
  }
}
