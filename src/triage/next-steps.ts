import type { Budget, Evidence, PackageEvidence, Policy, Step } from '../shared/model/evidence.js';
import { lazy, memoised, sum, unique } from '../shared/util/collections.js';
import { busySeconds } from '../shared/util/statistics.js';
import type { PackageState } from './judge-package.js';
import { judgePackages } from './judge-run.js';
import type { Need } from './judgement.js';
import { MEANINGS } from './steps.js';
import { limitsFor } from './time-limits.js';

export interface Assignment {
  subject: PackageEvidence;
  step: Step;
  /** It is the package's next step, but may not start before the first pass has ended. */
  waits: boolean;
  /** For a step that the verdict can do without: the budget that stops it, and what is left of that. */
  limit?: { budget: Budget; seconds: number };
  progress?: string;
}

/** What the checks may add to any run, in seconds, and as a share of a longer first pass. */
const LEAST_CHECK_SECONDS = 10;
const SHARE_OF_FIRST_PASS = 1 / 4;
/** Two runs of a test of five seconds take a little over ten. */
const LEEWAY = 1.1;
/** One step takes about so long, so that the sides and the packages take turns. */
const SECONDS_PER_STEP = 2;
/** A test that takes longer than this, and than twice the quickest, would use up the others' time if it joined them. */
const QUICK_SECONDS = 0.1;
/** Keeps the -run pattern of one step within what a command line holds on every system. */
const MOST_CHARACTERS_OF_NAMES = 8000;

/** The next step of each package that wants one, the most urgent first; none when the run is decided. */
export function nextSteps(evidence: Evidence, policy: Policy): Assignment[] {
  const left = lazy(() => secondsLeft(evidence, policy));
  const roomFor = ({ budget }: Need): number => (budget ? left()[budget] : Infinity);
  return judgePackages(evidence, policy)
    .flatMap((judged) => {
      const needs = needsInOrder(judged);
      const need = needs.find((one) => roomFor(one) > secondsOf([one]));
      return need ? { subject: judged.subject, need, joined: join(need, needs, roomFor(need)) } : [];
    })
    .sort((a, b) => rankOf(a.need) - rankOf(b.need) || a.subject.runs.length - b.subject.runs.length)
    .map(({ subject, need, joined }) => {
      // The short budget only says whether to start, so that a sample that hangs is seen as one.
      const budget = need.budget === 'base' ? 'base' : 'thorough';
      const step = stepOf(need, joined, roomFor(need));
      const limits = limitsFor(step, subject, policy);
      return {
        subject,
        step: limits ? { ...step, limits } : step,
        // A failure at the base that is only one of load would excuse the head's.
        waits: !evidence.firstPassEnded && (need.side === 'base' || joined.some(({ waits }) => waits)),
        ...(need.budget && { limit: { budget, seconds: left()[budget] } }),
        ...(need.progress !== undefined && { progress: need.progress }),
      };
    });
}

const needsInOrder = memoised(({ judgements, needs }: PackageState) =>
  [...judgements.flatMap((judgement) => judgement.needs ?? []), ...needs].sort(
    (a, b) => rankOf(a) - rankOf(b) || secondsOf([a]) - secondsOf([b]),
  ),
);

/**
 * What a verdict cannot do without goes first, and naming polluters, which changes none, goes last. Replays come before
 * other samples, since they are samples of every test that they run.
 */
function rankOf({ purpose, budget }: Need): number {
  if (!budget) return purpose === 'rest' ? 0 : purpose === 'rerun' ? 1 : MEANINGS[purpose].isCounted ? 3 : 2;
  if (purpose === 'shrink') return 7;
  return budget === 'thorough' ? 6 : purpose === 'replay' ? 4 : 5;
}

/** The needs that can share the processes of the first. */
function join(first: Need, needs: Need[], seconds: number): Need[] {
  if (first.solo || (first.tests === null && first.purpose !== 'replay')) return [first];
  const keyOf = ({ purpose, side, plain, seed, skip, suiteFlags, after, budget }: Need): string =>
    JSON.stringify([purpose, side, plain, seed?.value, skip, suiteFlags, after, budget]);
  const key = keyOf(first);
  const slowest = Math.max(2 * (first.seconds?.own ?? 0), QUICK_SECONDS);
  const names = new Set(first.tests);
  let characters = MEANINGS[first.purpose].mayRunMore ? Infinity : MOST_CHARACTERS_OF_NAMES;
  let spare = seconds - secondsOf([first]);
  return needs.filter((other) => {
    if (other === first) return true;
    if (other.solo || other.purpose !== first.purpose || keyOf(other) !== key) return false;
    if (other.tests === null) return other.purpose === 'replay' && secondsOf([other]) < seconds;
    const added = other.tests.filter((name) => !names.has(name));
    const own = added.length > 0 ? (other.seconds?.own ?? 0) : 0;
    if (own > Math.min(slowest, spare) || (added.length > 0 && characters <= 0)) return false;
    for (const name of added) names.add(name);
    characters -= added.join().length;
    spare -= own;
    return true;
  });
}

function stepOf(first: Need, joined: Need[], seconds: number): Step {
  const { purpose, side, skip, plain, seed, suiteFlags, after, budget } = first;
  const tests = joined.some((need) => need.tests === null) ? null : unique(joined.flatMap((need) => need.tests ?? []));
  const affordable = Math.floor(Math.min(SECONDS_PER_STEP, seconds) / secondsOf(joined));
  const times = joined.reduce((fewest, need) => Math.min(fewest, need.times ?? 1), affordable);
  const delay = joined.reduce((longest, need) => Math.max(longest, need.delay ?? 0), 0);
  return {
    purpose,
    side,
    tests,
    skip,
    plain,
    ...(times > 1 && { times }),
    ...(delay > 0 && { delay }),
    ...(seed && { seed }),
    ...(joined.some(({ hasSpecs }) => hasSpecs) && { hasSpecs: true }),
    ...(suiteFlags && { suiteFlags }),
    ...(after && { after }),
    ...(budget && { budget }),
  };
}

/** What one process that serves these needs should take. */
function secondsOf(needs: Need[]): number {
  const byFunction = new Map(needs.map(({ tests, seconds }) => [tests?.[0], seconds?.own ?? 0]));
  return needs.reduce((most, { seconds }) => Math.max(most, seconds?.shared ?? 0), 0) + sum([...byFunction.values()]);
}

/** A budget counts the time during which any of its steps ran. --thorough-budget covers the checks too. */
function secondsLeft(evidence: Evidence, policy: Policy): Record<Budget, number> {
  const runs = evidence.packages.flatMap((subject) => subject.runs.filter(({ step }) => step.budget));
  const leftOf = (seconds: number, ...budgets: Budget[]): number =>
    evidence.spentBudgets.some((spent) => spent === budgets[0])
      ? 0
      : seconds - busySeconds(runs.filter(({ step }) => budgets.some((budget) => budget === step.budget)));
  const thorough = leftOf(policy.thoroughBudget, 'thorough', 'checks');
  const checks = Math.max(LEAST_CHECK_SECONDS, SHARE_OF_FIRST_PASS * (evidence.firstPassSeconds ?? 0)) * LEEWAY;
  return {
    checks: policy.effort === 'thorough' ? thorough : Math.min(leftOf(checks, 'checks'), thorough),
    thorough,
    base: leftOf(policy.baseBudget, 'base'),
  };
}
