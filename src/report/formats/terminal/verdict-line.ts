import type { Report } from '../../../shared/model/report.js';
import { oneLine } from '../../../shared/util/text.js';
import { fullReason, totals } from '../wording.js';
import type { Paint } from './screen.js';

/** The last line of every run. */
export function verdictLine(report: Report, paint: Paint): string {
  const word = paint.bold(paint[report.verdict](report.verdict.toUpperCase()));
  return `${word}  ${oneLine(fullReason(report))}${paint.dim(` · ${totals(report)}`)}`;
}
