import path from 'node:path';
import { type GoCommand, type Job, parseGoArguments } from '../go/arguments.js';
import { flagsOfJob } from '../go/command-line.js';
import { type GoFlag, parseGoFlagsVariable, PATH_FLAGS, valueOf } from '../go/flags.js';
import { inBatches, runPattern, selectedBy, skippable, skipPattern } from '../go/run-pattern.js';
import { listTestsOfPackage } from '../go/test-functions.js';
import type { Leg, Selection, Shard, Target } from '../shared/model/selection.js';
import { relativePath } from '../shared/system/files.js';
import { groupBy, unique } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { asPackageArgument } from '../shared/util/posix-path.js';
import { testsOfShard } from './rules/legs.js';

/** Their value may start with a pattern and "=". */
const PER_PACKAGE_FLAGS = new Set(['asmflags', 'gccgoflags', 'gcflags', 'ldflags']);

/** A plan that was written by hand does not say where its packages lie. */
type Wanted = Partial<Target> & Pick<Target, 'package'>;

/** What a selection says of where its packages are tested. */
type Places = { packages: Target[] } & Pick<Selection, 'standalone'>;

/** The processes that test a leg's packages, each module from its own directory. */
export function makeJobs(leg: Leg, selection: Places | null, root: string, command: GoCommand): Job[] {
  const own = parseGoArguments(leg.flags);
  if (own.packages.length > 0) {
    throw new UserError(`the flags of leg ${leg.name} hold "${own.packages[0]}", which is no Go flag`);
  }
  const given = [...command.args.flags, ...own.flags];
  const binary = [...own.binary, ...command.args.binary];
  // Example folders often share a module path, so one name can stand for several packages.
  const known = groupBy<Target, string>(selection?.packages ?? [], (target) => target.package);
  const wanted = unique(leg.packages).flatMap((name): Wanted[] => known.get(name) ?? [{ package: name }]);
  return [...groupBy(wanted, ({ module }) => module)].flatMap(([module, members]) => {
    const cwd = module === undefined ? command.cwd : path.join(root, module);
    const env = {
      ...command.env,
      ...(cwd !== command.cwd && { PWD: cwd }),
      ...(selection?.standalone.includes(module ?? '') && { GOWORK: 'off' }),
    };
    const flags = moveFlags(given, command, cwd);
    const job = (batch: Wanted[]): Job => {
      const packages = batch.map(({ package: name }) => (name.endsWith('/...') && module ? './...' : name));
      const areListed = module !== undefined && !packages.includes('./...');
      return {
        cwd,
        env,
        args: { ...command.args, flags, binary, packages },
        targets: areListed ? (batch as Target[]) : null,
      };
    };
    const { shard } = leg;
    if (!shard) return inBatches(members, (member) => member.package).map(job);
    return members.flatMap((member) =>
      sharded(job([member]), member.dir === undefined ? [] : listTestsOfPackage(path.join(root, member.dir)), shard),
    );
  });
}

/** The first shard runs all that the others do not, so a test that the scan of the source missed still runs. */
function sharded(job: Job, tests: string[], shard: Shard): Job[] {
  const given = flagsOfJob(job);
  const run = valueOf(given, 'run') ?? '';
  const skip = valueOf(given, 'skip') ?? '';
  const own = new Set(testsOfShard(tests, shard));
  const others = tests.filter((name) => !own.has(name));
  // Those that -skip has no room for run twice.
  if (shard.index === 1) return [addFlags(job, [{ name: 'skip', value: skipPattern(skippable(others, skip), skip) }])];
  const batches = inBatches(
    [...own].filter((name) => selectedBy(run, name)),
    (name) => runPattern([name], run),
  );
  const patterns = batches.length > 0 ? batches.map((names) => runPattern(names, run)) : ['^$'];
  // The first shard runs the benchmarks.
  const noBenchmarks = valueOf(given, 'bench') ? [{ name: 'bench', value: '' }] : [];
  return patterns.map((value) => addFlags(job, [{ name: 'run', value }, ...noBenchmarks]));
}

export function addFlags(job: Job, flags: GoFlag[]): Job {
  return { ...job, args: { ...job.args, flags: [...job.args.flags, ...flags] } };
}

/** The flags for a go command in `to`, where their paths and patterns mean what they did in the user's folder. */
export function moveFlags(
  flags: readonly GoFlag[],
  { cwd, env }: Pick<GoCommand, 'cwd' | 'env'>,
  to: string,
): GoFlag[] {
  if (to === cwd) return resolvePaths(flags, cwd);
  const movePattern = (pattern: string): string =>
    /^\.\.?(\/|$)/.test(pattern)
      ? asPackageArgument(relativePath(to, path.resolve(cwd, pattern))).replace(/^\.\/\.$/, '.')
      : pattern;
  const move = ({ name, value }: GoFlag): GoFlag => {
    if (value && name === 'coverpkg') return { name, value: value.split(',').map(movePattern).join(',') };
    return { name, value: value && PER_PACKAGE_FLAGS.has(name) ? value.replace(/^[^=]*(?==)/, movePattern) : value };
  };
  // The command line wins over GOFLAGS.
  const inherited = parseGoFlagsVariable(env.GOFLAGS ?? '').filter((flag) => move(flag).value !== flag.value);
  return resolvePaths([...inherited, ...flags], cwd).map(move);
}

/** Makes the paths absolute. */
export function resolvePaths(flags: readonly GoFlag[], cwd: string): GoFlag[] {
  // Go puts profiles with a relative name into -outputdir.
  const outputDir = path.resolve(cwd, valueOf(flags, 'outputdir') ?? '');
  return flags.map(({ name, value }) => {
    if (!value || !PATH_FLAGS.has(name) || (name === 'pgo' && /^(auto|off)$/.test(value))) return { name, value };
    const absolute = path.resolve(/profile$|^trace$/.test(name) ? outputDir : cwd, value);
    return { name, value: value.endsWith('/') || value.endsWith(path.sep) ? absolute + path.sep : absolute };
  });
}
