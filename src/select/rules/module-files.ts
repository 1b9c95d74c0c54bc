import { EXTERNAL } from '../../shared/model/selection.js';
import { dirOf, isWithin, joinPath } from '../../shared/util/posix-path.js';
import { type AffectedDir, affectedDirs } from './patterns.js';
import { isWorkspaceFile, moduleSetBy } from '../../go/file-kinds.js';
import type { PackageIndex } from './package-index.js';

/** All that a go.mod, go.sum, go.work or vendor/modules.txt can reach, where it is not known which modules changed. */
export function takingDependenciesFrom(file: string, index: PackageIndex): AffectedDir[] {
  const { modules } = index.graph;
  const why = 'takes its dependencies from it';
  const dir = moduleSetBy(file);
  if (
    isWorkspaceFile(file) ||
    (dir !== null && file.endsWith('.txt') && modules.some(({ workspace }) => workspace === joinPath(dir, 'go.work')))
  ) {
    // By place too, since a member that was just dropped no longer names the file.
    const folder = dir ?? dirOf(file);
    const members = modules.filter(
      (module) => isWithin(module.dir, folder) || (module.workspace !== null && dirOf(module.workspace) === folder),
    );
    return affectedDirs(
      members.flatMap((module) => index.packagesOf(module)),
      true,
      why,
    );
  }
  if (dir === null) return [];
  const module = modules.find((candidate) => candidate.dir === dir);
  const own = index.dirsWithin(dir).filter((inner) => !module || index.moduleHolding(inner) === module);
  // A workspace picks one version of each dependency for all its members.
  const peers = modules
    .filter(({ workspace }) => workspace && workspace === module?.workspace)
    .flatMap((peer) => index.packagesOf(peer));
  const usesExternal = (imports: string[]): boolean => imports.some((name) => name.startsWith(EXTERNAL));
  return [
    ...own.map((inner) => ({ dir: inner, affectsImporters: true, why })),
    ...affectedDirs(
      peers.filter(({ imports }) => usesExternal(imports)),
      true,
      why,
    ),
    ...affectedDirs(
      peers.filter(({ testImports }) => usesExternal(testImports)),
      false,
      why,
    ),
  ];
}
