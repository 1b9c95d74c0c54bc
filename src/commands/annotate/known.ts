import type { Setup } from '../../cli/setup.js';
import { knownOnDefaultBranch } from '../../history/known.js';
import type { TestRequest } from '../../run/request.js';
import type { History, Known, TestName } from '../../shared/model/history.js';
import type { Lifetime } from '../../shared/system/lifetime.js';
import { openHistory } from './open.js';

/** Each run's reading. Without `packages` it holds them all. */
const readings = new WeakMap<Lifetime, { history: History | null; packages: readonly string[] | undefined }>();

/** The history before this run. It is read for the packages that are asked about first, and at most once more for all. */
export function earlierRuns(setup: Setup, wanted: readonly string[]): History | null {
  const last = readings.get(setup.lifetime);
  if (last && wanted.every((name) => last.packages?.includes(name) ?? true)) return last.history;
  const packages = last ? undefined : wanted;
  const warn = (text: string): void => void (setup.warnings.includes(text) || setup.warn(text));
  const history = openHistory({ ...setup, warn }, packages);
  readings.set(setup.lifetime, { history, packages });
  return history;
}

export function knownOf(setup: Setup, name: TestName): Known | null {
  const history = earlierRuns(setup, [name.package]);
  return history && knownOnDefaultBranch(history, name);
}

/** What --thorough takes from the history. It is read only once a test has failed. */
export function cleanRunsIn(setup: Setup): TestRequest['cleanRunsOf'] {
  return (importPath, tests) =>
    Object.fromEntries(
      tests.flatMap((test) => {
        const known = knownOf(setup, { package: importPath, test });
        return known?.failures === 0 ? [[test, known.runs]] : [];
      }),
    );
}
