import { scanSpans, statementsOf, tokenize } from './tokens.js';

/** What a file says that ties its package to others. */
export interface FileHeader {
  imports: string[];
  embeds: string[];
  /** It has a //go:build line, so Go may leave it out. */
  isConstrained: boolean;
  isGenerated: boolean;
}

export function parseHeader(source: string): FileHeader | 'unknown' {
  const read = tokenize(source);
  if (read === 'unknown') return 'unknown';
  const comments = read.comments.map(({ text }) => text);
  const imports = statementsOf(read.tokens, 0)
    .filter(([first]) => first?.text === 'import')
    .flatMap((statement) => statement.filter(({ kind }) => kind === 'literal').map(({ text }) => text.slice(1, -1)));
  return {
    imports,
    embeds: comments.flatMap(parseEmbedLine),
    isConstrained: comments.some((text) => /^\/\/(go:build| \+build)\s/.test(text)),
    isGenerated: comments.some((text) => /^\/\/ Code generated .* DO NOT EDIT\.$/.test(text)),
  };
}

/** The patterns of a file's //go:embed lines, without "all:". Go refuses one that leaves the folder, so this does too. */
export function embedPatternsIn(source: string): string[] {
  const spans = scanSpans(source);
  return (spans === 'unknown' ? [] : spans)
    .flatMap(({ start, end }) => parseEmbedLine(source.slice(start, end)))
    .map((pattern) => pattern.replace(/^all:/, ''))
    .filter((pattern) => pattern.split('/').every((part) => !['', '.', '..'].includes(part)));
}

/** Empty for any other comment. */
function parseEmbedLine(comment: string): string[] {
  const words = (/^\/\/go:embed\s(.*)/.exec(comment)?.[1] ?? '').matchAll(/"([^"]*)"|`([^`]*)`|(\S+)/g);
  return [...words].map(([word, quoted, raw]) => quoted ?? raw ?? word);
}
