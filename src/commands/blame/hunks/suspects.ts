import type { Repository } from '../../../git/repository.js';
import type { Location } from '../../../shared/model/results.js';
import { groupBy } from '../../../shared/util/collections.js';
import { dirOf } from '../../../shared/util/posix-path.js';
import { describe, outputOf, type RunFailure } from '../../../triage/describe.js';
import { Suspects } from '../../../triage/suspects.js';
import { readGoFiles } from '../../test/suspects.js';
import type { CommitRunner } from '../commit-runner.js';
import { decode, describePart, type Part } from './parts.js';

const MOST_PARTS = 2000;

/** A test run's guess, for any commit. The files that it does not change are read from the checkout, which is near enough. */
export function guessSuspects(
  reaching: readonly Part[],
  failure: RunFailure,
  dir: string,
  { repository, runner }: { repository: Repository; runner: CommitRunner },
): Location[] {
  const parts = reaching.slice(0, MOST_PARTS);
  const byFile = groupBy(parts, ({ file }) => file);
  const sources = readGoFiles(repository.root, [...byFile.keys()], [dir]);
  for (const [file, [part]] of byFile) {
    const lines = part?.change.after?.lines;
    if (lines && sources.has(file)) sources.set(file, decode(lines));
  }
  const suspected = { ...describe(failure, runner.roots), test: failure.test, output: outputOf(failure) };
  return new Suspects(parts.map(describePart), sources).rank(suspected, dir, (file) => Number(dirOf(file) !== dir));
}
