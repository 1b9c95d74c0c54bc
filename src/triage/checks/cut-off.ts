import type { Run } from '../../shared/model/evidence.js';
import { unique, without } from '../../shared/util/collections.js';
import { isBenchmark, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import { aboutPackage, awaiting, type Judgement, type PackageTriage, stepFor, unverified } from '../judgement.js';
import { failedNames, isFirstRun, observe, runsOf } from '../observe.js';
import { COUNTS } from '../steps.js';
import { mayReach, panickingFunctions } from './samples.js';

/** What -failfast, a panic or a failure before the benchmarks kept from running has to run before any green. */
export function judgeCutOff(triage: PackageTriage): Judgement | null {
  const passes = triage.subject.runs.filter(isFirstRun);
  const last = passes.at(-1);
  const notRun = last?.notRun ?? last?.untrusted;
  if (notRun) {
    return aboutPackage(unverified(`the tests that were cut off could not be run: ${notRun}`));
  }
  if (last && !wasCutShort(last, triage)) return null;
  const failed = passes.flatMap((run) => failedNames(run.result).map(topLevelOf));
  const skip = unique([...failed, ...passes.flatMap((run) => finishedIn(run, triage))]);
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
  const whole = runsOf(subject.runs, 'head', 'replay').find(({ step }) => step.tests === null);
  if (!whole) {
    return [aboutPackage(awaiting({ ...stepFor(triage, 'replay', 'head', null), skip: panickingFunctions(subject) }))];
  }
  const why = whole.notRun ?? whole.untrusted;
  return why ? [aboutPackage(unverified(`the tests that were cut off could not be run in their order: ${why}`))] : [];
}

/** A parent's panic leaves its waiting parallel subtests unrun, on every attempt. */
export function judgeNeverFinished({ subject }: PackageTriage): Judgement[] {
  const onHead = subject.runs.filter(({ step }) => step.side === 'head');
  const neverEnded = (name: string): boolean =>
    onHead.every((run) => ['unfinished', 'absent'].includes(observe(run, name)));
  const ruling = unverified('a panic cut it off on every attempt, so it has no result; fix the panic first');
  return onHead
    .filter(isFirstRun)
    .flatMap((origin) =>
      origin.result.tests.flatMap(({ name, outcome }) =>
        outcome === 'unfinished' && neverEnded(name) ? { test: name, origin, ...ruling } : [],
      ),
    );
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
