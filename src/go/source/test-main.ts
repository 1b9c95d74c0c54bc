import type { TestMain } from '../../shared/model/evidence.js';
import { type Declaration, parseFiles, type SourceFile } from './declarations.js';
import { isTestFunction } from './test-functions.js';
import { isIdentifier, statementsOf, textOf } from './tokens.js';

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
