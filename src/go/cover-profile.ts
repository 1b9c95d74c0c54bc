import { displayPath, readIfPresent } from '../shared/system/files.js';
import { readInput } from '../shared/system/input.js';
import { UserError } from '../shared/util/errors.js';

/**
 * One profile from those of the first pass and of the head's later runs. A later run only fills in blocks that the
 * first pass missed: adding its counts would count the re-run tests twice.
 */
export function* mergeCoverProfiles(firstPass: string[], later: string[], defaultMode: string): Generator<string> {
  const counts = new Map<string, number>();
  let mode: string | undefined;
  const read = (file: string, combine: (known: number, count: number) => number): void => {
    for (const line of (readIfPresent(file) ?? '').split('\n')) {
      const space = line.lastIndexOf(' ');
      if (line.startsWith('mode: ')) mode ??= line.slice(space + 1);
      else if (space > 0) {
        counts.set(line.slice(0, space), combine(counts.get(line.slice(0, space)) ?? 0, Number(line.slice(space + 1))));
      }
    }
  };
  for (const file of firstPass) read(file, (known, count) => (mode === 'set' ? known || count : known + count));
  for (const file of later) read(file, (known, count) => known || count);
  yield `mode: ${mode ?? defaultMode}\n`;
  for (const [block, count] of counts) yield `${block} ${count}\n`;
}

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
  const [modes, named] = [new Set<string>(), new Set<string>()];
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
