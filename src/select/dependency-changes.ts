import path from 'node:path';
import { readCommittedFile } from '../git/changes.js';
import { orUnavailable } from '../git/command.js';
import type { Repository } from '../git/repository.js';
import type { GoCommand } from '../go/arguments.js';
import { allFlags } from '../go/command-line.js';
import { moduleSetBy } from '../go/file-kinds.js';
import { type GoFlag, spell } from '../go/flags.js';
import type { ModuleFiles } from '../go/requirements.js';
import { goContext, readGoEnvironment } from '../go/toolchain.js';
import type { Graph, Module } from '../shared/model/selection.js';
import { pathInside, readIfPresent } from '../shared/system/files.js';
import { lazy } from '../shared/util/collections.js';
import { isWithin, joinPath } from '../shared/util/posix-path.js';
import { listOf } from '../shared/util/text.js';
import {
  compareDependencies,
  type DependencyChange,
  findGoCommands,
  modulesBuilding,
  type ModuleSides,
} from './rules/dependency-changes.js';
import type { RepositoryFacts } from './rules/file-rules.js';
import { PackageIndex } from './rules/package-index.js';

export interface DependencyRequest {
  repository: Repository;
  command: GoCommand;
  /** Those that legs add to the command's. */
  legFlags: GoFlag[];
  graph: Graph;
  facts: RepositoryFacts;
}

/** By the directory of each module whose dependency files changed. A module whose changes cannot be told has only a note. */
export async function findDependencyChanges(
  request: DependencyRequest,
  since: string,
  changedFiles: readonly string[],
): Promise<{ byModule: Map<string, DependencyChange>; notes: string[] }> {
  const { repository, graph } = request;
  const dirs = new Set(changedFiles.map(moduleSetBy));
  const byModule = new Map<string, DependencyChange>();
  const notes = new Set<string>();
  const override = await findVersionOverride(request);
  const runningGo = lazy(() => findGoCommands(new PackageIndex(graph, request.facts)));
  const readSides = async (module: Module): Promise<ModuleSides> => ({
    module,
    before: await readModuleFiles(module, (file) => readCommittedFile(repository, since, file)),
    after: await readModuleFiles(module, (file) => readIfPresent(path.join(repository.root, file))),
  });
  for (const module of graph.modules.filter(({ dir }) => dirs.has(dir))) {
    const users = override ?? (await Promise.all(modulesBuilding(module, graph).map(readSides)).catch(orUnavailable));
    const found = Array.isArray(users) ? compareDependencies(users, graph.dependencies) : users;
    if (typeof found === 'string' || found instanceof Error) {
      notes.add(`all of ${module.path} is selected, since ${typeof found === 'string' ? found : found.message}`);
    } else if (found.changes.length === 0) {
      byModule.set(module.dir, found);
    } else {
      const tools = runningGo().filter(({ dir }) => isWithin(dir, module.dir));
      byModule.set(module.dir, { ...found, affected: [...found.affected, ...tools] });
      notes.add(`${joinPath(module.dir, 'go.mod')} changes ${listOf(found.changes, 3)}`);
    }
  }
  return { byModule, notes: [...notes] };
}

async function readModuleFiles(
  { dir }: Module,
  read: (file: string) => Promise<string | null> | string | null,
): Promise<ModuleFiles> {
  const [goMod = null, goSum = null, modulesTxt = null] = await Promise.all(
    ['go.mod', 'go.sum', 'vendor/modules.txt'].map(async (name) => read(joinPath(dir, name))),
  );
  return { goMod, goSum, modulesTxt };
}

/** With these, the go.mod in the repository need not be what Go builds with. */
async function findVersionOverride({ repository, command, legFlags }: DependencyRequest): Promise<string | null> {
  const go = await readGoEnvironment(goContext(command.cwd, command.env, repository.signal));
  if (go.version === '') return 'go env failed';
  if (go.workFile !== '' && pathInside(repository.root, go.workFile) === null) {
    return 'a go.work outside the repository picks the versions';
  }
  const flag = [...allFlags({ inherited: go.flags, args: command.args }), ...legFlags].find(
    ({ name, value }) => name === 'modfile' || name === 'overlay' || (name === 'mod' && value === 'mod'),
  );
  return flag ? `with ${spell(flag)} Go may build other versions than go.mod names` : null;
}
