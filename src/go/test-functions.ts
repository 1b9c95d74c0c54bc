import path from 'node:path';
import type { TestMain } from '../shared/model/evidence.js';
import { readIfPresent } from '../shared/system/files.js';
import { unique } from '../shared/util/collections.js';
import { testFunctionsIn, testMainIn } from './source/test-functions.js';
import { listTestFiles } from './test-files.js';

// The tests in a package's files on disk.

export function listTestsOfPackage(dir: string): string[] {
  return unique(readTestSources(dir).flatMap((source) => listTests(source ?? ''))).sort();
}

export function listTestsOfFile(file: string): string[] {
  return listTests(readIfPresent(file) ?? '');
}

export function readTestMain(dir: string): TestMain {
  const sources = readTestSources(dir);
  return sources.length > 0 && sources.every((source) => source !== null) ? testMainIn(sources) : 'unknown';
}

export function testSourcesHold(dir: string, text: string): boolean {
  return readTestSources(dir).some((source) => source?.includes(text));
}

function readTestSources(dir: string): (string | null)[] {
  return listTestFiles(dir).map((name) => readIfPresent(path.join(dir, name)));
}

/** Source that cannot be read does not compile either, so it has no tests to run. */
function listTests(source: string): string[] {
  const names = testFunctionsIn(source);
  return names === 'unknown' ? [] : names;
}
