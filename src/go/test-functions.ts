import path from 'node:path';
import type { TestMain } from '../shared/model/evidence.js';
import { listFolder, readIfPresent, realPath, statOf } from '../shared/system/files.js';
import { unique } from '../shared/util/collections.js';
import { testFunctionsIn as readTestFunctions, testMainIn } from './source/test-functions.js';

/** Source that cannot be read does not compile either, so it has no tests to run. */
function testFunctionsIn(source: string): string[] {
  const names = readTestFunctions(source);
  return names === 'unknown' ? [] : names;
}

/** Those that Go would read, whatever their build tags. Reading a named pipe would never end. */
export function testFilesIn(dir: string): string[] {
  return listFolder(dir).filter(
    (name) => name.endsWith('_test.go') && !/^[_.]/.test(name) && statOf(realPath(path.join(dir, name)))?.isFile(),
  );
}

export function testFunctionsOfPackage(dir: string): string[] {
  return unique(testSourcesIn(dir).flatMap((source) => testFunctionsIn(source ?? ''))).sort();
}

export function testFunctionsOfFile(file: string): string[] {
  return testFunctionsIn(readIfPresent(file) ?? '');
}

export function testMainOf(dir: string): TestMain {
  const sources = testSourcesIn(dir);
  return sources.length > 0 && sources.every((source) => source !== null) ? testMainIn(sources) : 'unknown';
}

export function testSourcesHold(dir: string, text: string): boolean {
  return testSourcesIn(dir).some((source) => source?.includes(text));
}

function testSourcesIn(dir: string): (string | null)[] {
  return testFilesIn(dir).map((name) => readIfPresent(path.join(dir, name)));
}
