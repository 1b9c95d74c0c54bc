import path from 'node:path';
import type { Change } from '../git/change.js';
import { splitOnNul, tryGit } from '../git/command.js';
import type { Job } from '../go/arguments.js';
import { isIgnoredByGoMod, readModulePath } from '../go/module.js';
import { isInDataFolder } from '../go/file-kinds.js';
import { pathInside } from '../shared/system/files.js';
import { unique } from '../shared/util/collections.js';
import { below, dirOf, isWithin } from '../shared/util/posix-path.js';
import { listOf } from '../shared/util/text.js';
import type { Project } from './project.js';

export interface NestedModule {
  /** From the repository's root. */
  dir: string;
  path: string;
  /** The user's pattern that seems to cover it. */
  pattern: string;
}

/** The modules with tests that lie below a pattern such as ./..., which stops at their go.mod. It never throws. */
export async function findNestedModules(
  project: Project,
  jobs: Job[],
  change: Change,
  signal: AbortSignal,
): Promise<NestedModule[]> {
  const { top: root, isRepository } = project;
  const [job] = jobs;
  if (!isRepository || !job || job.targets || jobs.length > 1) return [];
  const folders = job.args.packages.flatMap((pattern) => {
    const dir = /^\.\.?\/(.*\/)?\.\.\.$/.test(pattern) && pathInside(root, path.resolve(job.cwd, dirOf(pattern)));
    return dir ? { dir, pattern } : [];
  });
  if (folders.length === 0) return [];
  // The snapshot has the untracked files, which in a large checkout cost as much to find again as Go's whole cached run.
  const list = async (ending: string): Promise<string[]> => {
    const [tracked, snapshot] = await Promise.all([
      tryGit({ root, signal }, 'ls-files', '-z', '--', `*${ending}`).catch(() => null),
      change.snapshot().catch(() => null),
    ]);
    const uncommitted = snapshot?.uncommitted.map(({ file }) => file).filter((file) => file.endsWith(ending));
    return unique([...splitOnNul(tracked ?? ''), ...(uncommitted ?? [])]);
  };
  const modules = (await list('/go.mod')).map(dirOf).flatMap((dir) => {
    const above = folders.find(
      (folder) => dir !== folder.dir && isWithin(dir, folder.dir) && !isInDataFolder(`${below(dir, folder.dir)}/`),
    );
    const modulePath = above && !isIgnoredByGoMod(root, dir) && readModulePath(path.join(root, dir));
    return modulePath ? { dir, path: modulePath, pattern: above.pattern } : [];
  });
  const tests = modules.length > 0 ? await list('_test.go') : [];
  return modules.filter(({ dir }) => tests.some((file) => isWithin(file, dir)));
}

/** A line about those of which no package was tested, as a workspace or another pattern may have seen to. */
export function leftOutModules(modules: NestedModule[], tested: { package: string }[]): string | null {
  const left = modules.filter((module) => !tested.some((one) => isWithin(one.package, module.path)));
  const [first] = left;
  if (!first || tested.length === 0) return null;
  const [noun, pronoun] = left.length === 1 ? ['module', 'it'] : ['modules', 'them'];
  const dirs = listOf(
    left.map(({ dir }) => dir),
    3,
  );
  return `${first.pattern} leaves out the nested ${noun} ${dirs}; --all-modules tests ${pronoun} too`;
}
