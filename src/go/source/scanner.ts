/** A comment or a quoted literal, delimiters included. */
export interface Span {
  kind: 'comment' | 'string' | 'rune';
  start: number;
  end: number;
}

/** Finds all that is not code, in one pass. Unknown if a literal or a comment never ends. */
export function spansIn(source: string): Span[] | 'unknown' {
  const spans: Span[] = [];
  const opener = /["'`]|\/[/*]/g;
  for (let match = opener.exec(source); match; match = opener.exec(source)) {
    const { 0: opening, index: start } = match;
    const end = endOf(source, opening, start + opening.length);
    if (end === null) return 'unknown';
    spans.push({ kind: opening.length === 2 ? 'comment' : opening === "'" ? 'rune' : 'string', start, end });
    opener.lastIndex = end;
  }
  return spans;
}

function endOf(source: string, opening: string, from: number): number | null {
  if (opening === '//') {
    const newline = source.indexOf('\n', from);
    return newline < 0 ? source.length : newline;
  }
  if (opening === '/*' || opening === '`') {
    const closing = opening === '`' ? '`' : '*/';
    const at = source.indexOf(closing, from);
    return at < 0 ? null : at + closing.length;
  }
  for (let at = from; at < source.length && source[at] !== '\n'; at++) {
    if (source[at] === opening) return at + 1;
    if (source[at] === '\\' && source[at + 1] !== '\n') at++;
  }
  return null;
}
