import { type GoArguments, type Job, parseGoArguments, withoutOutputs } from '../../go/arguments.js';
import { allFlags, binaryWords } from '../../go/command-line.js';
import { type GoFlag, isOn, OUTPUT_FLAGS, parseGoFlagsVariable, spell, valueOf } from '../../go/flags.js';
import { findModuleDir } from '../../go/module.js';
import { FROM_FILES } from '../../go/packages.js';
import { selectedBy } from '../../go/run-pattern.js';
import { resolvePaths } from '../../select/jobs.js';
import type { Project } from '../../select/project.js';
import type { Finding, PackageReport, Report } from '../../shared/model/report.js';
import type { Outcome } from '../../shared/model/results.js';
import { isHardVerdict } from '../../shared/model/verdict.js';
import { pathInside, relativePath } from '../../shared/system/files.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { isWithin } from '../../shared/util/posix-path.js';
import { isBenchmark, topLevelOf } from '../../shared/util/test-name.js';
import { type FailedPackage, lastFailedFile, readLastFailedOrNone, saveLastFailed, type TestSite } from './store.js';

export interface RunResults {
  report: Pick<Report, 'packages' | 'findings' | 'interrupted'>;
  /** The packages for which each job gave a result. */
  ended: ReadonlyMap<Job, ReadonlySet<string>>;
}

/** What one run showed of one package. */
interface Seen {
  site: TestSite;
  /** As they were given to Go. */
  flags: GoFlag[];
  /** --last-failed ran it, so the user means these flags to settle the matter. */
  isRetry: boolean;
  outcomes: Map<string, Outcome>;
  /** Every selected test got its turn. */
  isComplete: boolean;
  isBroken: boolean;
  failing: string[];
}

/** They choose what is printed, and nothing about what runs. */
export const PRINTING_FLAGS: ReadonlySet<string> = new Set(['v', 'json', 'x', 'work', 'fullpath']);

/** Brings the checkout's list up to date with any run. */
export function rememberFailures(project: Project, run: RunResults, warn: (text: string) => void): void {
  const file = lastFailedFile(project);
  saveLastFailed(file, updateFailures(readLastFailedOrNone(file), run, project.top), warn);
}

/** The list after a run: without what has passed, skipped itself or ceased to exist, and with what failed. */
export function updateFailures(list: readonly FailedPackage[], run: RunResults, top: string): FailedPackage[] {
  const seen = collectResults(run, top);
  const byPackage = groupBy(seen, ({ site }) => site.package);
  const kept = list.flatMap((entry) => {
    // Go's refusal of a whole command, as for a broken go.mod, is over once it tests a package there.
    if (entry.package === null) return seen.some(({ site }) => isWithin(entry.cwd, site.cwd)) ? [] : entry;
    const own = (byPackage.get(entry.package) ?? []).filter(({ site }) => isSamePlace(entry, site));
    return own.reduce<FailedPackage[]>((left, one) => left.flatMap((part) => whatIsLeft(part, one)), [entry]);
  });
  const added = seen.flatMap(({ site, isBroken, failing }): FailedPackage[] =>
    isBroken || failing.length > 0 ? [{ ...site, tests: isBroken ? null : failing }] : [],
  );
  return joined([...kept, ...added, ...refusedJobs(run, top)]);
}

/** The failures that this run could not have shown: it lacked their -tags or -race, or its -short skipped them. */
export function hiddenByFlags(list: readonly FailedPackage[], run: RunResults, top: string): FailedPackage[] {
  const byPackage = groupBy(collectResults(run, top), ({ site }) => site.package);
  return list.flatMap((entry) => {
    const own = (byPackage.get(entry.package) ?? []).filter(({ site }) => isSamePlace(entry, site));
    if (own.length === 0) return [];
    if (entry.tests === null) return own.every((seen) => buildsLess(seen, entry)) ? entry : [];
    const tests = entry.tests.filter((name) => own.every((seen) => isSkippedByShort(name, seen, entry)));
    return tests.length > 0 ? { ...entry, tests } : [];
  });
}

/** A race or a file behind a tag cannot show without its flag. */
function buildsLess({ flags }: Seen, entry: FailedPackage): boolean {
  const before = parseGoArguments(entry.flags).flags;
  const tagsIn = (some: GoFlag[]): string[] => valueOf(some, 'tags')?.match(/[^,\s]+/g) ?? [];
  return (isOn(before, 'race') && !isOn(flags, 'race')) || tagsIn(before).some((tag) => !tagsIn(flags).includes(tag));
}

function isSkippedByShort(name: string, { flags, outcomes }: Seen, entry: FailedPackage): boolean {
  const isSkipped = [name, topLevelOf(name)].some((one) => outcomes.get(one) === 'skip');
  return isSkipped && isOn(flags, 'short') && !isOn(parseGoArguments(entry.flags).flags, 'short');
}

function collectResults({ report, ended }: RunResults, top: string): Seen[] {
  const entries = new Map(report.packages.map((entry) => [entry.package, entry]));
  const findings = groupBy(report.findings, (finding) => finding.package);
  return [...ended].flatMap(([job, names]) => {
    const siteOf = makeSiteFinder(job, top);
    const flags = flagsOf(job, job.args);
    return [...names].flatMap((name) => {
      const entry = entries.get(name);
      // Go also reports a mistyped pattern as a package that fails.
      if (!entry || (entry.outcome === 'fail' && entry.tests.length === 0 && entry.dir === undefined)) return [];
      const results = resultsOf(entry, findings.get(name) ?? [], report);
      const isComplete = results.isComplete && !(entry.outcome === 'fail' && isOn(flags, 'failfast'));
      return { site: siteOf(entry), flags, isRetry: job.narrowedFrom !== undefined, ...results, isComplete };
    });
  });
}

function resultsOf(
  entry: PackageReport,
  findings: Finding[],
  { interrupted }: RunResults['report'],
): Pick<Seen, 'outcomes' | 'isComplete' | 'isBroken' | 'failing'> {
  const hasPassedSince = ({ verdict, colour }: Finding): boolean =>
    colour === 'green' && (verdict === 'flaky' || verdict === 'json-only');
  const standing = findings.filter((finding) => !hasPassedSince(finding));
  const isBroken = standing.some(({ verdict, test }) =>
    test === null ? isHardVerdict(verdict) || !interrupted : isHardVerdict(verdict) || isBenchmark(test),
  );
  const failing = unique(standing.flatMap(({ test }) => test ?? []));
  const failingTops = new Set(failing.map(topLevelOf));
  const outcomeOf = (name: string, outcome: Outcome): Outcome =>
    outcome === 'fail' && !isBroken && !failingTops.has(topLevelOf(name)) ? 'pass' : outcome;
  return {
    outcomes: new Map(entry.tests.map(({ name, outcome }) => [name, outcomeOf(name, outcome)])),
    isComplete: !isBroken && entry.outcome !== 'unfinished',
    isBroken,
    failing,
  };
}

/** Two modules of one repository may declare the same path. */
function isSamePlace(entry: FailedPackage, site: TestSite): boolean {
  if (entry.words.join() !== site.words.join()) return false;
  return entry.dir !== null && site.dir !== null ? entry.dir === site.dir : isWithin(entry.dir ?? entry.cwd, site.cwd);
}

function whatIsLeft(entry: FailedPackage, seen: Seen): FailedPackage[] {
  const { flags, outcomes, isComplete, isRetry } = seen;
  const before = parseGoArguments(entry.flags).flags;
  const isSame = (name: string): boolean => valueOf(flags, name) === valueOf(before, name);
  const isNoNarrower = ['run', 'skip'].every((name) => !valueOf(flags, name) || isSame(name));
  if (entry.tests === null) {
    const isSameBuild = isRetry ? !buildsLess(seen, entry) : isSame('tags') && isSame('race');
    return (isComplete || seen.isBroken) && isNoNarrower && isSameBuild ? [] : [entry];
  }
  const asked = parseGoArguments(seen.site.flags).flags;
  const runsSubtests = ['run', 'skip'].every(
    (name) => !valueOf(asked, name)?.includes('/') || valueOf(asked, name) === valueOf(before, name),
  );
  const failing = new Set(seen.failing);
  const isSettled = (name: string): boolean => {
    const own = outcomes.get(name);
    const top = outcomes.get(topLevelOf(name));
    // One that fails again is listed anew, with this run's flags.
    if (own === 'pass' || failing.has(name)) return true;
    if (own === 'skip' || top === 'skip') return !isSkippedByShort(name, seen, entry);
    if (own !== undefined || !isComplete || !runsSubtests) return false;
    const wasSelected = selectedBy(valueOf(flags, 'run') ?? '', topLevelOf(name));
    return top === 'pass' || (!top && wasSelected && isSame('tags') && (!valueOf(flags, 'skip') || isSame('skip')));
  };
  const tests = entry.tests.filter((name) => !isSettled(name));
  return tests.length > 0 ? [{ ...entry, tests }] : [];
}

function refusedJobs({ report, ended }: RunResults, top: string): FailedPackage[] {
  if (!report.findings.some((finding) => finding.package === null && finding.verdict === 'build')) return [];
  return [...ended].flatMap(([job, names]) => (names.size === 0 ? { ...siteOfJob(job, top), tests: null } : []));
}

function joined(list: FailedPackage[]): FailedPackage[] {
  // Only the latest refusal in a folder is kept, since a mistyped flag is one too.
  const keyOf = ({ package: name, words, cwd, flags }: FailedPackage): string =>
    JSON.stringify(name === null ? cwd : [words, cwd, flags]);
  return [...groupBy(list, keyOf).values()].map((group) =>
    group.reduce((first, next) => ({
      ...next,
      tests: first.tests && next.tests && unique([...first.tests, ...next.tests]),
    })),
  );
}

/** The job as a whole, from the folder in which the user's words hold. */
function siteOfJob(job: Job, top: string): TestSite {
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
function makeSiteFinder(job: Job, top: string): (entry: PackageReport) => TestSite {
  const whole = siteOfJob(job, top);
  const cwd = pathInside(top, findModuleDir(job.cwd) ?? job.cwd) ?? whole.cwd;
  const dirs = new Map(job.targets?.map((target) => [target.package, target.dir]));
  return ({ package: name, dir }) => {
    const site = { ...whole, package: name, dir: dirs.get(name) ?? dir ?? null };
    return name === FROM_FILES || name.startsWith('_/') ? site : { ...site, words: [name], cwd };
  };
}

function flagsOf({ env }: Job, args: GoArguments): GoFlag[] {
  return allFlags({ inherited: parseGoFlagsVariable(env.GOFLAGS ?? ''), args });
}

function lastingFlags(args: GoArguments, job: Job): string[] {
  const flags = resolvePaths(flagsOf(job, args), job.cwd).filter(
    ({ name }) => !PRINTING_FLAGS.has(name) && !OUTPUT_FLAGS.has(name),
  );
  // GOFLAGS is added again each time that they are used.
  const words = flags.map(spell).filter((word, at, all) => all.lastIndexOf(word) === at);
  return [...words, ...binaryWords(withoutOutputs(args.binary))];
}
