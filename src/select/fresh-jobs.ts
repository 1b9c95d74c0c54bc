import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { Change } from '../git/change.js';
import { listFiles } from '../git/changes.js';
import type { GoCommand, Job } from '../go/arguments.js';
import { flagsOfJob, usesResultCache } from '../go/command-line.js';
import { inTestdata, isHeader, isLibrary, isSource } from '../go/file-kinds.js';
import { type GoFlag, OUTPUT_FLAGS } from '../go/flags.js';
import { findImportPath } from '../go/module.js';
import { inBatches } from '../go/run-pattern.js';
import { mayRunGo, type SourceFacts } from '../go/source-facts.js';
import { goContext, goList, onGoFailure } from '../go/toolchain.js';
import type { Listener } from '../shared/model/results.js';
import { listFolder, pathInside, realPath, tryStat } from '../shared/system/files.js';
import { groupBy, unique } from '../shared/util/collections.js';
import { asUnknown } from '../shared/util/errors.js';
import { joinPath } from '../shared/util/posix-path.js';
import { listOf } from '../shared/util/text.js';
import { addFlags } from './jobs.js';
import { loadRepository } from './load-repository.js';
import { matcherFor, type Project } from './project.js';
import { findUntracked, findUsers } from './rules/uncached.js';

export interface CacheRequest {
  project: Project;
  command: GoCommand;
  change: Change;
  /** A failure that the base shares is red too, so a cached pass from before the change is no evidence either. */
  failsOnInherited: boolean;
  listener: Listener;
  signal: AbortSignal;
}

const AFRESH: GoFlag = { name: 'count', value: '1' };
const MERGED_OUTPUTS = ['coverprofile', 'outputdir'];
const MOST_BYTES_HASHED = 32 * 2 ** 20;
const OWN_COMPILER_FLAG = / ?'-I=[^']*\.gotriage-\w+'/g;

/** For a repository with these sources, by which a change can reach a test without Go's knowing. */
export async function makeFreshJobs(jobs: Job[], sources: SourceFacts[], request: CacheRequest): Promise<Job[]> {
  const keyed = await keyNativePackages(jobs, sources, request);
  if (!jobs.some(usesResultCache)) return keyed;
  const stale = await findStaleDirs(sources, request);
  const fresh: Job[] = [];
  for (const job of keyed) fresh.push(...(await splitJob(job, stale, request)));
  return fresh;
}

/** Null where Go cannot say, so that any package may be stale. */
async function findStaleDirs(sources: SourceFacts[], request: CacheRequest): Promise<Set<string> | null> {
  const { project, command, change, signal } = request;
  const files = request.failsOnInherited
    ? null
    : await change
        .base()
        .then(({ sha }) => change.files(sha))
        .catch(asUnknown);
  const buildsGo = sources.some((source) => mayRunGo(source));
  if (files?.every((file) => !buildsGo && file.endsWith('.go') && !inTestdata(file))) return new Set();
  if (files === null && sources.every(({ byTest }) => byTest)) return new Set(sources.map(({ dir }) => dir));
  const loaded = await loadRepository(project, command, signal, [], true).catch(asUnknown);
  if (!loaded) return null;
  const { graph, facts } = loaded;
  // What the packages of a module that Go cannot list import is not known.
  return files === null || graph.modules.some(({ error }) => error)
    ? findUsers(sources, graph, facts)
    : findUntracked(files, graph, facts);
}

/** -count=1 holds for a whole command, so the stale packages get their own, and the others keep their cached results. */
async function splitJob(job: Job, stale: Set<string> | null, request: CacheRequest): Promise<Job[]> {
  if (!usesResultCache(job) || stale?.size === 0) return [job];
  const listed = stale && (await listPackages(job, request));
  if (!listed) return [addFlags(job, [AFRESH])];
  const fresh = listed.filter(({ dir }) => stale.has(dir)).map(({ name }) => name);
  if (fresh.length === 0) return [job];
  const text = `running ${listOf(fresh, 3)} afresh: Go's cache does not see all that the tests build or read`;
  request.listener({ type: 'noted', text });
  // Only cover profiles are merged. Any other file would be written by both commands.
  const writesFile = job.args.flags.some(({ name }) => OUTPUT_FLAGS.has(name) && !MERGED_OUTPUTS.includes(name));
  if (fresh.length === listed.length || writesFile) return [addFlags(job, [AFRESH])];
  const narrow = (names: string[]): Job[] =>
    inBatches(names, (name) => name).map((packages) => ({
      ...job,
      args: { ...job.args, packages },
      targets: job.targets?.filter((target) => packages.includes(target.package)) ?? null,
    }));
  const others = listed.filter(({ dir }) => !stale.has(dir)).map(({ name }) => name);
  return [...narrow(others), ...narrow(fresh).map((part) => addFlags(part, [AFRESH]))];
}

/** Null unless import paths can stand in for the job's patterns. */
async function listPackages(
  job: Job,
  { project, signal }: CacheRequest,
): Promise<{ name: string; dir: string }[] | null> {
  if (job.targets) return job.targets.map(({ package: name, dir }) => ({ name, dir }));
  const listed = await goList<{ ImportPath: string; Dir?: string }>(
    ['ImportPath', 'Dir'],
    ['-find', ...job.args.packages],
    job.args.flags,
    goContext(job.cwd, job.env, signal),
  ).catch(onGoFailure([]));
  const isNamed = listed.every(({ ImportPath, Dir }) => Dir && !/^(\.|_\/|command-line-arguments$)/.test(ImportPath));
  if (listed.length === 0 || !isNamed) return null;
  return listed.map(({ ImportPath, Dir = '' }) => ({
    name: ImportPath,
    dir: pathInside(project.top, realPath(Dir)) ?? '',
  }));
}

/**
 * Puts a digest of what each package's C code takes from elsewhere into that package's compiler flags, and so into its
 * key in the build cache. Go then builds it again just when that has changed, where -a would build everything each time.
 * The flag names an import folder that does not exist. It lies in the checkout, so the base gets a key of its own.
 */
async function keyNativePackages(
  jobs: Job[],
  sources: SourceFacts[],
  { project, signal }: CacheRequest,
): Promise<Job[]> {
  const { top: root } = project;
  const native = [
    ...groupBy(
      sources.filter((source) => source.native.length > 0),
      ({ dir }) => dir,
    ),
  ].filter(([dir]) => listFolder(path.join(root, dir)).some((name) => name.endsWith('.go')));
  if (native.length === 0) return jobs;
  // A header can include any other.
  const headers = digestFiles(root, (await listFiles({ root, signal })).files.filter(isHeader));
  const keys = native.flatMap(([dir, own]) => {
    const name = findImportPath(root, dir);
    const inputs = unique(own.flatMap((source) => source.native)).flatMap((place) => listNativeFiles(root, place));
    const folder = path.join(root, `.gotriage-${headers}${digestFiles(root, inputs)}`);
    return name ? { target: { package: name, dir, module: '' }, flag: `'-I=${folder.replaceAll("'", '')}'` } : [];
  });
  return jobs.map((job) => {
    // For each package the last -gcflags that matches it wins, so ours has to repeat the user's.
    const given = flagsOfJob(job).flatMap(({ name, value }) => (name === 'gcflags' ? (value ?? '').trim() : []));
    const flags = keys.map(({ target, flag }) => {
      const own = given.flatMap((value) => {
        const [, pattern, words = value] = /^([^-'"=][^=]*)=(.*)$/s.exec(value) ?? [];
        return pattern === undefined || matcherFor(pattern, root, job.cwd)(target) ? words : [];
      });
      const kept = own.at(-1)?.replace(OWN_COMPILER_FLAG, '') ?? '';
      return { name: 'gcflags', value: `${target.package}=${`${kept} ${flag}`.trim()}` };
    });
    return addFlags(job, flags);
  });
}

/** Also those that git ignores, such as a library that make builds. */
function listNativeFiles(root: string, place: string): string[] {
  const cwd = realPath(path.join(root, place));
  if (!tryStat(cwd)?.isDirectory()) return [place];
  return globSync('**', { cwd, ignore: ['**/node_modules/**'], followSymbolicLinks: false })
    .filter((file) => isLibrary(file) || (isSource(file) && !file.endsWith('.go')))
    .map((file) => joinPath(place, file));
}

function digestFiles(root: string, files: string[]): string {
  const hash = createHash('sha256');
  for (const file of unique(files).sort()) {
    const absolute = realPath(path.join(root, file));
    const stats = tryStat(absolute);
    if (!stats?.isFile()) continue;
    hash
      .update(`${file}\0`)
      .update(stats.size > MOST_BYTES_HASHED ? `${stats.size} ${stats.ctimeMs}` : readBytes(absolute));
  }
  return hash.digest('hex').slice(0, 8);
}

/** The compiler will say why a file cannot be read. */
function readBytes(file: string): Buffer | string {
  try {
    return fs.readFileSync(file);
  } catch {
    return '';
  }
}
