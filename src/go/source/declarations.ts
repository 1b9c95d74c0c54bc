import { type Comment, isIdentifier, statementsOf, textOf, type Token, tokenize } from './tokens.js';

export interface Declaration {
  kind: 'func' | 'method' | 'var' | 'const' | 'type';
  names: string[];
  /** The type that a method belongs to. */
  receiver?: string;
  /** Its tokens and //go: directives, so that it is the same after a reformat or the edit of a comment. */
  text: string;
  /** Those that it uses. Scopes are not resolved, so locals and fields are among them. */
  identifiers: Set<string>;
  tokens: Token[];
  /** Those inside it. */
  comments: Comment[];
}

export interface Import {
  alias: string | null;
  path: string;
}

export interface SourceFile {
  /** Its //go:build line, or nothing. */
  buildConstraint: string;
  imports: Import[];
  declarations: Declaration[];
}

/** The top-level declarations. Each line of a `var` or `type` group is one; a `const` group stays whole, for iota. */
export function parseDeclarations(source: string): Declaration[] | 'unknown' {
  const file = parseFile(source);
  return file === 'unknown' ? file : file.declarations;
}

export function parseFiles(sources: readonly string[]): SourceFile[] | 'unknown' {
  const files = sources.map(parseFile);
  return files.every((file) => file !== 'unknown') ? files : 'unknown';
}

function parseFile(source: string): SourceFile | 'unknown' {
  const scanned = tokenize(source);
  if (scanned === 'unknown') return 'unknown';
  const commentsBefore = commentReader(scanned.comments);
  const file: SourceFile = { buildConstraint: '', imports: [], declarations: [] };
  const declare = (kind: Declaration['kind'], tokens: Token[], names: Token[], receiver?: string): void => {
    const directives = commentsBefore(tokens[0]).filter(({ text }) => /^\/\/go:(?!generate|build)/.test(text));
    const keyword = kind === 'var' || kind === 'type' ? [kind] : [];
    const declared = new Set(names);
    file.declarations.push({
      kind,
      names: names.map(({ text }) => text),
      ...(receiver === undefined ? {} : { receiver }),
      text: [...directives.map(({ text }) => text), ...keyword, textOf(tokens)].join(' '),
      identifiers: new Set(
        tokens.filter((token) => isIdentifier(token) && !declared.has(token)).map(({ text }) => text),
      ),
      tokens,
      comments: commentsBefore(tokens.at(-1)),
    });
  };

  for (const tokens of statementsOf(scanned.tokens, 0)) {
    const keyword = tokens[0]?.text;
    if (keyword === 'package') {
      file.buildConstraint = commentsBefore(tokens[0]).find(({ text }) => text.startsWith('//go:build'))?.text ?? '';
    } else if (keyword === 'import') {
      for (const spec of specsOf(tokens)) file.imports.push(importOf(spec));
    } else if (keyword === 'var' || keyword === 'type') {
      for (const spec of specsOf(tokens)) declare(keyword, spec, leadingNames(spec));
    } else if (keyword === 'const') {
      declare('const', tokens, specsOf(tokens).flatMap(leadingNames));
    } else if (keyword === 'func') {
      const at = tokens.findIndex((token, index) => index > 0 && token.depth === 0 && token.kind === 'word');
      const name = tokens[at];
      if (!name) return 'unknown';
      // A receiver's type is its last word outside type parameters.
      const receiver = tokens.slice(0, at).findLast(({ kind }, index) => kind === 'word' && !inBrackets(tokens, index));
      if (at === 1) declare('func', tokens, [name]);
      else declare('method', tokens, [name], receiver?.text);
    } else return 'unknown';
  }
  return file;
}

/** Hands out each comment once, in order. */
function commentReader(comments: readonly Comment[]): (token: Token | undefined) => Comment[] {
  let next = 0;
  return (token) => {
    const first = next;
    while ((comments[next]?.start ?? Infinity) < (token?.start ?? 0)) next++;
    return comments.slice(first, next);
  };
}

function specsOf(tokens: Token[]): Token[][] {
  return tokens[1]?.text === '(' ? statementsOf(tokens.slice(2, -1), 1) : [tokens.slice(1)];
}

function importOf(spec: Token[]): Import {
  return { alias: spec.length > 1 ? (spec[0]?.text ?? null) : null, path: spec.at(-1)?.text.slice(1, -1) ?? '' };
}

function leadingNames(spec: Token[]): Token[] {
  let last = 0;
  while (spec[last + 1]?.text === ',') last += 2;
  return spec.slice(0, last + 1).filter(isIdentifier);
}

function inBrackets(tokens: Token[], index: number): boolean {
  return tokens.slice(0, index).some(({ text }) => text === '[');
}
