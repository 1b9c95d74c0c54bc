import { displayPath } from '../shared/system/files.js';
import { readInput } from '../shared/system/input.js';
import { UserError } from '../shared/util/errors.js';

export interface JoinedProfile {
  lines: Iterable<string>;
  /** The modes of the profiles that have a block. */
  modes: string[];
}

/**
 * The counts of one source file, by "3.23,8.10 2": a block's place and its number of statements. The place alone does
 * not name a block, since //line comments can give two the same one.
 */
type Blocks = Map<string, number>;

interface Profile {
  mode: string;
  sources: Map<string, Blocks>;
}

/** With -coverpkg, Go repeats every block for each package that it tests. Node holds no longer text than this. */
const MAX_PROFILE_MEGABYTES = 500;
const MODE = /^mode: (set|count|atomic)$/;
const BLOCK = /^(.+):(\d+\.\d+,\d+\.\d+ \d+) (\d+)$/;

/** One cover profile from those of separate jobs. Counts add up; if one job only knows what ran, so does the result. */
export function joinProfiles(files: readonly string[]): JoinedProfile {
  const joined = new Map<string, { blocks: Blocks; from: string }>();
  const modes = new Set<string>();
  const named = new Set<string>();
  for (const file of files) {
    for (const { mode, sources } of readProfiles(file)) {
      named.add(mode);
      if (sources.size > 0) modes.add(mode);
      for (const [source, blocks] of sources) {
        const known = joined.get(source) ?? { blocks: new Map<string, number>(), from: file };
        if (isCutDifferently(known.blocks, blocks)) {
          throw new UserError(
            `${displayPath(known.from)} and ${displayPath(file)} cut ${source} into different blocks, so they are of other code or another Go; give --coverage the profiles of one Go version`,
          );
        }
        for (const [block, count] of blocks) addCount(known.blocks, block, count);
        joined.set(source, known);
      }
    }
  }
  // A leg with nothing to test names a mode that it never used.
  const mode = ['set', 'count', 'atomic'].find((name) => (modes.size > 0 ? modes : named).has(name)) ?? 'set';
  function* lines(): Generator<string> {
    yield `mode: ${mode}\n`;
    for (const [source, { blocks }] of joined) {
      for (const [block, count] of blocks) yield `${source}:${block} ${mode === 'set' ? Math.min(count, 1) : count}\n`;
    }
  }
  return { lines: lines(), modes: [...modes] };
}

/** A file may hold several, one after another. */
function readProfiles(file: string): Profile[] {
  const profiles: Profile[] = [];
  for (const [at, text] of readInput(file, MAX_PROFILE_MEGABYTES).split('\n').entries()) {
    const line = text.trim();
    const [, source, block = '', count] = BLOCK.exec(line) ?? [];
    const sources = profiles.at(-1)?.sources;
    if (source !== undefined && sources) {
      const blocks = sources.get(source) ?? new Map<string, number>();
      addCount(blocks, block, Number(count));
      sources.set(source, blocks);
    } else if (line !== '') {
      const mode = MODE.exec(line)?.[1];
      if (!mode) throw new UserError(`${displayPath(file)} is not a whole cover profile: see line ${at + 1}`);
      profiles.push({ mode, sources: new Map() });
    }
  }
  if (profiles.length === 0) throw new UserError(`${displayPath(file)} is not a whole cover profile: it is empty`);
  return profiles;
}

/** Go lists every block of a file, run or not. If each side has one that the other lacks, statements would count twice. */
function isCutDifferently(one: Blocks, other: Blocks): boolean {
  const shared = [...one.keys()].filter((block) => other.has(block)).length;
  return shared < one.size && shared < other.size;
}

function addCount(blocks: Blocks, block: string, count: number): void {
  blocks.set(block, (blocks.get(block) ?? 0) + count);
}
