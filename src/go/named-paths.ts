import { pathLiteralsIn, pathLiteralsInText } from './source/literals.js';
import { dirOf, isWithin, joinPath } from '../shared/util/posix-path.js';

/** A place in the repository that a package's source seems to name. */
export interface NamedPath {
  /** The package's directory. */
  dir: string;
  /** Otherwise the name stands in code that importers run too. */
  byTest: boolean;
  path: string;
  /**
   * `own` lies below the package, where any word could be a folder's name. `above` is a folder that holds the package,
   * such as "../..". `start` is the beginning of a name that the code goes on to build. `glob` is such as "../*.md".
   */
  kind: 'own' | 'outside' | 'above' | 'start' | 'glob';
}

/** The places that a source file is likely to name: outside tests, only those by a path through "..". */
export function namedPathsIn(source: string, file: string): NamedPath[] {
  const byTest = file.endsWith('_test.go');
  if (!byTest && !/["`]\/?\.\./.test(source)) return [];
  return placesNamedIn(source, file).named.filter(({ kind }) => byTest || kind === 'outside' || kind === 'start');
}

/**
 * Reads the string literals of a source file, and the literal arguments of its path joins. Each may be a path from the
 * file's folder (`named`), or from the root of the repository or the module, or an import path (`rooted`).
 */
export function placesNamedIn(source: string, file: string): { named: NamedPath[]; rooted: string[] } {
  const dir = dirOf(file);
  const byTest = file.endsWith('_test.go');
  const literals = (file.endsWith('.go') ? pathLiteralsIn(source) : pathLiteralsInText(source)).map((text) =>
    text.replace(/^\w+:\/\/(?=\.)|^\/(?=\.\.\/)/, ''),
  );
  // Code that asks where its own source lies reads files from there, as with dir + "/schema.sql".
  const findsOwnFolder = !byTest && source.includes('runtime.Caller(0)');
  const places = [
    ...literals.flatMap((text) => classify(text.replace(/^(%[sv])?\/(?=\w.*\.\w+$)/, ''), dir)),
    ...(findsOwnFolder ? [{ path: dir, kind: 'own' as const }] : []),
  ];
  return {
    // Outside tests, ".." is nearly always about some other program's paths.
    named: places.filter(({ kind }) => byTest || kind !== 'above').map((place) => ({ ...place, dir, byTest })),
    rooted: literals.flatMap(asRooted),
  };
}

function asRooted(text: string): string[] {
  const name = text.replace(/^(%[sv]|\.)?\//, '').replace(/[*?[%].*/s, '*');
  if (/^(\.\.\/)*\.\.\.$/.test(name)) return text.includes('/') ? ['...'] : [];
  if (name.startsWith('..')) return name.endsWith('/...') ? ['...'] : [];
  // A word that the code goes on to build, as in root + "/docs" + page, may be whole already.
  const whole = name.includes('/') ? name.replace(/\/$/, '') : name.replace(/\*$/, '');
  return /^\.?\w/.test(whole) ? [whole] : [];
}

function classify(text: string, dir: string): Pick<NamedPath, 'path' | 'kind'>[] {
  if (text.startsWith('/')) return [];
  const fixed = text.replace(/[*?[%].*|(?<=\/)\.\.\.$/s, '');
  const path = joinPath(dir, fixed);
  const leaves = text.split('/').includes('..');
  if (!isWithin(path, '.')) return [];
  if (isWithin(dir, path) && /^\*\.\w+$/.test(text.slice(fixed.length)) && !text.endsWith('.go')) {
    return [{ path: joinPath(dir, text), kind: 'glob' }];
  }
  if (path === dir) return [];
  if (isWithin(dir, path)) return [{ path, kind: 'above' }];
  if (!leaves) return [{ path, kind: 'own' }];
  return [{ path, kind: fixed !== text && !fixed.endsWith('/') ? 'start' : 'outside' }];
}
