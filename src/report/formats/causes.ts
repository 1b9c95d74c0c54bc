import type { Finding, Report } from '../../shared/model/report.js';
import { VERDICTS } from '../../shared/model/verdict.js';
import { groupBy, sum } from '../../shared/util/collections.js';
import { dirOf } from '../../shared/util/posix-path.js';
import { shortPackage } from './wording.js';

/** The findings that share a cause. One without a `cause` stands alone. */
export interface Cause {
  /** The gravest finding, which gives the cause its colour, text and command. */
  lead: Finding;
  /** The gravest first. */
  findings: Finding[];
}

/** Causes shared out over a limited space. */
export interface Fit {
  inFull: Cause[];
  /** A line each. */
  named: Cause[];
  counted: Cause[];
}

/** What passes at the base is the likeliest to be the change's fault. */
const AT_BASE_ORDER: readonly Finding['atBase'][] = ['passes', 'absent', undefined, 'unknown', 'fails'];
/** So few findings are shown in full, however long they are. */
const FEW_FINDINGS = 10;
const FEWEST_IN_FULL = 2;
/** Lines kept for naming the causes that do not fit in full. */
const LINES_FOR_NAMES = 10;

/**
 * Red first. Within a colour the verdicts take turns, each with its widest cause first, so that a list that is cut
 * short still shows every verdict that the headline names.
 */
export function causesOf(report: Report, findings: readonly Finding[] = report.findings): Cause[] {
  const causes = [...groupBy(findings, (finding) => finding.cause || finding).values()].flatMap((group): Cause[] => {
    const [lead, ...others] = gravestFirst(group, report);
    return lead ? [{ lead, findings: [lead, ...others] }] : [];
  });
  const widestFirst = causes.sort(
    (a, b) => atBaseRank(a.lead) - atBaseRank(b.lead) || b.findings.length - a.findings.length,
  );
  return [...groupBy(widestFirst, ({ lead }) => gravity(lead)).values()]
    .flatMap((alike) => alike.map((cause, turn) => ({ cause, turn, lead: cause.lead })))
    .sort(
      (a, b) => Number(isRed(b.lead)) - Number(isRed(a.lead)) || a.turn - b.turn || gravity(b.lead) - gravity(a.lead),
    )
    .map(({ cause }) => cause);
}

/** Shares out `room` lines. `linesOf` gives a cause's length in full, and is asked only about the first few. */
export function fitCauses(causes: Cause[], room: number, linesOf: (cause: Cause) => number): Fit {
  if (hasFewFindings(causes)) return { inFull: causes, named: [], counted: [] };
  let shown = 0;
  let left = room;
  for (const cause of causes) {
    const lines = linesOf(cause);
    if (shown >= FEWEST_IN_FULL && left - lines < Math.min(causes.length - shown - 1, LINES_FOR_NAMES)) break;
    shown++;
    left -= lines;
  }
  const end = shown + Math.max(left, 0);
  return { inFull: causes.slice(0, shown), named: causes.slice(shown, end), counted: causes.slice(end) };
}

/** One wrong line often fails tests in several ways. Of the causes that point at it, the first is shown in full. */
export function fitBySuspect(causes: Cause[]): Fit {
  if (hasFewFindings(causes)) return { inFull: causes, named: [], counted: [] };
  const groups = groupBy(causes, (cause) => {
    const { hunks, suspects } = cause.lead;
    const [place] = hunks ?? suspects ?? [];
    return place ? `${place.file}:${place.line}` : cause;
  });
  const inFull = [...groups.values()].flatMap((group) => group.slice(0, 1));
  return { inFull, named: causes.filter((cause) => !inFull.includes(cause)), counted: [] };
}

function hasFewFindings(causes: readonly Cause[]): boolean {
  return sum(causes.map(({ findings }) => findings.length)) <= FEW_FINDINGS;
}

export function findingsOf(causes: readonly Cause[]): Finding[] {
  return causes.flatMap(({ findings }) => findings);
}

/** Higher is graver, and any red is graver than any green. */
export function gravity(finding: Finding): number {
  return VERDICTS.indexOf(finding.verdict) + (isRed(finding) ? VERDICTS.length : 0);
}

export function isRed({ colour }: Finding): boolean {
  return colour === 'red';
}

function gravestFirst(findings: Finding[], report: Report): Finding[] {
  // The package that holds a compile error speaks for those that import it.
  const holdsLocation = ({ package: name, location }: Finding): number =>
    Number(name !== null && location !== undefined && shortPackage(report, name) === dirOf(location.file));
  return findings.sort(
    (a, b) => gravity(b) - gravity(a) || atBaseRank(a) - atBaseRank(b) || holdsLocation(b) - holdsLocation(a),
  );
}

function atBaseRank({ atBase }: Finding): number {
  return AT_BASE_ORDER.indexOf(atBase);
}
