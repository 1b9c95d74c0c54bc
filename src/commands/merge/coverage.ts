import { joinProfiles } from '../../go/join-profiles.js';
import type { Destination } from '../../report/destination.js';
import type { Options } from '../../shared/model/settings.js';
import { displayPath, exists, realPath } from '../../shared/system/files.js';
import { expandGlob } from '../../shared/system/glob.js';
import { writeOutput } from '../../shared/system/output.js';
import { unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { count } from '../../shared/util/text.js';

export function checkCoverageOptions({ coverage, 'coverage-output': output }: Options): void {
  if (coverage !== null && output === null) throw new UserError('--coverage needs --coverage-output=FILE');
  if (coverage === null && output !== null) {
    throw new UserError("--coverage-output needs --coverage=GLOB, which names the legs' profiles");
  }
  if (coverage !== null && output !== null && realPath(coverage) === realPath(output)) {
    throw new UserError('--coverage-output would replace the profile that --coverage names; give it another name');
  }
}

/** Writes the one profile of `merge`, and returns what kept it from doing so. */
export async function writeCoverage(
  isGreen: boolean,
  legs: number,
  destination: Pick<Destination, 'settings' | 'terminal' | 'warn' | 'lifetime'>,
): Promise<string[]> {
  const { settings, terminal, warn } = destination;
  const { coverage: pattern, 'coverage-output': output } = settings.options;
  if (pattern === null || output === null) return [];
  // An earlier result would count everything twice.
  const files = unique(expandGlob(pattern).filter(exists).map(realPath)).filter((file) => file !== realPath(output));
  const found = `--coverage finds ${count(files.length, 'profile')} for ${count(legs, 'report')} at ${displayPath(pattern)}`;
  if (files.length === 0 && legs > 0 && isGreen) return [`${found}; give each leg -coverprofile`];
  try {
    const { lines, modes } = joinProfiles(files);
    await writeOutput(output, lines, destination.lifetime.signal);
    if (files.length < legs) warn(`${found}, so the coverage may be too low`);
    if (modes.length > 1 && modes.includes('set')) {
      warn('some profiles are in set mode, so the counts of the others are lost; give each leg the same -covermode');
    }
    terminal.note(`merged ${count(files.length, 'cover profile')} into ${displayPath(output)}`);
    return [];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}
