import { topLevelOf } from '../../model/test-name.js';
import { isGreenVerdict } from '../../model/verdict.js';
import { auditStep } from '../hidden-failures.js';
import type { PackageState } from '../inquiry.js';
import { difference } from '../judge-base.js';
import { atBase, type Conclusion, type Inquiry, type Judgement, type Need, type Suspect } from '../judgement.js';
import { didNotFail, isPass, isSound, observe, runsOf } from '../observe.js';
import { repeatAddedTests } from './added-tests.js';
import { type Check, withRemark } from './check.js';
import { checkOrder, replayStep } from './order.js';
import { addedAndFlaky, compareRates } from './rates.js';

/** Refines a package's ordinary verdicts under --thorough. */
export function lookCloser(inquiry: Inquiry, ordinary: Judgement[]): PackageState {
  const checks: Need[] = [];
  const wholePackage = ordinary.some(({ verdict }) => isGreenVerdict(verdict)) ? checkWholePackage(inquiry) : null;
  if (wholePackage) checks.push(wholePackage);
  const judgements = ordinary.map(({ test, origin, ...verdict }): Judgement => {
    if (test === null || origin === null) return { test, origin, ...verdict };
    const { conclusion, need, unchecked } = checkFinding(inquiry, { test, origin }, verdict);
    if (need) checks.push(need);
    const missed =
      unchecked ??
      (wholePackage && isGreenVerdict(conclusion.verdict) ? 'whether it hides a failure of TestMain' : null);
    const remark = `not checked within --thorough-budget: ${missed}`;
    return { test, origin, ...(missed && inquiry.evidence.budgetSpent ? withRemark(conclusion, remark) : conclusion) };
  });
  const added = repeatAddedTests(inquiry, judgements);
  checks.push(...added.needs);
  return { judgements: [...judgements, ...added.failures], checks };
}

function checkFinding(inquiry: Inquiry, suspect: Suspect, ordinary: Conclusion): Check {
  if (suspect.origin.step.purpose === 'isolate') return { conclusion: ordinary };
  if (ordinary.verdict === 'regression') return compareRates(inquiry, suspect.test, ordinary);
  if (ordinary.verdict === 'inherited') return checkInherited(inquiry, suspect, ordinary);
  if (ordinary.verdict !== 'flaky') return { conclusion: ordinary };
  const order = checkOrder(inquiry, suspect, ordinary);
  if (!inquiry.subject.addedTests.includes(topLevelOf(suspect.test))) {
    return order ?? compareRates(inquiry, suspect.test, ordinary);
  }
  // An added test is red either way; the replays only tell which way.
  return order?.conclusion.verdict === 'order-dependent' ? order : { ...order, conclusion: addedAndFlaky(inquiry) };
}

/** A test may fail alone at the base only because it needs the tests before it. */
function checkInherited(inquiry: Inquiry, { test, origin }: Suspect, ordinary: Conclusion): Check {
  const { runs } = inquiry.subject;
  const [whole] = runsOf(runs, 'base', 'replay');
  if (!whole) {
    return { conclusion: ordinary, need: replayStep(inquiry, 'base'), unchecked: 'its whole package at the base' };
  }
  if (didNotFail(whole, test)) {
    const reason = `passes with its whole package ${atBase(inquiry)}, though it fails alone there`;
    return compareRates(inquiry, test, { verdict: 'regression', reason });
  }
  if (observe(whole, test) !== 'fail') {
    return {
      conclusion: {
        verdict: 'unverified',
        reason: `fails alone ${atBase(inquiry)}, but its whole package there did not reach it`,
      },
    };
  }
  const differs = difference(inquiry, test, origin, whole, runsOf(runs, 'head', 'rerun', test));
  return { conclusion: differs ?? { ...ordinary, reason: `${ordinary.reason}, alone and with its whole package` } };
}

/** A leak check in TestMain speaks only when every test passes, so the package has to pass as a whole once. */
function checkWholePackage(inquiry: Inquiry): Need | null {
  const { runs } = inquiry.subject;
  const replays = runsOf(runs, 'head', 'replay');
  if (replays.some((run) => isSound(run) && run.result.outcome === 'pass')) return null;
  const allFailedAgain = runs
    .filter((run) => !isPass(run) && run.step.side === 'head')
    .every((run) => run.step.purpose === 'isolate' || run.result.outcome === 'fail');
  return replays.length > 0 || allFailedAgain ? auditStep(inquiry) : replayStep(inquiry, 'head');
}
