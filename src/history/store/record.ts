import { isOnDefaultBranch } from '../../git/branches.js';
import type { Change } from '../../git/change.js';
import type { ActionsContext } from '../../shared/model/ci.js';
import type { Report } from '../../shared/model/report.js';
import type { Options } from '../../shared/model/settings.js';
import { errorCode, messageOf } from '../../shared/util/errors.js';
import { listHistoryFiles, historyDir, isCurrent, isExpired, RECORDS, timeOfRecord } from './folder.js';
import { recordingOf, writeRecording } from './write.js';

const READ_ONLY = ['EACCES', 'EPERM', 'EROFS'];

/** Adds a finished run to the history, if one is kept. A failure to do so is only a warning. */
export async function recordRun(
  report: Report,
  options: Pick<Options, 'history' | 'no-history'>,
  root: string | null,
  warn: (text: string) => void,
): Promise<void> {
  const dir = historyDir(options, root);
  // `merge` records once for all legs.
  if (dir === null || report.leg) return;
  const now = Date.now();
  try {
    const recording = isCurrent(report.startedAt, now) && recordingOf(report);
    if (!recording) return;
    writeRecording(dir, recording);
    // Pruning reads records, and a green run should not load the code for that in vain.
    if (listHistoryFiles(dir, RECORDS).some((file) => isExpired(timeOfRecord(file) ?? now, now))) {
      (await import('./read.js')).pruneIfDue(dir, now);
    }
  } catch (error) {
    const isReadOnly = error instanceof Error && READ_ONLY.includes(errorCode(error.cause) ?? '');
    if (!isReadOnly || options.history !== null) warn(`this run was not recorded: ${messageOf(error)}`);
  }
}

/**
 * Whether the run tested a commit of the default branch with no change on top, since only such runs speak for it.
 * Undefined where no record will be made, now or from a report that is merged or added later.
 */
export async function isCleanDefaultBranch(
  change: Change,
  options: Pick<Options, 'history' | 'no-history' | 'report'>,
  root: string | null,
  actions: ActionsContext | null,
): Promise<boolean | undefined> {
  if (historyDir(options, root) === null && options.report === null) return undefined;
  try {
    const repository = await change.repository;
    if ((await change.meaningfulFiles(repository.head)).length > 0) return false;
    return await isOnDefaultBranch(repository, process.env, actions);
  } catch {
    return false;
  }
}
