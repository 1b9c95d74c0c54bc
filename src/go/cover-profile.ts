import { readIfPresent } from '../shared/system/files.js';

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
