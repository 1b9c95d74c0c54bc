import path from 'node:path';
import pLimit from 'p-limit';
import { unique } from '../shared/util/collections.js';
import { enclosingDirs, isWithin, joinPath } from '../shared/util/posix-path.js';
import { type Dependency, EXTERNAL, type Graph, type GraphPackage, type Module } from '../shared/model/selection.js';
import { exists, pathInside, readIfPresent, realPath, relativePath } from '../shared/system/files.js';
import type { GoFlag } from './flags.js';
import { parseGoMod } from './go-mod.js';
import { readModulePath } from './module.js';
import { GoFailure, goList, type GoContext, onGoFailure } from './toolchain.js';

interface ListedPackage {
  ImportPath: string;
  Name?: string;
  Dir?: string;
  Standard?: boolean;
  ForTest?: string;
  Match?: string[];
  Imports?: string[];
  TestImports?: string[];
  XTestImports?: string[];
  IgnoredGoFiles?: string[];
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
  EmbedPatterns?: string[];
  TestEmbedPatterns?: string[];
  XTestEmbedPatterns?: string[];
  Module?: { Path: string; Dir?: string; Version?: string; Replace?: { Version?: string }; Main?: boolean };
  Error?: { Err: string };
}

const FIELDS: (keyof ListedPackage)[] = [
  'ImportPath',
  'Name',
  'Dir',
  'Standard',
  'ForTest',
  'Match',
  'Imports',
  'TestImports',
  'XTestImports',
  'IgnoredGoFiles',
  'TestGoFiles',
  'XTestGoFiles',
  'EmbedPatterns',
  'TestEmbedPatterns',
  'XTestEmbedPatterns',
  'Module',
  'Error',
];

const MODULES_AT_ONCE = 4;

/** Lists each module from its own directory, and joins the listings by directory. `context.cwd` is the repository root. */
export async function loadGraph(moduleDirs: string[], flags: GoFlag[], context: GoContext): Promise<Graph> {
  const limit = pLimit(MODULES_AT_ONCE);
  const listings = await Promise.all(moduleDirs.map((dir) => limit(() => listModule(dir, flags, context))));
  const modules = listings.map(({ module }) => module);
  const packages = new Map<string, GraphPackage>();
  const dependencies: Dependency[] = [];
  for (const { module, entries } of listings) {
    const local = findLocalModules(module, modules, context.cwd);
    for (const dependency of toDependencies(entries, module, local, context.cwd)) dependencies.push(dependency);
    for (const found of toPackages(entries, module, local, context.cwd)) {
      const known = packages.get(found.dir);
      // Each module resolves imports by its own replace directives, so a package has the edges of all listings.
      const imports = unique([...(known?.imports ?? []), ...found.imports]);
      packages.set(found.dir, { ...(known && !found.testable ? known : found), imports });
    }
  }
  return { modules, packages: [...packages.values()], dependencies };
}

async function listModule(
  dir: string,
  flags: GoFlag[],
  context: GoContext,
): Promise<{ module: Module; entries: ListedPackage[] }> {
  const cwd = path.join(context.cwd, dir);
  const modulePath = readModulePath(cwd) ?? dir;
  const module: Module = {
    dir,
    path: modulePath,
    workspace: findWorkspace(dir, context),
    standsAlone: false,
    error: null,
  };
  const list = async (env: GoContext['env']): Promise<ListedPackage[] | string> => {
    try {
      const entries = await goList<ListedPackage>(FIELDS, ['-deps', '-test', './...'], flags, {
        ...context,
        cwd,
        env: { ...env, PWD: cwd },
      });
      return entries.find((entry) => entry.ImportPath === './...')?.Error?.Err ?? entries;
    } catch (error) {
      if (error instanceof GoFailure) return error.message;
      throw error;
    }
  };
  let entries = await list(context.env);
  if (typeof entries === 'string' && (await isOutsideWorkspace(flags, { ...context, cwd }))) {
    Object.assign(module, { workspace: null, standsAlone: true });
    entries = await list({ ...context.env, GOWORK: 'off' });
  }
  return typeof entries === 'string' ? { module: { ...module, error: entries }, entries: [] } : { module, entries };
}

/** Go lists the members of the workspace that applies here, or without one the module itself. */
async function isOutsideWorkspace(flags: GoFlag[], context: GoContext): Promise<boolean> {
  const members = await goList<{ Dir?: string }>(['Dir'], ['-m'], flags, context).catch(onGoFailure([]));
  const dirs = members.flatMap(({ Dir }) => (Dir ? realPath(Dir) : []));
  return dirs.length > 0 && !dirs.includes(realPath(context.cwd));
}

function findWorkspace(dir: string, { cwd: root, env: { GOWORK } }: GoContext): string | null {
  if (GOWORK === 'off') return null;
  if (GOWORK && GOWORK !== 'auto') return pathInside(root, realPath(GOWORK));
  return (
    [dir, ...enclosingDirs(dir)]
      .map((folder) => joinPath(folder, 'go.work'))
      .find((file) => exists(path.join(root, file))) ?? null
  );
}

/** Those that a module builds from their folders. A sibling that it requires at a released version is not among them. */
function findLocalModules(user: Module, modules: Module[], root: string): Module[] {
  const { directives } = parseGoMod(readIfPresent(path.join(root, user.dir, 'go.mod')) ?? '');
  const replaced = new Set(directives.filter(([verb]) => verb === 'replace').map(([, name]) => name));
  return modules.filter((module) => module === user || replaced.has(module.path) || user.workspace !== null);
}

function toPackages(listed: ListedPackage[], module: Module, modules: Module[], root: string): GraphPackage[] {
  // The variants built for tests repeat their package; they are listed to bring in what the tests import.
  const entries = listed.filter((entry) => !entry.ForTest && (entry.Match || !entry.ImportPath.endsWith('.test')));
  const dirs = new Map(
    listed.map((entry) => [
      withoutVariant(entry.ImportPath),
      entry.Standard ? null : locate(entry, module, modules, root),
    ]),
  );
  const resolve = (imports: string[] = []): string[] =>
    unique(imports.flatMap((name) => dirs.get(withoutVariant(name)) ?? []));
  // What only tests import may appear as a variant alone.
  const named = new Set(entries.map((entry) => entry.ImportPath));
  const variantsOnly = listed.filter(
    (entry) =>
      entry.ForTest &&
      !entry.Match &&
      !named.has(withoutVariant(entry.ImportPath)) &&
      !/_test \[/.test(entry.ImportPath),
  );
  return [...entries, ...variantsOnly].flatMap((entry) => {
    const dir = dirs.get(withoutVariant(entry.ImportPath));
    if (!dir || (!entry.Dir && !dir.startsWith(EXTERNAL))) return [];
    return {
      package: withoutVariant(entry.ImportPath),
      dir,
      module: module.dir,
      testable: entry.Match !== undefined,
      hasTests: entry.TestGoFiles !== undefined || entry.XTestGoFiles !== undefined,
      excludedTests: (entry.IgnoredGoFiles ?? [])
        .filter((name) => name.endsWith('_test.go'))
        .map((name) => joinPath(dir, name)),
      isMain: entry.Name === 'main',
      imports: resolve(entry.Imports),
      testImports: entry.Match ? resolve([...(entry.TestImports ?? []), ...(entry.XTestImports ?? [])]) : [],
      embeds: entry.EmbedPatterns ?? [],
      testEmbeds: [...(entry.TestEmbedPatterns ?? []), ...(entry.XTestEmbedPatterns ?? [])],
    };
  });
}

function toDependencies(listed: ListedPackage[], user: Module, modules: Module[], root: string): Dependency[] {
  return listed
    .filter(({ Standard, Module: own }) => !Standard && !(own?.Main && own.Path === user.path))
    .map((entry) => {
      const { Dir, Module: own } = entry;
      const dir = locate(entry, user, modules, root);
      const isLocal = Boolean(own?.Main || (own?.Replace && !own.Replace.Version));
      const outside = isLocal &&
        dir.startsWith(EXTERNAL) &&
        Dir &&
        own?.Dir && { dir: relativePath(root, Dir), module: relativePath(root, own.Dir) };
      return {
        user: user.dir,
        dir,
        path: entry.Error ? null : (own?.Path ?? null),
        version: own?.Version ?? '',
        isLocal,
        ...(outside && { outside }),
      };
    });
}

function locate({ Dir, ImportPath }: ListedPackage, user: Module, modules: Module[], root: string): string {
  const name = withoutVariant(ImportPath);
  // Two modules may build two versions of one package.
  const external = `${EXTERNAL}${name} for ${user.dir}`;
  if (Dir) return pathInside(root, Dir) ?? external;
  // A deleted package has no directory, but its importers still name it.
  const [owner] = modules.filter((module) => isWithin(name, module.path)).sort((a, b) => b.path.length - a.path.length);
  return owner ? joinPath(owner.dir, name.slice(owner.path.length)) : external;
}

function withoutVariant(importPath: string): string {
  const space = importPath.indexOf(' [');
  return space < 0 ? importPath : importPath.slice(0, space);
}
