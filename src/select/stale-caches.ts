import path from 'node:path';
import { splitOnNul, tryGit } from '../git/command.js';
import type { Job } from '../go/arguments.js';
import { flagsOfJob, usesResultCache } from '../go/command-line.js';
import { valueOf } from '../go/flags.js';
import { findImportPath, findModuleDir } from '../go/module.js';
import { COMMAND_MARKS, findCommandKind } from '../go/source/commands.js';
import {
  EARLY_AND_NATIVE_MARKS,
  findNativeInputs,
  mayRunGo,
  readSourceFacts,
  type SourceFacts,
} from '../go/source-facts.js';
import { exists, pathInside, readIfPresent } from '../shared/system/files.js';
import { dirOf, isWithin } from '../shared/util/posix-path.js';
import type { CacheRequest } from './fresh-jobs.js';
import { matcherFor, type Project } from './project.js';

// Go's caches miss what a test has another process build or read (golang/go#30313), and what C code takes from outside
// its package (golang/go#24355). Every run makes one quick search for such source, and most runs end there.

const PATHSPECS = ['*.go', '*.c', '*.cc', '*.cpp', '*.h', '*.s', ':!*vendor/*', ':!*testdata/*'];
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
async function findUntrackedSources(jobs: Job[], { project, signal }: CacheRequest): Promise<SourceFacts[]> {
  const { top: root } = project;
  const caching = jobs.filter(usesResultCache);
  const isNested = caching.some(({ cwd }) => findModuleDir(cwd) !== root);
  const marks = [...EARLY_AND_NATIVE_MARKS, ...(caching.length > 0 ? COMMAND_MARKS : []), ...(isNested ? ['"..'] : [])];
  const search = ['grep', '--untracked', '-lzF', ...marks.flatMap((mark) => ['-e', mark]), '--', ...PATHSPECS];
  const found = splitOnNul((await tryGit({ root, signal }, ...search).catch(() => null)) ?? '');
  return found.flatMap((file) => {
    const source = readIfPresent(path.join(root, file)) ?? '';
    const isTest = file.endsWith('_test.go');
    if (isTest && !caching.some((job) => mayTest(job, file, source, root))) return [];
    const native = findNativeInputs(source, file).filter((place) => exists(path.join(root, place)));
    if (native.length > 0) return { ...readSourceFacts(source, file), native };
    if (caching.length === 0 || !file.endsWith('.go') || !(isTest || findCommandKind(source))) return [];
    const facts = { ...readSourceFacts(source, file), native };
    return hasUntrackedInput(facts, project) ? facts : [];
  });
}

function mayTest(job: Job, file: string, source: string, root: string): boolean {
  const tag = ONE_TAG.exec(source)?.[1];
  if (tag && !GO_TAG.test(tag) && !valueOf(flagsOfJob(job), 'tags')?.includes(tag)) return false;
  const dir = dirOf(file);
  const target = { package: findImportPath(root, dir) ?? '', dir, module: '' };
  return job.args.packages.some((pattern) => pattern.endsWith('.go') || matcherFor(pattern, root, job.cwd)(target));
}

function hasUntrackedInput(facts: SourceFacts, { top, rules }: Project): boolean {
  // Only the graph tells whether other code that runs go is a helper of tests.
  if (!facts.servesTests) return facts.starts === 'go';
  if (mayRunGo(facts)) return true;
  const places = facts.named
    .filter(({ kind }) => kind !== 'glob')
    .map(({ kind, path: place }) => (kind === 'start' ? dirOf(place) : place))
    .filter((place) => exists(path.join(top, place)));
  if (facts.starts !== null || facts.readsEarly) return places.length > 0 || rules.inputs.length > 0;
  const module = pathInside(top, findModuleDir(path.join(top, facts.dir)) ?? top) ?? '.';
  return places.some((place) => !isWithin(place, module));
}
