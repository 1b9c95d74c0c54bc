import path from 'node:path';
import { unique } from '../model/collections.js';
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

/** Errs towards yes: any mention counts, and so does a file that cannot be read. */
export function mayHaveTestMain(dir: string): boolean {
  const files = testFilesIn(dir);
  return files.length === 0 || files.some((name) => readIfPresent(path.join(dir, name))?.includes('TestMain') ?? true);
}
