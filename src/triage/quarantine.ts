import type { Failure, Part } from './failure/complaint.js';
import type { PackageEvidence, Run } from '../shared/model/evidence.js';
import { isGreenVerdict, isHardVerdict } from '../shared/model/verdict.js';
import { unique } from '../shared/util/collections.js';
import { ancestorsOf, isBenchmark, isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { goRegex } from '../shared/util/text.js';
import { failureIn } from './complaints.js';
import type { Judgement, PackageTriage } from './judgement.js';
import { didNotFail, observe, ownFailures, panickedIn, runsOf } from './observe.js';
import { narrowedRun } from './specs.js';
import { ruleValue } from './test-rules.js';

/** A quarantined failure turns green as any other excused one does, so it needs the same checks first. */
export function isExcused(triage: PackageTriage, judgement: Judgement): boolean {
  return isGreenVerdict(judgement.verdict) || withQuarantine(triage, judgement).quarantine !== undefined;
}

/** Marks a failure that a quarantine covers, or says why the one that names its test does not. */
export function withQuarantine(triage: PackageTriage, judgement: Judgement): Judgement {
  const { test, verdict, reason, need } = judgement;
  const quarantine = test === null ? undefined : ruleValue(triage.subject.rules, test, 'quarantine');
  if (test === null || !quarantine || need) return judgement;
  const gap = whyNotCovered(triage, judgement, test, quarantine.match);
  if (gap === null) return { ...judgement, quarantine };
  return isGreenVerdict(verdict) ? judgement : { ...judgement, reason: `${reason}; its quarantine ${gap}` };
}

/** The top-level tests that failed in a run, without those in which only quarantined tests did. */
export function unquarantinedFunctions({ rules }: PackageEvidence, run: Run): string[] {
  return unique([...ownFailures(run.result)].filter((test) => !ruleValue(rules, test, 'quarantine')).map(topLevelOf));
}

function whyNotCovered(triage: PackageTriage, judgement: Judgement, test: string, match?: string): string | null {
  const { subject, evidence } = triage;
  const { origin, spec, verdict } = judgement;
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  if (isHardVerdict(verdict) || onHead.some((run) => panickedIn(run, test))) return 'covers no hard failure';
  if (isBenchmark(test)) return 'covers no benchmark';
  const failing = onHead
    .map((run) => (origin ? narrowedRun(run, { test, origin, spec }, evidence.roots) : run))
    .filter((run) => ownFailures(run.result).has(test));
  if (failing.length === 0) return 'covers only a failure of its own';
  const regex = match === undefined ? null : goRegex(match, 'm');
  const meets = (run: Run, name: string): boolean => !regex || allMatch(failureIn(run, name, evidence.roots), regex);
  if (!failing.every((run) => meets(run, test))) return `covers only complaints that match /${match}/`;
  const isWithinRule = (parent: string): boolean =>
    ruleValue(subject.rules, parent, 'quarantine') === ruleValue(subject.rules, test, 'quarantine');
  const parent = ancestorsOf(test).find((name) =>
    failing.some((run) => speaksItself(triage, run, name) && !(isWithinRule(name) && meets(run, name))),
  );
  if (parent !== undefined) return `does not cover what ${parent} reports itself`;
  // What shows only once other tests are left out, or in no re-run, gets no check for a failure above it.
  const isUnchecked = !isTopLevel(test) && (origin?.step.purpose === 'isolate' || missedByReruns(subject, test));
  return isUnchecked && (regex || !isWithinRule(topLevelOf(test))) ? 'may hide a failure of its parent' : null;
}

/** Each re-run skipped the subtest, did not reach it or could not start, and its parent passed in none. */
function missedByReruns({ runs }: PackageEvidence, test: string): boolean {
  const reruns = runsOf(runs, 'head', 'rerun', test);
  const hasResult = (run: Run): boolean =>
    observe(run, test) === 'fail' || didNotFail(run, test) || didNotFail(run, topLevelOf(test));
  return reruns.length > 0 && !reruns.some(hasResult);
}

/**
 * Go gives a parent one result for its own failure and its subtests'. A line that may be a log is one if the parent
 * also says it when it passes without them. A stream cannot be run again to see.
 */
function speaksItself({ subject, policy, evidence: { roots } }: PackageTriage, run: Run, parent: string): boolean {
  const { complaints, lines } = failureIn(run, parent, roots);
  const passed = runsOf(subject.runs, 'head', 'isolate').findLast((other) => didNotFail(other, parent));
  const harmless = passed && new Set(failureIn(passed, parent, roots).complaints.map(({ sites }) => sites[0]));
  return complaints.some((complaint) => {
    const [kind, [site = '']] = [kindOf(complaint), complaint.sites];
    if (kind !== 'entry') return kind === 'complaint';
    return policy.streamOnly || lines[site]?.call === 'error' || harmless?.has(site) === false;
  });
}

/** Beside a known complaint, what was printed directly failed nothing. A silent failure matches no regex. */
function allMatch({ complaints, isGuess, isClipped }: Failure, regex: RegExp): boolean {
  const said = complaints.filter((complaint) => isGuess || kindOf(complaint) !== 'print');
  return !isClipped && said.length > 0 && said.every(({ message }) => regex.test(message));
}

function kindOf(complaint: Partial<Part>): Part['kind'] {
  return complaint.kind ?? 'complaint';
}
