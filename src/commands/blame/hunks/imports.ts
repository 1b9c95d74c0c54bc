import { statementsOf, type Token, tokenize } from '../../../go/source/tokens.js';

interface Import {
  name: string;
  /** In its quotes. */
  path: string;
  /** Where its alias stands, or would. */
  start: number;
  end: number;
}

interface Scanned {
  imports: Import[];
  /** The words before a dot. */
  qualifiers: Set<string>;
  endOfPackageClause: number;
}

/**
 * Go refuses an import that is missing or unused, and one hunk of imports serves many hunks of code. So a file with only
 * some of its hunks gets the imports that it uses from its two whole `versions`. An unused one becomes blank, which
 * keeps what its package does at the start. No line moves.
 */
export function fitImports(source: string, versions: string[]): string {
  const own = scan(source);
  if (!own) return source;
  // A package's name is only guessed from its path, and a use of that name proves the guess.
  const known = versions
    .flatMap((version) => scan(version) ?? [])
    .flatMap(({ imports, qualifiers }) => imports.filter(({ name }) => qualifiers.has(name)));
  let fitted = source;
  for (const { name, path, start, end } of own.imports.toReversed()) {
    const isUnused = !own.qualifiers.has(name) && known.some((one) => one.name === name && one.path === path);
    if (isUnused) fitted = `${fitted.slice(0, start)} _ ${fitted.slice(end)}`;
  }
  const missing = known.filter(({ name }) => own.qualifiers.has(name) && !own.imports.some((one) => one.name === name));
  const added = [...new Map(missing.map(({ name, path }) => [name, `; import ${name} ${path}`])).values()];
  return fitted.slice(0, own.endOfPackageClause) + added.join('') + fitted.slice(own.endOfPackageClause);
}

function scan(source: string): Scanned | null {
  // The three bytes of a BOM.
  const scanned = tokenize(source.replace(/^\xef\xbb\xbf/, '   '));
  if (scanned === 'unknown') return null;
  const { tokens } = scanned;
  const statements = statementsOf(tokens, 0);
  const name = statements[0]?.[1];
  if (!name) return null;
  const specs = statements
    .filter(([keyword]) => keyword?.text === 'import')
    .flatMap((statement) =>
      statement[1]?.text === '(' ? statementsOf(statement.slice(2, -1), 1) : [statement.slice(1)],
    );
  const qualifiers = tokens.filter((_, at) => tokens[at + 1]?.text === '.' && tokens[at - 1]?.text !== '.');
  return {
    imports: specs.flatMap(readImport),
    qualifiers: new Set(qualifiers.filter(({ kind }) => kind === 'word').map(({ text }) => text)),
    endOfPackageClause: name.start + name.text.length,
  };
}

function readImport([first, second]: Token[]): Import[] {
  const path = second ?? first;
  if (!first || !path || path.text === '"C"') return [];
  const guess = /(\w+)"$/.exec(path.text.replace(/[./]v\d+"$/, '"').replace(/[-.]go"$/, '"'))?.[1];
  return [{ name: second ? first.text : (guess ?? ''), path: path.text, start: first.start, end: path.start }];
}
