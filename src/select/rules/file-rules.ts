import {
  inTestdata,
  isConfigFile,
  isHiddenFromGo,
  isProse,
  isSource,
  isWorkspaceFile,
  moduleSetBy,
} from '../../go/file-kinds.js';
import type { NamedPath } from '../../go/named-paths.js';
import { EXTERNAL, type GraphPackage, type Module } from '../../shared/model/selection.js';
import type { Rules } from '../../shared/model/settings.js';
import { addTo } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';
import { fileMatcher, type FileMatcher } from './globs.js';
import { type AffectedDir, affectedDirs, type PackageIndex } from './package-index.js';
import { packageMatcher } from './patterns.js';

/** No narrower set is safe. A null module is the whole repository. */
export interface Widening {
  module: Module | null;
  cause: 'configuration' | 'unclaimed';
}

/** What one changed file selects. */
export interface FileEffect {
  affected: AffectedDir[];
  widens?: Widening;
  /** Why it selects nothing, should that be so. */
  idle?: 'ignored' | 'no-package' | 'unused';
}

/** What else the repository says about its files. */
export interface RepositoryFacts {
  rules: Pick<Rules, 'inputs' | 'ignore'>;
  configFile: string | null;
  links: { link: string; target: string }[];
  namedPaths: NamedPath[];
  /** By the module's directory. A changed go.mod or go.sum of any other module selects all of it. */
  dependencyChanges?: ReadonlyMap<string, { affected: AffectedDir[]; vendored: string[] }>;
}

/** Applies the rules of docs/selection.md to one changed file at a time. */
export class FileRules {
  private readonly ignores: FileMatcher;
  private readonly inputs: { matches: FileMatcher; packages: GraphPackage[] }[];
  private readonly mentions = new Map<string, NamedPath[]>();
  /** Vendored modules that are selected whole, so that their other files need no owner. */
  private readonly bumped: Set<string>;

  constructor(
    private readonly index: PackageIndex,
    private readonly facts: RepositoryFacts,
  ) {
    const configDir = dirOf(facts.configFile ?? '');
    this.ignores = fileMatcher(facts.rules.ignore, configDir);
    this.inputs = facts.rules.inputs.map(({ packages, globs }) => ({
      matches: fileMatcher(globs, configDir),
      packages: index.graph.packages.filter(packageMatcher(packages, configDir)),
    }));
    this.bumped = new Set([...(facts.dependencyChanges?.values() ?? [])].flatMap(({ vendored }) => vendored));
    for (const named of facts.namedPaths) {
      addTo(this.mentions, ['start', 'glob'].includes(named.kind) ? dirOf(named.path) : named.path, named);
    }
  }

  effectOf(file: string): FileEffect {
    if (file === this.facts.configFile || (isConfigFile(file) && !inTestdata(file))) {
      return { affected: [], widens: { module: null, cause: 'configuration' } };
    }
    const isBumped = this.bumped.size > 0 && enclosingDirs(file).some((dir) => this.bumped.has(dir));
    const ignored = isBumped || this.ignores(file) || (isProse(file) && !isSource(file));
    const names = this.aliasesOf(file);
    const owners = names.flatMap((name) => this.ownersOf(name, ignored));
    const affected = [...owners, ...names.flatMap((name) => this.packagesNaming(name, ignored))];
    if (this.dependentsOf(file)) return { affected, idle: 'unused' };
    if (owners.length > 0 || (file.endsWith('.go') && !inTestdata(file))) return { affected, idle: 'no-package' };
    if (ignored) return { affected, idle: 'ignored' };
    return { affected, widens: { module: this.index.moduleHolding(file) ?? null, cause: 'unclaimed' } };
  }

  /** The file's own path, and those under which symbolic links show it. */
  private aliasesOf(file: string): string[] {
    const links = this.facts.links.filter(({ target }) => isWithin(file, target));
    return [file, ...links.map(({ link, target }) => joinPath(link, below(file, target)))];
  }

  private ownersOf(file: string, ignored: boolean): AffectedDir[] {
    const { index } = this;
    const dependents = this.dependentsOf(file);
    const built = [
      ...(dependents ?? (inTestdata(file) ? [] : takingDependenciesFrom(file, index))),
      ...this.builtFrom(file),
      ...affectedDirs(index.embedding(file, 'embeds'), true, 'embeds it'),
      ...affectedDirs(index.embedding(file, 'testEmbeds'), false, 'its tests embed it'),
      ...index.dirsWithin(file).map((dir) => ({ dir, affectsImporters: true, why: 'lies beneath it' })),
    ];
    const tied = this.inputs.filter(({ matches }) => matches(file)).flatMap(({ packages }) => packages);
    // Go files outside any package are deleted or excluded by tags, and a header there could serve any package.
    const isStraySource = isSource(file) && !(file.endsWith('.go') && isHiddenFromGo(file));
    const isData = inTestdata(file) || (built.length === 0 && !dependents && !ignored && !isStraySource);
    const nearest = isData ? index.nearestPackage(file) : undefined;
    // A module's root package is above everything, which says nothing of who reads a folder such as migrations/.
    const isVague = nearest && nearest.dir === nearest.module && !/^(testdata\/|[^/]*$)/.test(below(file, nearest.dir));
    return [
      ...built,
      ...affectedDirs(tied, true, 'is tied to it by inputs'),
      ...affectedDirs(nearest && !isVague ? [nearest] : [], false, 'is the nearest package above it'),
    ];
  }

  private dependentsOf(file: string): AffectedDir[] | undefined {
    return this.facts.dependencyChanges?.get(moduleSetBy(file) ?? '')?.affected;
  }

  private builtFrom(file: string): AffectedDir[] {
    const dir = dirOf(file);
    if (!isSource(file) || !this.index.knows(dir)) return [];
    const isTest = file.endsWith('_test.go');
    return [{ dir, affectsImporters: !isTest, why: isTest ? 'has it among its tests' : 'is built from it' }];
  }

  private packagesNaming(file: string, ignored: boolean): AffectedDir[] {
    const applies = ({ kind, path }: NamedPath): boolean =>
      ({
        own: !isSource(file) || path === file,
        outside: true,
        above: !ignored,
        start: file.startsWith(path),
        glob: dirOf(file) === dirOf(path) && file.endsWith(nameOf(path).slice(1)),
      })[kind];
    const mentions = [file, ...enclosingDirs(file)].flatMap((path) => this.mentions.get(path) ?? []).filter(applies);
    return [
      ...affectedDirs(
        mentions.filter(({ byTest }) => byTest),
        false,
        'its tests name it by a relative path',
      ),
      ...affectedDirs(
        mentions.filter(({ byTest }) => !byTest && !file.endsWith('.go')),
        true,
        'names it by a relative path',
      ),
    ];
  }
}

/** All that a go.mod, go.sum, go.work or vendor/modules.txt can reach, where it is not known which modules changed. */
function takingDependenciesFrom(file: string, index: PackageIndex): AffectedDir[] {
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
