import path from 'node:path';
import type { GoCommand } from '../../go/arguments.js';
import {
  inTestdata,
  isConfigFile,
  isHiddenFromGo,
  isSource,
  isWorkspaceFile,
  moduleSetBy,
} from '../../go/file-kinds.js';
import { findModuleDir } from '../../go/module.js';
import { type FileHeader, parseHeader } from '../../go/source/directives.js';
import { readSourceFacts } from '../../go/source-facts.js';
import {
  isOwnSource,
  type LoadedRepository,
  loadRepository,
  readCiTexts,
  readScripts,
} from '../../select/load-repository.js';
import type { NestedModule } from '../../select/nested-modules.js';
import { filterByPatterns, matcherFor, type Project } from '../../select/project.js';
import { findReached, testablePackages } from '../../select/rules/reach.js';
import { EXTERNAL, type GraphPackage, type Target } from '../../shared/model/selection.js';
import { listFolder, readIfPresent, relativePath } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { below, dirOf, isWithin } from '../../shared/util/posix-path.js';
import type { FileChange } from './saved-files.js';

export interface WatchScope {
  project: Project;
  command: GoCommand;
  /** A pattern such as ./... goes on into nested modules. */
  entersModules: boolean;
}

interface Listing extends LoadedRepository {
  targets: Target[];
  leftOut: NestedModule[];
  byDir: Map<string, GraphPackage>;
}

/**
 * The package graph, kept between runs since listing it takes seconds in a large repository. Whom a change reaches
 * depends on the imports of other files, so a save that adds an import need not wait for the new graph: the next does.
 */
export class WatchedPackages {
  private listing!: Listing;
  private refreshing: Promise<void> = Promise.resolve();
  private isOutdated: boolean = true;

  constructor(
    private scope: WatchScope,
    private readonly signal: AbortSignal,
  ) {}

  /** All that the user's patterns name. */
  get targets(): Target[] {
    return this.listing.targets;
  }

  get leftOut(): NestedModule[] {
    return this.listing.leftOut;
  }

  /** The modules that go.work or `replace` takes from outside the project. */
  get outsideModules(): string[] {
    return unique(this.listing.graph.dependencies.flatMap(({ outside }) => outside?.module ?? []));
  }

  get standalone(): string[] {
    return this.listing.graph.modules.filter(({ standsAlone }) => standsAlone).map(({ dir }) => dir);
  }

  async load(scope: WatchScope = this.scope): Promise<void> {
    await this.refreshing;
    await this.list((this.scope = scope));
  }

  settle(): Promise<void> {
    return this.refreshing;
  }

  async reachedBy(changes: readonly FileChange[]): Promise<{ packages: Target[]; notes: string[] }> {
    await this.refreshing;
    const wasBroken = this.isOutdated || this.isBroken();
    if (wasBroken || changes.some((change) => this.changesPackages(change))) await this.list(this.scope);
    // A failure leaves the graph outdated, so the next save lists again and shows the error.
    else if (changes.some((change) => this.addsEdges(change))) this.refreshing = this.list(this.scope).catch(() => {});
    const { graph, facts, targets } = this.listing;
    if (wasBroken || this.isBroken()) return { packages: targets, notes: [] };
    const files = changes.map(({ file }) => file);
    this.readAgain(files);
    const { packages, notes } = findReached(files, graph, 'affected', facts);
    const wanted = new Set(targets.map(({ dir }) => dir));
    return { packages: packages.filter(({ dir }) => wanted.has(dir)), notes };
  }

  /** Source that no generator claims, or a file that says how to build and test it. */
  readonly isHandWritten = ({ file, before }: FileChange): boolean => {
    if (inTestdata(file) || (before === null && isWithin(file, '.') && !this.listing.byDir.has(dirOf(file)))) {
      return false;
    }
    if (!isSource(file)) return setsUpPackages(file) || isConfigFile(file);
    return !(file.endsWith('.go') && this.readHeader(file)?.isGenerated);
  };

  private async list({ project, command, entersModules }: WatchScope): Promise<void> {
    this.isOutdated = true;
    const loaded = await loadRepository(project, command, this.signal, [], true);
    const { cwd, args } = command;
    const named = filterByPatterns(args.packages, testablePackages(loaded.graph), project.top, cwd);
    const patterns = args.packages.map((pattern) => {
      const module =
        !entersModules && /^\.\.?\/(.*\/)?\.\.\.$/.test(pattern) && findModuleDir(path.join(cwd, dirOf(pattern)));
      return {
        pattern,
        matches: matcherFor(pattern, project.top, cwd),
        module: module && relativePath(project.top, module),
      };
    });
    const stopper = (target: Target): string | undefined => {
      const matching = patterns.filter(({ matches }) => matches(target));
      return matching.every(({ module }) => module && module !== target.module) ? matching[0]?.pattern : undefined;
    };
    const byDir = new Map(loaded.graph.packages.map((entry) => [entry.dir, entry]));
    const leftOut = loaded.graph.modules.flatMap(({ dir, path: modulePath }) => {
      const tested = named.find((target) => target.module === dir && byDir.get(target.dir)?.hasTests);
      const pattern = tested && stopper(tested);
      return pattern ? { dir, path: modulePath, pattern } : [];
    });
    this.listing = { ...loaded, targets: named.filter((target) => !stopper(target)), leftOut, byDir };
    this.isOutdated = false;
  }

  /** What source, scripts and CI files say needs no new listing. */
  private readAgain(files: string[]): void {
    const { facts } = this.listing;
    const { top } = this.scope.project;
    for (const file of files.filter((one) => isOwnSource(one) && isWithin(one, '.'))) {
      facts.sources.set(file, readSourceFacts(readIfPresent(path.join(top, file)) ?? '', file));
    }
    facts.ciTexts = new Map([...facts.ciTexts, ...readCiTexts(files, top)]);
    facts.scripts = new Map([...facts.scripts, ...readScripts(files, top)]);
  }

  /** A module that Go could not list stands among the targets as a pattern. */
  private isBroken(): boolean {
    return this.targets.some((target) => target.package.endsWith('/...'));
  }

  /** A package may have come or gone. */
  private changesPackages({ file, after }: FileChange): boolean {
    if (inTestdata(file)) return false;
    if (setsUpPackages(file)) return true;
    if (!file.endsWith('.go')) return false;
    const dir = dirOf(file);
    if (!this.listing.byDir.has(dir)) return !isHiddenFromGo(file) || this.isInHiddenModule(file);
    if (after === null) return true;
    const mayBeLeftOut = (name: string): boolean => this.readHeader(`${dir}/${name}`)?.isConstrained !== false;
    return (
      this.readHeader(file)?.isConstrained === true &&
      listFolder(path.join(this.scope.project.top, dir)).every((name) => !name.endsWith('.go') || mayBeLeftOut(name))
    );
  }

  /** As in _examples, where ./... finds packages only from the module's own folder. */
  private isInHiddenModule(file: string): boolean {
    return this.listing.graph.modules.some(({ dir }) => isWithin(file, dir) && !isHiddenFromGo(below(file, dir)));
  }

  /** It imports or embeds something that the graph does not know of. An edge too many only runs more. */
  private addsEdges({ file, before, after }: FileChange): boolean {
    const { byDir, graph } = this.listing;
    const entry = byDir.get(dirOf(file));
    // A new file that is no source may be a link.
    if (!isSource(file)) return before === null;
    if (!isWithin(file, '.')) return true;
    if (!entry || after === null) return false;
    const header = file.endsWith('.go') ? this.readHeader(file) : null;
    const isTest = file.endsWith('_test.go');
    const edges = [entry.dir, ...entry.imports, ...(isTest ? entry.testImports : [])];
    const imported = new Set(edges.map((dir) => byDir.get(dir)?.package ?? dir.replace(EXTERNAL, '')));
    const isStandard = (name: string): boolean =>
      !/^[^/]*\./.test(name) && !graph.modules.some((module) => isWithin(name, module.path));
    if (!header) return false;
    return (
      header.imports.some((name) => !imported.has(name) && !isStandard(name)) ||
      header.embeds.some((pattern) => !entry[isTest ? 'testEmbeds' : 'embeds'].includes(pattern))
    );
  }

  /** Null for source that does not compile. The save that fixes it is looked at again. */
  private readHeader(file: string): FileHeader | null {
    const header = parseHeader(readIfPresent(path.join(this.scope.project.top, file)) ?? '');
    return header === 'unknown' ? null : header;
  }
}

function setsUpPackages(file: string): boolean {
  return moduleSetBy(file) !== null || isWorkspaceFile(file);
}
