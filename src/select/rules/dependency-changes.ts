import { type ModuleFiles, readRequirements, type Requirements } from '../../go/requirements.js';
import type { Dependency, Graph, Module } from '../../shared/model/selection.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { isWithin, joinPath } from '../../shared/util/posix-path.js';
import { listOf } from '../../shared/util/text.js';
import type { AffectedDir, PackageIndex } from './package-index.js';

/** A module's files where the change starts, and as they are now. */
export interface ModuleSides {
  module: Module;
  before: ModuleFiles;
  after: ModuleFiles;
}

/** What a change to a module's go.mod, go.sum and vendor/modules.txt reaches, where that is sure. */
export interface DependencyChange {
  affected: AffectedDir[];
  /** The folders under vendor/ of the modules that changed. */
  vendored: string[];
  /** For people: each module that changed, and how. */
  changes: string[];
}

/** The module itself, and those that build its packages through a `replace`, since they take its requirements too. */
export function modulesBuilding(module: Module, { modules, dependencies }: Graph): Module[] {
  const holds = (dir: string): boolean =>
    isWithin(dir, module.dir) &&
    !modules.some((inner) => inner !== module && isWithin(inner.dir, module.dir) && isWithin(dir, inner.dir));
  const users = new Set(dependencies.filter(({ dir, isLocal }) => isLocal && holds(dir)).map(({ user }) => user));
  return [module, ...modules.filter((other) => other !== module && users.has(other.dir))];
}

/**
 * Go refuses to build with a go.mod that names another version than it selects. So a dependency is unchanged if both
 * sides pin it alike, and all others count as changed. Text says why that cannot be told, and reads on from "since".
 */
export function compareDependencies(
  users: readonly ModuleSides[],
  dependencies: readonly Dependency[],
): DependencyChange | string {
  const found: DependencyChange = { affected: [], vendored: [], changes: [] };
  const byUser = groupBy(dependencies, ({ user }) => user);
  for (const { module, ...sides } of users) {
    const file = joinPath(module.dir, 'go.mod');
    if (module.workspace !== null) return `${module.workspace} picks the versions for all its members together`;
    if (sides.before.goMod === null) return `${file} is new`;
    const before = readRequirements(sides.before);
    const after = readRequirements(sides.after);
    if (before === 'unknown' || after === 'unknown') return `${file} could not be compared with its earlier form`;
    const verbs = unique([...before.settings.keys(), ...after.settings.keys()]).filter(
      (verb) => before.settings.get(verb)?.join('\n') !== after.settings.get(verb)?.join('\n'),
    );
    if (verbs.length > 0) return `${file} changes its ${listOf(verbs)} ${verbs.length === 1 ? 'line' : 'lines'}`;

    const differs = (path: string): boolean => before.identityOf(path) !== after.identityOf(path);
    const changed = new Set([...before.paths, ...after.paths].filter(differs));
    for (const { path, version, dir } of byUser.get(module.dir) ?? []) {
      if (path !== null && before.pins(path, version) && !differs(path)) continue;
      found.affected.push({ dir, affectsImporters: true, isDependency: true, why: 'belongs to a module that changed' });
    }
    found.vendored.push(...[...changed].map((path) => joinPath(module.dir, 'vendor', path)));
    found.changes.push(...[...changed].map((path) => describe(path, before, after)));
  }
  return { ...found, changes: unique(found.changes) };
}

/** What `go run` or `go tool` builds for a test is in no list of imports. */
export function findGoCommands(index: PackageIndex): AffectedDir[] {
  const why = 'runs the go command, which may build any dependency';
  return index.sources
    .filter((source) => index.mayRunGo(source))
    .map(({ dir, byTest }) => ({ dir, affectsImporters: !byTest, why }));
}

function describe(path: string, before: Requirements, after: Requirements): string {
  const [was, is] = [before, after].map(({ versions }) => versions.get(path)?.join(', '));
  if (was === is) return `${path} (another source)`;
  if (was === undefined || is === undefined) return `${path} (${was === undefined ? 'added' : 'removed'})`;
  return `${path} (${was} to ${is})`;
}
