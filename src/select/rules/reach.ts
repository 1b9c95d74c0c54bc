import type { Graph, IdleFile, Reach, SelectedPackage, Target } from '../../shared/model/selection.js';
import { compareText, remembered, unique } from '../../shared/util/collections.js';
import { dirOf, enclosingDirs } from '../../shared/util/posix-path.js';
import { listOf } from '../../shared/util/text.js';
import { type FileEffect, FileRules, type RepositoryFacts, type Widening } from './file-rules.js';
import { globForPath } from './globs.js';
import { type AffectedDir, PackageIndex } from './package-index.js';

export interface Reached {
  packages: SelectedPackage[];
  /** Why the selection was widened. */
  notes: string[];
  idleFiles: IdleFile[];
}

/** How a directory was reached: `via` is the next directory on the way down to the changed file. */
interface Route {
  dir: string;
  file: string;
  why: string;
  via: Route | null;
}

export const UNTESTED = 'no package holds it: it is deleted, or build tags exclude it';

const MOST_FILES_IGNORED = 3;

const IDLE_REASONS = {
  ignored: 'it is ignored',
  tool: 'it is for a tool that no test runs',
  'no-package': UNTESTED,
  unused: 'it changes no module that a package builds against',
};

const WIDENING_REASONS: Record<Widening['cause'], string> = {
  configuration: "gotriage's configuration changed",
  ci: 'a CI file that runs the tests changed',
  unclaimed: 'no package claims it',
};

/** The packages that these changed files can affect, each with the shortest way to one of them. */
export function findReached(files: readonly string[], graph: Graph, reach: Reach, facts: RepositoryFacts): Reached {
  const index = new PackageIndex(graph, facts);
  const rules = new FileRules(index, facts);
  const effects = files.map((file) => ({ file, ...rules.effectOf(file) }));
  const affected = effects.flatMap(({ file, affected: own }) => own.map((seed) => ({ ...seed, file })));
  const { routes } = followImports(affected, index, reach);
  const notes = widen(effects, index, routes, facts);
  const nameOf = (dir: string): string => index.packages.get(dir)?.package ?? dir;
  const packages = testablePackages(graph).flatMap((target) => {
    const route = routes.get(target.dir);
    return route ? [{ ...target, file: route.file, why: route.why, chain: chainOf(route).map(nameOf) }] : [];
  });
  const selectsSomething = ({ dir, ...seed }: AffectedDir): boolean =>
    Boolean(index.packages.get(dir)?.testable) ||
    (spreads(seed, reach) && (index.importers.has(dir) || index.testImporters.has(dir) || index.builders.has(dir)));
  const idleFiles = effects.flatMap(({ file, affected: own, idle }) =>
    idle && !own.some(selectsSomething) ? [{ file, why: IDLE_REASONS[idle] }] : [],
  );
  return { packages, notes, idleFiles };
}

/** The distance of a file that only may reach a package. */
const FARTHEST = Number.MAX_SAFE_INTEGER;

/** For asking of many commits which of their files reach one package. Files that only may are given when no other does. */
export function filesReaching(graph: Graph, facts: RepositoryFacts): (files: string[], dir: string) => string[] {
  const measure = measureDistances(graph, facts);
  return (files, dir) => {
    const possible = files.filter((file) => measure(file, dir) !== null);
    const certain = possible.filter((file) => measure(file, dir) !== FARTHEST);
    return certain.length > 0 ? certain : possible;
  };
}

/**
 * How many imports lie between a package and a file; null if the file cannot reach it. Today's graph does not know a
 * package that has since been moved or deleted, so its source may.
 */
export function measureDistances(graph: Graph, facts: RepositoryFacts): (file: string, dir: string) => number | null {
  const index = new PackageIndex(graph, facts);
  const rules = new FileRules(index, facts);
  const effects = new Map<string, FileEffect>();
  const routes = new Map<string, Map<string, Route>>();
  const findRoute = (seed: AffectedDir, dir: string): Route | undefined =>
    remembered(
      routes,
      `${seed.affectsImporters} ${seed.dir}`,
      () => followImports([{ ...seed, file: '' }], index, 'affected').routes,
    ).get(dir);
  return (file, dir) => {
    const { affected, widens, idle } = remembered(effects, file, () => rules.effectOf(file));
    const found = affected.flatMap((seed) => findRoute(seed, dir) ?? []);
    if (found.length > 0) return Math.min(...found.map((route) => chainOf(route).length - 1));
    const mayReach = widens
      ? widens.cause === 'unclaimed' && (!widens.module || widens.module.dir === index.packages.get(dir)?.module)
      : idle === 'no-package' && affected.length === 0;
    return mayReach ? FARTHEST : null;
  };
}

/** A module that Go could not list stands in as one pattern, so that testing it shows the error. */
export function testablePackages({ packages, modules }: Graph): Target[] {
  return [
    ...packages
      .filter(({ testable }) => testable)
      .map(({ package: name, dir, module }) => ({ package: name, dir, module })),
    ...modules.filter(({ error }) => error).map(({ path, dir }) => ({ package: `${path}/...`, dir, module: dir })),
  ].sort((a, b) => compareText(a.package, b.package));
}

function spreads({ affectsImporters, isDependency }: Omit<AffectedDir, 'dir' | 'why'>, reach: Reach): boolean {
  return affectsImporters && (reach === 'affected' || isDependency === true);
}

/** `routes` has all whose tests are reached, and `rebuilt` those of them whose own code is. */
export function followImports(
  affected: (AffectedDir & { file: string })[],
  index: PackageIndex,
  reach: Reach,
): { routes: Map<string, Route>; rebuilt: Map<string, Route> } {
  const routes = new Map<string, Route>();
  const spreading = new Map<string, Route>();
  const keepFirst = (known: Map<string, Route>, route: Route): void =>
    void (known.has(route.dir) || known.set(route.dir, route));
  for (const { dir, file, why, ...seed } of affected) {
    keepFirst(routes, { dir, file, why, via: null });
    if (spreads(seed, reach)) keepFirst(spreading, { dir, file, why, via: null });
  }
  // A Map visits what is added while it is walked, which makes this breadth first.
  for (const via of spreading.values()) {
    for (const { dir } of index.importers.get(via.dir) ?? []) {
      const route = { dir, file: via.file, why: 'imports a package that changed', via };
      keepFirst(routes, route);
      keepFirst(spreading, route);
    }
    for (const { dir } of index.testImporters.get(via.dir) ?? []) {
      keepFirst(routes, { dir, file: via.file, why: 'its tests import a package that changed', via });
    }
    for (const { builder, byTest } of index.builders.get(via.dir) ?? []) {
      const why = `${byTest ? 'its tests' : 'it'} may build a package that changed`;
      const route = { dir: builder.dir, file: via.file, why, via };
      keepFirst(routes, route);
      if (!byTest) keepFirst(spreading, route);
    }
  }
  return { routes, rebuilt: spreading };
}

function widen(
  effects: (FileEffect & { file: string })[],
  index: PackageIndex,
  routes: Map<string, Route>,
  facts: RepositoryFacts,
): string[] {
  const causes = new Map<string, Widening & { files: string[] }>();
  for (const { file, widens } of effects) {
    if (!widens) continue;
    const key = `${widens.module?.dir}\0${widens.cause}`;
    if (!causes.has(key)) causes.set(key, { ...widens, files: [] });
    causes.get(key)?.files.push(file);
  }
  return [...causes.values()].map(({ module, cause, files }) => {
    const why = WIDENING_REASONS[cause];
    const [file = ''] = files;
    for (const { dir } of module ? index.packagesOf(module) : index.graph.packages) {
      if (!routes.has(dir)) routes.set(dir, { dir, file, why, via: null });
    }
    const scope = module ? `all of ${module.path}` : 'everything';
    if (cause === 'configuration') return `${why} (${listOf(files, 3)}), so ${scope} is selected`;
    const reason = cause === 'ci' ? `${why} (${listOf(files, 3)})` : `no package claims ${listOf(files, 3)}`;
    const line = writeIgnoreLine(files, index, facts);
    return `${reason}, so ${scope} is selected; if no test depends on that, put this in ${facts.configFile ?? '.gotriage.yml'}: ${line}`;
  });
}

/** The line of the configuration with which these files select nothing. Many files go by their folders. */
function writeIgnoreLine(files: string[], index: PackageIndex, { rules, configFile }: RepositoryFacts): string {
  const outermost = (file: string): string =>
    enclosingDirs(file).findLast((dir) => dir !== '.' && index.dirsWithin(dir).length === 0) ?? file;
  const globs = unique(files.length > MOST_FILES_IGNORED ? files.map(outermost) : files).map((place) =>
    globForPath(place, dirOf(configFile ?? '')),
  );
  return `ignore: [${[...rules.ignore, ...globs].map((glob) => JSON.stringify(glob)).join(', ')}]`;
}

function chainOf(route: Route): string[] {
  const dirs: string[] = [];
  for (let step: Route | null = route; step; step = step.via) dirs.push(step.dir);
  return dirs;
}
