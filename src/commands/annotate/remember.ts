import type { Setup } from '../../cli/setup.js';
import { isOnDefaultBranch } from '../../git/branches.js';
import type { Change } from '../../git/change.js';
import { filesIn, historyDir, isCurrent, isExpired, RECORDS, timeOfRecord } from '../../history/store/folder.js';
import { recordingOf, writeRecording } from '../../history/store/write.js';
import { readActionsContext } from '../../report/github/context.js';
import type { Report } from '../../shared/model/report.js';
import { errorCode, messageOf } from '../../shared/util/errors.js';

const READ_ONLY = ['EACCES', 'EPERM', 'EROFS'];

/**
 * Adds what the history and CODEOWNERS know to a finished report, and records the run. Nothing here can change the
 * verdict. `change` is null for a report whose tests another process ran.
 */
export async function remember(finished: Report, setup: Setup, change: Change | null): Promise<Report> {
  const { options } = setup.settings;
  const dir = historyDir(options, setup.root);
  // A report may be merged or added to a history later.
  const asking = change && (dir !== null || options.report !== null) ? isCleanDefaultBranch(change) : null;
  const annotated = finished.findings.length > 0 ? await withNotes(finished, setup) : finished;
  const report = asking ? { ...annotated, onDefaultBranch: await asking } : annotated;
  // `merge` records once for all legs.
  if (dir !== null && !report.leg) await record(report, dir, setup);
  return report;
}

async function withNotes(report: Report, setup: Setup): Promise<Report> {
  try {
    return await (await import('./annotate.js')).annotate(report, setup);
  } catch (error) {
    setup.warn(`no owners or earlier runs are shown: ${messageOf(error)}`);
    return report;
  }
}

async function isCleanDefaultBranch(change: Change): Promise<boolean> {
  try {
    const repository = await change.repository;
    if ((await change.meaningfulFiles(repository.head)).length > 0) return false;
    return await isOnDefaultBranch(repository, process.env, readActionsContext(process.env));
  } catch {
    return false;
  }
}

async function record(report: Report, dir: string, { settings, warn }: Setup): Promise<void> {
  const now = Date.now();
  try {
    const recording = isCurrent(report.startedAt, now) && recordingOf(report);
    if (!recording) return;
    writeRecording(dir, recording);
    // Pruning reads records, and a green run should not load the code for that in vain.
    if (filesIn(dir, RECORDS).some((file) => isExpired(timeOfRecord(file) ?? now, now))) {
      (await import('../../history/store/read.js')).pruneIfDue(dir, now);
    }
  } catch (error) {
    const isReadOnly = error instanceof Error && READ_ONLY.includes(errorCode(error.cause) ?? '');
    if (!isReadOnly || settings.options.history !== null) warn(`this run was not recorded: ${messageOf(error)}`);
  }
}
