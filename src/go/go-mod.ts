// The one reader of go.mod's lines. `go mod edit -json` would cost a green run a process for each module.

export interface GoMod {
  /** The words of each directive, with a block's verb before each of its lines. */
  directives: string[][];
  /** False if Go might read some line differently, or refuse it. Such a line is left out. */
  isSure: boolean;
}

/** It also reads go.work, which has the same syntax. */
export function parseGoMod(text: string): GoMod {
  const directives: string[][] = [];
  let isSure = true;
  let block: string[] | null = null;
  for (const line of text.split('\n')) {
    const tokens = (line.match(/\/\/.*|"[^"\\]*"|[()]|(?:(?!\/\/)[^\s()])+/g) ?? []).filter(
      (one) => !one.startsWith('//'),
    );
    const words = tokens.map((token) => token.replace(/^"([^\\]*)"$/, '$1'));
    if (words.some((word) => /["`]|\/\*/.test(word))) isSure = false;
    else if (words.length === 0 || (!block && tokens.slice(1).join('') === '()')) continue;
    else if (block && tokens.join('') === ')') block = null;
    else if (!block && tokens.length === 2 && tokens[1] === '(') block = words.slice(0, 1);
    else if (tokens.some((token) => token === '(' || token === ')')) isSure = false;
    else directives.push([...(block ?? []), ...words]);
  }
  return { directives, isSure: isSure && !block };
}

/** What follows `module` or `go`, which a file has once. */
export function findDirective(text: string, verb: 'module' | 'go'): string | null {
  return parseGoMod(text).directives.find(([first]) => first === verb)?.[1] ?? null;
}

/** The folders that a go.work uses, as it writes them. */
export function listWorkspaceMembers(text: string): string[] {
  return parseGoMod(text).directives.flatMap(([verb, dir]) => (verb === 'use' && dir ? dir : []));
}
