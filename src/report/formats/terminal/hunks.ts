import { hunksAsDiff, hunksHeading, type ProvenHunks } from '../hunks.js';
import { type Paint, wrap } from './screen.js';

/** "caused by this hunk:", and then each hunk as a short diff. The caller indents the lines, to leave `width` columns. */
export function hunkLines(proven: ProvenHunks, paint: Paint, width: number): string[] {
  const heading = wrap(`${hunksHeading(proven)}:`, width).map((line) => paint.bold(line));
  return [...heading, ...hunksAsDiff(proven.hunks).map((line) => `  ${paintDiffLine(line, paint)}`)];
}

function paintDiffLine(line: string, paint: Paint): string {
  if (line.startsWith('-')) return paint.red(line);
  return line.startsWith('+') ? paint.green(line) : line;
}
