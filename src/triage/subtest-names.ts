import type { PackageEvidence, Run } from '../shared/model/evidence.js';
import type { PackageResult, TestResult } from '../shared/model/results.js';
import { groupBy, memoised } from '../shared/util/collections.js';
import { ancestorFinder, isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { withoutNoise, withoutNumbers } from './failure/noise.js';
import { failedFunctions, failedNames, isFirstRun, observe, testIn } from './observe.js';
import { MEANINGS } from './steps.js';

const POSITION = /#\d{2,}$/;
const SEED = /^([^/]+)\/seed#(\d+)$/;

const alignedRuns = memoised<PackageEvidence, Run[]>(() => []);

/** A package's runs, in which a subtest whose name changes from run to run has the one under which it first failed. */
export function alignNames(subject: PackageEvidence): Run[] {
  const aligned = alignedRuns(subject);
  for (const run of subject.runs.slice(aligned.length)) aligned.push(withFirstNames(run, aligned));
  return aligned;
}

/**
 * Go tells subtests of one name apart by position, as "row" and "row#01". In a table that is a map, the broken row has
 * another position on each run, so its first name would pass and clear it. This gives a failure that has moved among
 * such siblings the name under which it first failed.
 */
function withFirstNames(run: Run, earlier: readonly Run[]): Run {
  const { side, purpose } = run.step;
  if (isFirstRun(run) || MEANINGS[purpose].keepsNames) return run;
  // In a table with a steady order, another row at the base is another failure.
  if (side === 'base' && !earlier.some((other) => other.wasRenamed)) return withHeadSeedNames(run, earlier);
  let aligned = run;
  for (const first of earlier.filter(isFirstRun)) {
    for (const names of subtestsByDepth(first)) {
      for (const findSwaps of [findRenumbered, findMoved]) {
        const swaps = findSwaps(names, first, aligned);
        if (swaps.size > 0) aligned = { ...aligned, result: renamed(aligned.result, swaps), wasRenamed: true };
      }
    }
  }
  return aligned;
}

/** Those of the functions that failed, the outermost first, since a new name for one renames all below it. */
const subtestsByDepth = memoised((first: Run): string[][] => {
  const failed = new Set(failedFunctions([first]));
  const names = first.result.tests.flatMap(({ name }) =>
    !isTopLevel(name) && failed.has(topLevelOf(name)) ? name : [],
  );
  return [...groupBy(names, (name) => name.split('/').length)].sort(([a], [b]) => a - b).map(([, level]) => level);
});

/** Pairs each name that is gone with a new one in its place that differs only by numbers, such as a port. */
function findRenumbered(names: string[], first: Run, run: Run): Map<string, string> {
  const swaps = new Map<string, string>();
  // Plain output does not list what passed, so there a name has no place.
  if (first.result.failuresOnly || run.result.failuresOnly) return swaps;
  for (const name of names.filter((one) => !testIn(run, one))) {
    const other = byForm(run).get(formOf(name))?.[placesIn(first).get(name) ?? -1];
    if (other !== undefined && !testIn(first, other)) swaps.set(other, name);
  }
  return swaps;
}

const byForm = memoised(({ result }: Run) =>
  groupBy(
    result.tests.map(({ name }) => name),
    formOf,
  ),
);
const placesIn = memoised(
  (run: Run) => new Map([...byForm(run).values()].flatMap((alike) => alike.map((name, at) => [name, at]))),
);

function formOf(name: string): string {
  return topLevelOf(name) + withoutNumbers(name.slice(topLevelOf(name).length).replaceAll('_', ' '));
}

/** Pairs each name that no longer fails with a sibling that now fails in its stead, and with the same text. */
function findMoved(names: string[], first: Run, run: Run): Map<string, string> {
  const passedIn = (where: Run, name: string): boolean => ['pass', 'quiet'].includes(observe(where, name));
  const familyOf = (name: string): string => name.replace(POSITION, '');
  // Numbers are all that tells one row's failure from another's, and only a head that errs towards red may ignore them.
  const comparable = (text: string): string =>
    run.step.side === 'base'
      ? text.replace(/(?<!\S)\S+\.go:\d+: /g, '')
      : withoutNumbers(withoutNoise(text, {})).replace(/(?<!\S)[^\s/]*\/\S*|\s+/g, ' ');
  const failuresIn = (where: Run): TestResult[] => where.result.tests.filter(({ outcome }) => outcome === 'fail');
  const lost = names.filter((name) => observe(first, name) === 'fail' && passedIn(run, name));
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
  const gained = groupBy(candidates, keysIn(run, candidates));
  const keyBefore = keysIn(first, lost);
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

/**
 * Go numbers the seeds of a fuzz test, so adding one renames those after it. Where the source lists them on both
 * sides, this gives each seed at the base the name that its input has on the head.
 */
function withHeadSeedNames(run: Run, earlier: readonly Run[]): Run {
  const onHead = new Map(earlier.filter(isFirstRun).flatMap(inputsIn));
  const numbers = new Map<string, number[]>();
  for (const [name, inputs] of new Map(inputsIn(run))) {
    const left: (string | null)[] = [...(onHead.get(name) ?? inputs)];
    const take = (input: string, at: number): number => {
      const found = left.indexOf(input);
      if (found >= 0) left[found] = null;
      // A seed that the change removes gets a number that the head does not use.
      return found >= 0 ? found : left.length + at;
    };
    numbers.set(name, inputs.map(take));
  }
  if (numbers.size === 0) return run;
  const rename = (name: string): string => {
    const [, fuzzTest = '', number] = SEED.exec(name) ?? [];
    const renumbered = numbers.get(fuzzTest)?.[Number(number)];
    return renumbered === undefined ? name : `${fuzzTest}/seed#${renumbered}`;
  };
  const tests = run.result.tests.map((test) => ({ ...test, name: rename(test.name) }));
  return { ...run, result: { ...run.result, tests } };
}

function inputsIn({ result }: Run): [string, string[]][] {
  return Object.values(result.lines ?? {}).flatMap(({ fuzz }) => (fuzz ? [[fuzz.name, fuzz.seeds]] : []));
}
