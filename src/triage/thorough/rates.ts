import type { Run, Side } from '../../shared/model/evidence.js';
import type { Tally } from '../../shared/model/report.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count } from '../../shared/util/text.js';
import { atBase, type Conclusion, type PackageTriage, type Need, stepFor } from '../judgement.js';
import { didNotFail, ranNormally, observe, runsOf, stoppedByAncestor } from '../observe.js';
import { type Check, withRemark } from './check.js';
import { compareSamples, passesToRuleOut, type Question } from './sequential.js';

/** The rises that it may look for. It takes the smallest that a test without one can be cleared of in good time. */
const [RISES, RISE_AFTER_CLEAN_RECORD] = [[0.1, 0.2, 0.3], 0.05];
const SHARE_OF_BUDGET = 1 / 8;
const SAMPLES_TIMED = 3;
const RUNS_OF_CLEAN_RECORD = 30;
/** A side that so often skips the test, or does not reach it, has no rate. */
const MOST_WITHOUT_RESULT = 10;
/** An old flake that fails nearly always needs one pass here to be cleared, and gets so many tries. */
const MOST_TRIES_FOR_A_PASS = 200;

type Samples = Record<Side, Tally>;

export function samplesOf({ subject }: PackageTriage, side: Side, test: string): Run[] {
  return runsOf(subject.runs, side, 'sample', test);
}

export function sampleStep(triage: PackageTriage, side: Side, test: string): Need {
  return { ...stepFor(triage, 'sample', side, [topLevelOf(test)]), solo: true };
}

export function tally(runs: Run[], test: string): Tally {
  const failed = runs.filter((run) => observe(run, test) === 'fail').length;
  return { failed, runs: failed + runs.filter((run) => didNotFail(run, test)).length };
}

/**
 * Compares how often a recovered or blamed test fails on the two sides. Only samples count: the failure that
 * started the triage, and re-runs that stop at the first pass, would bias the head's rate.
 */
export function compareRates(triage: PackageTriage, test: string, ordinary: Conclusion): Check {
  // A test that looks like a regression is sampled all the same, since only samples can clear it.
  if (ordinary.verdict === 'flaky' && triage.subject.change?.reaches === false) return { conclusion: ordinary };
  const [headRuns, baseRuns] = [samplesOf(triage, 'head', test), samplesOf(triage, 'base', test)];
  const unsampled = checkBase(triage, test, ordinary, baseRuns);
  if (unsampled) return unsampled;
  const [head, base] = [withResults(headRuns, test), withResults(baseRuns, test)];
  const samples = { head: tally(head, test), base: tally(base, test) };
  const failures = (runs: Run[]): boolean[] => runs.map((run) => observe(run, test) === 'fail');
  const answer = compareSamples(failures(head), failures(base), questionOf(triage, test, headRuns));
  const soFar = head.length > 0 ? { ...withRemark(ordinary, countsOf(samples)), samples } : ordinary;
  const hasPassed = ordinary.verdict === 'flaky' || samples.head.failed < samples.head.runs;
  const more = (side: Side): Check => {
    const [all, useful] = side === 'head' ? [headRuns, head] : [baseRuns, base];
    return all.length - useful.length < MOST_WITHOUT_RESULT
      ? { conclusion: soFar, need: sampleStep(triage, side, test), unchecked: 'its failure rate' }
      : {
          conclusion: withRemark(
            soFar,
            `its failure rate was not checked: too many runs ${side === 'head' ? 'here' : atBase(triage)} gave no result`,
          ),
        };
  };
  if (answer === 'head' || answer === 'base') return more(answer);
  if (hasPassed) return { conclusion: judgeRates(triage, test, ordinary, answer, samples) };
  const passesAloneAtBase = triage.subject.runs.some(
    (run) => run.step.side === 'base' && run.step.tests && didNotFail(run, test),
  );
  return answer === 'alike' && passesAloneAtBase && head.length < MOST_TRIES_FOR_A_PASS
    ? more('head')
    : { conclusion: soFar };
}

/** Null once one sample has shown that the base has the test and can run it. */
function checkBase(triage: PackageTriage, test: string, ordinary: Conclusion, baseRuns: Run[]): Check | null {
  const [first] = baseRuns;
  if (!first) return { conclusion: ordinary, need: sampleStep(triage, 'base', test), unchecked: 'its failure rate' };
  if (tally([first], test).runs === 0) return { conclusion: withoutBase(triage, test, ordinary, first) };
  if (observe(first, test) !== 'quiet') return null;
  // Plain output is as silent about a test that is not there as about one that passes.
  const [witness] = runsOf(triage.subject.runs, 'base', 'witness', test);
  if (!witness) {
    return {
      conclusion: ordinary,
      need: stepFor(triage, 'witness', 'base', [topLevelOf(test)]),
      unchecked: 'whether it is new',
    };
  }
  return tally([witness], test).runs === 0 ? { conclusion: withoutBase(triage, test, ordinary, witness) } : null;
}

/** What is in untrusted may not speak for the change: a pass here, or a failure at the base. */
function withResults(runs: Run[], test: string): Run[] {
  return runs.filter((run) => {
    const [failed, isHead] = [observe(run, test) === 'fail', run.step.side === 'head'];
    return (failed || didNotFail(run, test)) && !(run.untrusted && failed !== isHead);
  });
}

/** The history only ever makes the test look closer, so it cannot turn a red green. */
function questionOf({ subject, policy }: PackageTriage, test: string, headRuns: Run[]): Question {
  const hasCleanRecord = (subject.cleanRuns?.[test] ?? 0) >= RUNS_OF_CLEAN_RECORD;
  const seconds = Math.min(...headRuns.slice(0, SAMPLES_TIMED).map(({ result }) => result.elapsed));
  const isInTime = (rise: number): boolean =>
    passesToRuleOut(rise) * seconds <= (policy.thoroughBudget ?? Infinity) * SHARE_OF_BUDGET;
  const rises = hasCleanRecord ? [RISE_AFTER_CLEAN_RECORD, ...RISES] : RISES;
  return { rise: rises.find(isInTime) ?? Math.max(...rises), hasCleanRecord };
}

/** For a test that has passed here, at times. */
function judgeRates(
  triage: PackageTriage,
  test: string,
  ordinary: Conclusion,
  answer: 'worse' | 'alike',
  samples: Samples,
): Conclusion {
  const { runs, cleanRuns } = triage.subject;
  const [counts, clean] = [countsOf(samples), cleanRuns?.[test]];
  if (answer === 'worse') {
    const record = clean ? `, and in none of ${count(clean, 'earlier run')} on the default branch` : '';
    return { verdict: 'newly-flaky', reason: `fails more often here: ${counts}${record}`, samples };
  }
  const start = ordinary.verdict === 'flaky' ? ordinary.reason : 'failed its first attempts';
  if (samples.head.failed === 0) return { verdict: 'flaky', reason: `${start}; ${counts}`, samples };
  const neverAtBase = !runs.some((run) => run.step.side === 'base' && !run.untrusted && observe(run, test) === 'fail');
  if (ordinary.verdict !== 'flaky' && neverAtBase) {
    return { verdict: 'newly-flaky', reason: `${start}; ${counts}`, samples };
  }
  return { verdict: 'flaky', reason: `${start}; ${counts}, which is no clear rise`, samples };
}

/** The attempts beside a reason hold the first pass and the re-runs too, so it says which runs it counts. */
function countsOf({ head, base }: Samples): string {
  return head.failed === 0
    ? `it then passed ${count(head.runs, 'more run')} alone`
    : `in later runs alone it failed ${head.failed} of ${head.runs} here and ${base.failed} of ${base.runs} at the base`;
}

function withoutBase(triage: PackageTriage, test: string, ordinary: Conclusion, run: Run): Conclusion {
  const parentsRan = !stoppedByAncestor(run, test) && observe(run, topLevelOf(test)) !== 'skip';
  const missing =
    run.absent || (ranNormally(run) && run.result.ranToEnd && observe(run, test) === 'absent' && parentsRan);
  if (missing) return addedAndFlaky(triage);
  return withRemark(
    ordinary,
    `its failure rate was not checked: ${run.notRun ?? `it has no result ${atBase(triage)}`}`,
  );
}

export function addedAndFlaky(triage: PackageTriage): Conclusion {
  return {
    verdict: 'newly-flaky',
    reason: `failed, then passed alone; it does not exist ${atBase(triage)}, so the flake is new`,
  };
}
