import path from 'node:path';
import { listFiles } from '../git/changes.js';
import { GitUnavailable } from '../git/command.js';
import { type GoCommand, parseGoArguments } from '../go/arguments.js';
import { isHiddenFromGo, isInDataFolder, isSource } from '../go/file-kinds.js';
import { type GoFlag, LOADING_FLAGS } from '../go/flags.js';
import { listWorkspaceMembers, parseGoMod } from '../go/go-mod.js';
import { isIgnoredByGoMod } from '../go/module.js';
import { loadGraph } from '../go/package-graph.js';
import { readSourceFacts, type SourceFacts } from '../go/source-facts.js';
import { goContext } from '../go/toolchain.js';
import type { Graph, GraphPackage, LegRule } from '../shared/model/selection.js';
import {
  displayPath,
  exists,
  foldersUpFrom,
  listFolder,
  pathInside,
  readIfPresent,
  realPath,
  tryStat,
} from '../shared/system/files.js';
import { unique } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { dirOf, isWithin, joinPath, nameOf } from '../shared/util/posix-path.js';
import { resolvePaths } from './jobs.js';
import type { Project } from './project.js';
import { isScript, type RepositoryFacts } from './rules/file-rules.js';
import { legOwner } from './rules/legs.js';
import { isCiFile } from './rules/tool-files.js';

/** The repository as the selector sees it. */
export interface LoadedRepository {
  graph: Graph;
  facts: RepositoryFacts;
}

export async function loadRepository(
  project: Project,
  command: GoCommand,
  signal: AbortSignal,
  legs: LegRule[],
  readsSources: boolean,
): Promise<LoadedRepository> {
  const { top: root, rules, rulesDir, configFile } = project;
  const { files, links } = await listProjectFiles(project, signal);
  const modules = findModuleDirs(files, root, command.cwd);
  const site = goContext(root, command.env, signal);
  const load = (own: GoFlag[]): Promise<Graph> =>
    loadGraph(modules, resolvePaths([...command.args.flags, ...own], command.cwd), site);
  const listing = legs.length > 0 ? loadGraphForLegs(legs, rulesDir, load) : load([]);
  // Once go has started, its time covers the reading of the sources.
  const reading = new Promise(setImmediate).then(() => readSources(readsSources ? files : [], root));
  const [graph, sources] = await Promise.all([listing, reading]);
  for (const file of graph.packages.flatMap(({ excludedTests }) => excludedTests)) sources.delete(file);
  return {
    graph,
    facts: {
      rules,
      configFile,
      links: links.flatMap((link) => {
        const target = pathInside(root, realPath(path.join(root, link)));
        return target === null || target === link ? [] : [{ link, target }];
      }),
      files,
      sources,
      ciTexts: readCiTexts(files, root),
      scripts: readScripts(readsSources ? files : [], root),
    },
  };
}

async function listProjectFiles(
  { top, isRepository }: Project,
  signal: AbortSignal,
): Promise<{ files: string[]; links: string[] }> {
  try {
    if (isRepository) return await listFiles({ root: top, signal });
  } catch (error) {
    if (!(error instanceof GitUnavailable)) throw error;
  }
  return { files: findModFiles(top, '.'), links: [] };
}

function findModuleDirs(files: string[], root: string, cwd: string): string[] {
  const own = foldersUpFrom(cwd).flatMap((dir) => pathInside(root, path.join(dir, 'go.mod')) ?? []);
  const present = (file: string): boolean => exists(path.join(root, file));
  // A workspace may use a module from a folder that `./...` would pass over.
  const members = files
    .filter((file) => nameOf(file) === 'go.work' && !isHiddenFromGo(file))
    .flatMap((file) =>
      listWorkspaceMembers(readIfPresent(path.join(root, file)) ?? '').map((dir) =>
        joinPath(dirOf(file), dir, 'go.mod'),
      ),
    );
  const hasTests = (goMod: string): boolean =>
    files.some((file) => file.endsWith('_test.go') && isWithin(file, dirOf(goMod)) && !isInDataFolder(file));
  // An empty go.mod keeps a folder out of the module's zip.
  const isModule = (file: string): boolean =>
    present(file) &&
    (parseGoMod(readIfPresent(path.join(root, file)) ?? '').directives.some(([verb]) => verb !== 'go') ||
      file === 'go.mod' ||
      hasTests(file));
  const isWanted = (file: string): boolean =>
    members.includes(file) ||
    (!isIgnoredByGoMod(root, dirOf(file)) && (!isHiddenFromGo(file) || (!isInDataFolder(file) && hasTests(file))));
  const found = [
    ...files.filter((file) => nameOf(file) === 'go.mod' && isWanted(file) && isModule(file)),
    ...own.filter(isModule).slice(0, 1),
  ];
  if (found.length === 0) {
    throw new UserError(`there is no go.mod in ${displayPath(root)} or below it, so there is nothing to select from`);
  }
  return unique(found.map(dirOf)).sort();
}

/** Outside a repository: the go.mod files, and the tests that say which of those count. */
function findModFiles(root: string, dir: string): string[] {
  return listFolder(path.join(root, dir)).flatMap((name) => {
    const file = path.posix.join(dir, name);
    if (name === 'go.mod' || name.endsWith('_test.go')) return [file];
    return !isInDataFolder(`${name}/`) && tryStat(path.join(root, file))?.isDirectory() ? findModFiles(root, file) : [];
  });
}

function readSources(files: string[], root: string): Map<string, SourceFacts> {
  return new Map(
    files.filter(isOwnSource).map((file) => [file, readSourceFacts(readIfPresent(path.join(root, file)) ?? '', file)]),
  );
}

/** It may be part of one of the repository's own packages. */
export function isOwnSource(file: string): boolean {
  return (
    file.endsWith('_test.go') || (isSource(file) && !file.endsWith('.syso') && !/(^|\/)(vendor|testdata)\//.test(file))
  );
}

export function readScripts(files: string[], root: string): Map<string, string> {
  const own = files.filter((file) => isScript(file) && !/(^|\/)(vendor|node_modules)\//.test(file));
  return new Map(own.map((file) => [file, readIfPresent(path.join(root, file)) ?? '']));
}

/** A deleted one is left out, since what it did is not known. */
export function readCiTexts(files: string[], root: string): Map<string, string[]> {
  return new Map(
    files.filter(isCiFile).flatMap((file) => {
      const text = readIfPresent(path.join(root, file));
      return text === null ? [] : [[file, [text]] as [string, string[]]];
    }),
  );
}

/**
 * The graph as the legs will build it. A leg's own tags can add packages and imports, so Go lists the repository
 * once for each set of them. A package is testable if it is so in its own leg.
 */
async function loadGraphForLegs(
  rules: LegRule[],
  rulesDir: string,
  load: (flags: GoFlag[]) => Promise<Graph>,
): Promise<Graph> {
  const flagsOf = (rule: LegRule | undefined): GoFlag[] =>
    parseGoArguments(rule?.flags ?? []).flags.filter(({ name }) => LOADING_FLAGS.has(name));
  const keyOf = (rule: LegRule | undefined): string => JSON.stringify(flagsOf(rule));
  const rest = rules.find(({ packages }) => packages === null);
  const ownerOf = legOwner(rules, rulesDir);
  const joined: Graph = { modules: [], packages: [], dependencies: [] };
  const packages = new Map<string, GraphPackage>();
  for (const [key, rule] of new Map([rest, ...rules].map((leg) => [keyOf(leg), leg]))) {
    const graph = await load(flagsOf(rule));
    if (!joined.modules.some(({ error }) => error)) joined.modules = graph.modules;
    joined.dependencies = [...joined.dependencies, ...graph.dependencies];
    for (const entry of graph.packages) {
      const known = packages.get(entry.dir);
      const isOwn = entry.testable && keyOf(ownerOf(entry) ?? rest) === key;
      const imports = unique([...(known?.imports ?? []), ...entry.imports]);
      const embeds = unique([...(known?.embeds ?? []), ...entry.embeds]);
      const tested = isOwn ? entry : (known ?? { ...entry, testable: false, testImports: [] });
      packages.set(entry.dir, { ...tested, imports, embeds });
    }
  }
  return { ...joined, packages: [...packages.values()] };
}
