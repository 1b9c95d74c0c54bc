import path from 'node:path';
import { isSource } from '../../go/file-kinds.js';
import { namedPathsIn } from '../../go/named-paths.js';
import { pathLiteralsIn, pathLiteralsInText } from '../../go/source/literals.js';
import { listFolder, readIfPresent } from '../../shared/system/files.js';
import { dirOf, enclosingDirs, isWithin, joinPath } from '../../shared/util/posix-path.js';

const BUILDS_A_PATH = /Join\(|Sprintf\(|\+/;
const IN_TEMPORARY_FOLDER = /tmp|temp(?!l)/i;

/**
 * The files and folders, from the root, that a package's own source seems to name, and each testdata folder above it.
 * `folder` holds the source, and `dir` is the package's path from the root.
 */
export function findNamedByPackage(folder: string, dir: string): Set<string> {
  const named = listFolder(folder)
    .filter(isSource)
    .flatMap((name) => findNamedBySource(readIfPresent(path.join(folder, name)) ?? '', joinPath(dir, name)));
  return new Set([...named, ...[dir, ...enclosingDirs(dir)].map((above) => joinPath(above, 'testdata'))]);
}

/** From the file's own folder, or from any folder above it, as code does that first looks for go.mod. */
export function findNamedBySource(source: string, file: string): string[] {
  const nearby = namedPathsIn(source, file).flatMap(({ kind, path: place }) =>
    kind === 'start' ? dirOf(place) : kind === 'own' || kind === 'outside' ? place : [],
  );
  // A bare word, or "/bin", is a path only where one is built of it.
  const lines = source.split('\n').filter((line) => BUILDS_A_PATH.test(line) && !IN_TEMPORARY_FOLDER.test(line));
  const endings = [
    ...pathLiteralsIn(source).filter((text) => /^[^/].*\//.test(text)),
    ...pathLiteralsInText(lines.join('\n')),
  ]
    // What follows a "*" or a "%d" is not known, and neither is the name that it is part of.
    .map((text) => text.replace(/^(%[sv]|\.{0,2}\/)+/, '').replace(/[^/]*[*?[%].*/s, ''))
    .filter((text) => text !== '');
  const fromAbove = enclosingDirs(file).flatMap((above) => endings.map((ending) => joinPath(above, ending)));
  return [...nearby, ...fromAbove].filter((place) => !isWithin(file, place));
}

/** Whether the file is one of these places, or lies in one. */
export function isAmong(file: string, places: ReadonlySet<string>): boolean {
  return places.has(file) || enclosingDirs(file).some((dir) => places.has(dir));
}
