// Go source is scanned for its comments and literals first, and only the code between them is cut into tokens.

/** A comment or a quoted literal, delimiters included. */
export interface Span {
  kind: 'comment' | 'string' | 'rune';
  start: number;
  end: number;
}

/** Finds all that is not code, in one pass. Unknown if a literal or a comment never ends. */
export function scanSpans(source: string): Span[] | 'unknown' {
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

export interface Token {
  /** A word is an identifier or a keyword. */
  kind: 'word' | 'literal' | 'operator';
  text: string;
  /** How many brackets enclose it. A bracket lies outside itself. */
  depth: number;
  start: number;
}

export interface Comment {
  text: string;
  start: number;
}

const KEYWORDS: ReadonlySet<string> = new Set(
  `break case chan const continue default defer else fallthrough for func go goto if import interface map package range
  return select struct switch type var`.split(/\s+/),
);

const CODE =
  /([\p{L}_][\p{L}\p{Nd}_]*)|(\.?\d[\w.]*)|\n|\+\+|--|&&|\|\||<-|\.\.\.|(?:<<|>>|&\^|[-+*/%&|^<>=!:])=?|\S/gu;
const ENDS_STATEMENT = new Set(['break', 'continue', 'fallthrough', 'return', '++', '--', ')', ']', '}']);
const OPENERS = new Map(Object.entries({ ')': '(', ']': '[', '}': '{' }));

/**
 * The code as the compiler sees it, whatever its layout: line ends become the semicolons that they stand for, and a
 * comma or semicolon before a closing bracket is dropped. Unknown if brackets do not pair up.
 */
export function tokenize(source: string): { tokens: Token[]; comments: Comment[] } | 'unknown' {
  const spans = scanSpans(source);
  if (spans === 'unknown') return 'unknown';
  const tokens: Token[] = [];
  const comments: Comment[] = [];
  const open: string[] = [];
  const add = (kind: Token['kind'], text: string, start: number): void =>
    void tokens.push({ kind, text, start, depth: open.length });
  const endLine = (start: number): void => {
    if (canEndStatement(tokens.at(-1))) add('operator', ';', start);
  };
  const addCode = (from: number, to: number): boolean => {
    for (const { 0: text, 1: word, 2: number, index } of source.slice(from, to).matchAll(CODE)) {
      if (OPENERS.has(text)) {
        if (open.pop() !== OPENERS.get(text)) return false;
        if ([',', ';'].includes(tokens.at(-1)?.text ?? '')) tokens.pop();
      }
      if (text === '\n') endLine(from + index);
      else add(word ? 'word' : number ? 'literal' : 'operator', text, from + index);
      if (text === '(' || text === '[' || text === '{') open.push(text);
    }
    return true;
  };

  let position = 0;
  for (const { kind, start, end } of spans) {
    if (!addCode(position, start)) return 'unknown';
    // Go discards carriage returns, also in raw strings.
    const text = source.slice(start, end).replaceAll('\r', '');
    if (kind === 'comment') comments.push({ text, start });
    else add('literal', text, start);
    if (kind === 'comment' && text.includes('\n')) endLine(start);
    position = end;
  }
  if (!addCode(position, source.length) || open.length > 0) return 'unknown';
  endLine(source.length);
  return { tokens, comments };
}

function canEndStatement(token: Token | undefined): boolean {
  if (!token) return false;
  return token.kind === 'literal' || isIdentifier(token) || ENDS_STATEMENT.has(token.text);
}

export function isIdentifier({ kind, text }: Token): boolean {
  return kind === 'word' && !KEYWORDS.has(text);
}

/** Cuts at the semicolons of one depth. */
export function statementsOf(tokens: readonly Token[], depth: number): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ';' && token.depth === depth) statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.filter((statement) => statement.length > 0);
}

export function textOf(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join(' ');
}
