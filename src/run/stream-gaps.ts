import path from 'node:path';
import { globSync } from 'tinyglobby';
import { findImportPath, findModuleDir, findPackageDir } from '../go/module.js';
import { listTestFiles } from '../go/test-files.js';
import { listTestsOfFile, readTestMain } from '../go/test-functions.js';
import type { PackageEvidence } from '../shared/model/evidence.js';
import type { PackageResult } from '../shared/model/results.js';
import { relativePath } from '../shared/system/files.js';
import { unique } from '../shared/util/collections.js';

/** For a stream, which cannot be run again: what a failure may have kept from running, going by the source. */
export function findStreamGaps(
  top: string,
  cwd: string,
  stream: readonly PackageResult[],
  result: PackageResult,
): Pick<PackageEvidence, 'testMain' | 'notInStream'> {
  const dir = findPackageDir(top, relativePath(top, cwd), result.package);
  if (dir === null) return { testMain: 'unknown' };
  const folder = path.join(top, dir);
  const notInStream = findNotInStream(top, folder, stream, result);
  return { testMain: readTestMain(folder), ...(notInStream !== undefined && { notInStream }) };
}

/** What -failfast may have cut off after the package's last test. */
function findNotInStream(
  top: string,
  folder: string,
  stream: readonly PackageResult[],
  result: PackageResult,
): string | null | undefined {
  const declared = listTestFiles(folder)
    .sort()
    .flatMap((name) => listTestsOfFile(path.join(folder, name)));
  const seen = new Set(result.tests.map(({ name }) => name));
  const last = declared.findLastIndex((name) => seen.has(name));
  if (last < 0) return undefined;
  // With -shuffle any test may have come later.
  const test = declared
    .slice(result.shuffleSeed === null ? last : 0)
    .find((name) => !seen.has(name) && name.startsWith('Test'));
  if (test !== undefined) return test;
  // From Go 1.23 the packages after a failure print nothing at all.
  const named = new Set(stream.map((one) => one.package));
  const files = globSync('**/*_test.go', {
    cwd: findModuleDir(folder) ?? folder,
    absolute: true,
    ignore: ['**/{testdata,vendor,node_modules}/**'],
    followSymbolicLinks: false,
  });
  const packages = unique(files.map((file) => path.dirname(file))).flatMap((other) =>
    findModuleDir(other) === findModuleDir(folder) ? (findImportPath(top, relativePath(top, other)) ?? []) : [],
  );
  return packages.sort().find((name) => name > result.package && !named.has(name)) ?? null;
}
