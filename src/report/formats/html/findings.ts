import { wordFor } from '../../../triage/wording.js';
import { memoised, sum, unique } from '../../../shared/util/collections.js';
import type { Finding, Report } from '../../../shared/model/report.js';
import { count, printable } from '../../../shared/util/text.js';
import { findingTitle } from '../cause-wording.js';
import { type Cause, causesOf, isRed } from '../causes.js';
import { causeCard, memberRow } from './cause-card.js';
import { dataScript } from './shell.js';

const WITHOUT_SCRIPTS = { causes: 200, members: 50 };

/** Each finding's anchor. */
export const findingIds = memoised(
  ({ findings }: Report) => new Map(findings.map((finding, at) => [finding, `finding-${at + 1}`])),
);

/** A card per cause. The cards travel as data and the page draws only a few, which keeps it quick. */
export function* findingsSection(report: Report): Generator<string> {
  const { findings } = report;
  if (findings.length === 0) return;
  const causes = causesOf(report);
  const shared = causes.length < findings.length ? `, ${count(causes.length, 'cause')}` : '';
  yield `<section id="findings"><div class="heading"><h2>${count(findings.length, 'finding')}${shared}</h2><output aria-live="polite"></output></div>
<div class="cards"></div><button type="button" class="more" hidden></button>
<noscript>${withoutScripts(causes, report)}</noscript></section>\n`;
  yield* dataScript('cause-data', causeData(causes, report));
}

function* causeData(causes: Cause[], report: Report): Generator<object> {
  const ids = findingIds(report);
  for (const cause of causes) {
    const findings = cause.findings.map((finding) => ({
      id: ids.get(finding),
      red: isRed(finding),
      text: searchText(finding, report),
      html: cause.findings.length > 1 ? memberRow(finding, report) : undefined,
    }));
    yield { html: causeCard(cause, report, ''), findings };
  }
}

function searchText(finding: Finding, report: Report): string {
  const { reason, location, output, baseOutput, excerpt, attempts } = finding;
  const texts = [output, baseOutput, excerpt, ...attempts.map((attempt) => attempt.output)];
  const place = location && `${location.file}:${location.line}`;
  return printable(
    [wordFor(finding), findingTitle(report, finding), reason, place, ...unique(texts)].join(' '),
  ).toLowerCase();
}

function withoutScripts(causes: Cause[], report: Report): string {
  const shown = causes.slice(0, WITHOUT_SCRIPTS.causes);
  const membersOf = ({ findings }: Cause): Finding[] => findings.slice(0, WITHOUT_SCRIPTS.members);
  const cards = shown.map((cause) => {
    const rows = cause.findings.length > 1 ? membersOf(cause).map((finding) => memberRow(finding, report)) : [];
    return causeCard(cause, report, rows.join(''));
  });
  const rest = report.findings.length - sum(shown.map((cause) => membersOf(cause).length));
  return cards.join('\n') + (rest > 0 ? `<p>It takes scripts to list the other ${count(rest, 'finding')}.</p>` : '');
}
