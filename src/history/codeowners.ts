import picomatch from 'picomatch';
import { groupBy, unique } from '../shared/util/collections.js';

// Its patterns only look like those of .gitignore: "docs/*" takes nothing in the folders beneath.

/** GitLab has sections and exclusions, and lets a relative path match at any depth. */
export type Dialect = 'github' | 'gitlab';

interface Entry {
  section: string;
  matches: (file: string) => boolean;
  owners: string[];
  isExclusion: boolean;
}

/** A longer pattern matches no file, and picomatch may refuse it. */
const LONGEST_PATH = 4096;
const SECTION = /^\^?\[([^\]]+)\](?:\[\s*\d*\s*\])?(?:\s+(.*))?$/;
const OWNER = /^(@@?[\w.\-/]+|[^@\s]+@[^@\s]+)$/;

/** The owners of a path from the repository's root: those of the last line that matches it, in each section. */
export function codeOwners(text: string, host: Dialect): (file: string) => string[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  const dialect = lines.some((line) => SECTION.test(line)) ? 'gitlab' : host;
  let section = '';
  let defaults: string[] = [];
  const entries = lines.flatMap((line): Entry[] => {
    const heading = SECTION.exec(line);
    if (heading) {
      section = heading[1]?.toLowerCase() ?? '';
      defaults = parseOwners(heading[2] ?? '');
    }
    const [, negation, pattern = '', rest = ''] = /^(!?)((?:\\.|\S)+)(.*)$/s.exec(line) ?? [];
    if (heading || pattern.length > LONGEST_PATH || (negation && dialect === 'github')) return [];
    const named = parseOwners(rest);
    const owners = named.length > 0 ? named : defaults;
    return [{ section, matches: matcherOf(pattern, dialect), owners, isExclusion: Boolean(negation) }];
  });
  const sections = [...groupBy(entries, (entry) => entry.section).values()];
  return (file) =>
    unique(
      sections.flatMap((own) =>
        own.some(({ isExclusion, matches }) => isExclusion && matches(file))
          ? []
          : (own.findLast(({ matches }) => matches(file))?.owners ?? []),
      ),
    );
}

function parseOwners(text: string): string[] {
  return text
    .replace(/(^|\s)#.*/s, '')
    .split(/\s+/)
    .filter((word) => OWNER.test(word));
}

function matcherOf(pattern: string, dialect: Dialect): (file: string) => boolean {
  const path = pattern.replace(/\\([ #])/g, '$1').replace(/^\/+|\/+$/g, '');
  const isAnchored = pattern.startsWith('/') || (dialect === 'github' && path.includes('/'));
  const glob = `${isAnchored ? '' : '**/'}${path.replace(/[()|]/g, '\\$&')}`;
  // On GitLab only a closing slash names a folder.
  const mayBeFolder = dialect === 'github' && !/\/\*$/.test(pattern);
  const globs = pattern.endsWith('/') ? [`${glob}/*`, `${glob}/*/**`] : mayBeFolder ? [glob, `${glob}/**`] : [glob];
  const options = { dot: true, nobrace: true, noextglob: true, nonegate: true, nobracket: dialect === 'github' };
  // Most lines are about other folders, and compiling each would take longer than all the matching.
  const start = isAnchored ? path.replace(/\/?[*?[\\].*/s, '') : '';
  let matches: ((file: string) => boolean) | undefined;
  return (file) => file.startsWith(start) && (matches ??= picomatch(path === '' ? '**' : globs, options))(file);
}
