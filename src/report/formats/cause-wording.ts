import type { Finding, Report } from '../../shared/model/report.js';
import { groupBy, unique } from '../../shared/util/collections.js';
import { count, oneLine, shorten } from '../../shared/util/text.js';
import { tallied } from '../../triage/wording.js';
import { type Cause, findingsOf, gravity } from './causes.js';
import { attemptsLine, subjectOf } from './wording.js';

// The phrases about causes that several formats share.

/** The findings of one cause that have one verdict and colour, and the same labels. */
export interface VerdictGroup {
  first: Finding;
  /** "12 regressions". */
  tally: string;
  reason: string;
  /** Its findings, apart by what they do at the base. The label is empty where that was not tried. */
  lists: { label: string; findings: Finding[] }[];
}

const AT_BASE: Record<NonNullable<Finding['atBase']>, [singular: string, plural: string]> = {
  passes: ['passes at the base', 'pass at the base'],
  fails: ['fails at the base too', 'fail at the base too'],
  absent: ['is not at the base', 'are not at the base'],
  unknown: ['has no result at the base', 'have no result at the base'],
};
const CHANGE_MARKS: Partial<Record<NonNullable<Finding['change']>, string>> = { adds: ' (new)', edits: ' (edited)' };
const LONGEST_NAME = 100;
/** How a reason ends when triage has put the finding's `atBase` into words. */
const BASE_REMARK =
  /; it (?:passes|builds|fails|does not build|is not there) at (?:the base|base \w+)(?: too| either)?$/;

/** A name with the finding's spec, as in "TestBooks [Book has a title]". */
export function nameWithSpec(name: string, { spec }: Finding): string {
  return spec ? `${name} [${spec}]` : name;
}

export function findingTitle(report: Report, finding: Finding): string {
  return nameWithSpec(subjectOf(report, finding), finding);
}

/** "15 tests in 3 packages, one cause", or the name of a finding that stands alone. */
export function causeTitle(report: Report, { lead, findings }: Cause): string {
  if (findings.length === 1) return findingTitle(report, lead);
  const packages = unique(findings.map((finding) => finding.package)).length;
  const where = packages === 1 ? subjectOf(report, { ...lead, test: null }) : count(packages, 'package');
  const tests = findings.filter(({ test }) => test !== null).length;
  if (tests === 0 && packages === findings.length) return `${where}, one cause`;
  const noun = tests < findings.length ? 'failure' : findings.every(({ spec }) => spec) ? 'spec' : 'test';
  return `${count(findings.length, noun)} in ${where}, one cause`;
}

/** "cart TestTotal and 14 more", for a cause that gets only a line. */
export function briefTitle(report: Report, { lead, findings }: Cause): string {
  return findingTitle(report, lead) + (findings.length > 1 ? ` and ${findings.length - 1} more` : '');
}

/** "Not shown: 470 regressions and 10 flaky". */
export function leftOut(causes: readonly Cause[]): string {
  return `Not shown: ${tallied(findingsOf(causes))}`;
}

export function verdictGroups(report: Report, { findings }: Cause): VerdictGroup[] {
  return [...groupBy(findings, (finding) => [gravity(finding), finding.labels].join()).values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const reason = reasonBesideLabel(first);
    const isShared = group.every((finding) => reasonBesideLabel(finding) === reason);
    return {
      first,
      tally: tallied(group),
      reason: isShared ? reason : `${reason} (for ${findingTitle(report, first)})`,
      lists: [...groupBy(group, ({ atBase }) => atBase)].map(([atBase, own]) => ({
        label: atBase ? count(own.length, ...AT_BASE[atBase]) : '',
        findings: own,
      })),
    };
  });
}

/** As many names as fit in about `room` characters, and a count of the others. `quote` is applied to each name. */
export function nameList(
  report: Report,
  findings: readonly Finding[],
  room: number,
  quote: (name: string) => string = (name) => name,
): string {
  const names: string[] = [];
  let left = room;
  for (const [at, finding] of findings.entries()) {
    const repeatsPackage = finding.test !== null && finding.package === findings[at - 1]?.package;
    const title = findingTitle(report, repeatsPackage ? { ...finding, package: null } : finding);
    const name = shorten(oneLine(title), LONGEST_NAME);
    const mark = (finding.change && CHANGE_MARKS[finding.change]) ?? '';
    left -= name.length + mark.length + 2;
    // The last name may take the room of the count that would replace it.
    if (at > 0 && left + (at === findings.length - 1 ? ' and 1 more'.length : 0) < 0) break;
    names.push(quote(name) + mark);
  }
  return names.join(', ') + (findings.length > names.length ? ` and ${findings.length - names.length} more` : '');
}

export function atBasePhrase({ atBase }: Finding): string | null {
  return atBase ? AT_BASE[atBase][0] : null;
}

/** The same beside the finding's reason, unless that says it already. */
export function atBaseNote(finding: Finding): string | null {
  return BASE_REMARK.test(finding.reason) ? null : atBasePhrase(finding);
}

/** A list's label says what its tests do at the base. */
export function reasonBesideLabel({ reason, atBase }: Finding): string {
  return atBase ? reason.replace(BASE_REMARK, '') : reason;
}

/** How a finding's runs went, unless there was only the first, or its reason counts them. */
export function evidenceLine(finding: Finding): string | null {
  const { atBase, attempts, verdict } = finding;
  if (verdict === 'newly-flaky' || verdict === 'order-dependent') return null;
  if (!atBase) return attempts.length > 1 ? attemptsLine(attempts) : null;
  const onHead = attempts.filter(({ side }) => side === 'head');
  return [onHead.length > 1 && attemptsLine(onHead), atBaseNote(finding)].filter(Boolean).join(' · ') || null;
}
