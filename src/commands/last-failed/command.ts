import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';
import type { Terminal } from '../../cli/terminal.js';
import type { GoArguments } from '../../go/arguments.js';
import { valueOf } from '../../go/flags.js';
import { findModulePath } from '../../go/module.js';
import { selectedBy } from '../../go/run-pattern.js';
import { NO_SCOPE } from '../../select/find-scope.js';
import { matcherFor, type Project } from '../../select/project.js';
import { unverifiedProblem } from '../../shared/model/results.js';
import { displayPath } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { MASK } from '../../shared/util/mask.js';
import { listOf, shellCommand } from '../../shared/util/text.js';
import { hasRedFinding } from '../../triage/conclude.js';
import { problemFinding } from '../../triage/decide.js';
import { fixingMode } from '../test/mode.js';
import { testPackages } from '../test/run.js';
import type { RunRequest, TestedRun } from '../test/testing.js';
import { hiddenByFlags, readResults, updateFailures } from './failure-list.js';
import { dropMissing, findGoneTests, hasNewFlags, namesOf, narrowed, retryJobs, widenToPackages } from './retry.js';
import { type FailedPackage, lastFailedFile, readLastFailed, saveLastFailed } from './store.js';

const MOST_NAMED = 3;

/** Where the list is, and whom to tell of what leaves it. */
interface ListContext {
  project: Project;
  cwd: string;
  terminal: Pick<Terminal, 'note' | 'warn'>;
}

export function runLastFailed(setup: Setup, args: GoArguments): Promise<TestedRun> {
  return runFailed(setup, { args, mode: fixingMode(setup.settings) }, loadFailures(setup, args));
}

/** This checkout's failures among the packages and tests that the user named. A package that has gone leaves the list. */
export function loadFailures(context: ListContext, args: GoArguments): FailedPackage[] {
  const { project, cwd, terminal } = context;
  const file = lastFailedFile(project);
  const stored = readLastFailed(file);
  const present = dropMissing(stored, project.top);
  if (remarkOnGone(context, stored, present)) saveLastFailed(file, present, (text) => terminal.warn(text));
  const matchers = args.packages.map((pattern) => matcherFor(pattern, project.top, cwd));
  const isNamed = (entry: FailedPackage): boolean =>
    matchers.length === 0 ||
    matchers.some((matches) =>
      matches({ package: entry.package ?? '', dir: entry.dir ?? entry.cwd, module: entry.cwd }),
    );
  const run = valueOf(args.flags, 'run') ?? '';
  const wanted = present.filter(isNamed).flatMap((entry) => narrowed(entry, (test) => selectedBy(run, test)));
  const others = missingFrom(cwd, present, wanted);
  if (others.length > 0) terminal.note(`the command line leaves out ${listOf(others, MOST_NAMED)}, which failed`);
  return wanted;
}

/** Runs these failures again. It is green only if none of them is left. */
export async function runFailed(setup: Setup, { args, mode }: RunRequest, list: FailedPackage[]): Promise<TestedRun> {
  const { project, cwd, terminal } = setup;
  const names = namesOf(list, findModulePath(cwd));
  const flags = unique(list.map((entry) => shellCommand(entry.flags))).filter(Boolean);
  const masked = list.flatMap((entry) => entry.flags).find((word) => word.includes(MASK));
  if (masked !== undefined && !hasNewFlags(args)) {
    throw new UserError(`the tests failed with ${masked}, whose secret is not kept; give their flags again`);
  }
  const manner = flags.length > 0 && !hasNewFlags(args) ? `, with ${listOf(flags, 2)} as before` : '';
  if (names.length > 0) terminal.note(`running what failed: ${listOf(names, MOST_NAMED)}${manner}`);
  const gone = namesOf(findGoneTests(list, project.top), findModulePath(cwd));
  const verbs = gone.length === 1 ? 'no longer exists, so its package runs' : 'no longer exist, so their packages run';
  if (gone.length > 0) terminal.note(`${listOf(gone, MOST_NAMED)} ${verbs}`);
  const jobs = retryJobs(widenToPackages(list, project.top), project.top, goCommand(cwd, args, mode.uploads));
  const scope = { ...NO_SCOPE, jobs, idleReason: 'nothing ran: no failure is left to run' };
  const run = await testPackages(setup, { args, mode, scope });
  const { report } = run;
  if (report.interrupted || hasRedFinding(report)) return run;
  const results = await readResults(run);
  // The user's -run may leave out a part of a package that failed as a whole.
  const left = updateFailures(list, results, project.top).filter(({ tests }) => tests !== null);
  const alone = left.filter(
    ({ inCompany, package: name }) => inCompany && !list.some((one) => one.package === name && one.inCompany),
  );
  if (alone.length > 0) {
    terminal.note(
      `passing alone, though nothing has changed: ${listOf(namesOf(alone, findModulePath(cwd)), MOST_NAMED)}; now among the other tests`,
    );
    const names = new Set(alone.map((entry) => entry.package));
    return runFailed(
      setup,
      { args, mode },
      list.map((entry) => (names.has(entry.package) ? { ...entry, inCompany: true } : entry)),
    );
  }
  const unrun = namesOf([...left, ...hiddenByFlags(list, results, project.top)], findModulePath(cwd));
  if (unrun.length === 0) return run;
  const fix = hasNewFlags(args)
    ? ' with these flags; give none to use those of the run that failed'
    : `, and a skip is no pass; to forget the failures, remove ${displayPath(lastFailedFile(project))}`;
  const why = `${listOf(unrun, MOST_NAMED)} did not run in full${fix}`;
  return { ...run, report: { ...report, findings: [...report.findings, problemFinding(unverifiedProblem(why), '')] } };
}

function missingFrom(cwd: string, before: FailedPackage[], after: FailedPackage[]): string[] {
  const module = findModulePath(cwd);
  const kept = new Set(namesOf(after, module));
  return namesOf(before, module).filter((name) => !kept.has(name));
}

function remarkOnGone({ cwd, terminal }: ListContext, before: FailedPackage[], after: FailedPackage[]): boolean {
  const gone = missingFrom(cwd, before, after);
  const verbs = gone.length === 1 ? 'no longer exists, so it leaves' : 'no longer exist, so they leave';
  if (gone.length > 0) terminal.note(`${listOf(gone, MOST_NAMED)} ${verbs} the list of failures`);
  return gone.length > 0;
}
