import path from 'node:path';
import { type GoCommand, type Job, withoutOutputs } from '../go/arguments.js';
import { binaryWords, reproduceWords } from '../go/command-line.js';
import { readFlag } from '../go/flags.js';
import { FROM_FILES, targetOf, type TestedPackage } from '../go/packages.js';
import { testSourcesHold } from '../go/test-functions.js';
import type { PackageEvidence, Seed } from '../shared/model/evidence.js';
import type { Problem } from '../shared/model/results.js';
import { pathInside, realPath, relativePath, tryStat } from '../shared/system/files.js';
import { typedCommand } from '../shared/system/process.js';
import { asPackageArgument } from '../shared/util/posix-path.js';
import type { FindingContext } from '../triage/decide.js';
import { RUNS_ONCE } from '../triage/failure/read.js';
import { seedFlags } from './step-flags.js';

/** Tells the policy where each finding lies, and what a person would type to see it again. */
export function findingContext(
  packages: ReadonlyMap<PackageEvidence, TestedPackage>,
  problems: ReadonlyMap<Problem, Job | null>,
  command: GoCommand,
  root: string,
): FindingContext {
  const testedOf = (subject: PackageEvidence | Problem): TestedPackage | undefined =>
    'runs' in subject ? packages.get(subject) : undefined;
  const jobOf = (subject: PackageEvidence | Problem): Job | undefined =>
    'runs' in subject ? packages.get(subject)?.job : (problems.get(subject) ?? undefined);
  return {
    fileOf(subject, printed) {
      // The compiler names a file from where go ran, and some tools from the folder of its package.
      const folders = [(jobOf(subject) ?? command).cwd, testedOf(subject)?.dir ?? root];
      const file = folders
        .map((folder) => realPath(path.resolve(folder, printed)))
        .find((one) => tryStat(one)?.isFile());
      return file === undefined ? null : pathInside(root, file);
    },
    reproduce(subject, tests, { plain, count, seed, binaryFlags = [] }) {
      const tested = testedOf(subject);
      const job = jobOf(subject);
      const { cwd, args, env } = job ?? command;
      const dir = tested?.dir;
      const runsOnce = count !== undefined && dir && RUNS_ONCE.some((text) => testSourcesHold(dir, text));
      const own = [...binaryFlags, ...(dir ? seedFlags(seed, dir, dir) : [])];
      // A stream can name anything as its package.
      const named = subject.package && !subject.package.startsWith('-') ? [subject.package] : null;
      const words = [
        ...['go', 'test', ...(cwd === process.cwd() ? [] : ['-C', relativePath(process.cwd(), cwd)])],
        ...(plain ? [] : ['-json']),
        ...reproduceWords(tested?.testFlags ?? { args, inherited: [], seed: null }, tests, runsOnce ? 1 : count),
        ...(tested ? shortTarget(tested) : (named ?? (job ? args.packages : ['./...']))),
        ...binaryWords([...own, ...withoutFlagsOf(own, withoutOutputs(args.binary))]),
      ];
      return typedCommand(words, env.GOWORK === command.env.GOWORK ? {} : { GOWORK: 'off' });
    },
  };
}

/** The Go command that runs these functions of a package once, or with null all of them. */
export function commandFor(tested: TestedPackage, tests: string[] | null, seed: Seed | undefined): string {
  const subject: PackageEvidence = {
    package: tested.importPath,
    runs: [],
    flags: {},
    testMain: 'unknown',
    change: null,
  };
  const context = findingContext(new Map([[subject, tested]]), new Map(), tested.job, tested.job.cwd);
  return context.reproduce(subject, tests, { plain: true, ...(seed && { seed }) });
}

/** The user's own focus would widen ours, and their seed would win over it. */
function withoutFlagsOf(own: string[], words: string[]): string[] {
  const names = new Set(own.map((word) => readFlag(word)?.name));
  const isReplaced = (word: string): boolean => readFlag(word) !== null && names.has(readFlag(word)?.name);
  const takesNext = (word: string): boolean => isReplaced(word) && !word.includes('=');
  return words.filter((word, at) => !isReplaced(word) && !takesNext(words[at - 1] ?? ''));
}

function shortTarget(tested: TestedPackage): string[] {
  const { importPath, dir, go, job } = tested;
  const inModule = dir && importPath !== FROM_FILES && pathInside(path.dirname(go.modFile), dir) !== null;
  return inModule ? [asPackageArgument(relativePath(job.cwd, dir))] : targetOf(tested);
}
