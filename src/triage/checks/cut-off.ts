import type { Run } from '../../shared/model/evidence.js';
import { unique, without } from '../../shared/util/collections.js';
import { isBelow, isBenchmark, isTopLevel } from '../../shared/util/test-name.js';
import { aboutPackage, awaiting, type Judgement, type PackageTriage, stepFor, unverified } from '../judgement.js';
import { crashedFunctions, failedFunctions, failedNames, isFirstRun, observe, runsOf } from '../observe.js';
import { COUNTS } from '../steps.js';
import { cuttingFunctions, mayReach } from './samples.js';

/** Libraries that run many specs in one Go test, as a stack names them. */
const SUITE = /^(?:github\.com\/(?:onsi\/ginkgo|smartystreets\/goconvey|cucumber\/godog)|gopkg\.in\/check)/m;

/** What -failfast, a panic, a stop or a failure before the benchmarks kept from running has to run before any green. */
export function judgeCutOff(triage: PackageTriage): Judgement | null {
  const passes = triage.subject.runs.filter(isFirstRun);
  const last = passes.at(-1);
  const notRun = last?.notRun ?? last?.untrusted;
  if (notRun) {
    return aboutPackage(unverified(`the tests that were cut off could not be run: ${notRun}`));
  }
  if (last && !wasCutShort(last, triage)) return null;
  const skip = unique([...failedFunctions(passes), ...passes.flatMap((run) => finishedIn(run, triage))]);
  const noProgress = last?.step.purpose === 'rest' && without(skip, last.step.skip).length === 0;
  const needs = noProgress ? [] : [{ ...stepFor(triage, 'rest', 'head', null), skip, solo: true, waits: true }];
  return aboutPackage({
    ...unverified('some of its tests were cut off and have not run; fix the failure that stops them'),
    needs,
  });
}

/** The tests that were cut off then ran without those before them, any of which may pollute them. */
export function judgeCutOffInOrder(triage: PackageTriage): Judgement[] {
  const { subject, policy } = triage;
  const ranLate = runsOf(subject.runs, 'head', 'rest').some(
    ({ step, result }) => step.skip.length > 0 && result.tests.some(({ name }) => !isBenchmark(name)),
  );
  if (!ranLate || COUNTS[policy.effort].replays === 0 || !mayReach(triage)) return [];
  const replays = runsOf(subject.runs, 'head', 'replay').filter(({ step }) => step.tests === null);
  // A replay in which a test is stopped has cut the others off again.
  const whole = replays.find(({ result }) => !result.hardFailures.some(({ isStopped }) => isStopped));
  const skip = unique([...cuttingFunctions(subject), ...replays.flatMap(crashedFunctions)]);
  if (!whole && !replays.some(({ step }) => without(skip, step.skip).length === 0)) {
    return [aboutPackage(awaiting({ ...stepFor(triage, 'replay', 'head', null), skip }))];
  }
  const why = whole ? (whole.notRun ?? whole.untrusted) : 'a test was stopped each time';
  return why ? [aboutPackage(unverified(`the tests that were cut off could not be run in their order: ${why}`))] : [];
}

/** A parent's panic, or its stop, leaves its waiting parallel subtests unrun, on every attempt. */
export function judgeNeverFinished({ subject }: PackageTriage): Judgement[] {
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  const neverEnded = (name: string): boolean =>
    onHead.every((run) => ['unfinished', 'absent'].includes(observe(run, name)));
  const cause = wordForCut(onHead);
  const ruling = unverified(`a ${cause} cut it off on every attempt, so it has no result; fix the ${cause} first`);
  return onHead
    .filter(isFirstRun)
    .flatMap((origin) =>
      origin.result.tests.flatMap(({ name, outcome }) =>
        outcome === 'unfinished' && neverEnded(name) ? { test: name, origin, ...ruling } : [],
      ),
    );
}

/** A suite or a parent that is stopped every time may have more specs or subtests to run, which no name can select. */
export function judgeStoppedParents({ subject }: PackageTriage): Judgement[] {
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  const gotToEnd = (name: string): boolean =>
    onHead.some((run) => run.result.ranToEnd && !run.untrusted && ['pass', 'fail'].includes(observe(run, name)));
  const parents = onHead.flatMap(({ result: { hardFailures, tests } }) =>
    hardFailures.flatMap(({ isStopped, test, output }) =>
      isStopped && test && (SUITE.test(output) || tests.some(({ name }) => isBelow(name, test))) ? test : [],
    ),
  );
  return unique(parents)
    .filter((name) => !gotToEnd(name))
    .map((name) =>
      aboutPackage(
        unverified(
          `${name} never ran to its end, so some of its subtests or specs may not have run; fix the hang, or give it a longer timeout`,
        ),
      ),
    );
}

export function wordForCut(runs: readonly Run[]): 'hang' | 'panic' {
  return runs.some(({ result }) => result.hardFailures.some(({ isStopped }) => isStopped)) ? 'hang' : 'panic';
}

function wasCutShort(run: Run, triage: PackageTriage): boolean {
  if (failedNames(run.result).length === 0) return false;
  return failedFast(run, triage) || triage.subject.flags.benchmarks === true || run.result.hardFailures.length > 0;
}

function failedFast(run: Run, { subject }: PackageTriage): boolean {
  return subject.flags.failfast === true && run.step.purpose === 'first';
}

/** Even a passing test may have lost its later iterations, or under -failfast its subtests. */
function finishedIn(run: Run, triage: PackageTriage): string[] {
  if (triage.subject.flags.iterates && (failedFast(run, triage) || !run.result.ranToEnd)) return [];
  if (failedFast(run, triage)) return run.result.endedBeforeFailure;
  return run.result.tests
    .filter(({ name, outcome }) => isTopLevel(name) && outcome !== 'unfinished')
    .map(({ name }) => name);
}
