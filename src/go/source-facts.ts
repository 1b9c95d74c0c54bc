import { addTo } from '../shared/util/collections.js';
import { dirOf, isWithin, joinPath } from '../shared/util/posix-path.js';
import { type NamedPath, placesNamedIn } from './named-paths.js';
import { type CommandKind, findCommandKind } from './source/commands.js';

/** What one source file says of its package's ties, beyond the imports and embedded files that Go lists. */
export interface SourceFacts {
  /** The package's directory. */
  dir: string;
  byTest: boolean;
  /** It is a test, or code that only serves tests. */
  servesTests: boolean;
  starts: CommandKind | null;
  /** It may read files before m.Run, which is where Go's record of the files that a test opens begins. */
  readsEarly: boolean;
  /** Its literals as paths from its own folder. */
  named: NamedPath[];
  /** Its literals as paths from a root, or as import paths. One that the code goes on to build ends in "*". */
  rooted: string[];
  /** The headers, libraries and folders that its C code takes, and that Go does not track. */
  native: string[];
}

const HELPER_FOLDER = /(^|\/)(\w*test(s|ing|utils?|helpers?|env|kit)?|e2e|harness|integration)(\/|$)/;
const USES_CGO = /^\s*(import\s*\(?\s*)?"C"\s*(\)|;|\/\/|$)/m;
const INCLUDE = /#\s*include\s*["<]([^">\n]+)[">]/g;
const CGO_FLAGS = /#cgo\s[^:\n]*FLAGS:(.*)/g;
/** Go tracks these where they lie in the package's own folder. */
const TRACKED = /^[^/]*\.(h|hh|hpp|hxx|c|cc|cpp|cxx|m|s|S)$/;

const DECLARATION_START = /^(?=(?:var|func|const|type)\b)/m;
const RUNS_EARLY = /^(?:var\b|func (?:init|TestMain)\()/;
const DECLARED_NAME = /^(?:var|const|func) (?:\([^)]*\) )?(\w+)/g;
const NAME_IN_GROUP = /^\s+(\w+)/gm;
const CALL = /(?<![\w.])[\w.]+(?=\()/g;
const READS_NO_FILE =
  /^(?:(?:errors|flag|fmt|goleak|reflect|regexp|strings|time)\.\w+|(?:file)?path\.(?:Join|FromSlash)|os\.(?:Exit|\w+env)|m\.Run|func|init|TestMain|append|len|make|new|byte|string|u?int\d*)$/;

/** For a quick search: one of these stands in every file that has `native`. */
export const NATIVE_MARKS: readonly string[] = ['#cgo', '#include'];

/** For a quick search. One for every init and variable would find most files, so these go by the reading. */
export const READING_MARKS: readonly string[] = [
  ...['func TestMain(', 'ReadFile(', 'ReadDir(', 'os.Open(', 'Glob(', 'ParseFiles('],
  ...['"testdata', '"./', '"../', '".."'],
];

export function readSourceFacts(source: string, file: string): SourceFacts {
  const dir = dirOf(file);
  const byTest = file.endsWith('_test.go');
  const isGo = file.endsWith('.go');
  return {
    dir,
    byTest,
    servesTests: byTest || HELPER_FOLDER.test(dir) || /^\s*(import\s*\(?)?"testing"/m.test(source),
    starts: isGo ? findCommandKind(source) : null,
    readsEarly: isGo && mayReadEarly(source),
    ...placesNamedIn(source, file),
    native: findNativeInputs(source, file),
  };
}

/** Whether it may start the go command, and so build what no list of imports shows. */
export function mayRunGo({ starts, servesTests }: Pick<SourceFacts, 'starts' | 'servesTests'>): boolean {
  // A program that starts an editor or a pager computes its name too.
  return starts === 'computed' ? servesTests : starts !== null && starts !== 'other';
}

/** Whether TestMain, an init or the initial value of a package's variable calls something that may read a file. */
export function mayReadEarly(source: string): boolean {
  return source.split(DECLARATION_START).some(isEarlyReader);
}

/** Of the files of one package: the declarations that may read early, and all that those use. Scopes are not resolved. */
export function findEarlyCode(sources: string[]): string {
  const declarations = sources.flatMap((source) => source.split(DECLARATION_START));
  const byName = new Map<string, string[]>();
  for (const declaration of declarations) {
    const names = declaration.matchAll(/^(?:var|const) \(/.test(declaration) ? NAME_IN_GROUP : DECLARED_NAME);
    for (const [, name = ''] of names) addTo(byName, name, declaration);
  }
  const reached = new Set(declarations.filter(isEarlyReader));
  // A Set visits what is added while it is walked.
  for (const declaration of reached) {
    for (const [word] of declaration.matchAll(/\w+/g)) {
      for (const used of byName.get(word) ?? []) reached.add(used);
      byName.delete(word);
    }
  }
  return [...reached].join('\n');
}

function isEarlyReader(declaration: string): boolean {
  return RUNS_EARLY.test(declaration) && (declaration.match(CALL) ?? []).some((name) => !READS_NO_FILE.test(name));
}

export function findNativeInputs(source: string, file: string): string[] {
  if (file.endsWith('.go') && !(source.includes('"C"') && USES_CGO.test(source))) return [];
  const included = [...source.matchAll(INCLUDE)].map(([, name = '']) => name).filter((name) => !TRACKED.test(name));
  const flagged = [...source.matchAll(CGO_FLAGS)]
    .flatMap(([, flags = '']) => flags.replaceAll('${SRCDIR}', '.').split(/[\s,="']+/))
    .map((word) => word.replace(/^-(I|L|F|isystem|iquote|include)/, ''))
    .filter((word) => word !== '' && !word.startsWith('-'));
  return [...included, ...flagged]
    .filter((name) => !name.startsWith('/'))
    .map((name) => joinPath(dirOf(file), name))
    .filter((place) => isWithin(place, '.'));
}
