import type { Run } from '../shared/model/evidence.js';
import { isFirstRun } from './observe.js';

const SEED = /^([^/]+)\/seed#(\d+)$/;

/**
 * Go numbers the seeds of a fuzz test, so adding one renames those after it. Where the source lists them on both
 * sides, this gives each seed at the base the name that its input has on the head.
 */
export function withHeadSeedNames(run: Run, earlier: readonly Run[]): Run {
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
