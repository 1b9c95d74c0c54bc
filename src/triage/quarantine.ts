import { type GoRegex, goRegex } from '../go/regex.js';
import type { PackageEvidence, Run } from '../shared/model/evidence.js';
import { isGreenVerdict, isHardVerdict } from '../shared/model/verdict.js';
import { unique } from '../shared/util/collections.js';
import { ancestorsOf, isBenchmark, isTopLevel, topLevelOf } from '../shared/util/test-name.js';
import { askForPrints } from './checks/after-tests.js';
import { failureIn, steadyNearbyPrints } from './complaints.js';
import { type Failure, hasPanic } from './failure/complaint.js';
import { withoutNoise } from './failure/noise.js';
import { amend, type FailedTest, isPending, type Judgement, type PackageTriage, unverified } from './judgement.js';
import { didNotFail, observe, ownFailures, panickedIn, runsOf } from './observe.js';
import { narrowedRun } from './specs.js';
import { ruleValue } from './test-rules.js';

/** A quarantined failure turns green as any other excused one does, so it needs the same checks first. */
export function isExcused(triage: PackageTriage, judgement: Judgement): boolean {
  return isGreenVerdict(judgement.verdict) || applyQuarantine(triage, judgement, false).quarantine !== undefined;
}

export function isQuarantined(triage: PackageTriage, failed: FailedTest): boolean {
  return isExcused(triage, { ...failed, ...unverified('') });
}

/** Marks a failure that a quarantine covers, or says why the one that names its test does not. */
export function applyQuarantine(triage: PackageTriage, judgement: Judgement, mayRun: boolean): Judgement {
  const { test, verdict } = judgement;
  const quarantine = test === null ? undefined : ruleValue(triage.subject.rules, test, 'quarantine');
  if (test === null || !quarantine || isPending(judgement)) return judgement;
  const gap = whyNotCovered(triage, judgement, test, quarantine.match);
  if (gap === null) return { ...judgement, quarantine };
  if (isGreenVerdict(verdict)) return judgement;
  const printsOfPasses = mayRun && gap.isPrint && askForPrints(triage);
  return { ...judgement, ...amend(judgement, `its quarantine ${gap.why}`, printsOfPasses ? [printsOfPasses] : []) };
}

/** The top-level tests that failed in a run, without those in which only quarantined tests did. */
export function unquarantinedFunctions({ rules }: PackageEvidence, run: Run): string[] {
  return unique([...ownFailures(run.result)].filter((test) => !ruleValue(rules, test, 'quarantine')).map(topLevelOf));
}

/** `isPrint` says that only a print is in the way, which passing tests may turn out to make too. */
function whyNotCovered(
  triage: PackageTriage,
  judgement: Judgement,
  test: string,
  match?: string,
): { why: string; isPrint?: boolean } | null {
  const { subject, evidence, policy } = triage;
  const { origin, spec, verdict } = judgement;
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  const failing = onHead
    .map((run) => (origin ? narrowedRun(run, { test, origin, spec }, evidence.roots) : run))
    .filter((run) => ownFailures(run.result).has(test));
  const read = (run: Run, name: string = test): Failure => failureIn(run, name, evidence.roots);
  const hasPanicked = onHead.some((run) => panickedIn(run, test)) || failing.some((run) => hasPanic(read(run)));
  if (isHardVerdict(verdict) || hasPanicked) return { why: 'covers no panic or other hard failure' };
  if (isBenchmark(test)) return { why: 'covers no benchmark' };
  if (failing.length === 0) return { why: 'covers only a failure of its own' };
  const unrun = policy.streamOnly ? findCutFromStream(triage, test) : null;
  if (unrun) {
    return { why: `may hide ${unrun}, which the stream lacks, as under -failfast; let gotriage start go test` };
  }
  if (policy.streamOnly && (subject.testMain === 'checks' || subject.testMain === 'unknown')) {
    return { why: 'may hide a check in TestMain that runs only if every test passes; let gotriage start go test' };
  }
  const regex = match === undefined ? null : goRegex(match, 'm');
  const meets = (run: Run, name: string): boolean => !regex || allMatch(read(run, name), regex);
  const unmatched = `covers only complaints that match /${match}/`;
  if (!failing.every((run) => meets(run, test))) return { why: unmatched };
  if (regex && hasUnmatchedPrint(triage, failing, test, regex)) {
    return { why: `${unmatched}, which one of its prints does not`, isPrint: true };
  }
  const isWithinRule = (parent: string): boolean =>
    ruleValue(subject.rules, parent, 'quarantine') === ruleValue(subject.rules, test, 'quarantine');
  const parent = ancestorsOf(test).find((name) =>
    failing.some((run) => hasOwnComplaint(triage, run, name) && !(isWithinRule(name) && meets(run, name))),
  );
  if (parent !== undefined) return { why: `does not cover what ${parent} reports itself` };
  // What shows only once other tests are left out, or in no re-run, gets no check for a failure above it.
  const isUnchecked = !isTopLevel(test) && (origin?.step.purpose === 'isolate' || missedByReruns(subject, test));
  return isUnchecked && (regex || !isWithinRule(topLevelOf(test))) ? { why: 'may hide a failure of its parent' } : null;
}

/** A test may print its complaint and call t.Fail, so a print counts unless passing tests make it too. */
function hasUnmatchedPrint(triage: PackageTriage, failing: Run[], test: string, regex: GoRegex): boolean {
  const { roots } = triage.evidence;
  const own = failing.flatMap((run) => {
    const { complaints, lines } = failureIn(run, test, roots);
    return complaints.flatMap(({ kind, message }) =>
      kind === 'print' && !regex.test(message) ? withoutNoise(message, lines) : [],
    );
  });
  const nearby = steadyNearbyPrints(failing, test, roots).filter((line) => !regex.test(line));
  return [...own, ...nearby].some((line) => !triage.harmlessPrints().has(line));
}

/** A stream does not say whether Go had -failfast. It had not if any test started after another had failed. */
function findCutFromStream({ subject, evidence }: PackageTriage, test: string): string | null {
  const wentOn = ({ result: { tests } }: Run): boolean =>
    tests.some(({ startedBefore = Infinity }) => startedBefore < tests.length);
  if (evidence.packages.some(({ runs }) => runs.some(wentOn))) return null;
  if (!isTopLevel(test)) return 'the subtests after it';
  return subject.notInStream === undefined ? 'the tests after it' : subject.notInStream;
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
function hasOwnComplaint({ subject, policy, evidence: { roots } }: PackageTriage, run: Run, parent: string): boolean {
  const { complaints, lines } = failureIn(run, parent, roots);
  const passed = runsOf(subject.runs, 'head', 'isolate').findLast((other) => didNotFail(other, parent));
  const harmless = passed && new Set(failureIn(passed, parent, roots).complaints.map(({ sites }) => sites[0]));
  return complaints.some(({ kind = 'complaint', sites: [site = ''] }) => {
    if (kind !== 'entry') return kind === 'complaint';
    return policy.streamOnly || lines[site]?.call === 'error' || harmless?.has(site) === false;
  });
}

/** Its prints aside. A silent failure matches no regex. */
function allMatch({ complaints, isGuess, isClipped }: Failure, regex: GoRegex): boolean {
  const said = complaints.filter(({ kind }) => kind !== 'print');
  const hasMatch = (isGuess ? complaints : said).some(({ message }) => regex.test(message));
  return !isClipped && hasMatch && said.every(({ message }) => regex.test(message));
}
