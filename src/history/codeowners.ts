import { addTo, groupBy, unique } from '../shared/util/collections.js';

// Its patterns only look like those of .gitignore: "docs/*" takes nothing in the folders beneath.

/** GitLab has sections and exclusions, and lets a relative path match at any depth. */
export type Dialect = 'github' | 'gitlab';

interface Entry {
  section: string;
  pattern: string;
  /** As written, since few lines are ever asked for theirs. */
  owners: string;
  isExclusion: boolean;
}

/** A longer pattern matches no file. */
const LONGEST_PATH = 4096;
const SECTION = /^\^?\[([^\]]+)\](?:\[\s*\d*\s*\])?(?:\s+(.*))?$/;
/** "[x] @a" is also a line of GitHub's. "[x]", "^[x]", "[x][2]" and "[x y]" are not. */
const ONLY_A_SECTION = /^(\^|\[[^\]]*(\]$|\]\[|\s))/;
const OWNER = /^(@@?[\w.\-/]+|[^@\s]+@[^@\s]+)$/;
/** One character of a pattern, or what stands for one. GitHub has no classes. */
const TOKEN = { github: /\\?./gsu, gitlab: /\[[^[\]]+\]|\\?./gsu };

/**
 * The owners of a path from the repository's root: those of the last line that matches it, in each section. If the host
 * is not known, the text decides.
 */
export function codeOwners(text: string, host: Dialect | null): (file: string) => string[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  const dialect = host ?? guessDialect(lines);
  const entries = dialect === 'github' ? readGitHubEntries(lines) : readGitLabEntries(lines);
  const sections = new Map(unique(entries.map(({ section }) => section)).map((section, at) => [section, at]));
  const findCandidates = indexEntries(entries);
  return (file) => {
    const names = file.split('/');
    const matching = findCandidates(names)
      .filter(({ pattern }) => matchesPath(pattern, names, dialect))
      .sort((a, b) => (sections.get(a.section) ?? 0) - (sections.get(b.section) ?? 0));
    return unique(
      [...groupBy(matching, ({ section }) => section).values()].flatMap((own) =>
        own.some(({ isExclusion }) => isExclusion) ? [] : listOwners(own.at(-1)?.owners ?? ''),
      ),
    );
  };
}

/** A pattern with no owner, straight after "[x] @a", takes that section's. */
function guessDialect(lines: string[]): Dialect {
  const isSection = (line: string, at: number): boolean =>
    SECTION.test(line) && (ONLY_A_SECTION.test(line) || lines[at + 1]?.includes('@') === false);
  return lines.some(isSection) ? 'gitlab' : 'github';
}

/** GitHub skips a line that it finds invalid, so an earlier one applies. */
function readGitHubEntries(lines: string[]): Entry[] {
  return lines.flatMap((line) => {
    const { pattern, rest } = splitLine(line);
    const owners = rest.replace(/(^|\s)#.*/s, '').trim();
    const isValid =
      !pattern.startsWith('!') && (owners === '' || owners.split(/\s+/).every((word) => OWNER.test(word)));
    return isValid ? { section: '', pattern, owners, isExclusion: false } : [];
  });
}

/** GitLab has no comments at the end of a line, so an owner after "#" counts. */
function readGitLabEntries(lines: string[]): Entry[] {
  let section = '';
  let defaults = '';
  return lines.flatMap((line) => {
    const heading = SECTION.exec(line);
    if (heading) {
      section = heading[1]?.toLowerCase() ?? '';
      defaults = heading[2] ?? '';
      return [];
    }
    const { pattern, rest } = splitLine(line.replace(/^!/, ''));
    return { section, pattern, owners: rest || defaults, isExclusion: line.startsWith('!') };
  });
}

function splitLine(line: string): { pattern: string; rest: string } {
  const space = line.search(/(?<!\\)\s/);
  return space < 0 ? { pattern: line, rest: '' } : { pattern: line.slice(0, space), rest: line.slice(space) };
}

function listOwners(text: string): string[] {
  return text.split(/[\s#,]+/).filter((word) => OWNER.test(word));
}

/**
 * Finds the entries that may match a path, in the file's order. Each is listed under the rarest piece of plain text in
 * its pattern, which the path must contain, so a path meets few of 100,000 lines.
 */
function indexEntries(entries: Entry[]): (names: string[]) => Entry[] {
  const byPiece = new Map<string, number[]>();
  const uses = (piece: string): number => byPiece.get(piece)?.length ?? 0;
  // Only the last of equal lines can apply.
  const last = new Map(entries.map((entry, at) => [`${entry.section}\n${entry.isExclusion}${entry.pattern}`, at]));
  for (const at of last.values()) {
    const pattern = entries[at]?.pattern ?? '';
    if (pattern.length > LONGEST_PATH) continue;
    const [first = '', ...others] = pattern.split(/\\.|\[[^[\]]+\]|[/*?]/su).filter(Boolean);
    const rarest = others.reduce((best, piece) => (uses(piece) < uses(best) ? piece : best), first);
    addTo(byPiece, rarest, at);
  }
  return (names) =>
    unique(['', ...names.flatMap(listSubstrings)])
      .flatMap((piece) => byPiece.get(piece) ?? [])
      .sort((a, b) => a - b)
      .flatMap((at) => entries[at] ?? []);
}

function listSubstrings(text: string): string[] {
  const found: string[] = [];
  for (let start = 0; start < text.length; start++) {
    for (let end = start + 1; end <= text.length; end++) found.push(text.slice(start, end));
  }
  return found;
}

function matchesPath(pattern: string, names: string[], dialect: Dialect): boolean {
  const own = pattern.split('/').filter(Boolean);
  const isAnchored = pattern.startsWith('/') || (dialect === 'github' && own.length > 1);
  const levels = isAnchored ? own : ['**', ...own];
  const matches = (wanted: string[]): boolean =>
    matchesWildcards(wanted, names, '**', (level, name) =>
      matchesWildcards(level.match(TOKEN[dialect]) ?? [], [...name], '*', matchesCharacter),
    );
  const asFolder = [...levels, '*', '**'];
  if (pattern.endsWith('/')) return matches(asFolder);
  // A closing "**" is everything beneath on GitHub, and one level on GitLab, where only a closing slash names a folder.
  const asFile = levels.at(-1) === '**' ? [...levels.slice(0, -1), '*'] : levels;
  return matches(asFile) || (dialect === 'github' && !pattern.endsWith('/*') && matches([...asFile, '*', '**']));
}

function matchesCharacter(token: string, character: string): boolean {
  if (!/^\[./s.test(token)) return token === '?' || token.replace(/^\\/, '') === character;
  const ranges = [...token.replace(/^\[[!^]?|\]$/g, '').matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== /^\[[!^]/.test(token);
}

/** `star` stands for any number of items. Only the last one seen is tried again, so "*a*a*a*a*b" stays quick. */
function matchesWildcards(
  wanted: string[],
  items: string[],
  star: string,
  matchesOne: (token: string, item: string) => boolean,
): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < items.length;) {
    const token = wanted[next++];
    if (token === star) retry = { next, at };
    else if (token !== undefined && matchesOne(token, items[at] ?? '')) at++;
    else if (!retry) return false;
    else {
      next = retry.next;
      at = ++retry.at;
    }
  }
  return wanted.slice(next).every((token) => token === star);
}
