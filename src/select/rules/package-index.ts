import { inTestdata, isHiddenFromGo } from '../../go/file-kinds.js';
import { mayRunGo, type SourceFacts } from '../../go/source-facts.js';
import { EXTERNAL, type Graph, type GraphPackage, type Module } from '../../shared/model/selection.js';
import { addTo, groupBy, memoised } from '../../shared/util/collections.js';
import { below, dirOf, enclosingDirs, isWithin } from '../../shared/util/posix-path.js';
import { type Build, findBuilds } from './built-by-tests.js';
import { embedMatcher } from './globs.js';

const embedsOf = memoised(embedMatcher);

/** The package graph, indexed by directory. */
export class PackageIndex {
  readonly packages: Map<string, GraphPackage>;
  /** Also for directories that no longer hold a package. */
  readonly importers = new Map<string, GraphPackage[]>();
  readonly testImporters = new Map<string, GraphPackage[]>();
  readonly sources: readonly SourceFacts[];
  readonly builds: Build[];
  /** By the directory that is built. */
  readonly builders: Map<string, Build[]>;
  /** Every file and folder. */
  private readonly places = new Set<string>();
  /** Go files that are in no package that Go lists, and their folders. */
  private readonly unlisted = new Set<string>();
  /** Folders with tests, none of whose files Go builds with these tags. */
  private readonly excluded = new Set<string>();
  private readonly byModule: Map<string, GraphPackage[]>;
  private readonly beneath = new Map<string, string[]>();

  constructor(
    readonly graph: Graph,
    { files, sources }: { files: readonly string[]; sources: ReadonlyMap<string, SourceFacts> },
  ) {
    this.sources = [...sources.values()];
    this.packages = new Map(graph.packages.map((entry) => [entry.dir, entry]));
    this.byModule = groupBy(
      graph.packages.filter(({ testable }) => testable),
      (entry) => entry.module,
    );
    for (const entry of graph.packages) {
      for (const dir of entry.imports) addTo(this.importers, dir, entry);
      for (const dir of entry.testImports) addTo(this.testImporters, dir, entry);
    }
    for (const dir of new Set([...this.packages.keys(), ...this.importers.keys(), ...this.testImporters.keys()])) {
      if (!dir.startsWith(EXTERNAL)) {
        for (const folder of [dir, ...enclosingDirs(dir)]) addTo(this.beneath, folder, dir);
      }
    }
    for (const file of files) this.addFile(file);
    this.builds = findBuilds(this, this.sources);
    this.builders = groupBy(this.builds, ({ dir }) => dir);
  }

  /** It is a test, or code that only tests import. */
  servesTests({ dir, servesTests }: SourceFacts): boolean {
    return (
      servesTests || (!this.importers.has(dir) && (this.testImporters.get(dir) ?? []).some((user) => user.dir !== dir))
    );
  }

  mayRunGo(source: SourceFacts): boolean {
    return source.starts !== null && mayRunGo({ ...source, servesTests: this.servesTests(source) });
  }

  /** It is a file, or a folder with files. */
  holdsFiles(place: string): boolean {
    return this.places.has(place);
  }

  holdsUnlistedSource(place: string): boolean {
    return this.unlisted.has(place);
  }

  /** The nearest package above it is one that build tags exclude. */
  isInExcludedPackage(file: string): boolean {
    const nearest = enclosingDirs(file).find((dir) => this.excluded.has(dir) || this.packages.has(dir));
    return (
      nearest !== undefined &&
      this.excluded.has(nearest) &&
      (nearest !== this.moduleHolding(file)?.dir || inTestdata(file))
    );
  }

  /** It holds a package, or something imports one from it. */
  knows(dir: string): boolean {
    return this.packages.has(dir) || this.importers.has(dir) || this.testImporters.has(dir);
  }

  dirsWithin(folder: string): string[] {
    return this.beneath.get(folder) ?? [];
  }

  packagesOf(module: Module): GraphPackage[] {
    return this.byModule.get(module.dir) ?? [];
  }

  moduleHolding(file: string): Module | undefined {
    return this.graph.modules
      .filter(({ dir }) => isWithin(file, dir))
      .sort((a, b) => depthOf(b.dir) - depthOf(a.dir))[0];
  }

  /** A package of an outer module does not own the files of a nested one. */
  nearestPackage(file: string): GraphPackage | undefined {
    const nearest = this.enclosingPackages(file).find(({ testable }) => testable);
    return nearest?.module === this.moduleHolding(file)?.dir ? nearest : undefined;
  }

  /** By pattern, since a deleted file is gone from Go's list of embedded files. */
  embedding(file: string, list: 'embeds' | 'testEmbeds'): GraphPackage[] {
    return this.enclosingPackages(file).filter(
      (entry) => entry[list].length > 0 && embedsOf(entry[list])(below(file, entry.dir)),
    );
  }

  private addFile(file: string): void {
    for (let place = file; !this.places.has(place); place = dirOf(place)) this.places.add(place);
    if (!file.endsWith('.go') || this.packages.has(dirOf(file))) return;
    if (file.endsWith('_test.go')) {
      if (!isHiddenFromGo(file)) this.excluded.add(dirOf(file));
      return;
    }
    for (const place of [file, ...enclosingDirs(file)]) {
      if (this.dirsWithin(place).length === 0) this.unlisted.add(place);
    }
  }

  private enclosingPackages(file: string): GraphPackage[] {
    return enclosingDirs(file).flatMap((dir) => this.packages.get(dir) ?? []);
  }
}

function depthOf(dir: string): number {
  return enclosingDirs(dir).length;
}

/** A directory that a changed file affects directly. */
export interface AffectedDir {
  dir: string;
  /** Its importers are affected too. */
  affectsImporters: boolean;
  /** A package of a module that changed. Only its importers can be tested, so even `direct` follows them. */
  isDependency?: boolean;
  why: string;
  /** Where the file is not compiled in: the package reads it as it runs, or Go knows nothing of it. */
  way?: 'read' | 'untracked' | undefined;
}

export function affectedDirs(
  places: { dir: string }[],
  affectsImporters: boolean,
  why: string,
  way?: AffectedDir['way'],
): AffectedDir[] {
  return places.map(({ dir }) => ({ dir, affectsImporters, why, way }));
}
