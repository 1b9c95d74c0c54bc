import type { GoArguments } from '../../go/arguments.js';
import type { Report } from '../../shared/model/report.js';
import { deliver, type Delivery } from '../../report/publish.js';
import { projectAt } from '../../select/project.js';
import { lastFailedFile } from '../last-failed/file.js';
import { exists } from '../../shared/system/files.js';
import { destinationOf } from '../destination.js';
import type { Setup } from '../../cli/setup.js';
import type { FinishedRun } from './run-once.js';

/** All that follows a run that counts, up to its last line. */
export async function finishRun(setup: Setup, args: GoArguments, run: FinishedRun): Promise<Delivery> {
  const { root, cwd, settings } = setup;
  const report = await withHistory(run, setup);
  const project = projectAt(root, cwd, settings);
  if (run.ended.size > 0 && (report.findings.length > 0 || exists(lastFailedFile(project)))) {
    (await import('../last-failed/command.js')).rememberFailures(setup, project, run);
  }
  const delivery = await deliver(report, destinationOf(setup), run);
  if (settings.options['post-run-command'] !== null && !delivery.report.interrupted) {
    await (await import('./post-run.js')).runPostRunCommand(setup, args, report);
  }
  return delivery;
}

async function withHistory({ report, change }: FinishedRun, setup: Setup): Promise<Report> {
  // A cached pass is no sample, so such a run loads nothing of the history.
  const isNews =
    report.findings.length > 0 || report.packages.some(({ cached, outcome }) => !cached && outcome !== 'skip');
  if (!isNews) return report;
  const { remember } = await import('../annotate/remember.js');
  return remember(report, setup, setup.settings.options.stdin ? null : change);
}
