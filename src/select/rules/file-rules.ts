import {
  inTestdata,
  isConfigFile,
  isHiddenFromGo,
  isProse,
  isSource,
  isWorkspaceFile,
  moduleSetBy,
} from '../../go/file-kinds.js';
import type { SourceFacts } from '../../go/source-facts.js';
import { EXTERNAL, type GraphPackage, type Module } from '../../shared/model/selection.js';
import type { Rules } from '../../shared/model/settings.js';
import { lazy } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin, joinPath, nameOf } from '../../shared/util/posix-path.js';
import { fileMatcher, type FileMatcher } from './globs.js';
import { NamedFiles } from './named-files.js';
import { type AffectedDir, affectedDirs, type PackageIndex } from './package-index.js';
import { packageMatcher } from './patterns.js';
import { isCiFile, mayRunTests, toolFileMatcher } from './tool-files.js';

const SCRIPT = /^(\.?justfile|(gnu)?makefile|taskfile\.ya?ml)$|\.(mk|sh|bash)$/i;

export function isScript(file: string): boolean {
  return SCRIPT.test(nameOf(file));
}

/** No narrower set is safe. A null module is the whole repository. */
export interface Widening {
  module: Module | null;
  cause: 'configuration' | 'ci' | 'unclaimed';
}

/** What one changed file selects. */
export interface FileEffect {
  affected: AffectedDir[];
  widens?: Widening;
  /** Why it selects nothing, should that be so. */
  idle?: 'ignored' | 'tool' | 'no-package' | 'unused';
}

/** What else the repository says about its files. */
export interface RepositoryFacts {
  rules: Pick<Rules, 'inputs' | 'ignore'>;
  configFile: string | null;
  links: { link: string; target: string }[];
  /** Those that git tracks or does not ignore. */
  files: string[];
  /** By file. */
  sources: Map<string, SourceFacts>;
  /** What each CI file holds, and held before the change where that is known. */
  ciTexts: ReadonlyMap<string, string[]>;
  /** The text of each makefile and shell script. */
  scripts: ReadonlyMap<string, string>;
  /** By the module's directory. A changed go.mod or go.sum of any other module selects all of it. */
  dependencyChanges?: ReadonlyMap<string, { affected: AffectedDir[]; vendored: string[] }>;
}

/** Applies the rules of docs/selection.md to one changed file at a time. */
export class FileRules {
  private readonly ignores: FileMatcher;
  private readonly inputs: { matches: FileMatcher; packages: GraphPackage[] }[];
  private readonly named: NamedFiles;
  private readonly isToolFile: FileMatcher;
  /** Vendored modules that are selected whole, so that their other files need no owner. */
  private readonly bumped: Set<string>;
  /** Tests and their helpers that may run go or a script. */
  private readonly runners = lazy(() =>
    this.index.sources.filter((source) => this.index.servesTests(source) && this.index.mayRunGo(source)),
  );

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
    this.named = new NamedFiles(index);
    this.isToolFile = toolFileMatcher(facts.files, (dir) => index.dirsWithin(dir).length > 0);
  }

  effectOf(file: string): FileEffect {
    if (file === this.facts.configFile || (isConfigFile(file) && !inTestdata(file))) {
      return { affected: [], widens: { module: null, cause: 'configuration' } };
    }
    if (!isWithin(file, '.')) return { affected: this.findOutsidePackages(file) };
    const isBumped = this.bumped.size > 0 && enclosingDirs(file).some((dir) => this.bumped.has(dir));
    const ignored = isBumped || this.ignores(file) || isProse(file);
    const isCi = isCiFile(file);
    const isForTool = !isSource(file) && (isCi || this.isToolFile(file));
    const names = this.aliasesOf(file);
    const owners = names.flatMap((name) => this.ownersOf(name, ignored || isForTool));
    const affected = [
      ...owners,
      ...names.flatMap((name) => this.named.packagesNaming(name, ignored || isForTool)),
      ...this.findRunnersOf(file, ignored || isForTool),
      ...this.findReadersByScript(file),
    ];
    if (isCi && !ignored && this.mayRunTests(file)) return { affected, widens: { module: null, cause: 'ci' } };
    if (this.dependentsOf(file)) return { affected, idle: 'unused' };
    if (owners.length > 0 || (file.endsWith('.go') && !inTestdata(file))) return { affected, idle: 'no-package' };
    if (ignored) return { affected, idle: 'ignored' };
    if (isForTool) return { affected, idle: 'tool' };
    if ((inTestdata(file) || !isSource(file)) && this.index.isInExcludedPackage(file)) {
      return { affected, idle: 'no-package' };
    }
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
    const nearest =
      isData && !(inTestdata(file) && index.isInExcludedPackage(file)) ? index.nearestPackage(file) : undefined;
    // A module's root package is above everything, which says nothing of who reads a folder such as migrations/.
    const isVague = nearest && nearest.dir === nearest.module && !/^(testdata\/|[^/]*$)/.test(below(file, nearest.dir));
    return [
      ...built,
      ...affectedDirs(tied, true, 'is tied to it by inputs', 'read'),
      ...affectedDirs(nearest && !isVague ? [nearest] : [], false, 'is the nearest package above it', 'read'),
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

  /** What a test's command may use although no graph holds it: a script, or a program that is deleted or behind a tag. */
  private findRunnersOf(file: string, ignored: boolean): AffectedDir[] {
    const { index } = this;
    const isUnlisted = file.endsWith('.go') && !file.endsWith('_test.go') && !index.packages.has(dirOf(file));
    const mayRun = !ignored && isScript(file);
    if (inTestdata(file) || !(isUnlisted || mayRun)) return [];
    const why = mayRun ? 'starts a command, which may run it' : 'runs the go command, which may build it';
    return this.affectRunners(why);
  }

  /** A script that a test starts may call any other, and may read any file whose name it holds. */
  private findReadersByScript(file: string): AffectedDir[] {
    if (this.runners().length === 0 || this.ignores(file)) return [];
    const [script] = [...this.facts.scripts].find(([, text]) => text.includes(nameOf(file))) ?? [];
    return script === undefined ? [] : this.affectRunners(`starts a command, and ${script} names it`);
  }

  private affectRunners(why: string): AffectedDir[] {
    return this.runners().flatMap((source) => affectedDirs([source], !source.byTest, why, 'untracked'));
  }

  /** For a file of a module that go.work or `replace` takes from outside the repository. */
  private findOutsidePackages(file: string): AffectedDir[] {
    if (file.endsWith('_test.go') || isProse(file)) return [];
    const inModule = this.index.graph.dependencies.filter(({ outside }) => outside && isWithin(file, outside.module));
    const built = file.endsWith('.go') ? inModule.filter(({ outside }) => outside?.dir === dirOf(file)) : inModule;
    return affectedDirs(built, true, 'is built from it');
  }

  /** It did so before the change or does now. One whose text is not known may. */
  private mayRunTests(file: string): boolean {
    const texts = this.facts.ciTexts.get(file);
    return texts?.some(mayRunTests) ?? true;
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
