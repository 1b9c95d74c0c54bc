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

/** Reads the string literals of a source file, and the literal arguments of its path joins. */
export function namedPathsIn(source: string, file: string): NamedPath[] {
  const dir = dirOf(file);
  const byTest = file.endsWith('_test.go');
  if (!byTest && !/["`]\/?\.\./.test(source)) return [];
  const literals = file.endsWith('.go') ? pathLiteralsIn(source) : pathLiteralsInText(source);
  const named = literals.flatMap((text) => classify(text.replace(/^\w+:\/\/(?=\.)|^\/(?=\.\.\/)/, ''), dir));
  // Outside tests, ".." and bare words are nearly always about some other program's paths.
  return named
    .filter(({ kind }) => byTest || kind === 'outside' || kind === 'start')
    .map((place) => ({ ...place, dir, byTest }));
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
