import type { GoArguments } from '../../go/arguments.js';
import type { Report } from '../../shared/model/report.js';
import { fullReason } from '../../report/formats/wording.js';
import { runCommand } from '../../shared/system/process.js';
import { messageOf } from '../../shared/util/errors.js';
import { goCommand } from '../../cli/environment.js';
import type { Setup } from '../../cli/setup.js';

/** Runs --post-run-command. Its failure is a warning, since it says nothing about the tests. */
export async function runPostRunCommand(setup: Setup, args: GoArguments, report: Report): Promise<void> {
  const { settings, terminal, cwd, lifetime } = setup;
  const { counts, findings } = report;
  const env = {
    // A pull request can edit the configuration, so a command from there gets no more secrets than its tests do.
    ...(settings.sources['post-run-command'] === 'file' ? goCommand(setup, args).env : process.env),
    GOTRIAGE_RESULT: report.verdict,
    GOTRIAGE_RESULT_REASON: fullReason(report),
    TESTS_TOTAL: String(counts.tests),
    TESTS_FAILED: String(counts.failed),
    TESTS_SKIPPED: String(counts.skipped),
    TESTS_ERRORS: String(findings.filter(({ verdict }) => verdict === 'build').length),
  };
  const show = (chunk: string): Promise<void> | undefined => (terminal.write(chunk), terminal.holdBack());
  const file = settings.options['post-run-command'] ?? '';
  const command = { file, args: [], shell: true, cwd, env, signal: lifetime.signal };
  const exit = await runCommand(command, { stdout: show, stderr: show }).catch(messageOf);
  terminal.freshLine();
  if (exit !== 0 && !lifetime.signal.aborted) {
    terminal.warn(`--post-run-command failed (${typeof exit === 'number' ? `exit ${exit}` : exit})`);
  }
}
