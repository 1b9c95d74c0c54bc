import path from 'node:path';
import { type Job, withoutOutputs } from '../../go/arguments.js';
import { binaryWords, flagsOfJob } from '../../go/command-line.js';
import { isOn, OUTPUT_FLAGS, spell, valueOf } from '../../go/flags.js';
import { findImportPath, findModuleDir } from '../../go/module.js';
import { FROM_FILES } from '../../go/packages.js';
import { listTestsOfPackage } from '../../go/test-functions.js';
import { moveFlags } from '../../select/jobs.js';
import type { Project } from '../../select/project.js';
import type { Finding, PackageReport, Report } from '../../shared/model/report.js';
import type { Outcome } from '../../shared/model/results.js';
import { isHardVerdict } from '../../shared/model/verdict.js';
import { digest } from '../../shared/system/digest.js';
import { displayPath, pathInside, relativePath } from '../../shared/system/files.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import type { Masker } from '../../shared/util/mask.js';
import { dirOf, isWithin } from '../../shared/util/posix-path.js';
import { isBenchmark, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import type { TestedRun } from '../test/testing.js';
import {
  type FailedPackage,
  lastFailedFile,
  LaterVersion,
  readLastFailed,
  saveLastFailed,
  type TestSite,
} from './store.js';
import { buildsLess, type Seen, whatIsLeft } from './what-is-left.js';

export interface RunResults {
  report: Pick<Report, 'packages' | 'findings' | 'interrupted'>;
  /** The packages for which each job gave a result. */
  ended: ReadonlyMap<Job, ReadonlySet<string>>;
  /** A digest of what was under test, where git can say. */
  checkout?: string | undefined;
  /** The folders in which the change adds or edits tests, if those may have polluted another package's. */
  changedTestDirs?: string[];
  /** For the flags, since the list is stored. */
  masker?: Masker;
}

/** They choose what is printed, and nothing about what runs. */
export const PRINTING_FLAGS: ReadonlySet<string> = new Set(['v', 'json', 'x', 'work', 'fullpath']);

/** The results of a run, as the list needs them. */
export async function readResults(
  run: Pick<TestedRun, 'ended' | 'change' | 'setup'> & RunResults,
): Promise<RunResults> {
  const { report, ended, change } = run;
  const { masker } = run.setup;
  try {
    const { head } = await change.repository;
    const [snapshot, files] = await Promise.all([change.snapshot(), change.meaningfulFiles(head)]);
    const changed = report.findings.some(mayBePollutedFromOutside)
      ? await change.base().then(
          ({ sha }) => change.files(sha),
          () => [],
        )
      : [];
    return {
      report,
      ended,
      masker,
      changedTestDirs: unique(changed.filter((file) => file.endsWith('_test.go')).map(dirOf)),
      checkout: digest(JSON.stringify([head, files.map((file) => [file, snapshot.textOf(file)])])),
    };
  } catch (error) {
    if (error instanceof UserError || report.interrupted) return { report, ended, masker };
    throw error;
  }
}

/** Brings the checkout's list up to date with any run. One that cannot be read is never dropped without `warn`. */
export function rememberFailures(
  project: Project,
  run: RunResults,
  warn: (text: string) => void,
  warnUnsaved: (text: string) => void,
): void {
  const file = lastFailedFile(project);
  let list: FailedPackage[] = [];
  try {
    list = readLastFailed(file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (error instanceof LaterVersion) return warn(`--last-failed will not know of this run: ${error.message}`);
    warn(`the list of failures in ${displayPath(file)} cannot be read, so --last-failed starts again from this run`);
  }
  saveLastFailed(file, updateFailures(list, run, project.top), warnUnsaved);
}

/** The list after a run: without what has passed or ceased to exist, and with what failed. */
export function updateFailures(list: readonly FailedPackage[], run: RunResults, top: string): FailedPackage[] {
  const seen = collectResults(run, top);
  const byPackage = groupBy(seen, ({ site }) => site.package);
  const kept = list.flatMap((entry) => {
    // Go's refusal of a whole command, as for a broken go.mod, is over once it tests a package there.
    if (entry.package === null) return seen.some(({ site }) => isWithin(entry.cwd, site.cwd)) ? [] : entry;
    const own = (byPackage.get(entry.package) ?? []).filter(({ site }) => isSamePlace(entry, site));
    return own.reduce<FailedPackage[]>((left, one) => left.flatMap((part) => whatIsLeft(part, one, top)), [entry]);
  });
  const added = [...seen.flatMap((one) => toEntry(one, top)), ...refusedJobs(run, top)];
  const mask = (word: string): string => (run.masker?.holdsSecret(word) ? run.masker.mask(word) : word);
  return joined([...kept, ...added.map((entry) => ({ ...entry, flags: entry.flags.map(mask) }))]);
}

function toEntry(seen: Seen, top: string): FailedPackage[] {
  const { site, isBroken, failing, inCompany, seed, checkout, after, outcomes } = seen;
  if (!isBroken && failing.length === 0) return [];
  const known = failing.filter((name) => !isBenchmark(name));
  const idle = findIdleTests(seen, top);
  const entry = {
    ...site,
    tests: isBroken ? null : failing,
    ...(isBroken && known.length > 0 && { known }),
    ...(idle.length > 0 && { idle }),
  };
  if (!inCompany) {
    const hadCompany = [...outcomes].some(([name, outcome]) => isTopLevel(name) && outcome === 'pass');
    return [{ ...entry, ...(hadCompany && checkout && { checkout }) }];
  }
  // The company of a shuffled test is that of its seed.
  const flags = site.flags.map((word) => (word === '-shuffle=on' && seed ? `-shuffle=${seed}` : word));
  return [{ ...entry, flags, inCompany, ...(after.length > 0 && { after }) }];
}

function findIdleTests({ site, flags, outcomes, isComplete }: Seen, top: string): string[] {
  const ranAll = isComplete && !valueOf(flags, 'run') && !valueOf(flags, 'skip');
  const declared = ranAll || site.dir === null ? [] : listTestsOfPackage(path.join(top, site.dir));
  return unique([...declared, ...outcomes.keys()]).filter((name) => (outcomes.get(name) ?? 'skip') === 'skip');
}

/** The failures of whole packages that this run could not have shown, since it lacked their -tags or -race. */
export function hiddenByFlags(list: readonly FailedPackage[], run: RunResults, top: string): FailedPackage[] {
  const byPackage = groupBy(collectResults(run, top), ({ site }) => site.package);
  return list.filter((entry) => {
    const own = (byPackage.get(entry.package) ?? []).filter(({ site }) => isSamePlace(entry, site));
    return entry.tests === null && own.length > 0 && own.every((seen) => buildsLess(seen, entry));
  });
}

function collectResults({ report, ended, checkout, changedTestDirs = [] }: RunResults, top: string): Seen[] {
  const entries = new Map(report.packages.map((entry) => [entry.package, entry]));
  const findings = groupBy(report.findings, (finding) => finding.package);
  const ran = new Set(report.packages.filter(({ cached }) => !cached).map((entry) => entry.package));
  return [...ended].flatMap(([job, names]) => {
    const siteOf = makeSiteFinder(job, top);
    const flags = flagsOfJob(job);
    return [...names].flatMap((name) => {
      const entry = entries.get(name);
      // Go also reports a mistyped pattern as a package that fails.
      if (!entry || (entry.outcome === 'fail' && entry.tests.length === 0 && entry.dir === undefined)) return [];
      const results = resultsOf(entry, findings.get(name) ?? [], report);
      const after = findings.get(name)?.some(mayBePollutedFromOutside)
        ? changedTestDirs.filter((dir) => dir !== entry.dir && ran.has(findImportPath(top, dir) ?? ''))
        : [];
      const isComplete = results.isComplete && !(entry.outcome === 'fail' && isOn(flags, 'failfast'));
      return {
        site: siteOf(entry),
        flags,
        isRetry: job.narrowedFrom !== undefined,
        ...results,
        isComplete,
        checkout,
        after,
        ran,
      };
    });
  });
}

function resultsOf(
  entry: PackageReport,
  findings: Finding[],
  { interrupted }: RunResults['report'],
): Pick<Seen, 'outcomes' | 'isComplete' | 'isBroken' | 'failing' | 'inCompany' | 'seed'> {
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
    inCompany: standing.some(needsCompany),
    seed: standing.map(({ reproduce }) => / -shuffle=(-?\d+)/.exec(reproduce)?.[1]).find(Boolean),
  };
}

/** A finding names only polluters in the test's own package. */
function mayBePollutedFromOutside({ verdict, polluters }: Finding): boolean {
  return verdict === 'order-dependent' && !polluters;
}

function needsCompany({ verdict, polluters, attempts }: Finding): boolean {
  const hasPassed = attempts.some(({ side, outcome }) => side === 'head' && outcome === 'pass');
  return verdict === 'order-dependent' || polluters !== undefined || hasPassed;
}

/** Two modules of one repository may declare the same path. */
function isSamePlace(entry: FailedPackage, site: TestSite): boolean {
  if (entry.words.join() !== site.words.join()) return false;
  return entry.dir !== null && site.dir !== null ? entry.dir === site.dir : isWithin(entry.dir ?? entry.cwd, site.cwd);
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
    group.reduce((first, next) => {
      const names = unique([first, next].flatMap(({ tests, known }) => tests ?? known ?? []));
      const tests = first.tests && next.tests && names;
      return { ...first, ...next, tests, ...(!tests && names.length > 0 && { known: names }) };
    }),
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
    flags: lastingFlags(job, job.cwd),
  };
}

/** Returns what gives each of the job's packages its site, which holds from any folder. */
function makeSiteFinder(job: Job, top: string): (entry: PackageReport) => TestSite {
  const whole = siteOfJob(job, top);
  const cwd = pathInside(top, findModuleDir(job.cwd) ?? job.cwd) ?? whole.cwd;
  const flags = lastingFlags(job, path.join(top, cwd));
  const dirs = new Map(job.targets?.map((target) => [target.package, target.dir]));
  return ({ package: name, dir }) => {
    const site = { ...whole, package: name, dir: dirs.get(name) ?? dir ?? null };
    return name === FROM_FILES || name.startsWith('_/') ? site : { ...site, words: [name], cwd, flags };
  };
}

/** For a go command in the folder `to`. */
function lastingFlags(job: Job, to: string): string[] {
  const args = job.narrowedFrom ?? job.args;
  const flags = moveFlags(flagsOfJob({ ...job, args }), job, to).filter(
    ({ name }) => !PRINTING_FLAGS.has(name) && !OUTPUT_FLAGS.has(name),
  );
  // GOFLAGS is added again each time that they are used.
  const words = flags.map(spell).filter((word, at, all) => all.lastIndexOf(word) === at);
  return [...words, ...binaryWords(withoutOutputs(args.binary))];
}
