import { statementsOf, tokenize } from './tokens.js';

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
