import path from 'node:path';
import { listFiles } from '../git/changes.js';
import { GitUnavailable } from '../git/repository.js';
import type { GoFlag } from '../go/flags.js';
import { loadGraph } from '../go/package-graph.js';
import { unique } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import type { LegRule } from '../shared/model/plan.js';
import { dirOf, joinPath, nameOf } from '../shared/util/posix-path.js';
import type { Graph } from '../shared/model/selection.js';
import type { RepositoryFacts } from './rules/reach.js';
import { isHiddenFromGo, isSource } from '../go/file-kinds.js';
import { type NamedPath, namedPathsIn } from '../go/named-paths.js';
import {
  displayPath,
  exists,
  foldersUpFrom,
  listFolder,
  pathInside,
  readIfPresent,
  realPath,
  statOf,
} from '../shared/system/files.js';
import { withAbsolutePaths } from './jobs.js';
import { graphForLegs } from './leg-graph.js';
import type { GoCommand } from '../go/job.js';
import { goContext } from '../go/toolchain.js';
import type { Project } from './project.js';

/** The repository as the selector sees it. */
export interface LoadedRepository {
  graph: Graph;
  facts: RepositoryFacts;
  /** Those that git tracks or does not ignore. */
  files: string[];
}

const WORKSPACE_MEMBER = /^[ \t]*(?:use[ \t]+)?"?([^\s"]+)/gm;

export async function loadRepository(
  project: Project,
  command: GoCommand,
  signal: AbortSignal,
  legs: LegRule[],
  readsSources: boolean,
): Promise<LoadedRepository> {
  const { top: root, rules, rulesDir, configFile } = project;
  const { files, links } = await inventory(project, signal);
  const modules = moduleDirs(files, root, command.cwd);
  const site = goContext(root, command.env, signal);
  const load = (own: GoFlag[]): Promise<Graph> =>
    loadGraph(modules, withAbsolutePaths([...command.args.flags, ...own], command.cwd), site);
  const listing = legs.length > 0 ? graphForLegs(legs, rulesDir, load) : load([]);
  // Once go has started, its time covers the reading of the sources.
  const reading = new Promise(setImmediate).then(() => readNamedPaths(readsSources ? files : [], root));
  const [graph, namedPaths] = await Promise.all([listing, reading]);
  return {
    graph,
    files,
    facts: {
      rules,
      configFile,
      links: links.flatMap((link) => {
        const target = pathInside(root, realPath(path.join(root, link)));
        return target === null || target === link ? [] : [{ link, target }];
      }),
      namedPaths,
    },
  };
}

async function inventory(
  { top, isRepository }: Project,
  signal: AbortSignal,
): Promise<{ files: string[]; links: string[] }> {
  try {
    if (isRepository) return await listFiles({ root: top, signal });
  } catch (error) {
    if (!(error instanceof GitUnavailable)) throw error;
  }
  return { files: modFilesBelow(top, '.'), links: [] };
}

function moduleDirs(files: string[], root: string, cwd: string): string[] {
  const own = foldersUpFrom(cwd).flatMap((dir) => pathInside(root, path.join(dir, 'go.mod')) ?? []);
  const present = (file: string): boolean => exists(path.join(root, file));
  // A workspace may use a module from a folder that `./...` would pass over.
  const members = files
    .filter((file) => nameOf(file) === 'go.work' && !isHiddenFromGo(file))
    .flatMap((file) =>
      [...(readIfPresent(path.join(root, file)) ?? '').matchAll(WORKSPACE_MEMBER)].map(([, dir = '']) =>
        joinPath(dirOf(file), dir, 'go.mod'),
      ),
    );
  const found = [
    ...files
      .filter((file) => nameOf(file) === 'go.mod' && (!isHiddenFromGo(file) || members.includes(file)))
      .filter(present),
    ...own.filter(present).slice(0, 1),
  ];
  if (found.length === 0) {
    throw new UserError(`there is no go.mod in ${displayPath(root)} or below it, so there is nothing to select from`);
  }
  return unique(found.map(dirOf)).sort();
}

function modFilesBelow(root: string, dir: string): string[] {
  return listFolder(path.join(root, dir)).flatMap((name) => {
    const file = path.posix.join(dir, name);
    if (name === 'go.mod') return [file];
    return name !== 'node_modules' && !isHiddenFromGo(`${name}/`) && statOf(path.join(root, file))?.isDirectory()
      ? modFilesBelow(root, file)
      : [];
  });
}

function readNamedPaths(files: string[], root: string): NamedPath[] {
  const sources = files.filter(
    (file) => file.endsWith('_test.go') || (isSource(file) && !/(^|\/)(vendor|testdata)\//.test(file)),
  );
  return sources.flatMap((file) => namedPathsIn(readIfPresent(path.join(root, file)) ?? '', file));
}
