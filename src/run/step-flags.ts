import fs from 'node:fs';
import path from 'node:path';
import type { TestedPackage } from '../go/packages.js';
import { testSourcesHold } from '../go/test-functions.js';
import type { Seed } from '../shared/model/evidence.js';
import type { PackageLocation } from './revision.js';
import { causeOf, listFolder, realPath, tryStat } from '../shared/system/files.js';
import { CLOCK_SLACK_MS } from '../shared/system/walk.js';
import { UserError } from '../shared/util/errors.js';

const OUTPUT_FOLDER = /out(?:put)?|report|cover|result|artifact|profile|log/i;

/** The flag that repeats a seed, unless the binary that runs in `dir` would refuse it. */
export function seedFlags(seed: Seed | undefined, dir: string, headDir: string | null): string[] {
  if (!seed) return [];
  // A library that the head's tests do not name comes in through a helper, as it may at the base.
  const isDeclared =
    testSourcesHold(dir, seed.declaredBy) || !(seed.isOptional || testSourcesHold(headDir ?? dir, seed.declaredBy));
  return isDeclared ? [`${seed.flag}=${seed.value}`] : [];
}

export function withBinaryWords(location: PackageLocation, binary: string[]): PackageLocation {
  const { testFlags } = location;
  return { ...location, testFlags: { ...testFlags, args: { ...testFlags.args, binary } } };
}

/**
 * Points the paths in a suite's own flags that the first pass wrote to, such as a report, into `outputDir`. Coverage
 * folders go there too, unless the run is of the user's code.
 */
export function withOwnOutputs(
  location: PackageLocation,
  tested: TestedPackage,
  { outputDir, isHead }: { outputDir: string; isHead: boolean },
): PackageLocation {
  const newFolder = (): string => fs.mkdtempSync(path.join(outputDir, 'output'));
  const isNew = (file: string): boolean => (tryStat(file)?.mtimeMs ?? 0) >= tested.startedAt - CLOCK_SLACK_MS;
  const redirect = (given: string, flag: string): string | null => {
    if (/^--?test\.gocoverdir$/.test(flag)) return isHead ? given : newFolder();
    // In a worktree a relative path is the worktree's own.
    if (given === '' || !(path.isAbsolute(given) || location.dir === tested.dir)) return null;
    const file = realPath(path.resolve(location.dir, given));
    const stats = tryStat(file);
    if (stats?.isDirectory() && OUTPUT_FOLDER.test(flag)) {
      return listFolder(file).some((name) => isNew(path.join(file, name))) ? newFolder() : null;
    }
    if (!stats?.isFile() || !isNew(file)) return null;
    // The suite may read it too.
    const copy = path.join(newFolder(), path.basename(file));
    try {
      fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
    } catch (error) {
      throw new UserError(`${file}, which a flag names, cannot be copied: ${causeOf(error)}`);
    }
    return copy;
  };
  const binary = location.testFlags.args.binary.map((word, at, words) => {
    const [, flag = words[at - 1] ?? '', value = word] = /^(-[^=]+)=(.*)$/s.exec(word) ?? [];
    if (value.startsWith('-')) return word;
    // As in "pretty,junit:report.xml".
    const moved = redirect(value, flag) ?? value.replace(/(?<=[:,])[^:,]+/g, (part) => redirect(part, flag) ?? part);
    return word.slice(0, word.length - value.length) + moved;
  });
  const env = location.env.GOCOVERDIR && !isHead ? { ...location.env, GOCOVERDIR: newFolder() } : location.env;
  return { ...withBinaryWords(location, binary), env };
}
