import type { NamedPath } from '../../go/named-paths.js';
import { EXTERNAL, type Graph, type GraphPackage, type Module } from '../../shared/model/selection.js';
import { addTo, groupBy, memoised } from '../../shared/util/collections.js';
import { below, enclosingDirs, isWithin } from '../../shared/util/posix-path.js';
import { embedMatcher } from './globs.js';

const embedsOf = memoised(embedMatcher);

/** The package graph, indexed by directory. */
export class PackageIndex {
  readonly packages: Map<string, GraphPackage>;
  /** Also for directories that no longer hold a package. */
  readonly importers = new Map<string, GraphPackage[]>();
  readonly testImporters = new Map<string, GraphPackage[]>();
  private readonly byModule: Map<string, GraphPackage[]>;
  private readonly beneath = new Map<string, string[]>();

  constructor(
    readonly graph: Graph,
    namedPaths: readonly NamedPath[],
  ) {
    this.packages = new Map(graph.packages.map((entry) => [entry.dir, entry]));
    this.byModule = groupBy(
      graph.packages.filter(({ testable }) => testable),
      (entry) => entry.module,
    );
    for (const entry of graph.packages) {
      for (const dir of entry.imports) addTo(this.importers, dir, entry);
      for (const dir of entry.testImports) addTo(this.testImporters, dir, entry);
    }
    // A test that names another package's folder most likely builds it, as with `go run ../cmd/app`.
    for (const { dir, byTest, path, kind } of namedPaths) {
      const user = this.packages.get(dir);
      const named = this.packages.get(path);
      if (user && named && byTest && kind === 'outside') addTo(this.testImporters, path, user);
    }
    for (const dir of new Set([...this.packages.keys(), ...this.importers.keys(), ...this.testImporters.keys()])) {
      if (!dir.startsWith(EXTERNAL)) {
        for (const folder of [dir, ...enclosingDirs(dir)]) addTo(this.beneath, folder, dir);
      }
    }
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
}

export function affectedDirs(places: { dir: string }[], affectsImporters: boolean, why: string): AffectedDir[] {
  return places.map(({ dir }) => ({ dir, affectsImporters, why }));
}
