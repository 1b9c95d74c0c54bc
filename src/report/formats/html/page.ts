import type { Report } from '../../../shared/model/report.js';
import { shortSha } from '../../../shared/util/text.js';
import { escapeMarkup } from '../escape.js';
import { baseLine, fullReason, quickHint, totals } from '../wording.js';
import filterScript from './filter.client.js?raw';
import findingsScript from './findings.client.js?raw';
import findingsStyle from './findings.css?raw';
import { findingsSection } from './findings.js';
import { pageShell } from './shell.js';
import testsScript from './tests.client.js?raw';
import testsStyle from './tests.css?raw';
import { slowestSection, testsSection } from './tests.js';
import timelineStyle from './timeline.css?raw';
import { phasesLine, timelineSection } from './timeline.js';

const FILTER = `<p class="filter scripted"><input type="search" autocomplete="off" aria-label="Filter findings and tests" placeholder="Filter: name, text, fail, skip ( / )"></p>
<noscript><p class="quiet">Scripts are off, so this page lacks its filter, the list of all tests and the Copy buttons.</p></noscript>
`;

/** The page about one run. */
export function htmlReport(report: Report): Generator<string> {
  const verdict = report.verdict.toUpperCase();
  const badge = `<span class="badge ${report.verdict}">${report.verdict === 'green' ? '✓' : '✗'} ${verdict}</span>`;
  const facts = factsOf(report).map((fact) => `<li>${escapeMarkup(fact)}</li>`);
  return pageShell(
    {
      title: `${verdict}: ${report.reason}`,
      header: `<h1>${badge} ${escapeMarkup(fullReason(report))}</h1>\n<ul>${facts.join('')}</ul>`,
      footer: `<code>${escapeMarkup(report.command)}</code> · gotriage ${escapeMarkup(report.gotriageVersion)}`,
      styles: [findingsStyle, timelineStyle, testsStyle],
      scripts: [findingsScript, testsScript, filterScript],
    },
    sections(report),
  );
}

function* sections(report: Report): Generator<string> {
  yield FILTER;
  yield* findingsSection(report);
  yield `<div id="times">${timelineSection(report)}${slowestSection(report)}</div>\n`;
  yield* testsSection(report);
}

function factsOf(report: Report): string[] {
  const { head, leg, runs, selection, startedAt, warnings } = report;
  const started = `${new Date(startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [
    [totals(report), started, head && `head ${shortSha(head.sha)}`, leg && `leg ${leg.name}`]
      .filter(Boolean)
      .join(' · '),
    runs.length > 0 ? phasesLine(report) : null,
    baseLine(report),
    ...(selection ? [`selected ${selection.summary}`, ...selection.notes] : []),
    quickHint(report),
    ...warnings.map((warning) => `warning: ${warning}`),
  ].filter((fact) => fact !== null);
}
