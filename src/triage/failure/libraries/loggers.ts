import type { Library } from '../complaint.js';

const TIME = String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d`;
const LEVEL = '(?:DEBUG|INFO|WARN|ERROR|DBG|INF|WRN|ERR)';

/** log, slog, zap, zerolog, logrus and klog, as each prints unless told otherwise. */
const LOG_LINE = new RegExp(
  [
    String.raw`^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`,
    String.raw`^${TIME}\S*\s${LEVEL}\s`,
    String.raw`^time="?${TIME}\S* level=`,
    String.raw`^\{"(?:level":"\w+",|time":"${TIME}[^"]*","level":)`,
    String.raw`^[IWE]\d{4} \d\d:\d\d:\d\d\.\d{6} `,
  ].join('|'),
);

export function isLogLine(line: string): boolean {
  return LOG_LINE.test(line);
}

/** zaptest writes through t.Logf, from a file of its own. */
export const loggers: Library = {
  readEntry(entry) {
    return entry.sites[0]?.startsWith('logger.go:') && isLogLine(entry.message) ? [{ ...entry, kind: 'log' }] : null;
  },
};
