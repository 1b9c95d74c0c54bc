import type { TestMain } from '../../shared/model/evidence.js';
import { addTo, unique } from '../../shared/util/collections.js';
import { type Declaration, parseDeclarations, type Import, parseFiles, type SourceFile } from './declarations.js';
import { isIdentifier, statementsOf, textOf } from './tokens.js';

export interface ChangedTests {
  removesTests?: true;
  added: string[];
  /** Its own text differs, or an example's expected output. */
  edited: string[];
  /** Neither, but it uses a declaration of the test files that changed, or its build constraint or imports did. */
  affected: string[];
}

const TEST_NAME = /^(Test|Example|Fuzz)(?!\p{Ll})/u;
const TAKES_T = /^func TestMain \( (\S+ )?\* (\S+ \. )?T \)/;
const OUTPUT_COMMENT = /^\/[/*]\s*(unordered )?output:/i;

/** What `go test` would run, also behind a build tag. Nothing has to be built for it. */
export function testFunctionsIn(source: string): string[] | 'unknown' {
  const declarations = parseDeclarations(source);
  return declarations === 'unknown' ? declarations : testNames(declarations);
}

export function isTestFunction(declaration: Declaration): boolean {
  const [name = ''] = declaration.names;
  if (declaration.kind !== 'func' || !TEST_NAME.test(name)) return false;
  if (name === 'TestMain') return TAKES_T.test(declaration.text);
  // An example that expects no output is compiled but never run.
  return !name.startsWith('Example') || (declaration.tokens[3]?.text === ')' && expectedOutput(declaration) !== '');
}

/** Compares all the test files of a package on two sides, so a test that only moved between files is unchanged. */
export function changedTests(before: readonly string[], after: readonly string[]): ChangedTests | 'unknown' {
  const oldFiles = parseFiles(before);
  const newFiles = parseFiles(after);
  if (oldFiles === 'unknown' || newFiles === 'unknown') return 'unknown';
  const was = declarationsOf(oldFiles);
  const is = declarationsOf(newFiles);
  const oldTests = new Set(testNames(was));
  const oldTexts = new Set(was.map(ownText));
  const rewritten = new Set(testNames(is.filter((declaration) => !oldTexts.has(ownText(declaration)))));
  const reached = new Set(testNames(addUsers([...onlyIn(newFiles, oldFiles), ...onlyIn(oldFiles, newFiles)], is)));
  const tests = testNames(is);
  const kept = new Set(tests);
  return {
    ...([...oldTests].some((name) => !kept.has(name)) && { removesTests: true }),
    added: tests.filter((name) => !oldTests.has(name)),
    edited: tests.filter((name) => oldTests.has(name) && rewritten.has(name)),
    affected: tests.filter((name) => oldTests.has(name) && !rewritten.has(name) && reached.has(name)),
  };
}

function declarationsOf(files: SourceFile[]): Declaration[] {
  return files.flatMap(({ declarations }) => declarations);
}

function testNames(declarations: Declaration[]): string[] {
  return unique(declarations.filter(isTestFunction).flatMap(({ names }) => names));
}

function expectedOutput({ names, comments }: Declaration): string {
  const at = names[0]?.startsWith('Example') ? comments.findIndex(({ text }) => OUTPUT_COMMENT.test(text)) : -1;
  return (at < 0 ? [] : comments.slice(at)).map(({ text }) => text.replace(/^\/\/ ?/, '').trimEnd()).join('\n');
}

function ownText(declaration: Declaration): string {
  return `${declaration.text}\n${expectedOutput(declaration)}`;
}

/** The declarations of one side that the other lacks, or has under another build constraint or with other imports. */
function onlyIn(files: SourceFile[], others: SourceFile[]): Declaration[] {
  const meaningOf = (declaration: Declaration, { buildConstraint, imports }: SourceFile): string => {
    const used = imports.filter((entry) => declaration.identifiers.has(likelyName(entry))).map(({ path }) => path);
    return [buildConstraint, ...used.sort(), ownText(declaration)].join('\n');
  };
  const known = new Set(others.flatMap((file) => file.declarations.map((entry) => meaningOf(entry, file))));
  return files.flatMap((file) => file.declarations.filter((entry) => !known.has(meaningOf(entry, file))));
}

function likelyName({ alias, path }: Import): string {
  return alias ?? /(?<!\w)(\w*)(?:[/.]v\d+)?$/.exec(path)?.[1] ?? '';
}

/** The changed declarations, and all that use them at any remove. */
function addUsers(changed: Declaration[], all: Declaration[]): Declaration[] {
  const users = new Map<string, Declaration[]>();
  for (const declaration of all) for (const name of declaration.identifiers) addTo(users, name, declaration);
  const types = new Set(all.flatMap(({ kind, names }) => (kind === 'type' ? names : [])));
  const reached = new Set(changed);
  // A Set visits what is added while it is walked.
  for (const { names, receiver } of reached) {
    // A method may be called through an interface, so it counts as part of its type. A value of a type that is
    // declared elsewhere can be had without naming the type, so there the method's own name counts too.
    const handles = receiver === undefined ? names : types.has(receiver) ? [receiver] : [receiver, ...names];
    for (const name of handles.filter((handle) => handle !== '_')) {
      for (const user of users.get(name) ?? []) reached.add(user);
      users.delete(name);
    }
  }
  return [...reached];
}

/** Takes all the test files of a package. Build tags are not read, so there may be several TestMains. */
export function testMainIn(sources: readonly string[]): TestMain {
  const files = parseFiles(sources);
  if (files === 'unknown') return 'unknown';
  const mains = files.flatMap((file) => file.declarations.filter(isTestMain).map((main) => ({ main, file })));
  if (mains.length === 0) return 'none';
  const hasTests = files.some(({ declarations }) => declarations.some(isTestFunction));
  if (hasTests && mains.every(({ main }) => usesOfParameter(main) === 0)) return 'idle';
  return mains.every(({ main, file }) => exitsWithResult(main, file)) ? 'ordinary' : 'checks';
}

function isTestMain(declaration: Declaration): boolean {
  return declaration.kind === 'func' && declaration.names[0] === 'TestMain' && !isTestFunction(declaration);
}

function parameterOf({ tokens: [, , , name] }: Declaration): string | null {
  return name && isIdentifier(name) && name.text !== '_' ? name.text : null;
}

function usesOfParameter(main: Declaration): number {
  const name = parameterOf(main);
  return main.tokens.slice(4).filter(({ text }) => text === name).length;
}

function exitsWithResult(main: Declaration, { imports }: SourceFile): boolean {
  const { tokens } = main;
  if (usesOfParameter(main) !== 1 || tokens.some(({ text }) => text === 'defer')) return false;
  const body = tokens.slice(tokens.findIndex(({ text }) => text === '{') + 1, -1);
  const [last = '', previous = ''] = statementsOf(body, 1).map(textOf).reverse();
  const run = `${parameterOf(main)} . Run ( )`;
  if (last === run) return true;

  const [, os, code] = /^(\S+) \. Exit \( (.+) \)$/s.exec(last) ?? [];
  const isImported = imports.some(({ alias, path }) => path === 'os' && (alias ?? 'os') === os);
  const isShadowed = tokens.some(({ text }, at) => text === os && tokens[at + 1]?.text !== '.');
  const assignments = [`${code} := ${run}`, `${code} = ${run}`, `var ${code} = ${run}`];
  return isImported && !isShadowed && (code === run || assignments.includes(previous));
}
