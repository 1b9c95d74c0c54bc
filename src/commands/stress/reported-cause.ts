import { seedIn } from '../../triage/failure/read.js';
import type { TestedPackage } from '../../go/packages.js';
import { asStressCommand } from '../../triage/wording.js';
import type { StressCause } from './types.js';
import type { Cause } from './causes.js';
import { outputOf } from '../../triage/run-failures.js';
import { runsToSee } from '../../shared/util/statistics.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { commandFor } from '../../run/finding-context.js';

/** `runs` is how many there were in all. */
export function reportedCause(cause: Cause, runs: number, packages: TestedPackage[]): StressCause {
  const { first, location, tests, count, seeds } = cause;
  const { package: name, shuffleSeed } = first.run.result;
  const [tested, output] = [packages.find(({ importPath }) => importPath === name), outputOf(first)];
  // An order is that of all the tests, and a race or a timeout may need the others too.
  const isAlone = shuffleSeed === null && (!first.hard || first.hard.isTestPanic);
  const functions = isAlone && first.test !== null ? [topLevelOf(first.test)] : null;
  const shuffled = tested && { ...tested, testFlags: { ...tested.testFlags, seed: shuffleSeed } };
  const command = shuffled ? commandFor(shuffled, functions, seedIn(output) ?? undefined) : '';
  // A flake that needs a fresh process does not come back under -count.
  const isChance = shuffleSeed === null && count < runs;
  return {
    package: name,
    test: first.test,
    tests: [...tests],
    count,
    output,
    ...(location && { location }),
    seeds,
    reproduce: (isChance && asStressCommand(command, runsToSee(count / runs))) || command,
  };
}
