import path from 'node:path';
import { unique } from '../model/collections.js';
import type { TestMain } from '../model/evidence.js';
import { listFolder, readIfPresent } from '../system/files.js';

const DECLARATION = /(?:^|;)[ \t]*func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu;

/** Reads the source, so that nothing has to be built or run. A name in a comment or behind a tag is harmless. */
export function testFunctionsIn(source: string): string[] {
  return [...source.matchAll(DECLARATION)].map(([, name = '']) => name).filter((name) => name !== 'TestMain');
}

export function testFilesIn(dir: string): string[] {
  return listFolder(dir).filter((name) => name.endsWith('_test.go'));
}

export function testFunctionsOfPackage(dir: string): string[] {
  return unique(testFilesIn(dir).flatMap((name) => testFunctionsIn(readIfPresent(path.join(dir, name)) ?? ''))).sort();
}

/** Any mention counts, so that the error is on the side of checking. Undefined if the source cannot be read. */
export function testMainOf(dir: string): TestMain | undefined {
  const sources = testFilesIn(dir).map((name) => readIfPresent(path.join(dir, name)));
  if (sources.length === 0 || sources.includes(null)) return undefined;
  const mains = sources.filter((source) => source?.includes('TestMain'));
  return mains.length === 0 ? 'none' : /leak/i.test(mains.join('')) ? 'checksLeaks' : 'ordinary';
}
