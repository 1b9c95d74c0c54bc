import { withoutNoise, withoutNumbers } from './failure/noise.js';
import { groupBy } from '../shared/util/collections.js';
import type { Run } from '../shared/model/evidence.js';
import type { PackageResult, TestResult } from '../shared/model/results.js';
import { ancestorFinder } from '../shared/util/test-name.js';
import { withHeadSeedNames } from './fuzz-seeds.js';
import { failedNames, isFirstRun, observe } from './observe.js';
import { MEANINGS } from './purposes.js';

const POSITION = /#\d{2,}$/;

/**
 * Go tells subtests of one name apart by position, as "row" and "row#01". In a table that is a map, the broken row has
 * another position on each run, so its first name would pass and clear it. This gives a failure that has moved among
 * such siblings the name under which it first failed.
 */
export function withFirstNames(run: Run, earlier: readonly Run[]): Run {
  const { side, purpose } = run.step;
  if (isFirstRun(run) || MEANINGS[purpose].keepsNames) return run;
  // In a table with a steady order, another row at the base is another failure.
  if (side === 'base' && !earlier.some((other) => other.wasRenamed)) return withHeadSeedNames(run, earlier);
  let aligned = run;
  for (const first of earlier.filter(isFirstRun)) {
    const failed = failedNames(first.result);
    if (![...failed, ...failedNames(run.result)].some((name) => name.includes('#'))) continue;
    for (const [, names] of [...groupBy(failed, (name) => name.split('/').length)].sort(([a], [b]) => a - b)) {
      const swaps = swapsFor(names, first, aligned);
      if (swaps.size > 0) aligned = { ...aligned, result: renamed(aligned.result, swaps), wasRenamed: true };
    }
  }
  return aligned;
}

/** Pairs each name that no longer fails with a sibling that now fails in its stead, and with the same text. */
function swapsFor(names: string[], first: Run, run: Run): Map<string, string> {
  const passedIn = (where: Run, name: string): boolean => ['pass', 'quiet'].includes(observe(where, name));
  const familyOf = (name: string): string => name.replace(POSITION, '');
  // Numbers are all that tells one row's failure from another's, and only a head that errs towards red may ignore them.
  const comparable = (text: string): string =>
    run.step.side === 'base'
      ? text.replace(/(?<!\S)\S+\.go:\d+: /g, '')
      : withoutNumbers(withoutNoise(text, {})).replace(/(?<!\S)[^\s/]*\/\S*|\s+/g, ' ');
  const failuresIn = (where: Run): TestResult[] => where.result.tests.filter(({ outcome }) => outcome === 'fail');
  const lost = names.filter((name) => passedIn(run, name));
  if (lost.length === 0) return new Map();
  const families = new Set(lost.map(familyOf));
  const candidates = failedNames(run.result).filter((name) => families.has(familyOf(name)) && passedIn(first, name));
  // Siblings' names have one depth, so no failure lies below two of them.
  const keysIn = (where: Run, siblings: string[]): ((name: string) => string) => {
    const own = new Set(siblings);
    const above = ancestorFinder(own);
    const failures = groupBy(failuresIn(where), ({ name }) => (own.has(name) ? name : above(name)));
    return (name) =>
      `${familyOf(name)}\n${comparable((failures.get(name) ?? []).map(({ output }) => output).join(''))}`;
  };
  const [gained, keyBefore] = [groupBy(candidates, keysIn(run, candidates)), keysIn(first, lost)];
  const swaps = new Map<string, string>();
  for (const name of gained.size > 0 ? lost : []) {
    const moved = gained.get(keyBefore(name))?.shift();
    if (moved !== undefined) swaps.set(moved, name).set(name, moved);
  }
  return swaps;
}

function renamed(result: PackageResult, swaps: Map<string, string>): PackageResult {
  const above = ancestorFinder(swaps);
  const rename = (name: string): string => {
    const swapped = swaps.has(name) ? name : above(name);
    return swapped === undefined ? name : swaps.get(swapped) + name.slice(swapped.length);
  };
  return { ...result, tests: result.tests.map((test) => ({ ...test, name: rename(test.name) })) };
}
