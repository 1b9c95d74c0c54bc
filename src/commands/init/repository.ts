import path from 'node:path';
import { listFiles } from '../../git/changes.js';
import { type Clone, tryDriveGit } from '../../git/command.js';
import { isHiddenFromGo } from '../../go/file-kinds.js';
import { findDirective } from '../../go/go-mod.js';
import { isTooOld } from '../../go/version.js';
import { readText, tryStat } from '../../shared/system/files.js';
import { nameOf } from '../../shared/util/posix-path.js';
import type { ReadFile, RepositoryFacts } from './model.js';

const MAX_MEGABYTES = 16;

export function openFiles(root: string): ReadFile {
  return (name) => {
    const file = path.join(root, name);
    return tryStat(file)?.isFile() ? readText(file, MAX_MEGABYTES) : null;
  };
}

export async function describeRepository(clone: Clone, readFile: ReadFile): Promise<RepositoryFacts> {
  const [remoteHead, branches, current, { files }] = await Promise.all([
    tryDriveGit(clone, 'symbolic-ref', '--short', 'refs/remotes/origin/HEAD'),
    tryDriveGit(clone, 'for-each-ref', '--format=%(refname:short)', 'refs/heads/main', 'refs/heads/master'),
    tryDriveGit(clone, 'symbolic-ref', '--short', 'HEAD'),
    listFiles(clone).catch(() => ({ files: [] as string[] })),
  ]);
  // setup-go stops Go from fetching a newer toolchain, so it has to install the newest that any module needs.
  const [newest] = files
    .filter((file) => ['go.mod', 'go.work'].includes(nameOf(file)) && !isHiddenFromGo(file))
    .map((file) => ({ file, version: findDirective(readFile(file) ?? '', 'go') ?? '' }))
    .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }) || a.file.length - b.file.length);
  return {
    defaultBranch: remoteHead?.replace(/^origin\//, '') || branches?.split('\n')[0] || current || 'main',
    versionFile: newest?.version && !isTooOld(newest.version) ? newest.file : null,
  };
}
