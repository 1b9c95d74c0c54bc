import { UserError } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';
import type { GoCommand } from './job.js';
import { processLimit, type TestedPackage, testedPackage } from './packages.js';
import { goContext, goList, readGoEnvironment } from './toolchain.js';

interface Listed {
  ImportPath: string;
  Dir?: string;
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
  Error?: { Err: string };
}

/** For a command that has no first pass to learn them from: the packages that have tests, and what -p allows. */
export async function packagesWithTests(
  command: GoCommand,
  signal: AbortSignal,
): Promise<{ packages: TestedPackage[]; processes: number }> {
  const { cwd, env, args } = command;
  const [job, context] = [{ ...command, targets: null }, goContext(cwd, env, signal)];
  const fields = ['ImportPath', 'Dir', 'TestGoFiles', 'XTestGoFiles', 'Error'] as const;
  const [go, listed] = await Promise.all([
    readGoEnvironment(context),
    goList<Listed>(fields, ['-find', ...args.packages], args.flags, context),
  ]);
  const packages = listed.flatMap(({ ImportPath, Dir, TestGoFiles, XTestGoFiles, Error: error }) => {
    const hasTests = Boolean(TestGoFiles ?? XTestGoFiles);
    if (error && !hasTests) throw new UserError(`Go cannot load ${ImportPath}: ${firstLine(error.Err)}`);
    if (!Dir || !hasTests) return [];
    const tested = testedPackage(ImportPath, job, { go, dirs: new Map([[ImportPath, Dir]]) }, undefined);
    return { ...tested, startedAt: Date.now() };
  });
  return { packages, processes: processLimit(job, go) };
}
