import { spansIn, statementsOf, tokenize } from './tokens.js';

/** What a file says that ties its package to others. */
export interface FileHeader {
  imports: string[];
  embeds: string[];
  /** It has a //go:build line, so Go may leave it out. */
  isConstrained: boolean;
  isGenerated: boolean;
}

export function headerOf(source: string): FileHeader | 'unknown' {
  const read = tokenize(source);
  if (read === 'unknown') return 'unknown';
  const comments = read.comments.map(({ text }) => text);
  const imports = statementsOf(read.tokens, 0)
    .filter(([first]) => first?.text === 'import')
    .flatMap((statement) => statement.filter(({ kind }) => kind === 'literal').map(({ text }) => text.slice(1, -1)));
  const embeds = comments.flatMap((text) => {
    const patterns = (/^\/\/go:embed\s(.*)/.exec(text)?.[1] ?? '').matchAll(/"([^"]*)"|`([^`]*)`|(\S+)/g);
    return [...patterns].map(([word, quoted, raw]) => quoted ?? raw ?? word);
  });
  return {
    imports,
    embeds,
    isConstrained: comments.some((text) => /^\/\/(go:build| \+build)\s/.test(text)),
    isGenerated: comments.some((text) => /^\/\/ Code generated .* DO NOT EDIT\.$/.test(text)),
  };
}

/** The patterns of a file's //go:embed lines, without "all:". Go refuses one that leaves the folder, so this does too. */
export function embedPatternsIn(source: string): string[] {
  const spans = spansIn(source);
  return (spans === 'unknown' ? [] : spans)
    .flatMap(({ start, end }) => /^\/\/go:embed\s(.*)/.exec(source.slice(start, end))?.[1] ?? [])
    .flatMap((line) => [...line.matchAll(/"([^"]*)"|`([^`]*)`|(\S+)/g)])
    .map(([, quoted, raw, bare]) => (quoted ?? raw ?? bare ?? '').replace(/^all:/, ''))
    .filter((pattern) => pattern.split('/').every((part) => !['', '.', '..'].includes(part)));
}
