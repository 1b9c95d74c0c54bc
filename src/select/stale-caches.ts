import path from 'node:path';
import { type Clone, git, GitUnavailable, splitOnNul, tryGit } from '../git/command.js';
import type { Job } from '../go/arguments.js';
import { flagsOfJob, usesResultCache } from '../go/command-line.js';
import { valueOf } from '../go/flags.js';
import { findImportPath, findModuleDir } from '../go/module.js';
import { type NamedPath, placesNamedIn } from '../go/named-paths.js';
import {
  findNativeInputs,
  mayReadEarly,
  mayRunGo,
  NATIVE_MARKS,
  READING_MARKS,
  readSourceFacts,
  type SourceFacts,
} from '../go/source-facts.js';
import { COMMAND_MARKS, findCommandKind } from '../go/source/commands.js';
import { listTestFiles } from '../go/test-files.js';
import { addGoFlags, goContext } from '../go/toolchain.js';
import { exists, listFolder, pathInside, readIfPresent } from '../shared/system/files.js';
import { remembered } from '../shared/util/collections.js';
import { dirOf, isWithin, joinPath, nameOf } from '../shared/util/posix-path.js';
import type { CacheRequest } from './fresh-jobs.js';
import type { Candidate } from './indirect-inputs.js';
import { matcherFor, type Project } from './project.js';

// Go's caches miss what a test has another process build or read (golang/go#30313), and what C code takes from outside
// its package (golang/go#24355). Every run makes one quick search for such source, and most runs end there.

const PATHSPECS = [
  ...['go', 'c', 'cc', 'cpp', 'cxx', 'm', 'h', 'hh', 'hpp', 'hxx', 's', 'S'].map((extension) => `*.${extension}`),
  ...['vendor', 'testdata'].map((folder) => `:(exclude,glob)**/${folder}/**`),
];
const PACKAGE_CLAUSE = /^package\s/m;
/** A file that asks for one tag alone, such as "e2e". */
const ONE_TAG = /^\/\/go:build (\w+)\s*$/m;
/** Those that Go sets by itself: systems, processors, compilers and instruments. */
const GO_TAG =
  /^(aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasi\w*|windows|zos|unix|386|(amd|arm|loong|mips|ppc|riscv|s390|wasm)\w*|c?go|gc|gccgo|race|[am]san|boringcrypto)$/;

/** The jobs, changed so that no stale result or object in Go's caches can pass for this run's. */
export async function bypassStaleCaches(jobs: Job[], request: CacheRequest): Promise<Job[]> {
  if (jobs.length === 0 || !request.project.isRepository) return jobs;
  const sources = await findUntrackedSources(jobs, request);
  if (sources.length === 0) return jobs;
  try {
    return await (await import('./fresh-jobs.js')).makeFreshJobs(jobs, sources, request);
  } catch (error) {
    // After a signal nothing runs.
    if (request.signal.aborted) return jobs;
    throw error;
  }
}

/** The source files by which something may reach these jobs' tests without Go's knowing. */
async function findUntrackedSources(jobs: Job[], { project, command, signal }: CacheRequest): Promise<SourceFacts[]> {
  const { top: root } = project;
  const caching = jobs.filter(usesResultCache);
  const isNested = caching.some(({ cwd }) => findModuleDir(cwd) !== root);
  const marks = [...NATIVE_MARKS, ...(caching.length > 0 ? [...COMMAND_MARKS, ...READING_MARKS] : [])];
  const found = await searchSources({ root, signal }, marks);
  const answers = new Map<string, boolean>();
  const testsNameData = (dir: string): boolean => remembered(answers, dir, () => doTestsNameData(dir, root));
  const candidates: Candidate[] = [];
  const sources = found.map((file) => ({ file, source: readIfPresent(path.join(root, file)) ?? '' }));
  // `go env -w` can set tags too. Asking for those takes a process, which most repositories are spared.
  const hasTags = sources.some(({ file, source }) => file.endsWith('_test.go') && findOwnTag(source) !== undefined);
  const env = hasTags && caching.length > 0 ? await addGoFlags(goContext(command.cwd, command.env, signal)) : {};
  const tagged = caching.map((job) => ({ ...job, env: { ...job.env, GOFLAGS: env.GOFLAGS } }));
  const direct = sources.flatMap(({ file, source }) => {
    const isTest = file.endsWith('_test.go');
    if (isTest && !tagged.some((job) => mayTest(job, file, source, root))) return [];
    const native = findNativeInputs(source, file).filter((place) => exists(path.join(root, place)));
    if (native.length > 0) return { ...readSourceFacts(source, file), native };
    if (caching.length === 0 || !file.endsWith('.go')) return [];
    const starts = findCommandKind(source);
    const facts =
      ((isNested && source.includes('"..')) || starts || mayReadEarly(source)) && readSourceFacts(source, file);
    if (facts && hasUntrackedInput(facts, project, testsNameData)) return { ...facts, native };
    if (starts === 'script' || READING_MARKS.some((mark) => source.includes(mark))) {
      candidates.push({ file, source, runsScript: starts === 'script' });
    }
    return [];
  });
  if (candidates.length === 0) return direct;
  const { findIndirectInputs } = await import('./indirect-inputs.js');
  const namesData = (facts: SourceFacts): boolean => findDataPlaces(facts, root).length > 0;
  return [...direct, ...(await findIndirectInputs(candidates, { root, signal }, namesData))];
}

/** The files that hold a mark, and the untracked ones. git grep --untracked would miss tracked files that git ignores. */
async function searchSources(clone: Clone, marks: string[]): Promise<string[]> {
  const list = (...which: string[]): Promise<string | null> =>
    tryGit(clone, 'ls-files', ...which, '-z', '--', ...PATHSPECS).catch(() => null);
  const search = ['grep', '--no-color', '--no-recurse-submodules', '-lzF', ...marks.flatMap((mark) => ['-e', mark])];
  // Exit 1 is no match. After any other failure, every file may hold a mark.
  const marked = git(clone, ...search, '--', ...PATHSPECS).catch((error: unknown) =>
    error instanceof GitUnavailable && error.exit === 1 ? null : list('--cached'),
  );
  const lists = await Promise.all([marked, list('--others', '--exclude-standard')]);
  return lists.flatMap((list) => splitOnNul(list ?? ''));
}

function findOwnTag(source: string): string | undefined {
  const tag = ONE_TAG.exec(source.split(PACKAGE_CLAUSE, 1).join())?.[1];
  return tag && !GO_TAG.test(tag) ? tag : undefined;
}

function mayTest(job: Job, file: string, source: string, root: string): boolean {
  const tag = findOwnTag(source);
  if (tag && !valueOf(flagsOfJob(job), 'tags')?.includes(tag)) return false;
  const dir = dirOf(file);
  const target = { package: findImportPath(root, dir) ?? '', dir, module: '' };
  return job.args.packages.some((pattern) => pattern.endsWith('.go') || matcherFor(pattern, root, job.cwd)(target));
}

function hasUntrackedInput(
  facts: SourceFacts,
  { top, rules }: Project,
  testsNameData: (dir: string) => boolean,
): boolean {
  const { dir, byTest, servesTests, starts, readsEarly } = facts;
  // Only the graph tells whether other code that runs go is a helper of tests.
  if (servesTests ? mayRunGo(facts) : starts === 'go') return true;
  const places = findDataPlaces(facts, top);
  if (readsEarly || (servesTests && starts !== null)) {
    // The path may stand in another file than TestMain or the command.
    return places.length > 0 || (servesTests && rules.inputs.length > 0) || (byTest && testsNameData(dir));
  }
  const module = pathInside(top, findModuleDir(path.join(top, dir)) ?? top) ?? '.';
  return places.some((place) => !isWithin(place, module));
}

/** Outside tests a word such as "api" is seldom meant as the package of that name. */
function findDataPlaces({ named, servesTests }: SourceFacts, top: string): string[] {
  return findNamedPlaces(named, top).filter(
    (place) => servesTests || !listFolder(path.join(top, place)).some((name) => name.endsWith('.go')),
  );
}

function doTestsNameData(dir: string, top: string): boolean {
  return listTestFiles(path.join(top, dir)).some((name) => {
    const source = readIfPresent(path.join(top, dir, name)) ?? '';
    return findNamedPlaces(placesNamedIn(source, joinPath(dir, name)).named, top).length > 0;
  });
}

/** Those that exist. */
function findNamedPlaces(named: NamedPath[], top: string): string[] {
  return named.flatMap(({ kind, path: place }) => {
    if (kind === 'glob') {
      const ending = nameOf(place).slice(1);
      return listFolder(path.join(top, dirOf(place))).some((name) => name.endsWith(ending)) ? place : [];
    }
    const fixed = kind === 'start' ? dirOf(place) : place;
    return exists(path.join(top, fixed)) ? fixed : [];
  });
}
