import type { Run } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import type { HardFailure } from '../shared/model/results.js';
import { isHardVerdict } from '../shared/model/verdict.js';
import { clip } from '../shared/util/bounded-log.js';
import { ancestorsOf } from '../shared/util/test-name.js';
import { shorten } from '../shared/util/text.js';
import { failureToShow } from './complaints.js';
import type { Failure } from './failure/complaint.js';
import { byWeight, causeId, causeOf, excerptOf, locationOf } from './failure/describe.js';
import { compileErrorIn, readHardFailure } from './failure/hard.js';
import type { Judgement } from './judgement.js';
import { ownFailures, wholeTextOf } from './observe.js';
import { narrowedRun, partsOf } from './specs.js';

export type Description = Pick<Finding, 'location' | 'excerpt' | 'cause'>;

/** The complaints that a judgement is about: those of its spec, if it has one. Null if none can be told. */
export function failureOf(judgement: Judgement, roots: readonly string[]): Failure | null {
  const { test, origin, spec, verdict, output, shownRun = origin } = judgement;
  if (!origin || !shownRun || verdict === 'build') return null;
  if (isHardVerdict(verdict) && output !== undefined) {
    return readHardFailure({ verdict, test, output }, { roots, lines: origin.result.lines ?? {} });
  }
  return test === null ? null : failureToShow(narrowedRun(shownRun, { test, origin, spec }, roots), test, roots);
}

/** What a finding shows of its failure on both sides, each text within `limit`. */
export function textsOf(
  judgement: Judgement,
  failure: Failure | null,
  { roots, limit, fileOf }: { roots: readonly string[]; limit: number; fileOf: (path: string) => string | null },
): Description & Pick<Finding, 'output' | 'baseOutput' | 'baseExcerpt'> {
  const { test, origin, verdict, baseRun, shownRun = origin } = judgement;
  const textIn = (run?: Run | null): string | undefined => (run && test ? wholeTextOf(run, test) : undefined);
  const output = judgement.output ?? textIn(shownRun) ?? '';
  const baseOutput = judgement.baseOutput ?? textIn(baseRun);
  const { excerpt, ...place } =
    (verdict === 'build' ? describeBuild(output, fileOf) : failure && describeFailure(failure, test)) ?? {};
  const atBase = baseRun && failureOf({ ...judgement, shownRun: baseRun }, roots);
  const baseExcerpt = atBase && describeFailure(atBase, test).excerpt;
  return {
    output: clip(output, limit),
    ...(baseOutput !== undefined && { baseOutput: clip(baseOutput, limit) }),
    ...place,
    ...(excerpt && { excerpt: shorten(excerpt, limit) }),
    ...(baseExcerpt && { baseExcerpt: shorten(baseExcerpt, limit) }),
  };
}

export function describeFailure(failure: Failure, test: string | null): Description {
  const sorted = { ...failure, complaints: byWeight(failure.complaints) };
  const location = locationOf(sorted);
  const excerpt = excerptOf(sorted);
  const cause = causeOf(sorted, test);
  return { ...(location && { location }), ...(excerpt && { excerpt }), ...(cause && { cause }) };
}

/** `fileOf` finds the file of the repository that the compiler means by a path. */
export function describeBuild(output: string, fileOf: (path: string) => string | null): Description {
  const error = compileErrorIn(output);
  if (!error) return output.trim() === '' ? {} : { cause: causeId(output.replace(/^(?:# |FAIL\t).*\n/gm, '')) };
  const file = fileOf(error.path);
  return {
    ...(file !== null && { location: { file, line: error.line } }),
    cause: causeId(`${file ?? error.path}:${error.line}: ${error.message}`),
  };
}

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
