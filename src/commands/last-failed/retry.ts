import path from 'node:path';
import { type GoArguments, type GoCommand, type Job, parseGoArguments } from '../../go/arguments.js';
import { OUTPUT_FLAGS, valueOf } from '../../go/flags.js';
import { inBatches, runPattern, selectedBy } from '../../go/run-pattern.js';
import { listTestFiles } from '../../go/test-files.js';
import { moveFlags } from '../../select/jobs.js';
import { exists, listFolder, readIfPresent } from '../../shared/system/files.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { isWithin, labelOf } from '../../shared/util/posix-path.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { PRINTING_FLAGS } from './failure-list.js';
import type { FailedPackage } from './store.js';
import { findEarlier } from './what-is-left.js';

// From the list of failures to the go commands that run them again.

function functionsOf({ tests }: FailedPackage): string[] | null {
  return tests && unique(tests.map(topLevelOf));
}

/** "store TestSave" for each top-level test, or the package alone. */
export function namesOf(list: readonly FailedPackage[], module: string | null): string[] {
  return unique(
    list.flatMap((entry) => {
      const label = entry.package === null ? entry.words.join(' ') || '.' : labelOf(entry.package, module);
      return functionsOf(entry)?.map((name) => `${label} ${name}`) ?? label;
    }),
  );
}

export function narrowed(entry: FailedPackage, isWanted: (test: string) => boolean): FailedPackage[] {
  const tests = entry.tests?.filter((name) => isWanted(topLevelOf(name))) ?? null;
  return tests?.length === 0 ? [] : [{ ...entry, tests }];
}

/** Without the packages of which the checkout has no trace. */
export function dropMissing(list: readonly FailedPackage[], top: string): FailedPackage[] {
  return list.filter(
    ({ cwd, dir }) =>
      exists(path.join(top, cwd)) &&
      (dir === null || listFolder(path.join(top, dir)).some((name) => name.endsWith('.go'))),
  );
}

/** The listed tests of which the source has no trace. Source that does not compile still has one. */
export function findGoneTests(list: readonly FailedPackage[], top: string): FailedPackage[] {
  return list.flatMap((entry) => {
    if (entry.dir === null || entry.tests === null) return [];
    const dir = path.join(top, entry.dir);
    const source = listTestFiles(dir).map((name) => readIfPresent(path.join(dir, name)) ?? '');
    const words = new Set(source.join('\n').match(/(?<=\bfunc\s+)(?:Test|Example|Fuzz)[\p{L}\p{N}_]*/gu));
    return narrowed(entry, (name) => !words.has(name));
  });
}

/** A test that has gone may only have a new name, so its package runs, whatever -run it failed under. */
export function widenToPackages(list: readonly FailedPackage[], top: string): FailedPackage[] {
  return list.map((entry) =>
    findGoneTests([entry], top).length > 0
      ? { ...entry, flags: entry.flags.filter((word) => !word.startsWith('-run=')), inCompany: true }
      : entry,
  );
}

/** The user gave flags that take the place of those of the run that failed. */
export function hasNewFlags({ flags, binary }: GoArguments): boolean {
  return binary.length > 0 || flags.some(({ name }) => !PRINTING_FLAGS.has(name) && !OUTPUT_FLAGS.has(name));
}

/** Packages that want the same tests and flags share a command. One -run for all would run more than failed. */
export function retryJobs(list: readonly FailedPackage[], top: string, command: GoCommand): Job[] {
  const keyOf = (entry: FailedPackage): string =>
    JSON.stringify([
      [
        entry.cwd,
        entry.standsAlone,
        entry.after,
        entry.inCompany ?? functionsOf(entry),
        hasNewFlags(command.args) || entry.flags,
      ],
      isListed(entry) || entry.words,
    ]);
  return [...groupBy(list, keyOf).values()].flatMap((group) =>
    inBatches(group, ({ words }) => words.join(' ')).flatMap((batch) => makeBatchJobs(batch, top, command)),
  );
}

function isListed({ package: name, words, dir, cwd }: FailedPackage): boolean {
  return words[0] === name && dir !== null && isWithin(dir, cwd);
}

function makeBatchJobs(group: FailedPackage[], top: string, command: GoCommand): Job[] {
  const [first] = group;
  if (!first) return [];
  const stored = parseGoArguments(hasNewFlags(command.args) ? [] : first.flags);
  const cwd = path.join(top, first.cwd);
  const args: GoArguments = {
    ...command.args,
    flags: [...stored.flags, ...moveFlags(command.args.flags, command, cwd)],
    binary: [...stored.binary, ...command.args.binary],
    packages: unique(group.flatMap(({ words }) => words)),
  };
  const job: Job = {
    cwd,
    env: { ...command.env, ...(cwd !== command.cwd && { PWD: cwd }), ...(first.standsAlone && { GOWORK: 'off' }) },
    args,
    narrowedFrom: args,
    targets: isListed(first)
      ? group.map(({ package: name, dir }) => ({ package: name ?? '', dir: dir ?? '', module: first.cwd }))
      : null,
  };
  const functions = functionsOf(first);
  const run = valueOf(args.flags, 'run') ?? '';
  const earlier = findEarlier(first, top).map((target): Job => {
    const own = {
      ...args,
      flags: [...(valueOf(args.flags, 'count') ? [] : [{ name: 'count', value: '1' }]), ...args.flags],
      packages: [target.package],
    };
    const folder = path.join(top, target.module);
    return { cwd: folder, env: { ...job.env, PWD: folder }, args: own, targets: [target] };
  });
  if (functions === null || first.inCompany) return [...earlier, job];
  const wanted = functions.filter((name) => selectedBy(run, name));
  return inBatches(wanted, (name) => runPattern([name], run)).map((names) => ({
    ...job,
    args: { ...args, flags: [...args.flags, { name: 'run', value: runPattern(names, run) }] },
  }));
}
