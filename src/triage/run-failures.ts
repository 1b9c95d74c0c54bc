import type { Failure } from './failure/complaint.js';
import type { Run } from '../shared/model/evidence.js';
import type { HardFailure } from '../shared/model/results.js';
import { ancestorsOf } from '../shared/util/test-name.js';
import { describeBuild, describeFailure, type Description, failureOf } from './describe.js';
import { ownFailures, wholeTextOf } from './observe.js';
import { partsOf } from './specs.js';

/** One thing that went wrong in one process, for commands that count or trace failures and give no verdict. */
export interface RunFailure {
  run: Run;
  test: string | null;
  spec?: string | undefined;
  hard?: HardFailure;
}

export function failuresIn(run: Run, roots: readonly string[]): RunFailure[] {
  const { hardFailures } = run.result;
  const explained = new Set(hardFailures.flatMap(({ test }) => (test ? [test, ...ancestorsOf(test)] : [])));
  return [
    ...[...ownFailures(run.result)]
      .filter((test) => !explained.has(test))
      .flatMap((test) => partsOf(run, test, roots).map((spec) => ({ run, test, spec }))),
    ...hardFailures.map((hard) => ({ run, test: hard.test, hard })),
  ];
}

export function outputOf({ run, test, hard }: RunFailure): string {
  return hard ? hard.output || `${hard.reason}\n` : wholeTextOf(run, test ?? '');
}

/** Null where its text has no known form. */
export function complaintsOf({ run, test, spec, hard }: RunFailure, roots: readonly string[]): Failure | null {
  const verdict = hard?.verdict ?? 'unverified';
  return failureOf({ test, origin: run, spec, verdict, reason: '', ...(hard && { output: hard.output }) }, roots);
}

export function describe(failure: RunFailure, roots: readonly string[]): Description {
  if (failure.hard?.verdict === 'build') return describeBuild(failure.hard.output, () => null);
  const complaints = complaintsOf(failure, roots);
  return complaints ? describeFailure(complaints, failure.test) : {};
}
