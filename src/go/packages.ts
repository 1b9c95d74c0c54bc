import os from 'node:os';
import path from 'node:path';
import type { PackageResult } from '../shared/model/results.js';
import { realPath, relativePath } from '../shared/system/files.js';
import { UserError } from '../shared/util/errors.js';
import { asPackageArgument, below } from '../shared/util/posix-path.js';
import { firstLine } from '../shared/util/text.js';
import type { GoCommand, Job } from './arguments.js';
import { allFlags, type TestFlags } from './command-line.js';
import { isSource } from './file-kinds.js';
import { valueOf } from './flags.js';
import { goContext, type GoEnvironment, goList, onGoFailure, readGoEnvironment } from './toolchain.js';

/** A package as the first pass tested it. */
export interface TestedPackage {
  importPath: string;
  job: Job;
  go: GoEnvironment;
  /** Absolute; null if Go does not know it. */
  dir: string | null;
  testFlags: TestFlags;
  /** When its binary ran, in milliseconds since the epoch; 0 if it did not. */
  startedAt: number;
  endedAt: number;
}

export interface JobListing {
  go: GoEnvironment;
  /** Each package's absolute directory, by import path. */
  dirs: Map<string, string>;
}

/** Go's name for a package that is given as a list of files. */
export const FROM_FILES = 'command-line-arguments';

/** Asks Go what a green run never needs to know: its settings, and where the packages lie. */
export async function listJob(job: Job, signal: AbortSignal): Promise<JobListing> {
  const context = goContext(job.cwd, job.env, signal);
  const [go, listed] = await Promise.all([
    readGoEnvironment(context),
    job.targets?.map((target) => ({
      ImportPath: target.package,
      Dir: path.join(job.cwd, below(target.dir, target.module)),
    })) ??
      goList<{ ImportPath: string; Dir?: string }>(
        ['ImportPath', 'Dir'],
        ['-find', ...job.args.packages],
        job.args.flags,
        context,
      ).catch(onGoFailure([])),
  ]);
  return { go, dirs: new Map(listed.flatMap(({ ImportPath, Dir }) => (Dir ? [[ImportPath, Dir]] : []))) };
}

export function testedPackage(
  importPath: string,
  job: Job,
  { go, dirs }: JobListing,
  first: PackageResult | undefined,
): TestedPackage {
  const dir = dirs.get(importPath);
  const { startedAt = 0, elapsed = 0, shuffleSeed: seed = null } = first ?? {};
  const testFlags = { args: job.args, inherited: go.flags, seed };
  // Go rounds both to milliseconds.
  const endedAt = first ? startedAt + elapsed * 1000 + 2 : 0;
  return { importPath, job, go, dir: dir ? realPath(dir) : null, testFlags, startedAt, endedAt };
}

/** How many test processes the user allows at once, by -p or GOMAXPROCS. */
export function processLimit({ args, env }: Job, go: GoEnvironment): number {
  const given = Number(valueOf(allFlags({ inherited: go.flags, args }), 'p')) || Number(env.GOMAXPROCS);
  return Math.max(Math.floor(given) || os.availableParallelism(), 1);
}

/** The words that name the package where its job ran. */
export function targetOf({ importPath, job, dir }: TestedPackage): string[] {
  if (importPath === FROM_FILES) return job.args.packages;
  // Outside GOPATH and any module, Go makes a name up that it does not accept back.
  return [importPath.startsWith('_/') && dir ? asPackageArgument(relativePath(job.cwd, dir)) : importPath];
}

/** Says of an absolute path whether its test binary is built from it. If Go cannot load it all, any source counts. */
export async function readBuildInputs(tested: TestedPackage, signal: AbortSignal): Promise<(file: string) => boolean> {
  const { cwd, env, args } = tested.job;
  const words = ['-deps', '-test', ...targetOf(tested)];
  const listing = goList<Listed>(['Dir', 'EmbedFiles'], words, args.flags, goContext(cwd, env, signal));
  const listed = await listing.catch(onGoFailure<Listed[]>([]));
  const loaded = listed.flatMap(({ Dir, EmbedFiles = [] }) => (Dir ? { dir: realPath(Dir), EmbedFiles } : []));
  const isWhole = listed.length > 0 && loaded.length === listed.length;
  const dirs = new Set(loaded.map(({ dir }) => dir));
  const embedded = new Set(loaded.flatMap(({ dir, EmbedFiles }) => EmbedFiles.map((file) => path.join(dir, file))));
  return (file) => {
    if (embedded.has(file)) return true;
    const dir = path.dirname(file);
    return file.endsWith('_test.go') ? dir === tested.dir : isSource(file) && (!isWhole || dirs.has(dir));
  };
}

interface Listed {
  ImportPath: string;
  Dir?: string;
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
  EmbedFiles?: string[];
  Error?: { Err: string };
}

/** For a command that has no first pass to learn them from: the packages that have tests, and what -p allows. */
export async function listPackagesWithTests(
  command: GoCommand,
  signal: AbortSignal,
): Promise<{ packages: TestedPackage[]; processes: number }> {
  const { cwd, env, args } = command;
  const job = { ...command, targets: null };
  const context = goContext(cwd, env, signal);
  const fields = ['ImportPath', 'Dir', 'TestGoFiles', 'XTestGoFiles', 'Error'] as const;
  const [go, listed] = await Promise.all([
    readGoEnvironment(context),
    goList<Listed>(fields, ['-find', ...args.packages], args.flags, context),
  ]);
  const packages = listed.flatMap(({ ImportPath, Dir, TestGoFiles, XTestGoFiles, Error: error }) => {
    const hasTests = Boolean(TestGoFiles ?? XTestGoFiles);
    if (error && !hasTests) {
      const hint = args.packages.length === 0 ? '; name the packages, as in ./...' : '';
      throw new UserError(`Go cannot load ${ImportPath}: ${firstLine(error.Err)}${hint}`);
    }
    if (!Dir || !hasTests) return [];
    const tested = testedPackage(ImportPath, job, { go, dirs: new Map([[ImportPath, Dir]]) }, undefined);
    return { ...tested, startedAt: Date.now() };
  });
  return { packages, processes: processLimit(job, go) };
}
