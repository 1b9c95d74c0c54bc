import type { SourceFacts } from '../../go/source-facts.js';
import { EXTERNAL, type Graph, type GraphPackage } from '../../shared/model/selection.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { below, dirOf, isWithin, joinPath } from '../../shared/util/posix-path.js';

/** What this needs of the package index. */
interface Packages {
  graph: Graph;
  packages: ReadonlyMap<string, GraphPackage>;
  dirsWithin(folder: string): string[];
  servesTests(source: SourceFacts): boolean;
  mayRunGo(source: SourceFacts): boolean;
  holdsUnlistedSource(place: string): boolean;
}

/** A package that another builds with the go command, which no list of imports shows. */
export interface Build {
  builder: GraphPackage;
  /** Otherwise a helper does it, for the tests of all its importers. */
  byTest: boolean;
  dir: string;
}

/** Finds them from what the source names, such as the package in `go run ../cmd/app`. Doubt adds packages. */
export function findBuilds(index: Packages, sources: readonly SourceFacts[]): Build[] {
  const local = index.graph.packages.filter(({ dir }) => !dir.startsWith(EXTERNAL));
  const programs = local.filter(({ isMain }) => isMain).map(({ dir }) => dir);
  return [...groupBy(sources, ({ dir }) => dir)].flatMap(([dir, files]) => {
    const builder = index.packages.get(dir);
    if (!builder) return [];
    return [true, false].flatMap((byTest) => {
      const own = files.filter((facts) => facts.byTest === byTest);
      const runners = own.filter((facts) => index.mayRunGo(facts));
      const built =
        runners.length > 0
          ? findBuiltByRunners(index, builder, runners, byTest ? files : own, { local, programs })
          : findNamedByTests(index, builder, byTest ? own : []);
      return unique(built)
        .filter((other) => other !== dir)
        .map((other) => ({ builder, byTest, dir: other }));
    });
  });
}

/** A test that names a program, or another package's folder, most likely has some library build it. */
function findNamedByTests(index: Packages, builder: GraphPackage, tests: SourceFacts[]): string[] {
  return tests.flatMap(({ named, rooted }) => [
    ...named.filter(({ kind, path }) => kind === 'outside' && index.packages.has(path)).map(({ path }) => path),
    ...[
      ...named.filter(({ kind }) => kind === 'own').map(({ path }) => path),
      ...rooted.flatMap((name) => resolve(index, builder, name)),
    ].filter((place) => index.packages.get(place)?.isMain),
  ]);
}

function findBuiltByRunners(
  index: Packages,
  builder: GraphPackage,
  runners: SourceFacts[],
  files: SourceFacts[],
  { local, programs }: { local: GraphPackage[]; programs: string[] },
): string[] {
  const named = files.flatMap((facts) => facts.named);
  const rooted = files.flatMap((facts) => facts.rooted);
  const places = [
    ...named.filter(({ kind }) => kind !== 'above').map(({ kind, path }) => (kind === 'start' ? dirOf(path) : path)),
    ...rooted.flatMap((name) => resolve(index, builder, name)),
  ];
  const packages = places.flatMap((place) => {
    if (place.endsWith('.go')) return index.packages.has(dirOf(place)) ? dirOf(place) : [];
    if (index.packages.has(place)) return place;
    // As in filepath.Join(root, "cmd", name).
    return place === '.' ? [] : index.dirsWithin(place).filter((dir) => programs.includes(dir));
  });
  // A folder above is most often where the command runs, and then "." names its package.
  const above = [builder.module, ...named.filter(({ kind }) => kind === 'above').map(({ path }) => path)];
  const kinds = new Set(runners.filter((facts) => index.servesTests(facts)).map(({ starts }) => starts));
  const namesProgram = packages.some((dir) => programs.includes(dir));
  const namesPattern = rooted.some((name) => /(^|\/)\.\.\.$/.test(name));
  // A program in testdata, or one behind a build tag, can import any package.
  const namesUnlisted = places.some((place) => index.holdsUnlistedSource(place));
  const isOpen = kinds.has('go') ? !namesProgram || namesPattern || namesUnlisted : kinds.size > 0 && namesPattern;
  if (isOpen) return local.map(({ dir }) => dir);
  const mayBuildAny = kinds.has('script') || kinds.has('computed');
  return [...packages, ...programs.filter((dir) => mayBuildAny || (kinds.has('go') && above.includes(dir)))];
}

/** The folders that a name stands for as an import path, or as a path from the repository's or the module's root. */
function resolve({ graph }: Packages, { module }: GraphPackage, text: string): string[] {
  const name = text.endsWith('*') ? dirOf(text) : text.replace(/(\/\.\.\.|@.*)$/, '');
  if (name === '.') return [];
  const imported = graph.modules.filter(({ path }) => isWithin(name, path));
  return imported.length > 0
    ? imported.map(({ dir, path }) => joinPath(dir, below(name, path)))
    : unique([name, joinPath(module, name)]);
}
