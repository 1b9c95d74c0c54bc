import path from 'node:path';
import { exists, foldersUpFrom, listFolder, pathInside, readIfPresent } from '../shared/system/files.js';
import { below, isWithin } from '../shared/util/posix-path.js';
import type { GoArguments, UnknownFlag } from './arguments.js';
import { listWorkspaceMembers } from './go-mod.js';
import { readModulePath } from './module.js';

/**
 * Go cannot know whether a flag of the tests takes a value, so it hands the next word to the test binary. This finds
 * such a word that names a package which the run will then not test. A folder of data is no package.
 */
export function findSwallowedPackage({ unknownFlags, packages }: GoArguments, cwd: string): UnknownFlag | undefined {
  return unknownFlags.find(({ next }) => {
    const dir = findFolder(next, cwd);
    if (packages.length > 0) {
      // Beside other packages, "." and ".." are far more often a test's idea of the project's root.
      const isTested = (named: string): boolean => dir !== null && covers(named, dir, cwd);
      return dir !== null && pathInside(dir, cwd) === null && holds(dir, '_test.go', cwd) && !packages.some(isTested);
    }
    if (next.endsWith('_test.go')) return exists(path.resolve(cwd, next));
    // A dependency or a whole class of packages, where the run would otherwise test nothing.
    if (dir === null) return /^(all|std|work|[\w-]+(\.[\w-]+)+\/[\w./-]+)$/.test(next) && !holds(cwd, '_test.go', cwd);
    return dir !== cwd && holds(dir, '.go', cwd);
  });
}

function covers(pattern: string, dir: string, cwd: string): boolean {
  const top = findFolder(pattern.replace(/\/\.\.\.$/, ''), cwd);
  return top !== null && (pattern.endsWith('/...') ? pathInside(top, dir) !== null : top === dir);
}

function holds(dir: string, suffix: string, cwd: string): boolean {
  const isData = path.relative(cwd, dir).split(path.sep).includes('testdata');
  return !isData && listFolder(dir).some((name) => name.endsWith(suffix));
}

/** The folder that Go would take this word for, if it is a path or lies in the module or the workspace. */
function findFolder(word: string, cwd: string): string | null {
  if (/^\.\.?([/\\]|$)/.test(word) || path.isAbsolute(word)) return path.resolve(cwd, word);
  const dirs = listModuleDirs(cwd).flatMap((dir) => {
    const modulePath = readModulePath(dir);
    return modulePath && isWithin(word, modulePath) ? path.resolve(dir, below(word, modulePath)) : [];
  });
  return dirs.find(exists) ?? null;
}

function listModuleDirs(cwd: string): string[] {
  return foldersUpFrom(cwd).flatMap((folder) => {
    const members = listWorkspaceMembers(readIfPresent(path.join(folder, 'go.work')) ?? '');
    return [folder, ...members.map((dir) => path.resolve(folder, dir))];
  });
}
