import { type GoFlag, valueOf } from '../go/flags.js';
import { selectedBy } from '../go/run-pattern.js';
import type { PackageResult } from '../shared/model/results.js';
import { count, listOf } from '../shared/util/text.js';

const MOST_NAMED = 3;

/** Has a timeout say which of the binary's `tests` it kept from running: those not started, and those still paused. After a stop they will run. */
export function sayWhatNeverRan(result: PackageResult, tests: string[], flags: GoFlag[]): PackageResult {
  // Plain output does not list what passed.
  if (result.failuresOnly) return result;
  const started = new Set(result.tests.map(({ name }) => name));
  const run = valueOf(flags, 'run') ?? '';
  const skip = valueOf(flags, 'skip');
  const unstarted = tests.filter(
    (name) => !started.has(name) && selectedBy(run, name) && !(skip && selectedBy(skip, name)),
  );
  const names = [...unstarted, ...result.tests.flatMap(({ name, wasWaiting }) => (wasWaiting ? name : []))];
  if (names.length === 0) return result;
  const remark = `${count(names.length, 'test')} never ran: ${listOf(names, MOST_NAMED)}`;
  const hardFailures = result.hardFailures.map((failure) =>
    failure.verdict === 'timeout' && !failure.isStopped
      ? { ...failure, reason: `${failure.reason}; ${remark}` }
      : failure,
  );
  return { ...result, hardFailures };
}
