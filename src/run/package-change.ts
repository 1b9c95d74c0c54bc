import path from 'node:path';
import type { Change } from '../git/change.js';
import { listRenamesSince, readCommittedFile } from '../git/changes.js';
import { changedTests } from '../go/source/test-functions.js';
import { listTestFiles } from '../go/test-files.js';
import { listTestsOfPackage } from '../go/test-functions.js';
import type { PackageChange } from '../shared/model/evidence.js';
import { readIfPresent } from '../shared/system/files.js';
import { groupBy, memoised, unique } from '../shared/util/collections.js';
import { dirOf, joinPath } from '../shared/util/posix-path.js';
import type { FindReaching } from './revision.js';

const changedTestFiles = memoised(async (change: Change) => {
  const files = await change.files((await change.base()).sha);
  return groupBy(
    files.filter((file) => file.endsWith('_test.go')),
    dirOf,
  );
});

const renames = memoised(async (change: Change) =>
  listRenamesSince(await change.repository, (await change.base()).sha),
);

/** The directories, from the root, in which the change adds or edits a test file. */
export async function dirsWithChangedTests(change: Change): Promise<Set<string>> {
  return new Set((await changedTestFiles(change)).keys());
}

/** Where a package lay at the base: git sees its tests as moved from there, and none is left behind. */
export async function dirAtBase(change: Change, dir: string): Promise<string> {
  const [changed, { root }] = await Promise.all([changedTestFiles(change), change.repository]);
  const isEmptied = (other: string): boolean => listTestFiles(path.join(root, other)).length === 0;
  const isAllNew = changed.get(dir)?.length === listTestFiles(path.join(root, dir)).length;
  if (!isAllNew || ![...changed.keys()].some(isEmptied)) return dir;
  const moved = (await renames(change)).filter(({ to }) => to.endsWith('_test.go') && dirOf(to) === dir);
  const [only, ...others] = unique(moved.map(({ from }) => dirOf(from)));
  return only !== undefined && others.length === 0 && isEmptied(only) ? only : dir;
}

/**
 * What the change does to the package in `dir`. It reads the test files of both sides, so a test that only moved
 * between files is not new, and nothing is built. Throws GitUnavailable without a base.
 */
export async function changeToPackage(change: Change, dir: string, findReaching: FindReaching): Promise<PackageChange> {
  const { sha } = await change.base();
  const files = await change.readableFiles(sha);
  const [tests, reaching] = await Promise.all([changeToTests(change, dir), findReaching(files, dir)]);
  return { ...tests, reaches: reaching !== undefined };
}

export async function changeToTests(change: Change, dir: string): Promise<Omit<PackageChange, 'reaches'>> {
  const { sha: base } = await change.base();
  const byDir = await changedTestFiles(change);
  const changed = byDir.get(dir) ?? [];
  if (changed.length === 0) return { added: [], edited: [], affected: [] };
  const [repository, snapshot, oldDir] = await Promise.all([
    change.repository,
    change.snapshot(),
    dirAtBase(change, dir),
  ]);
  const unchanged = listTestFiles(path.join(repository.root, dir))
    .map((name) => joinPath(dir, name))
    .filter((file) => !changed.includes(file))
    .map((file) => readIfPresent(path.join(repository.root, file)));
  const before = [...unchanged];
  const after = [...unchanged];
  for (const file of byDir.get(oldDir) ?? []) before.push(await readCommittedFile(repository, base, file));
  for (const file of changed) {
    const saved = snapshot.textOf(file);
    after.push(saved === undefined ? await readCommittedFile(repository, repository.head, file) : saved);
  }
  const sources = (texts: (string | null)[]): string[] => texts.filter((text) => text !== null);
  const tests = changedTests(sources(before), sources(after));
  if (tests !== 'unknown') return { ...tests, changesTestFiles: true };
  const affected = listTestsOfPackage(path.join(repository.root, dir));
  return { added: [], edited: [], affected, changesTestFiles: true };
}
