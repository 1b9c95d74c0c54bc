import { openDestination } from '../../cli/setup.js';
import { listFixed } from '../../history/store/broken.js';
import { historyDir } from '../../history/store/folder.js';
import { fullReason } from '../../report/formats/wording.js';
import { readActionsContext } from '../../report/github/context.js';
import { deliver, type Delivery } from '../../report/publish.js';
import type { Finding, Report } from '../../shared/model/report.js';
import { exists } from '../../shared/system/files.js';
import { runCommand } from '../../shared/system/process.js';
import { messageOf } from '../../shared/util/errors.js';
import type { DraftReport } from '../../triage/conclude.js';
import { lastFailedFile } from '../last-failed/store.js';
import { forgetLastRun, keepLastRun } from '../show/last-run.js';
import type { TestedRun } from './testing.js';

// The steps of a run from its draft report on. A run of cached passes reads no record of the history.

/** Adds what the history and CODEOWNERS know of the findings, and whether the run speaks for the default branch. */
export async function annotateRun(run: TestedRun): Promise<DraftReport> {
  const { report } = run;
  if (!hasNews(run)) return report;
  const [onDefaultBranch, findings] = await Promise.all([checkDefaultBranch(run), annotateOwnFindings(run)]);
  return { ...report, findings, ...(onDefaultBranch !== undefined && { onDefaultBranch }) };
}

/** Brings the run for `show`, the history and the list for --last-failed up to date. */
export async function rememberRun(run: TestedRun, report: Report): Promise<void> {
  const { setup, ended, change } = run;
  const {
    root,
    project,
    settings: { options },
    terminal,
    warn,
  } = setup;
  keepLastRun(setup.cwd, report, (text) => terminal.warn(text));
  if (hasNews(run)) {
    const { checkCommitted, recordRun } = await import('../../history/store/record.js');
    const isCommitted = await checkCommitted(change);
    // With --stdin another process ran the tests, on whichever commit.
    await recordRun(report, options, root, warn, isCommitted && run.mode.policy.streamOnly ? null : isCommitted);
  }
  if (ended.size > 0 && (report.findings.length > 0 || exists(lastFailedFile(project)))) {
    const { readResults, rememberFailures } = await import('../last-failed/failure-list.js');
    // A read-only checkout is common in CI, where nobody wants the list.
    const isWanted = options['last-failed'] || terminal.isInteractive;
    rememberFailures(
      project,
      await readResults({ report, ended, change, setup }),
      (text) => terminal.warn(text),
      (text) => isWanted && terminal.warn(text),
    );
  }
}

export async function publishRun(run: TestedRun, report: Report): Promise<Delivery> {
  const { setup, mode, errors, output } = run;
  const delivery = await deliver(report, openDestination(setup, mode.uploads), { errors, events: output.events });
  // A signal that kept a report from its reader has turned the kept verdict red.
  if (delivery.report.verdict !== report.verdict) forgetLastRun(setup.cwd);
  const script = setup.settings.options['post-run-command'];
  if (script !== null && !delivery.report.interrupted) await runPostRunCommand(script, run, report);
  return delivery;
}

/** A cached pass is no sample, and is news only of a test that was broken. */
function hasNews({ report, setup }: TestedRun): boolean {
  const { findings, packages } = report;
  if (findings.length > 0 || packages.some(({ cached, outcome }) => !cached && outcome !== 'skip')) return true;
  const dir = historyDir(setup.settings.options, setup.root);
  return dir !== null && listFixed(dir, report).length > 0;
}

/** With --stdin another process ran the tests, on whichever commit. */
async function checkDefaultBranch({
  setup: { settings, root },
  mode,
  change,
}: TestedRun): Promise<boolean | undefined> {
  if (mode.policy.streamOnly) return undefined;
  const { isCleanDefaultBranch } = await import('../../history/store/record.js');
  return isCleanDefaultBranch(change, settings.options, root, readActionsContext(process.env));
}

async function annotateOwnFindings({ setup, report, openHistory }: TestedRun): Promise<Finding[]> {
  if (report.findings.length === 0) return [];
  const { root, cwd, lifetime, warn } = setup;
  const { annotateFindings } = await import('../../history/annotate/findings.js');
  return annotateFindings(report, { root, cwd, earlierRuns: await openHistory(), signal: lifetime.signal, warn });
}

/** Its failure is a warning, since it says nothing about the tests. */
async function runPostRunCommand(script: string, { setup, command }: TestedRun, report: Report): Promise<void> {
  const {
    settings,
    terminal,
    cwd,
    lifetime: { signal },
  } = setup;
  const { counts, findings } = report;
  const env = {
    // A pull request can edit the configuration, so a command from there gets no more secrets than its tests do.
    ...(settings.sources['post-run-command'] === 'file' ? command.env : process.env),
    GOTRIAGE_RESULT: report.verdict,
    GOTRIAGE_RESULT_REASON: fullReason(report),
    TESTS_TOTAL: String(counts.tests),
    TESTS_FAILED: String(counts.failed),
    TESTS_SKIPPED: String(counts.skipped),
    TESTS_ERRORS: String(findings.filter(({ verdict }) => verdict === 'build').length),
  };
  const show = (chunk: string): Promise<void> | undefined => (terminal.write(chunk), terminal.holdBack());
  const shell = { file: script, args: [], shell: true, cwd, env, signal };
  const exit = await runCommand(shell, { stdout: show, stderr: show }).catch(messageOf);
  terminal.freshLine();
  if (exit !== 0 && !signal.aborted) {
    terminal.warn(`--post-run-command failed (${typeof exit === 'number' ? `exit ${exit}` : exit})`);
  }
}
