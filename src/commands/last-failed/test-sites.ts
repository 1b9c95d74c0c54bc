import { type GoArguments, type Job, withoutOutputs } from '../../go/arguments.js';
import { allFlags, binaryWords } from '../../go/command-line.js';
import { type GoFlag, OUTPUT_FLAGS, parseGoFlagsVariable, spell } from '../../go/flags.js';
import { moduleDirAt } from '../../go/module.js';
import { FROM_FILES } from '../../go/packages.js';
import { withAbsolutePaths } from '../../select/jobs.js';
import type { PackageReport } from '../../shared/model/report.js';
import { pathInside, relativePath } from '../../shared/system/files.js';
import type { TestSite } from './store.js';

/** They choose what is printed, and nothing about what runs. */
export const PRINTING_FLAGS: ReadonlySet<string> = new Set(['v', 'json', 'x', 'work', 'fullpath']);

/** The job as a whole, from the folder in which the user's words hold. */
export function siteOfJob(job: Job, top: string): TestSite {
  const args = job.narrowedFrom ?? job.args;
  return {
    package: null,
    words: args.packages,
    dir: null,
    cwd: relativePath(top, job.cwd),
    standsAlone: job.env.GOWORK === 'off',
    flags: lastingFlags(args, job),
  };
}

/** Returns what gives each of the job's packages its site, which holds from any folder. */
export function sitesIn(job: Job, top: string): (entry: PackageReport) => TestSite {
  const whole = siteOfJob(job, top);
  const cwd = pathInside(top, moduleDirAt(job.cwd) ?? job.cwd) ?? whole.cwd;
  const dirs = new Map(job.targets?.map((target) => [target.package, target.dir]));
  return ({ package: name, dir }) => {
    const site = { ...whole, package: name, dir: dirs.get(name) ?? dir ?? null };
    return name === FROM_FILES || name.startsWith('_/') ? site : { ...site, words: [name], cwd };
  };
}

export function flagsOf({ env }: Job, args: GoArguments): GoFlag[] {
  return allFlags({ inherited: parseGoFlagsVariable(env.GOFLAGS ?? ''), args });
}

function lastingFlags(args: GoArguments, job: Job): string[] {
  const flags = withAbsolutePaths(flagsOf(job, args), job.cwd).filter(
    ({ name }) => !PRINTING_FLAGS.has(name) && !OUTPUT_FLAGS.has(name),
  );
  // GOFLAGS is added again each time that they are used.
  const words = flags.map(spell).filter((word, at, all) => all.lastIndexOf(word) === at);
  return [...words, ...binaryWords(withoutOutputs(args.binary))];
}
