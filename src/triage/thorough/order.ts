import type { Run } from '../../model/evidence.js';
import { isBenchmark, isTopLevel, topLevelOf } from '../../model/test-name.js';
import { listOf } from '../../model/text.js';
import { difference } from '../judge-base.js';
import { atBase, type Conclusion, type Inquiry, type Need, stepFor, type Suspect } from '../judgement.js';
import { didNotFail, isSound, observe, runsOf, testIn } from '../observe.js';
import { type Check, withRemark } from './check.js';
import { sampleStep, samplesOf, tally } from './rates.js';
import { shrink } from './shrink.js';

/** So many replays must all fail, and so many lone runs all pass, that an ordinary flake seldom does both. */
const REPLAYS = 3;
const LONE_RUNS = 8;
const REPLAYS_AT_BASE = 2;

export function replayStep(inquiry: Inquiry, side: 'head' | 'base'): Need {
  return { ...stepFor(inquiry, 'replay', side, null), solo: true };
}

/** Null once the evidence shows that a recovered test does not depend on the tests before it. */
export function checkOrder(inquiry: Inquiry, suspect: Suspect, ordinary: Conclusion): Check | null {
  const { test } = suspect;
  const replays = runsOf(inquiry.subject.runs, 'head', 'replay').slice(0, REPLAYS);
  const alone = samplesOf(inquiry, 'head', test).slice(0, LONE_RUNS);
  if (replays.some((run) => observe(run, test) !== 'fail') || tally(alone, test).failed > 0) return null;
  const unchecked = 'whether it depends on the tests before it';
  if (replays.length < REPLAYS) return { conclusion: ordinary, need: replayStep(inquiry, 'head'), unchecked };
  const atTheBase = judgeBaseOrder(inquiry, suspect, replays);
  if (atTheBase.need) return { ...atTheBase, unchecked };
  if (alone.length < LONE_RUNS) {
    const conclusion = atTheBase.conclusion.verdict === 'inherited' ? ordinary : atTheBase.conclusion;
    return { conclusion, need: sampleStep(inquiry, 'head', test), unchecked: 'whether it ever fails alone' };
  }
  return namePolluters(inquiry, suspect, atTheBase.conclusion);
}

function judgeBaseOrder(inquiry: Inquiry, { test, origin }: Suspect, replays: Run[]): Check {
  const runs = runsOf(inquiry.subject.runs, 'base', 'replay').slice(0, REPLAYS_AT_BASE);
  const fact = 'fails every time in its package and never alone';
  const blamed = (remark: string): Conclusion => ({ verdict: 'order-dependent', reason: `${fact}; ${remark}` });
  for (const run of runs) {
    if (didNotFail(run, test)) return { conclusion: blamed(`passes in its package ${atBase(inquiry)}`) };
    if (!isSound(run) || observe(run, test) !== 'fail') {
      return { conclusion: blamed(run.obstacle ?? `it has no result ${atBase(inquiry)}`) };
    }
    const differs = difference(inquiry, test, origin, run, replays);
    if (differs) return { conclusion: { ...differs, ...blamed(differs.reason) } };
  }
  if (runs.length === REPLAYS_AT_BASE) {
    return { conclusion: { verdict: 'inherited', reason: `${fact}, ${atBase(inquiry)} too` } };
  }
  const pending: Conclusion = {
    verdict: 'order-dependent',
    reason: 'fails every time in its package, and passed alone',
  };
  return { conclusion: pending, need: replayStep(inquiry, 'base') };
}

function namePolluters(inquiry: Inquiry, { test, origin }: Suspect, conclusion: Conclusion): Check {
  const { runs } = inquiry.subject;
  const victim = topLevelOf(test);
  const unchecked = 'which tests pollute it';
  const trials = runsOf(runs, 'head', 'shrink');
  // Plain output does not list the tests that passed, so one -json run has to.
  const listing = origin.result.failuresOnly ? trials.find(({ step }) => step.tests === null) : origin;
  if (!listing) {
    return { conclusion, unchecked, need: { ...stepFor(inquiry, 'shrink', 'head', null), plain: false, solo: true } };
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
      need: { ...stepFor(inquiry, 'shrink', 'head', [...outcome.untried, victim]), solo: true },
    };
  }
  const { polluters } = outcome;
  if (polluters.length === 0) return { conclusion: withRemark(conclusion, 'no set of earlier tests reproduces it') };
  return { conclusion: { ...withRemark(conclusion, `polluted by ${listOf(polluters, 5)}`), polluters } };
}
