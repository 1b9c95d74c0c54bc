import type { Failure } from './failure/complaint.js';
import { byWeight, causeId, causeOf, excerptOf, locationOf } from './failure/describe.js';
import { compileErrorIn, readHardFailure } from './failure/hard.js';
import type { Run } from '../shared/model/evidence.js';
import type { Finding } from '../shared/model/report.js';
import { isHardVerdict } from '../shared/model/verdict.js';
import { clip } from '../shared/util/bounded-log.js';
import { shorten } from '../shared/util/text.js';
import { failureToShow } from './complaints.js';
import type { Judgement } from './judgement.js';
import { wholeTextOf } from './observe.js';
import { narrowedRun } from './specs.js';

export type Description = Pick<Finding, 'location' | 'excerpt' | 'cause'>;

/** The complaints that a judgement is about: those of its spec, if it has one. Null if none can be told. */
export function failureOf(judgement: Judgement, roots: readonly string[]): Failure | null {
  const { test, origin, spec, verdict, output, shownRun = origin } = judgement;
  if (!origin || !shownRun || verdict === 'build') return null;
  if (isHardVerdict(verdict)) {
    return readHardFailure({ verdict, test, output: output ?? '' }, { roots, lines: origin.result.lines ?? {} });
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
  const [output, baseOutput] = [judgement.output ?? textIn(shownRun) ?? '', judgement.baseOutput ?? textIn(baseRun)];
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
  const [location, excerpt, cause] = [locationOf(sorted), excerptOf(sorted), causeOf(sorted, test)];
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
