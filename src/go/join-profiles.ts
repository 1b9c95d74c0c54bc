import { displayPath } from '../shared/system/files.js';
import { readInput } from '../shared/system/input.js';
import { UserError } from '../shared/util/errors.js';

export interface JoinedProfile {
  lines: Iterable<string>;
  /** The modes of the profiles that have a block. */
  modes: string[];
}

/** With -coverpkg, Go repeats every block for each package that it tests. Node holds no longer text than this. */
const MAX_PROFILE_MEGABYTES = 500;
const MODE = /^mode: (set|count|atomic)$/;
const BLOCK = /^(.+:\d+\.\d+,\d+\.\d+) (\d+) (\d+)$/;

/** One cover profile from those of separate jobs. Counts add up; if one job only knows what ran, so does the result. */
export function joinProfiles(files: readonly string[]): JoinedProfile {
  const blocks = new Map<string, { statements: string; count: number }>();
  const modes = new Set<string>();
  const named = new Set<string>();
  for (const file of files) {
    let mode: string | undefined;
    for (const [at, text] of readInput(file, MAX_PROFILE_MEGABYTES).split('\n').entries()) {
      const line = text.trim();
      const [, place, statements = '', count] = BLOCK.exec(line) ?? [];
      if (place !== undefined && mode !== undefined) {
        const block = blocks.get(place) ?? { statements, count: 0 };
        if (block.statements !== statements) {
          throw new UserError(
            `${displayPath(file)} is of other code or another Go than the profiles before it: ${place} differs`,
          );
        }
        block.count += Number(count);
        blocks.set(place, block);
        modes.add(mode);
      } else if (line !== '') {
        mode = MODE.exec(line)?.[1];
        if (mode === undefined) {
          throw new UserError(`${displayPath(file)} is not a whole cover profile: see line ${at + 1}`);
        }
        named.add(mode);
      }
    }
    if (mode === undefined) throw new UserError(`${displayPath(file)} is not a whole cover profile: it is empty`);
  }
  // A leg with nothing to test names a mode that it never used.
  const mode = ['set', 'count', 'atomic'].find((name) => (modes.size > 0 ? modes : named).has(name)) ?? 'set';
  function* lines(): Generator<string> {
    yield `mode: ${mode}\n`;
    for (const [place, { statements, count }] of blocks) {
      yield `${place} ${statements} ${mode === 'set' ? Math.min(count, 1) : count}\n`;
    }
  }
  return { lines: lines(), modes: [...modes] };
}
