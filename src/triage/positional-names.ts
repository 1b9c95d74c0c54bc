import { groupBy } from '../model/collections.js';
import type { Run } from '../model/evidence.js';
import type { PackageResult } from '../model/results.js';
import { ancestorsOf } from '../model/test-name.js';
import { failedNames, isPass } from './observe.js';

const POSITION = /#\d{2,}$/;

/**
 * Go tells subtests of one name apart by position, as "row" and "row#01". In a table that is a map, the broken row has
 * another position on each run, so its first name would pass and clear it. This gives a failure that has moved among
 * such siblings the name under which it first failed.
 */
export function withFirstNames(run: Run, earlier: readonly Run[]): Run {
  // An isolating run skips tests by their names, so there the names have to stay.
  if (isPass(run) || run.step.purpose === 'isolate') return run;
  const first = earlier.filter(isPass).flatMap(({ result }) => failedNames(result));
  if (![...first, ...failedNames(run.result)].some((name) => name.includes('#'))) return run;
  const deepest = first.reduce((most, name) => Math.max(most, depthOf(name)), 0);
  let { result } = run;
  for (let depth = 1; depth <= deepest; depth++) result = renamed(result, swapsAt(depth, first, failedNames(result)));
  return { ...run, result };
}

function swapsAt(depth: number, before: string[], now: string[]): Map<string, string> {
  const onlyIn = (names: string[], others: Set<string>): Map<string, string[]> =>
    groupBy(
      names.filter((name) => depthOf(name) === depth && !others.has(name)),
      (name) => name.replace(POSITION, ''),
    );
  const gained = onlyIn(now, new Set(before));
  const swaps = new Map<string, string>();
  for (const [family, lost] of onlyIn(before, new Set(now))) {
    for (const [at, name] of lost.entries()) {
      const moved = gained.get(family)?.[at];
      if (moved !== undefined) swaps.set(moved, name).set(name, moved);
    }
  }
  return swaps;
}

function renamed(result: PackageResult, swaps: Map<string, string>): PackageResult {
  if (swaps.size === 0) return result;
  const rename = (name: string): string => {
    const swapped = [...ancestorsOf(name), name].find((prefix) => swaps.has(prefix));
    return swapped === undefined ? name : swaps.get(swapped) + name.slice(swapped.length);
  };
  return { ...result, tests: result.tests.map((test) => ({ ...test, name: rename(test.name) })) };
}

function depthOf(name: string): number {
  return ancestorsOf(name).length;
}
