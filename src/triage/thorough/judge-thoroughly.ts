import { topLevelOf } from '../../shared/util/test-name.js';
import { isGreenVerdict } from '../../shared/model/verdict.js';
import { judgeWholePackageAtBase } from '../base-order.js';
import { wholePackageCheck } from '../package-failures.js';
import { difference } from '../judge-base.js';
import {
  type Conclusion,
  type PackageTriage,
  type Judgement,
  type Need,
  type PackageState,
  type FailedTest,
} from '../judgement.js';
import { isFirstRun, ranNormally, runsOf } from '../observe.js';
import { narrowedTo } from '../specs.js';
import { repeatAddedTests } from './added-tests.js';
import { type Check, withRemark } from './check.js';
import { checkOrder, replayStep } from './order.js';
import { addedAndFlaky, compareRates } from './rates.js';

/** Refines a package's ordinary verdicts under --thorough. */
export function judgeThoroughly(triage: PackageTriage, ordinary: Judgement[]): PackageState {
  const checks: Need[] = [];
  const checked = ordinary.map(
    ({ test, origin, spec, ...conclusion }): Check & Pick<Judgement, 'test' | 'origin' | 'spec'> => ({
      ...(test === null || origin === null
        ? { conclusion }
        : checkFinding(...narrowedTo(triage, { test, origin, spec }), conclusion)),
      ...{ test, origin, spec },
    }),
  );
  // Samples can clear what looked like a regression, and that failure may have hidden another too.
  const isAnyGreen = [...ordinary, ...checked.map(({ conclusion }) => conclusion)].some(({ verdict }) =>
    isGreenVerdict(verdict),
  );
  const wholePackage = isAnyGreen ? checkWholePackage(triage) : null;
  if (wholePackage) checks.push(wholePackage);
  const judgements = checked.map(({ test, origin, spec, conclusion, need, unchecked }): Judgement => {
    if (test === null || origin === null) return { test, origin, ...conclusion };
    if (need) checks.push(need);
    const missed =
      unchecked ??
      (wholePackage && isGreenVerdict(conclusion.verdict) ? 'whether it hides a failure of TestMain' : null);
    const remark = `not checked within --thorough-budget: ${missed}`;
    return {
      test,
      origin,
      spec,
      ...(missed && triage.evidence.spentBudgets.includes('thorough') ? withRemark(conclusion, remark) : conclusion),
    };
  });
  const added = repeatAddedTests(triage, judgements);
  checks.push(...added.needs);
  return { judgements: [...judgements, ...added.failures], checks };
}

function checkFinding(triage: PackageTriage, failedTest: FailedTest, ordinary: Conclusion): Check {
  if (failedTest.origin.step.purpose === 'isolate') return { conclusion: ordinary };
  if (ordinary.verdict === 'regression') return checkRegression(triage, failedTest, ordinary);
  if (ordinary.verdict === 'inherited') return checkInherited(triage, failedTest, ordinary);
  if (ordinary.verdict !== 'flaky') return { conclusion: ordinary };
  const order = checkOrder(triage, failedTest, ordinary);
  if (!triage.subject.change?.added.includes(topLevelOf(failedTest.test))) {
    return order ?? compareRates(triage, failedTest.test, ordinary);
  }
  // An added test is red either way; the replays only tell which way.
  return order?.conclusion.verdict === 'order-dependent' ? order : { ...order, conclusion: addedAndFlaky(triage) };
}

/** Re-runs share a process and samples do not, so a test that passes those may only have lost its polluter. */
function checkRegression(triage: PackageTriage, failedTest: FailedTest, regression: Conclusion): Check {
  const rates = compareRates(triage, failedTest.test, regression);
  return (isGreenVerdict(rates.conclusion.verdict) && checkOrder(triage, failedTest, regression)) || rates;
}

/** Every old failure gets its whole package at the base, where it has to fail in the same way. */
function checkInherited(triage: PackageTriage, failedTest: FailedTest, ordinary: Conclusion): Check {
  const [{ test, origin }, { runs }] = [failedTest, triage.subject];
  const [whole] = runsOf(runs, 'base', 'replay');
  if (!whole) {
    return { conclusion: ordinary, need: replayStep(triage, 'base'), unchecked: 'its whole package at the base' };
  }
  const unlike = judgeWholePackageAtBase(triage, test);
  if (unlike?.verdict === 'regression') return checkRegression(triage, failedTest, unlike);
  if (unlike) return { conclusion: unlike };
  const differs = difference(triage, test, origin, whole, runsOf(runs, 'head', 'rerun', test));
  return { conclusion: differs ?? { ...ordinary, reason: `${ordinary.reason}, alone and with its whole package` } };
}

/** A leak check in TestMain speaks only when every test passes, so the package has to pass as a whole once. */
function checkWholePackage(triage: PackageTriage): Need | null {
  const { runs } = triage.subject;
  const replays = runsOf(runs, 'head', 'replay');
  if (replays.some((run) => ranNormally(run) && run.result.outcome === 'pass')) return null;
  const allFailedAgain = runs
    .filter((run) => !isFirstRun(run) && run.step.side === 'head')
    .every((run) => run.step.purpose === 'isolate' || run.result.outcome === 'fail');
  return replays.length > 0 || allFailedAgain ? wholePackageCheck(triage) : replayStep(triage, 'head');
}
