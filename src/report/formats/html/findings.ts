import type { Attempt, AttemptOutcome, Finding, Report } from '../../../shared/model/report.js';
import { groupBy, memoised, sum, unique } from '../../../shared/util/collections.js';
import { count, printable } from '../../../shared/util/text.js';
import { wordFor } from '../../../triage/wording.js';
import { atBaseNote, atBasePhrase, causeTitle, findingTitle, verdictGroups } from '../cause-wording.js';
import { type Cause, causesOf, isRed } from '../causes.js';
import { escapeMarkup } from '../escape.js';
import { causeNotes, findingNotes } from '../history-wording.js';
import { hunksAsDiff, hunksHeading, provenHunks, suspectsPhrase } from '../hunks.js';
import { otherAttempts, sides } from './logs.js';
import { dataScript } from './shell.js';

const WITHOUT_SCRIPTS = { causes: 200, members: 50 };

const SIGNS: Record<AttemptOutcome, string> = { pass: '✓', fail: '✗', skip: '–', absent: '∅', unfinished: '?' };
const CHANGES: Record<NonNullable<Finding['change']>, string> = {
  adds: 'the change adds this test',
  edits: 'the change edits this test',
  reaches: 'the change reaches its package',
  misses: 'the change does not reach its package',
};
/** A longer strip has room for the signs only. */
const MOST_NAMED_ATTEMPTS = 8;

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
<noscript>${renderWithoutScripts(causes, report)}</noscript></section>\n`;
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

function renderWithoutScripts(causes: Cause[], report: Report): string {
  const shown = causes.slice(0, WITHOUT_SCRIPTS.causes);
  const membersOf = ({ findings }: Cause): Finding[] => findings.slice(0, WITHOUT_SCRIPTS.members);
  const cards = shown.map((cause) => {
    const rows = cause.findings.length > 1 ? membersOf(cause).map((finding) => memberRow(finding, report)) : [];
    return causeCard(cause, report, rows.join(''));
  });
  const rest = report.findings.length - sum(shown.map((cause) => membersOf(cause).length));
  return cards.join('\n') + (rest > 0 ? `<p>It takes scripts to list the other ${count(rest, 'finding')}.</p>` : '');
}

/** A cause with its text once and one command. `members` is the markup of the findings that it lists. */
function causeCard(cause: Cause, report: Report, members: string): string {
  const { lead, findings } = cause;
  const body =
    findings.length === 1
      ? findingBody(lead, changeLines(cause))
      : `${verdictLines(cause, report)}${notes(lead, causeNotes(cause).map(escapeMarkup))}${sides(lead)}${changeLines(cause)}${command(lead)}
<div class="members">${members}</div><button type="button" class="more" hidden></button>`;
  return `<article class="${toneOf(lead)}"><h3>${badge(lead)} ${escapeMarkup(causeTitle(report, cause))}</h3>\n${body}</article>`;
}

/** One finding of a shared cause: a line that opens to its own evidence. */
function memberRow(finding: Finding, report: Report): string {
  const isNew = finding.change === 'adds' && finding.atBase !== 'absent';
  const remark = [atBasePhrase(finding), isNew && 'new'].filter(Boolean).join(' · ');
  const summary = `<span class="verdict">${signed(finding)}</span> ${escapeMarkup(findingTitle(report, finding))} <span class="quiet">${remark}</span>`;
  return `<details class="${toneOf(finding)}"><summary>${summary}</summary>${findingBody(finding)}</details>`;
}

function toneOf(finding: Finding): 'red' | 'excused' {
  return isRed(finding) ? 'red' : 'excused';
}

/** The hunks that cause it, or else its suspects. */
function changeLines(cause: Cause): string {
  const proven = provenHunks(cause);
  if (!proven) {
    const suspects = suspectsPhrase(cause, (place) => `<code>${escapeMarkup(place)}</code>`);
    return suspects ? `<p>${suspects}</p>` : '';
  }
  const lines = hunksAsDiff(proven.hunks).map((line) => {
    const tag = line.startsWith('-') ? 'del' : line.startsWith('+') ? 'ins' : null;
    return tag ? `<${tag}>${escapeMarkup(line)}</${tag}>` : escapeMarkup(line);
  });
  return `<figure><figcaption>${escapeMarkup(hunksHeading(proven))}</figcaption><pre tabindex="0">${lines.join('\n')}</pre></figure>`;
}

/** `change` is the markup of its hunks or suspects, which a shared cause shows only once. */
function findingBody(finding: Finding, change: string = ''): string {
  const { reason, attempts } = finding;
  const facts = notes(finding, [
    atBaseNote(finding),
    finding.change ? CHANGES[finding.change] : null,
    ...findingNotes(finding).map(escapeMarkup),
  ]);
  return `<p>${escapeMarkup(reason)}</p>${facts}${strips(attempts)}${sides(finding)}${otherAttempts(finding)}${change}${command(finding)}`;
}

function verdictLines(cause: Cause, report: Report): string {
  return verdictGroups(report, cause)
    .map(({ first, tally, reason, lists }) => {
      const atBase = lists.flatMap(({ label }) => label || []).join(', ');
      return `<p class="${toneOf(first)}"><span class="verdict">${tally}</span>: ${escapeMarkup(reason)}${atBase && `<br>${atBase}`}</p>`;
    })
    .join('');
}

function notes({ location }: Finding, phrases: (string | null)[]): string {
  const place = location && `<code>${escapeMarkup(location.file)}:${location.line}</code>`;
  const line = [place, ...phrases].filter(Boolean).join(' · ');
  return line && `<p class="quiet">${line}</p>`;
}

function badge(finding: Finding): string {
  return `<span class="badge">${signed(finding)}</span>`;
}

function signed(finding: Finding): string {
  return `${isRed(finding) ? '✗' : '⚠'} ${wordFor(finding)}`;
}

function command({ reproduce }: Finding): string {
  const button = '<button type="button" class="scripted" aria-live="polite">Copy</button>';
  return reproduce && `<p class="command"><code>${escapeMarkup(reproduce)}</code>${button}</p>`;
}

function strips(attempts: Attempt[]): string {
  const strip = (own: Attempt[]): string =>
    own
      .map(({ outcome, purpose, elapsed }) => {
        const label = `${purpose}: ${outcome}, ${elapsed.toFixed(2)}s`;
        const name = own.length > MOST_NAMED_ATTEMPTS ? '' : ` ${purpose}`;
        return `<li class="${outcome}" title="${label}" aria-label="${label}">${SIGNS[outcome]}${name}</li>`;
      })
      .join('');
  return [...groupBy(attempts, ({ side }) => side)]
    .map(([side, own]) => `<div class="strip"><span>${side}</span><ol>${strip(own)}</ol></div>`)
    .join('');
}
