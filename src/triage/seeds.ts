import type { Run, Seed } from '../shared/model/evidence.js';
import { memoised } from '../shared/util/collections.js';
import { topLevelOf } from '../shared/util/test-name.js';
import { seedIn } from './failure/read.js';
import { isFirstRun, wholeTextOf } from './observe.js';

const seedsIn = memoised((run: Run) => {
  const seeds = new Map<string, Seed>();
  for (const { name, outcome } of run.result.tests) {
    const seed = outcome === 'fail' && !seeds.has(topLevelOf(name)) && seedIn(wholeTextOf(run, name));
    if (seed) seeds.set(topLevelOf(name), seed);
  }
  return seeds;
});

/** The seed under which the last of these functions, or with null any, first failed. Another would test something else. */
export function seedFor(runs: readonly Run[], tests: readonly string[] | null): Seed | undefined {
  for (const seeds of runs.filter(isFirstRun).map(seedsIn)) {
    const [seed] =
      seeds.size === 0 ? [] : (tests?.toReversed() ?? [...seeds.keys()]).flatMap((t) => seeds.get(t) ?? []);
    if (seed) return seed;
  }
  return undefined;
}
