import { isWithin, joinPath } from '../model/posix-path.js';

/** A place in the repository that a test's source seems to name. */
export interface NamedPath {
  path: string;
  /**
   * `own` lies below the test's package, where any word could be a folder's name. `above` is a folder that holds
   * the package, such as "../..". `start` is the beginning of a name that the test goes on to build.
   */
  kind: 'own' | 'outside' | 'above' | 'start';
}

const LITERAL = /"([^"\\\s]{1,200})"|`([^`\s]{1,200})`/g;
const JOINED = /Join\(\s*(?:[\w.()]+\s*,\s*)*((?:"[^"\\\n]*"\s*,?\s*)+)/g;
const USED_AS_FOLDER = /((Chdir|Walk\w*|ReadDir|DirFS|Abs)\(|[^=!]= ?|Dir: +)$/;

/** Reads string literals and the literal arguments of path joins. `dir` is the package's directory. */
export function namedPathsIn(source: string, dir: string): NamedPath[] {
  const joined = [...source.matchAll(JOINED)].map(([, parts = '']) =>
    [...parts.matchAll(/"(.*?)"/g)].map(([, part]) => part).join('/'),
  );
  const single = [...source.matchAll(LITERAL)].flatMap(({ 0: whole, 1: quoted, 2: raw = '', index }) => {
    const text = quoted ?? raw;
    // A lone ".." is far more often data, or one part of a join, than a folder.
    if (text === '..' && !USED_AS_FOLDER.test(source.slice(Math.max(0, index - 12), index))) return [];
    return /^ ?\+/.test(source.slice(index + whole.length, index + whole.length + 2)) ? `${text}*` : text;
  });
  return [...new Set([...joined, ...single])].flatMap((text) =>
    classify(text.replace(/^\w+:\/\/(?=\.)|^\/(?=\.\.\/)/, ''), dir),
  );
}

function classify(text: string, dir: string): NamedPath[] {
  if (text.startsWith('/')) return [];
  const fixed = text.replace(/[*?[%].*|(?<=\/)\.\.\.$/s, '');
  const path = joinPath(dir, fixed);
  const leaves = text.split('/').includes('..');
  if (!isWithin(path, '.') || path === dir) return [];
  if (isWithin(dir, path)) return [{ path, kind: 'above' }];
  if (!leaves) return [{ path, kind: 'own' }];
  return [{ path, kind: fixed !== text && !fixed.endsWith('/') ? 'start' : 'outside' }];
}
