import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import type { GoArguments } from '../../go/arguments.js';
import { valueOf } from '../../go/flags.js';
import { modulePathAt } from '../../go/module.js';
import { selectedBy } from '../../go/run-pattern.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import { matcherFor, type Project, projectAt } from '../../select/project.js';
import type { Report } from '../../shared/model/report.js';
import { unverifiedProblem } from '../../shared/model/results.js';
import { unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { listOf, shellCommand } from '../../shared/util/text.js';
import { conclude } from '../../triage/conclude.js';
import { problemFinding } from '../../triage/decide.js';
import { withoutTriage } from '../test/desk-settings.js';
import { type FinishedRun, runOnce } from '../test/run-once.js';
import { afterRun, hiddenByFlags, type RunResults } from './failure-list.js';
import { lastFailedFile } from './file.js';
import { hasNewFlags, namesOf, narrowed, retryJobs, stillPresent } from './retry.js';
import { readLastFailed, writeLastFailed } from './store.js';
import type { FailedPackage } from './types.js';

const MOST_NAMED = 3;

export function runLastFailed(setup: Setup, args: GoArguments): Promise<FinishedRun> {
  return runFailed(withoutTriage(setup), args, storedFailures(setup, args));
}

/** This checkout's failures among the packages and tests that the user named. What no longer exists leaves the list. */
export function storedFailures(setup: Setup, args: GoArguments): FailedPackage[] {
  const project = projectAt(setup.root, setup.cwd, setup.settings);
  const stored = readLastFailed(lastFailedFile(project));
  const present = stillPresent(stored, project.top);
  if (remarkOnGone(setup, stored, present)) save(setup, project, present);
  const matchers = args.packages.map((pattern) => matcherFor(pattern, project.top, setup.cwd));
  const isNamed = ({ package: name, dir, cwd }: FailedPackage): boolean =>
    matchers.length === 0 || matchers.some((matches) => matches({ package: name ?? '', dir: dir ?? cwd, module: cwd }));
  const run = valueOf(args.flags, 'run') ?? '';
  const wanted = present.filter(isNamed).flatMap((entry) => narrowed(entry, (test) => selectedBy(run, test)));
  const others = missingFrom(setup, present, wanted);
  if (others.length > 0) setup.terminal.note(`the command line leaves out ${listOf(others, MOST_NAMED)}, which failed`);
  return wanted;
}

/** Runs these failures again. It is green only if none of them is left. */
export async function runFailed(setup: Setup, args: GoArguments, list: FailedPackage[]): Promise<FinishedRun> {
  const { top } = projectAt(setup.root, setup.cwd, setup.settings);
  const names = namesOf(list, modulePathAt(setup.cwd));
  const flags = unique(list.map((entry) => shellCommand(entry.flags))).filter(Boolean);
  const manner = flags.length > 0 && !hasNewFlags(args) ? `, with ${listOf(flags, 2)} as before` : '';
  if (names.length > 0) setup.terminal.note(`running what failed: ${listOf(names, MOST_NAMED)}${manner}`);
  const jobs = retryJobs(list, top, goCommand(setup, args));
  const run = await runOnce(setup, args, { ...NO_SCOPE, jobs, idleReason: 'nothing ran: no failure is left to run' });
  const { report } = run;
  if (report.interrupted) return run;
  const rows = new Map(report.packages.map((entry) => [entry.package, new Set(entry.tests.map(({ name }) => name))]));
  const unseen = list.flatMap((entry) =>
    entry.tests === null ? [] : narrowed(entry, (test) => rows.get(entry.package ?? '')?.has(test) === false),
  );
  const left = afterRun(unseen, run, top);
  if (!report.failuresOnly && report.verdict === 'green') remarkOnGone(setup, unseen, left);
  const isGone = new Set(missingFrom(setup, unseen, left));
  const unrun = namesOf([...unseen, ...hiddenByFlags(list, run, top)], modulePathAt(setup.cwd)).filter(
    (name) => !isGone.has(name),
  );
  return report.verdict === 'green' && unrun.length > 0 ? { ...run, report: withUnrun(report, unrun) } : run;
}

/** Brings the checkout's list up to date with any run. */
export function rememberFailures(setup: Setup, project: Project, run: RunResults): void {
  save(setup, project, afterRun(readableFailures(project), run, project.top));
}

/** For those who can do without: a damaged list counts as empty, and is replaced. */
export function readableFailures(project: Project): FailedPackage[] {
  try {
    return readLastFailed(lastFailedFile(project));
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

function save({ settings, terminal }: Setup, project: Project, list: FailedPackage[]): void {
  try {
    writeLastFailed(lastFailedFile(project), list);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // A read-only checkout is common in CI, where nobody wants the list.
    if (settings.options['last-failed'] || terminal.isInteractive) {
      terminal.warn(`--last-failed will not know of this run: ${error.message}`);
    }
  }
}

function missingFrom({ cwd }: Setup, before: FailedPackage[], after: FailedPackage[]): string[] {
  const module = modulePathAt(cwd);
  const kept = new Set(namesOf(after, module));
  return namesOf(before, module).filter((name) => !kept.has(name));
}

function remarkOnGone(setup: Setup, before: FailedPackage[], after: FailedPackage[]): boolean {
  const gone = missingFrom(setup, before, after);
  const verbs = gone.length === 1 ? 'no longer exists, so it leaves' : 'no longer exist, so they leave';
  if (gone.length > 0) setup.terminal.note(`${listOf(gone, MOST_NAMED)} ${verbs} the list of failures`);
  return gone.length > 0;
}

function withUnrun(report: Report, names: string[]): Report {
  const why = `${listOf(names, MOST_NAMED)} did not run in full with these flags; give none to use those of the run that failed`;
  const findings = [...report.findings, problemFinding(unverifiedProblem(why), '')];
  return { ...report, findings, ...conclude(findings, { ...report, idleReason: null }) };
}
