import path from 'node:path';
import { listFiles } from '../git/changes.js';
import { GitUnavailable } from '../git/repository.js';
import { loadGraph } from '../go/package-graph.js';
import { groupBy, unique } from '../model/collections.js';
import { UserError } from '../model/errors.js';
import { dirOf, nameOf } from '../model/posix-path.js';
import type { Graph } from '../model/selection.js';
import type { Surroundings } from '../select/claims.js';
import { isHiddenFromGo } from '../select/file-kinds.js';
import { type NamedPath, namedPathsIn } from '../select/named-paths.js';
import {
  displayPath,
  exists,
  foldersUpFrom,
  listFolder,
  pathInside,
  readIfPresent,
  realPath,
  statOf,
} from '../system/files.js';
import { withAbsolutePaths } from './jobs.js';
import { type Session, siteAt } from './session.js';

/** The repository as the selector sees it. */
export interface Survey {
  graph: Graph;
  around: Surroundings;
}

/** The repository's root, or outside a repository the module's. */
export function topOf({ root, cwd }: Session): string {
  return root ?? foldersUpFrom(cwd).find((dir) => exists(path.join(dir, 'go.mod'))) ?? cwd;
}

export async function survey(session: Session, readsTests: boolean): Promise<Survey> {
  const { settings, lifetime } = session;
  const root = topOf(session);
  const { files, links } = await inventory(session, root);
  const listing = loadGraph(
    moduleDirs(files, root, session.cwd),
    withAbsolutePaths(session.args.flags, session.cwd),
    siteAt(root, session.env, lifetime.signal),
  );
  // Once go has started, its time covers the reading of the tests.
  const reading = new Promise(setImmediate).then(() =>
    readsTests ? readNamedPaths(files, root) : new Map<string, NamedPath[]>(),
  );
  const [graph, namedPaths] = await Promise.all([listing, reading]);
  return {
    graph,
    around: {
      rules: settings.rules,
      configFile: settings.configFile && pathInside(root, realPath(settings.configFile)),
      links: links.flatMap((link) => {
        const target = pathInside(root, realPath(path.join(root, link)));
        return target === null || target === link ? [] : [{ link, target }];
      }),
      namedPaths,
    },
  };
}

async function inventory({ root, lifetime }: Session, top: string): Promise<{ files: string[]; links: string[] }> {
  try {
    if (root !== null) return await listFiles({ root, signal: lifetime.signal });
  } catch (error) {
    if (!(error instanceof GitUnavailable)) throw error;
  }
  return { files: modFilesBelow(top, '.'), links: [] };
}

function moduleDirs(files: string[], root: string, cwd: string): string[] {
  const own = foldersUpFrom(cwd)
    .map((dir) => pathInside(root, path.join(dir, 'go.mod')) ?? [])
    .flat();
  const present = (file: string): boolean => exists(path.join(root, file));
  const found = [
    ...files.filter((file) => nameOf(file) === 'go.mod' && !isHiddenFromGo(file)).filter(present),
    ...own.filter(present).slice(0, 1),
  ];
  if (found.length === 0)
    throw new UserError(`there is no go.mod in ${displayPath(root)} or below it, so there is nothing to select from`);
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

function readNamedPaths(files: string[], root: string): Map<string, NamedPath[]> {
  const tests = groupBy(
    files.filter((file) => file.endsWith('_test.go')),
    dirOf,
  );
  return new Map(
    [...tests].map(([dir, own]) => [
      dir,
      own.flatMap((file) => namedPathsIn(readIfPresent(path.join(root, file)) ?? '', dir)),
    ]),
  );
}
