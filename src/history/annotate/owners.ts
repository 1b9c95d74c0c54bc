import path from 'node:path';
import { testFileFinder } from '../../go/source/test-files.js';
import { listTestFiles } from '../../go/test-files.js';
import { exists, pathInside, readIfPresent, readText } from '../../shared/system/files.js';
import { remembered } from '../../shared/util/collections.js';
import { messageOf } from '../../shared/util/errors.js';
import { joinPath } from '../../shared/util/posix-path.js';
import { codeOwners } from '../codeowners.js';

/** Takes a package's directory in the repository. A null test stands for the package. */
export type OwnersOf = (dir: string, test: string | null) => string[];

const PLACES = { github: ['.github', '.', 'docs', '.gitlab'], gitlab: ['.', 'docs', '.gitlab', '.github'] };
/** GitHub ignores a larger file. */
const MAX_MEGABYTES = 3;

/** The owners of the file that declares a test or a suite's method; null if there is no CODEOWNERS. */
export function readOwners(root: string | null, warn: (text: string) => void): OwnersOf | null {
  const host = process.env.GITLAB_CI ? 'gitlab' : 'github';
  const place = root && PLACES[host].find((dir) => exists(path.join(root, dir, 'CODEOWNERS')));
  if (!root || !place) return null;
  try {
    const text = readText(path.join(root, place, 'CODEOWNERS'), MAX_MEGABYTES);
    const ownersOf = codeOwners(
      text,
      place === '.github' ? 'github' : place === '.gitlab' || host === 'gitlab' ? 'gitlab' : null,
    );
    const packages = new Map<string, (test: string | null) => string[]>();
    return (dir, test) => remembered(packages, dir, () => ownersInPackage(root, dir, ownersOf))(test);
  } catch (error) {
    warn(`no owners are shown: ${messageOf(error)}`);
    return null;
  }
}

function ownersInPackage(
  root: string,
  dir: string,
  ownersOf: (file: string) => string[],
): (test: string | null) => string[] {
  // The directory comes from a record, which anyone may have written.
  if (pathInside(root, path.join(root, dir)) === null) return () => [];
  const files = listTestFiles(path.join(root, dir)).map((name) => joinPath(dir, name));
  const owners = files.map(ownersOf);
  // Reading the source is only worth it where the files' owners differ.
  if (new Set(owners.map(String)).size === 1) return () => owners[0] ?? [];
  const fileOf = testFileFinder(new Map(files.map((file) => [file, readIfPresent(path.join(root, file)) ?? ''])));
  return (test) => ownersOf(fileOf(test ?? '') ?? joinPath(dir, '_test.go'));
}
