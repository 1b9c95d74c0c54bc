import { readReport } from './stored-files.js';
import { UserError } from '../shared/util/errors.js';
import type { Report } from '../shared/model/report.js';
import { displayPath, exists } from '../shared/system/files.js';
import { expandGlob } from '../shared/system/glob.js';

/** Times only balance the legs, so a report that is missing or unreadable is a warning. */
export function readTimings(
  pattern: string,
  warn: (text: string) => void,
): { files: string[]; reports: (Pick<Report, 'startedAt' | 'packages'> & { run: string })[] } {
  const files = expandGlob(pattern).filter(exists);
  if (files.length === 0) warn(`--timings matches no file (${displayPath(pattern)}), so packages are spread evenly`);
  const reports = files.flatMap((file) => {
    try {
      const { startedAt, packages, leg } = readReport(file);
      return [{ startedAt, packages, run: leg?.plan ?? file }];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warn(`--timings leaves a file out: ${error.message}`);
      return [];
    }
  });
  return { files, reports };
}
