import { unique } from '../../shared/util/collections.js';
import { scanSpans, type Span } from './tokens.js';

// The paths that a file's string literals may name.

const LITERAL = /"([^"\\\s]{1,200})"|`([^`\s]{1,200})`/g;
const JOINED = /Join\(\s*(?:[\w.()]{1,200}\s*,\s*){0,20}((?:"[^"\\\n]*"\s*,?\s*)+)/g;
const USED_AS_FOLDER = /((Chdir|Walk\w*|ReadDir|DirFS|Abs)\(|[^=!]= ?|Dir: +)$/;

/**
 * The strings of a Go file that could be paths, and the literal arguments of its path joins, joined. One that the
 * code goes on to build ends in "*". Where comments cannot be told from code, they count too.
 */
export function pathLiteralsIn(source: string): string[] {
  const spans = scanSpans(source);
  if (spans === 'unknown') return pathLiteralsInText(source);
  // With cgo a comment is C code, which may include a file.
  const usesCgo = spans.some(({ start, end }) => end - start === 3 && source.startsWith('"C"', start));
  const quoted = spans.filter(({ kind }) => kind === 'string' || (usesCgo && kind === 'comment'));
  const joined = source.includes('Join(') ? joinedIn(usesCgo ? source : withoutComments(source, spans)) : [];
  return unique([...joined, ...literalsIn(source, quoted)]);
}

/** For C, assembly, and Go that does not scan: whatever stands between quotes. */
export function pathLiteralsInText(text: string): string[] {
  return unique([...joinedIn(text), ...literalsIn(text, [{ start: 0, end: text.length }])]);
}

function withoutComments(source: string, spans: Span[]): string {
  let code = '';
  let position = 0;
  for (const { kind, start, end } of spans) {
    if (kind !== 'comment') continue;
    code += `${source.slice(position, start)} `;
    position = end;
  }
  return code + source.slice(position);
}

function joinedIn(code: string): string[] {
  return [...code.matchAll(JOINED)].map(([, parts = '']) =>
    [...parts.matchAll(/"(.*?)"/g)].map(([, part]) => part).join('/'),
  );
}

/** Also those inside a longer string, which may be a script or a configuration that names files. */
function literalsIn(code: string, spans: Pick<Span, 'start' | 'end'>[]): string[] {
  const found: string[] = [];
  for (const { start, end } of spans) {
    const within = code.slice(start, end);
    for (let match = LITERAL.exec(within); match; match = LITERAL.exec(within)) {
      const text = match[1] ?? match[2] ?? '';
      const from = start + match.index;
      const to = start + LITERAL.lastIndex;
      // A lone ".." is far more often data, or one part of a join, than a folder.
      if (text === '..' && !USED_AS_FOLDER.test(code.slice(Math.max(0, from - 12), from))) continue;
      found.push(code[to] === '+' || code.startsWith(' +', to) ? `${text}*` : text);
    }
  }
  return found;
}
