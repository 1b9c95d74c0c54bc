import type { GoCommand } from '../go/arguments.js';
import { isProse, isSource } from '../go/file-kinds.js';
import type { FindReaching } from '../run/revision.js';
import { asUnknown } from '../shared/util/errors.js';
import { dirOf, isWithin, joinPath } from '../shared/util/posix-path.js';
import type { loadRepository } from './load-repository.js';
import type { Project } from './project.js';

/** Answers by the rules of selection. Go lists the packages once, and only when a file's place does not settle it. */
export function reachingFiles(project: Project, command: GoCommand, signal: AbortSignal): FindReaching {
  const answers = new Map<string, Promise<Map<string, string | null> | null>>();
  const reachedBy = async (files: string[]): Promise<Map<string, string | null> | null> => {
    const [{ graph, facts }, { findReached }] = await Promise.all([
      loadOnce(project, command, signal),
      import('./rules/reach.js'),
    ]);
    if (graph.modules.some(({ error }) => error)) return null;
    const reached = findReached(files, graph, 'affected', facts).packages.map(({ dir, file }) => [dir, file] as const);
    const known = graph.packages.filter(({ testable }) => testable).map(({ dir }) => [dir, null] as const);
    return new Map([...known, ...reached]);
  };
  return async (files, dir) => {
    const own = files.find(
      (file) => (isSource(file) && dirOf(file) === dir) || isWithin(file, joinPath(dir, 'testdata')),
    );
    if (own !== undefined || files.length === 0) return own;
    const key = files.join('\0');
    if (!answers.has(key)) answers.set(key, reachedBy(files).catch(asUnknown));
    const file = (await answers.get(key))?.get(dir);
    // Where Go cannot say, any of them may.
    return file === null ? undefined : (file ?? files[0]);
  };
}

/** The same for the files of many commits: all of them that can reach the package. */
export async function loadReachingFiles(
  project: Project,
  command: GoCommand,
  signal: AbortSignal,
): Promise<(files: string[], dir: string) => string[]> {
  const [loaded, { filesReaching }] = await Promise.all([
    loadOnce(project, command, signal).catch(asUnknown),
    import('./rules/reach.js'),
  ]);
  return !loaded || loaded.graph.modules.some(({ error }) => error)
    ? (files) => files
    : filesReaching(loaded.graph, loaded.facts);
}

/** For one file and one package: how many imports lie between them, or null if the file cannot reach it. */
export async function loadDistances(
  project: Project,
  command: GoCommand,
  signal: AbortSignal,
): Promise<(file: string, dir: string) => number | null> {
  const [loaded, { measureDistances }] = await Promise.all([
    loadOnce(project, command, signal).catch(asUnknown),
    import('./rules/reach.js'),
  ]);
  if (loaded?.graph.modules.every(({ error }) => !error)) return measureDistances(loaded.graph, loaded.facts);
  return (file, dir) => (isProse(file) ? null : Number(dirOf(file) !== dir));
}

const loadedFor = new WeakMap<GoCommand, ReturnType<typeof loadRepository>>();

/** Each run has a command of its own, so the next one under --watch lists the packages again. */
function loadOnce(project: Project, command: GoCommand, signal: AbortSignal): ReturnType<typeof loadRepository> {
  const loading =
    loadedFor.get(command) ??
    import('./load-repository.js').then((own) => own.loadRepository(project, command, signal, [], true));
  loadedFor.set(command, loading);
  return loading;
}
