import { isOnDefaultBranch } from '../../git/branches.js';
import type { Change } from '../../git/change.js';
import type { ActionsContext } from '../../shared/model/ci.js';
import type { Report } from '../../shared/model/report.js';
import type { Options } from '../../shared/model/settings.js';
import { errorCode, messageOf } from '../../shared/util/errors.js';
import { listFixed } from './broken.js';
import { listHistoryFiles, historyDir, isCurrent, listExpired, RECORDS, removeFile } from './folder.js';
import { recordingOf, writeRecording } from './write.js';

const READ_ONLY = ['EACCES', 'EPERM', 'EROFS'];

/**
 * Adds a finished run to the history, if one is kept. A failure to do so is only a warning. `isCommitted` is whether the
 * run tested its commit with no edit on top; null if that is not known.
 */
export async function recordRun(
  report: Report,
  options: Pick<Options, 'history' | 'no-history'>,
  root: string | null,
  warn: (text: string) => void,
  isCommitted: boolean | null = null,
): Promise<void> {
  const dir = historyDir(options, root);
  // `merge` records once for all legs.
  if (dir === null || report.leg) return;
  const now = Date.now();
  try {
    const recording = isCurrent(report.startedAt, now) && recordingOf(report, isCommitted);
    if (!recording) return;
    for (const file of listFixed(dir, report)) removeFile(dir, file);
    writeRecording(dir, recording);
    // Pruning reads records, and a green run should not load the code for that in vain.
    if (listExpired(listHistoryFiles(dir, RECORDS), now).length > 0) {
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
    return (
      (await checkCommitted(change)) === true &&
      (await isOnDefaultBranch(await change.repository, process.env, actions))
    );
  } catch {
    return false;
  }
}

/** Null where git cannot say, as outside a repository. */
export async function checkCommitted(change: Change): Promise<boolean | null> {
  try {
    return (await change.meaningfulFiles((await change.repository).head)).length === 0;
  } catch {
    return null;
  }
}
