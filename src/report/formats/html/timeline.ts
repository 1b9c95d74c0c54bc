import { groupBy } from '../../../shared/util/collections.js';
import type { Report, RunSpan } from '../../../shared/model/report.js';
import { count, duration } from '../../../shared/util/text.js';
import { escapeMarkup } from '../escape.js';
import { shortPackage } from '../wording.js';
import { busySeconds, type Phases, phasesOf } from './phases.js';

interface Row {
  name: string;
  spans: RunSpan[];
  firstPass: number;
  triage: number;
}

const MOST_ROWS = 40;
const TICKS = 4;
const SHORTEST_AXIS = 0.4;

const LEGEND = `<p class="legend">
<span><i class="bar first"></i> first pass</span>
<span><i class="bar head"></i> triage on the head</span>
<span><i class="bar base"></i> triage at the base</span>
<span><i class="bar first fail"></i> failed</span>
<span>A gap is time spent building or waiting.</span>
</p>`;

/** Where the time went: a row per package, with its first pass and its triage. */
export function timelineSection(report: Report): string {
  const phases = phasesOf(report);
  const rows = rowsOf(phases);
  if (rows.length === 0) return '';
  const shown = rows
    .sort((a, b) => b.firstPass + b.triage - a.firstPass - a.triage)
    .slice(0, MOST_ROWS)
    .sort((a, b) => (a.spans[0]?.startedAt ?? 0) - (b.spans[0]?.startedAt ?? 0));
  const cached = new Set(report.packages.filter((entry) => entry.cached).map((entry) => entry.package));
  const length = Math.max(phases.end, SHORTEST_AXIS);
  const percent = (seconds: number): string => `${((100 * seconds) / length).toFixed(2)}%`;
  const bar = ({ side, purpose, outcome, startedAt, elapsed }: RunSpan): string => {
    const label = `${side} ${purpose}: ${outcome}, ${elapsed.toFixed(2)}s`;
    const place = `left:${percent((startedAt - phases.startedAt) / 1000)};width:${percent(elapsed)}`;
    return `<i class="bar ${purpose === 'first' ? 'first' : side} ${outcome}" style="${place}" role="img" title="${label}" aria-label="${label}"></i>`;
  };
  const body = shown.map(({ name, spans, firstPass, triage }) =>
    row('', [
      escapeMarkup(shortPackage(report, name)).replaceAll('/', '/<wbr>'),
      `<div class="track">${spans.map(bar).join('')}</div>`,
      cached.has(name) ? 'cached' : duration(firstPass),
      triage > 0 ? duration(triage) : '–',
    ]),
  );
  const ticks = Array.from({ length: TICKS + 1 }, (_, at) => `<span>${duration((length * at) / TICKS)}</span>`);
  const others = rows.length - shown.length;
  const omitted = others > 0 ? `<p class="quiet">${count(others, 'quicker package')} not drawn.</p>` : '';
  return `<section id="timeline"><h2>Timeline</h2>${LEGEND}
${row('quiet', ['Package', '<div></div>', 'First pass', 'Triage'])}
${body.join('\n')}
${row('quiet', ['', `<div class="axis">${ticks.join('')}</div>`, '', ''])}${omitted}</section>\n`;
}

function rowsOf({ firsts, triage }: Phases): Row[] {
  return [...groupBy([...firsts, ...triage], (span) => span.package)].map(([name, spans]) => ({
    name,
    spans,
    firstPass: busySeconds(spans.filter(({ purpose }) => purpose === 'first')),
    triage: busySeconds(spans.filter(({ purpose }) => purpose !== 'first')),
  }));
}

function row(classes: string, [name, track, firstPass, triage]: [string, string, string, string]): string {
  return `<div class="row ${classes}"><span>${name}</span>${track}<span>${firstPass}</span><span>${triage}</span></div>`;
}
