import type { Finding, Report } from '../../../shared/model/report.js';
import { oneLine, printable } from '../../../shared/util/text.js';
import { wordFor } from '../../../triage/wording.js';
import { evidenceLine, findingTitle } from '../cause-wording.js';
import { causesOf } from '../causes.js';
import { differsAtBase } from '../excerpt.js';
import { findingNotes } from '../history-wording.js';
import { provenHunks, suspectsPhrase } from '../hunks.js';
import { hunkLines } from './hunks.js';
import { type Screen, wrap } from './screen.js';

/** Each of these findings with all the text that the report has of it, as Go printed it. */
export function wholeText(
  findings: readonly Finding[],
  report: Report,
  screen: Pick<Screen, 'columns' | 'paint'>,
): string {
  const { columns, paint } = screen;
  const causes = new Map(causesOf(report).flatMap((cause) => cause.findings.map((one) => [one, cause] as const)));
  const blocks = findings.map((finding) => {
    const { colour, reason, output, baseOutput, location, hunks, suspects, reproduce } = finding;
    const alone = { lead: finding, findings: [finding] };
    // One search speaks for all the findings of a cause.
    const proven = provenHunks(hunks ? alone : (causes.get(finding) ?? alone));
    const label = paint[colour === 'red' ? 'red' : 'yellow'](wordFor(finding));
    return [
      paint.bold(`${label}  ${oneLine(findingTitle(report, finding))}`),
      ...wrap(oneLine(reason), columns),
      printable(output).trimEnd(),
      ...(baseOutput && differsAtBase(finding) ? [paint.dim('at the base:'), printable(baseOutput).trimEnd()] : []),
      location && `at ${oneLine(location.file)}:${location.line}`,
      evidenceLine(finding),
      ...(proven ? hunkLines(proven, paint, columns) : [suspects && suspectsPhrase(alone)]),
      ...findingNotes(finding).flatMap((note) => wrap(oneLine(note), columns)),
      reproduce && paint.cyan(oneLine(reproduce)),
    ];
  });
  return blocks.map((lines) => `\n${lines.filter(Boolean).join('\n')}\n`).join('');
}
