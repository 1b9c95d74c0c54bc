import { allFlags, type TestFlags } from '../go/command-line.js';
import { isOn, valueOf } from '../go/flags.js';
import type { PackageResult } from '../shared/model/results.js';

export const HELD_OUTPUT_IGNORED =
  'a process that a test left running holds its output; only -json makes this go test wait and fail for that, so it counts as a pass';

type Flags = Pick<TestFlags, 'args' | 'inherited'>;

/**
 * With no package named, or with -bench, plain `go test` gives the binary its own output, and so never waits for a child
 * that holds it. Under our -json it does, and then fails the package.
 */
export function ignoresHeldOutput(given: Flags): boolean {
  const flags = allFlags(given);
  return !isOn(flags, 'json') && (given.args.packages.length === 0 || Boolean(valueOf(flags, 'bench')));
}

/** The result that the user's own command would have had. */
export function withoutHeldOutput(result: PackageResult, given: Flags): PackageResult {
  const isAll = result.lingered && result.hardFailures.length === 1 && result.hardFailures[0]?.isHeldOutput;
  return isAll && ignoresHeldOutput(given) ? { ...result, outcome: 'pass', hardFailures: [] } : result;
}
