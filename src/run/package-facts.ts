import path from 'node:path';
import { orUnavailable } from '../git/command.js';
import { findCommonDir } from '../git/git-dir.js';
import { allFlags } from '../go/command-line.js';
import { filtersTests, isOn, OUTPUT_FLAGS, valueOf } from '../go/flags.js';
import { testedPackage, type TestedPackage } from '../go/packages.js';
import { selectedBy } from '../go/run-pattern.js';
import { listTestsOfPackage, readTestMain } from '../go/test-functions.js';
import type { PackageChange, PackageEvidence, PackageTests } from '../shared/model/evidence.js';
import type { PackageResult } from '../shared/model/results.js';
import { digest } from '../shared/system/digest.js';
import { pathInside, readIfPresent } from '../shared/system/files.js';
import { writeFileAtomically } from '../shared/system/output-file.js';
import { lazy, unique } from '../shared/util/collections.js';
import { UserError } from '../shared/util/errors.js';
import { withoutNumbers } from '../triage/failure/noise.js';
import { failedNames, ranNoTest } from '../triage/observe.js';
import type { JobProgress } from './job-progress.js';
import { changeToPackage, changeToTests, dirsWithChangedTests } from './package-change.js';
import type { TestRun } from './request.js';
import { warningForNewerGo } from './test-binary.js';

const MOST_SKIPS = 1000;
const SET_BY_SHELLS = /^(_|PWD|OLDPWD|SHLVL|MAKEFLAGS|MAKELEVEL|MFLAGS)$/;

/** Looks up what triage needs to know of a package besides its runs: in its source, the change and the history. */
export class PackageFacts {
  private readonly changedTests = lazy(() => this.findChangedTests().catch(orUnavailable));
  private hasWarnedOfGo: boolean = false;

  constructor(
    private readonly run: TestRun,
    private readonly progress: JobProgress,
  ) {}

  /** `started` holds the packages that had begun when this one ended. */
  async gather(
    tested: TestedPackage,
    result: PackageResult | undefined,
    started: readonly string[],
  ): Promise<Omit<PackageEvidence, 'package' | 'runs'>> {
    const { policy, rulesOf, cleanRunsOf } = this.run;
    const { importPath, dir } = tested;
    const flags = allFlags(tested.testFlags);
    const failed = result ? failedNames(result) : [];
    if (failed.length > 0) this.warnOfNewerGo(tested);
    const isChecked = failed.length > 0 && policy.effort !== 'quick';
    const skipsAtBase =
      result !== undefined && ranNoTest(result, filtersTests(flags)) && (await this.skipsAtBase(tested, result));
    // What the change reaches can take a listing of every package.
    const isSettled = skipsAtBase && failed.length === 0 && policy.effort !== 'thorough';
    return {
      flags: {
        failfast: isOn(flags, 'failfast'),
        iterates: Number(valueOf(flags, 'count')) > 1 || Boolean(valueOf(flags, 'cpu')?.includes(',')),
        benchmarks: Boolean(valueOf(flags, 'bench')),
        filters: filtersTests(flags),
      },
      testMain: dir && !valueOf(flags, 'overlay') ? readTestMain(dir) : 'unknown',
      change: isSettled ? null : await this.findChange(dir),
      rules: rulesOf?.(importPath, dir) ?? [],
      skipsAtBase,
      ...(isChecked && {
        changedElsewhere: await this.findChangedElsewhere(importPath, started),
        cleanRuns: (await cleanRunsOf?.(importPath, failed)) ?? {},
      }),
    };
  }

  /** The packages that a step's `after` can name. */
  async packagesWithChangedTests(): Promise<TestedPackage[]> {
    const changed = await this.changedTests();
    return changed instanceof Error ? [] : changed.map(({ tested }) => tested);
  }

  /** A package that always skips, as without a database, then costs no run at this base again. */
  async rememberSkip(tested: TestedPackage, result: PackageResult): Promise<void> {
    const file = this.skipsFile;
    const key = await this.keyOfSkip(tested, result);
    if (file === null || key === null) return;
    const keys = [...(readIfPresent(file) ?? '').split('\n').filter(Boolean), key].slice(-MOST_SKIPS);
    try {
      writeFileAtomically(file, `${keys.join('\n')}\n`);
    } catch (error) {
      // A read-only checkout only asks again.
      if (!(error instanceof UserError)) throw error;
    }
  }

  private warnOfNewerGo({ go }: TestedPackage): void {
    const warning = warningForNewerGo(go);
    if (warning === null || this.hasWarnedOfGo) return;
    this.hasWarnedOfGo = true;
    this.run.warn(warning);
  }

  private async findChange(dir: string | null): Promise<PackageChange | null> {
    const { change, root, findReaching, policy } = this.run;
    const inside = dir && root && pathInside(root, dir);
    const found = inside ? await changeToPackage(change, inside, findReaching).catch(orUnavailable) : null;
    if (found === null || found instanceof Error) return null;
    // What --base-setup makes from the change, such as a program, is no import that selection could follow.
    return policy.baseSetup === null ? found : { ...found, reaches: true };
  }

  private async findChangedElsewhere(importPath: string, started: readonly string[]): Promise<PackageTests[]> {
    const changed = await this.changedTests();
    if (changed instanceof Error) return [];
    return started.flatMap((name) => {
      const tests = changed.find(({ tested }) => tested.importPath === name)?.tests ?? [];
      return name !== importPath && tests.length > 0 ? { package: name, tests } : [];
    });
  }

  private async findChangedTests(): Promise<{ tested: TestedPackage; tests: string[] }[]> {
    const { change, root, jobs } = this.run;
    const dirs = await dirsWithChangedTests(change);
    const found: { tested: TestedPackage; tests: string[] }[] = [];
    for (const job of dirs.size > 0 ? jobs : []) {
      const listing = await this.progress.listingOf(job);
      for (const [name, dir] of listing.dirs) {
        const inside = pathInside(root ?? '', dir);
        if (inside === null || !dirs.has(inside)) continue;
        const tested = testedPackage(name, job, listing, undefined);
        const { added, edited, affected } = await changeToTests(change, inside);
        const pattern = valueOf(allFlags(tested.testFlags), 'run') ?? '';
        found.push({ tested, tests: [...added, ...edited, ...affected].filter((test) => selectedBy(pattern, test)) });
      }
    }
    return found;
  }

  private get skipsFile(): string | null {
    return this.run.root && path.join(findCommonDir(this.run.root), 'gotriage', 'skipped-at-base');
  }

  private async skipsAtBase(tested: TestedPackage, result: PackageResult): Promise<boolean> {
    // As with a package that has only benchmarks.
    if (result.tests.length === 0 && tested.dir && listTestsOfPackage(tested.dir).length === 0) return true;
    const file = this.skipsFile;
    const key = await this.keyOfSkip(tested, result);
    return file !== null && key !== null && (readIfPresent(file) ?? '').split('\n').includes(key);
  }

  /** Tests skip by their flags and variables, so the answer holds only for the same ones, and for the same reasons. */
  private async keyOfSkip(
    { importPath, job, testFlags, go }: TestedPackage,
    { tests }: PackageResult,
  ): Promise<string | null> {
    const base = await this.run.change.base().catch(orUnavailable);
    if (base instanceof Error) return null;
    const variables = Object.entries(job.env).filter(([name]) => !SET_BY_SHELLS.test(name));
    const flags = allFlags(testFlags).filter(({ name }) => !OUTPUT_FLAGS.has(name));
    const reasons = unique(tests.map(({ skipReason = '' }) => withoutNumbers(skipReason))).sort();
    return digest(
      JSON.stringify([base.sha, importPath, go.version, flags, testFlags.args.binary, variables.sort(), reasons]),
    );
  }
}
