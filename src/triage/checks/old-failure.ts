import type { Run, Side } from '../../shared/model/evidence.js';
import { groupBy } from '../../shared/util/collections.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import {
  askFor,
  type Attempt,
  attemptsOf,
  hasFailed,
  leavesOutSame,
  type TestEvidence,
  timesFailed,
  whyNoResult,
} from '../attempts.js';
import { failureIn } from '../complaints.js';
import { amend, atBase, awaiting, type Ruling, unverified } from '../judgement.js';
import { observe, runsOf, testIn } from '../observe.js';
import { compareWithBase } from '../same-failure.js';
import { askForPrints } from './after-tests.js';
import { compareRates, unlessSettled } from './compare-rates.js';
import {
  askOnce,
  askSamples,
  findOtherTests,
  startedBeforeAnyPassed,
  mayReach,
  samplesOf,
  usualSetting,
} from './samples.js';

const SIDES: readonly Side[] = ['head', 'base'];
/** Runs of each side after which a number that has not moved is a value. */
const RUNS_TO_HOLD_STILL = 6;
/** Where both sides are the same program, a test that passed at the base gets so many more tries here. */
const TRIES_WHEN_MISSED = 30;

export function runsAtBase(test: TestEvidence, soFar: Ruling): Ruling {
  const [base] = attemptsOf(test, { purpose: 'compare' });
  if (!base) return awaiting(askFor(test, 'compare', 'base'));
  if (base.outcome === 'pass' || base.outcome === 'fail') return soFar;
  const reason = `${timesFailed(test)}, and ${whyNoResult(base, test)}`;
  if (base.outcome === 'absent') return { verdict: 'new-test', reason };
  const baseOutput = base.run.result.hardFailures[0]?.output;
  return { ...unverified(reason), ...(baseOutput !== undefined && { baseOutput }) };
}

/** One failure at the base excuses nothing if the test can pass there, and one pass blames nobody if it can fail. */
export function failsAsOftenAtBase(test: TestEvidence, soFar: Ruling): Ruling {
  const passes = attemptsOf(test, { side: 'base', outcome: 'pass' });
  if (passes.length === 0) {
    const total = mayReach(test) ? test.counts.baseSamples : 0;
    const needs = askSamples(test, 'base', usualSetting(test, false), total, 'checks');
    return amend(
      soFar,
      needs.length > 0 ? 'time ended before more runs showed that it never passes there' : null,
      needs,
    );
  }
  let ruling = soFar;
  for (const [pass] of groupBy(passes, ({ withOthers, plain }) => `${withOthers} ${plain}`).values()) {
    if (pass && ruling.verdict === soFar.verdict) ruling = judgePassAtBase(test, ruling, pass);
  }
  return ruling;
}

function judgePassAtBase(test: TestEvidence, soFar: Ruling, { withOthers, plain }: Attempt): Ruling {
  const setting = { withOthers, plain };
  // A suite does not name the specs that pass, so one that the change adds looks the same.
  const passes = test.spec === undefined ? 'passes' : 'does not fail';
  const how = withOthers ? ' with its whole package' : plain === test.policy.plain ? '' : ' without -json';
  const leftOut = test.origin.step.purpose === 'isolate' ? ' once what is excused is left out' : '';
  const reason = `${timesFailed(test)}${leftOut}, ${passes} ${atBase(test)}${how}`;
  const isSampled = test.counts.rise !== null;
  if (test.subject.change?.reaches === false) {
    if (attemptsOf(test, { side: 'head', outcome: 'pass', ...setting }).length > 0) return soFar;
    const tries = askSamples(test, 'head', setting, isSampled ? TRIES_WHEN_MISSED : 0, 'thorough');
    return amend(unverified(reason), 'the change does not reach its package, so look for a cause outside it', tries);
  }
  // A parent that fails there through its subtests, and here also without them.
  const failsWhole = runsOf(test.subject.runs, 'base', 'compare').some(
    (run) => !leavesOutSame(run, test.origin) && observe(run, test.test) === 'fail',
  );
  const verdict = failsWhole && test.spec === undefined ? 'changed-failure' : 'regression';
  if (!isSampled) return { verdict, reason };
  const { blame, evidence, needs } = compareRates(test, setting, true);
  if (!blame) return amend(soFar, `it then ${evidence}${unlessSettled(needs)}`, needs);
  const failsThere = samplesOf(test, 'base', setting).some(hasFailed);
  return { verdict, reason: failsThere ? `${reason} at times; it then ${evidence}` : reason, needs };
}

/** The re-runs ran alone, as the base did. Without any, the first failure is compared. */
export function sameAtBase(test: TestEvidence, soFar: Ruling): Ruling {
  const alone = usualSetting(test, false);
  const base = attemptsOf(test, { side: 'base', outcome: 'fail', ...alone });
  const reruns = attemptsOf(test, { purpose: 'rerun', outcome: 'fail' }).map(({ run }) => run);
  const head =
    reruns.findLast((run) => compareWithBase(test, run, base).sameness === 'same') ?? reruns.at(-1) ?? test.origin;
  return judgeSameness(test, soFar, head, base);
}

/** Under -json a few tests fail on every commit, and could hide what a plain run shows. */
export function sameWithoutJson(test: TestEvidence, soFar: Ruling): Ruling {
  const [head] = attemptsOf(test, { side: 'head', purpose: 'confirm' });
  if (!head) return awaiting(askFor(test, 'confirm', 'head'));
  if (head.outcome === 'pass') {
    // A flake that mostly fails may have passed by luck, and then passes under -json too.
    const total = mayReach(test) ? test.counts.baseSamples : 0;
    const needs = askSamples(test, 'head', usualSetting(test, false), total, 'checks');
    return { verdict: 'json-only', reason: 'fails under -json on both sides, passes without it', needs };
  }
  const [base] = attemptsOf(test, { side: 'base', purpose: 'confirm' });
  const noResult = [head, base].find((attempt) => attempt && !['pass', 'fail'].includes(attempt.outcome));
  if (noResult) return unverified(`${timesFailed(test)}, was run without -json, and ${whyNoResult(noResult, test)}`);
  if (!base) return awaiting(askFor(test, 'confirm', 'base'));
  const failures = attemptsOf(test, { side: 'base', outcome: 'fail', withOthers: false, plain: true });
  const ruling = judgeSameness(test, soFar, head.run, base.outcome === 'fail' ? [base] : failures);
  return ruling.verdict === soFar.verdict ? { ...soFar, needs: ruling.needs ?? [] } : ruling;
}

/** A test may fail alone on both sides only because it needs the tests before it, as one that reads what another stored. */
export function sameWithOthersAtBase(test: TestEvidence, soFar: Ruling): Ruling {
  const { origin, subject } = test;
  const alone = attemptsOf(test, { side: 'base', outcome: 'fail', ...usualSetting(test, false) });
  const isSameAlone = compareWithBase(test, origin, alone).sameness === 'same';
  const first = subject.runs[0] ?? origin;
  const started = testIn(first, topLevelOf(test.test))?.startedBefore ?? Infinity;
  const mayNeedOthers =
    subject.change?.changesTestFiles || first.result.failuresOnly || startedBeforeAnyPassed(first) < started;
  if (!mayNeedOthers || (isSameAlone && !mayReach(test))) return judgeSameness(test, soFar, origin, alone);
  const [replay] = attemptsOf(test, { side: 'base', purpose: 'replay' });
  if (!replay) return awaiting(askOnce(test, 'base', usualSetting(test, true)));
  if (replay.outcome !== 'pass' && replay.outcome !== 'fail') {
    const why =
      replay.outcome === 'unknown'
        ? replay.why
        : 'a run of its whole package there did not reach it; fix what stops that';
    return unverified(`fails alone ${atBase(test)} too, and ${why}`);
  }
  // A complaint that the re-runs lack would pass for one that comes and goes, though a polluter may cause it every time.
  const sizeOf = (run: Run): number => failureIn(run, test.test, test.evidence.roots).complaints.length;
  const isLonger = attemptsOf(test, { purpose: 'rerun', outcome: 'fail' }).some(
    ({ run }) => sizeOf(run) < sizeOf(origin),
  );
  const replays = samplesOf(test, 'head', usualSetting(test, true));
  if (isLonger && replays.length < test.counts.replays && findOtherTests(test, true)) {
    return awaiting(askOnce(test, 'head', usualSetting(test, true)));
  }
  const withOthers = attemptsOf(test, { side: 'base', outcome: 'fail', withOthers: true });
  return judgeSameness(test, soFar, origin, [...alone, ...withOthers]);
}

/** Where the head only says the base's messages more often, the two excerpts look alike. */
function countRepeats({ test, evidence }: TestEvidence, head: Run, base: Run): string {
  const messagesIn = (run: Run): string[] => failureIn(run, test, evidence.roots).complaints.map((one) => one.message);
  const [here, there] = [messagesIn(head), messagesIn(base)];
  const atTheBase = new Set(there);
  const onlyRepeats = here.length > there.length && here.every((message) => atTheBase.has(message));
  return onlyRepeats ? `: ${here.length} messages here, ${there.length} there` : '';
}

/** Holds if one of these failures at the base has each complaint of a run on the head. */
function judgeSameness(test: TestEvidence, soFar: Ruling, head: Run, base: Attempt[]): Ruling {
  const { sameness, baseRun, onlyByPrints } = compareWithBase(test, head, base);
  if (sameness === 'same') return { ...soFar, baseRun };
  if (sameness === 'too long') {
    return unverified(
      `fails ${atBase(test)} too, but prints too much for the two failures to be compared; make it log less`,
    );
  }
  const reason = `fails ${atBase(test)} too, but differently${baseRun ? countRepeats(test, head, baseRun) : ''}`;
  const changed: Ruling = { verdict: 'changed-failure', reason, shownRun: head, baseRun };
  const printsOfPasses = onlyByPrints && askForPrints(test);
  if (printsOfPasses) return awaiting(printsOfPasses);
  if (sameness !== 'unsteady') return changed;
  // Only more runs tell a number that is a value from one that is chance.
  const unconfirmed = SIDES.find((side) => attemptsOf(test, { side, purpose: 'confirm' }).length === 0);
  if (unconfirmed) return awaiting(askFor(test, 'confirm', unconfirmed));
  const total = test.counts.rise === null ? 0 : RUNS_TO_HOLD_STILL;
  return amend(
    changed,
    null,
    SIDES.flatMap((side) => askSamples(test, side, usualSetting(test, false), total, 'checks')),
  );
}
