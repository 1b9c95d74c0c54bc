import type { Run } from '../../shared/model/evidence.js';
import { isBenchmark, isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import { listOf } from '../../shared/util/text.js';
import { difference } from '../judge-base.js';
import { atBase, type Conclusion, type PackageTriage, type Need, stepFor, type FailedTest } from '../judgement.js';
import { didNotFail, ranNormally, observe, runsOf, testIn } from '../observe.js';
import { type Check, withRemark } from './check.js';
import { sampleStep, samplesOf, tally } from './rates.js';
import { shrink } from './shrink.js';

/** So many replays must all fail, and so many lone runs all pass, that an ordinary flake seldom does both. */
const REPLAYS = 3;
const LONE_RUNS = 8;
const REPLAYS_AT_BASE = 2;

export function replayStep(triage: PackageTriage, side: 'head' | 'base'): Need {
  return { ...stepFor(triage, 'replay', side, null), solo: true };
}

/** Null once the evidence shows that a recovered test does not depend on the tests before it. */
export function checkOrder(triage: PackageTriage, failedTest: FailedTest, ordinary: Conclusion): Check | null {
  const { test } = failedTest;
  const replays = runsOf(triage.subject.runs, 'head', 'replay').slice(0, REPLAYS);
  const alone = samplesOf(triage, 'head', test).slice(0, LONE_RUNS);
  if (replays.some((run) => observe(run, test) !== 'fail') || tally(alone, test).failed > 0) return null;
  const unchecked = 'whether it depends on the tests before it';
  if (replays.length < REPLAYS) return { conclusion: ordinary, need: replayStep(triage, 'head'), unchecked };
  const atTheBase = judgeBaseOrder(triage, failedTest, replays);
  if (atTheBase.need) return { ...atTheBase, unchecked };
  if (alone.length < LONE_RUNS) {
    const conclusion = atTheBase.conclusion.verdict === 'inherited' ? ordinary : atTheBase.conclusion;
    return { conclusion, need: sampleStep(triage, 'head', test), unchecked: 'whether it ever fails alone' };
  }
  return namePolluters(triage, failedTest, atTheBase.conclusion);
}

function judgeBaseOrder(triage: PackageTriage, { test, origin }: FailedTest, replays: Run[]): Check {
  const runs = runsOf(triage.subject.runs, 'base', 'replay').slice(0, REPLAYS_AT_BASE);
  const fact = 'fails every time in its package and never alone';
  const blamed = (remark: string): Conclusion => ({ verdict: 'order-dependent', reason: `${fact}; ${remark}` });
  for (const run of runs) {
    if (didNotFail(run, test)) return { conclusion: blamed(`passes in its package ${atBase(triage)}`) };
    if (!ranNormally(run) || observe(run, test) !== 'fail') {
      return { conclusion: blamed(run.notRun ?? `it has no result ${atBase(triage)}`) };
    }
    const differs = difference(triage, test, origin, run, replays);
    if (differs) return { conclusion: { ...differs, ...blamed(differs.reason) } };
  }
  if (runs.length === REPLAYS_AT_BASE) {
    return { conclusion: { verdict: 'inherited', reason: `${fact}, ${atBase(triage)} too` } };
  }
  const pending: Conclusion = {
    verdict: 'order-dependent',
    reason: 'fails every time in its package, and passed alone',
  };
  return { conclusion: pending, need: replayStep(triage, 'base') };
}

function namePolluters(triage: PackageTriage, { test, origin }: FailedTest, conclusion: Conclusion): Check {
  const { runs } = triage.subject;
  const victim = topLevelOf(test);
  const unchecked = 'which tests pollute it';
  const trials = runsOf(runs, 'head', 'shrink');
  // Plain output does not list the tests that passed, so one -json run has to.
  const listing = origin.result.failuresOnly ? trials.find(({ step }) => step.tests === null) : origin;
  if (!listing) {
    return { conclusion, unchecked, need: { ...stepFor(triage, 'shrink', 'head', null), plain: false, solo: true } };
  }
  const before = listing.result.tests
    .slice(0, testIn(listing, test)?.startedBefore)
    .map(({ name }) => name)
    .filter((name) => isTopLevel(name) && !isBenchmark(name) && name !== victim);
  const results = new Map(trials.map((run) => [run.step.tests?.join(), observe(run, test) === 'fail']));
  const outcome = shrink(before, (tests) => results.get([...tests, victim].join()));
  if ('untried' in outcome) {
    return {
      conclusion,
      unchecked,
      need: { ...stepFor(triage, 'shrink', 'head', [...outcome.untried, victim]), solo: true },
    };
  }
  const { polluters } = outcome;
  if (polluters.length === 0) return { conclusion: withRemark(conclusion, 'no set of earlier tests reproduces it') };
  return { conclusion: { ...withRemark(conclusion, `polluted by ${listOf(polluters, 5)}`), polluters } };
}
