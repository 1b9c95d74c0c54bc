import { rateRuledOutBy } from '../../shared/util/statistics.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { count } from '../../shared/util/text.js';
import { attemptsOf, hasFailed, type TestEvidence, timesFailed, whyNoResult } from '../attempts.js';
import { amend, type Need, type Ruling, unverified } from '../judgement.js';
import { compareRates, isHigher, isStuck, leastRise, type Rates, unlessSettled } from './compare-rates.js';
import {
  askSamples,
  failedHere,
  findOtherTests,
  mayReach,
  samplesOf,
  secondsPerSample,
  tally,
  usualSetting,
} from './samples.js';
import { passesToRuleOut } from './sequential.js';

/** Of the samples that look for another failure, those with the other tests: their share, and their time in all. */
const SHARE_WITH_OTHERS = 1 / 3;
const SECONDS_WITH_OTHERS = 8;
/** With the other tests it has to fail so clearly more often than alone, for that to be compared too. */
const UNLIKELY_ALIKE = 0.2;

/** A test that has passed again is sampled here, and at the base too once it has failed again. */
export function failsNoMoreOften(test: TestEvidence, soFar: Ruling): Ruling {
  if (test.counts.rise === null || !test.evidence.base || !mayReach(test)) return soFar;
  const needsOthers = cannotPassAlone(test);
  const alone = tally(needsOthers ? [] : samplesOf(test, 'head', usualSetting(test, false)));
  const withOthers = tally(samplesOf(test, 'head', usualSetting(test, true)));
  const failedAgain = alone.failed + withOthers.failed > 0;
  if (failedAgain && test.subject.change?.added.includes(topLevelOf(test.test))) {
    return {
      verdict: 'newly-flaky',
      reason: `the change adds it, and it ${failedHere(tally(samplesOf(test, 'head')))}`,
    };
  }
  const isCleared = needsOthers || attemptsOf(test, { purpose: 'rerun', outcome: 'pass' }).length > 0;
  const search = lookForFailure(test, needsOthers);
  const samples = samplesOf(test, 'head');
  const untrusted = samples.every(({ outcome }) => outcome === 'unknown') && samples.at(-1);
  if (untrusted) return unverified(`passed a re-run, but was sampled, and ${whyNoResult(untrusted, test)}`);
  if (isCleared && !failedAgain) return amend(soFar, passesHere(test, search), search);
  // Samples without the other tests are cheaper, so they serve unless those make it fail.
  const failsAlone = !isCleared || alone.failed > 0;
  const failsWithOthers = failsAlone ? isHigher(withOthers, alone, UNLIKELY_ALIKE) : true;
  const rulings = [...(failsAlone ? [false] : []), ...(failsWithOthers ? [true] : [])].map((value) =>
    judgeRates(test, soFar, compareRates(test, usualSetting(test, value), !isCleared)),
  );
  const red = rulings.find(({ verdict }) => verdict !== soFar.verdict);
  const unsearched = search.filter(({ purpose }) => purpose === (failsAlone ? 'replay' : 'sample'));
  return red ?? { ...soFar, ...rulings[0], needs: [...unsearched, ...rulings.flatMap(({ needs = [] }) => needs)] };
}

function judgeRates(test: TestEvidence, soFar: Ruling, rates: Rates): Ruling {
  const { blame, noResult, evidence, needs } = rates;
  const here = tally(samplesOf(test, 'head'));
  if (noResult) {
    const reason = `${failedHere(here)}, and ${whyNoResult(noResult, test)}`;
    return noResult.outcome === 'unknown' ? unverified(reason) : { verdict: 'newly-flaky', reason };
  }
  const clean = test.subject.cleanRuns?.[test.test];
  const record = clean ? `, and in none of ${count(clean, 'earlier run')} on the default branch` : '';
  // As when a test fails three times and never again, and never at the base.
  if (blame && here.failed === 0) {
    return { verdict: 'regression', reason: `${timesFailed(test)}; it then ${evidence}`, needs };
  }
  if (blame) return { verdict: 'newly-flaky', reason: `${blame}: ${evidence}${record}`, needs };
  return amend(soFar, `it then ${evidence}${unlessSettled(needs)}`, needs);
}

/** As with a test that reads what an earlier one stored. It is judged with the others. */
function cannotPassAlone(test: TestEvidence): boolean {
  const alone = usualSetting(test, false);
  return (
    attemptsOf(test, { ...alone, outcome: 'pass' }).length === 0 &&
    attemptsOf(test, { ...alone, side: 'base', outcome: 'fail' }).length > 0
  );
}

/** Until the head fails again, no sample of the base could make it look worse. */
function lookForFailure(test: TestEvidence, needsOthers: boolean): Need[] {
  if (isStuck(samplesOf(test, 'head'))) return [];
  const total = passesToRuleOut(leastRise(test));
  const others = usualSetting(test, true);
  const affordable = 1 + Math.floor(SECONDS_WITH_OTHERS / secondsPerSample(test, others));
  const share = findOtherTests(test, true) ? Math.min(Math.round(total * SHARE_WITH_OTHERS), affordable) : 0;
  const failedAgain = attemptsOf(test, { side: 'head', outcome: 'fail' }).length > 0;
  const budget = failedAgain ? 'thorough' : 'checks';
  if (needsOthers) return askSamples(test, 'head', others, total, 'checks');
  const alone = total - Math.max(share, samplesOf(test, 'head', others).length);
  return [
    ...askSamples(test, 'head', usualSetting(test, false), alone, budget),
    ...askSamples(test, 'head', others, share, budget),
  ];
}

function passesHere(test: TestEvidence, wanted: Need[]): string {
  const { runs } = tally(samplesOf(test, 'head').filter((attempt) => !hasFailed(attempt)));
  if (runs === 0) {
    return `${wanted.length > 0 ? 'there was no time to sample it' : 'no sample of it had a result'}, so its failure rate is not known`;
  }
  const unseen = `, and time ended before a failure rate of up to ${Math.ceil(100 * rateRuledOutBy(runs))}% was ruled out`;
  const replays = tally(samplesOf(test, 'head', usualSetting(test, true))).runs;
  const withOthers = replays > 0 && replays < runs ? `, ${replays} of them with the tests before it` : '';
  return `it then passed ${count(runs, 'more run')}${withOthers}${wanted.length > 0 ? unseen : ''}`;
}
