import type { Budget, Evidence, PackageEvidence, Policy, Step } from '../shared/model/evidence.js';
import { memoised, unique } from '../shared/util/collections.js';
import { judgePackages } from './judge-run.js';
import type { Judgement, Need } from './judgement.js';
import { MEANINGS } from './purposes.js';

export interface Assignment {
  subject: PackageEvidence;
  step: Step;
  /** The time limit that it counts against. */
  budget: Budget | null;
  /** It is the package's next step, but may not start before the first pass has ended. */
  waits: boolean;
}

/** Keeps the -run pattern of one step within what a command line holds on every system. */
const MOST_CHARACTERS_OF_NAMES = 8000;

const needsOf = memoised((judgements: Judgement[]) => judgements.flatMap(({ need }) => need ?? []));

/** The next step of each package that wants one; none when the run is decided. */
export function nextSteps(evidence: Evidence, policy: Policy): Assignment[] {
  const { firstPassEnded, spentBudgets } = evidence;
  const packages = judgePackages(evidence, policy).map(({ subject, judgements, checks }) => ({
    subject,
    needs: needsOf(judgements),
    checks: checks.filter((check) => !spentBudgets.includes(budgetOf(check))),
  }));
  // The budget of --thorough is for what it adds, and goes first to the checks that can change a verdict.
  const mayCheck = firstPassEnded && packages.every(({ needs }) => needs.length === 0);
  const mayShrink = packages.every(({ checks }) => checks.every(({ purpose }) => purpose === 'shrink'));
  const isDue = (check: Need): boolean =>
    budgetOf(check) === 'base' || (mayCheck && (mayShrink || check.purpose !== 'shrink'));
  return packages.flatMap(({ subject, needs, checks }) => {
    const wanted = needs.length > 0 ? needs : inTurn(checks.filter(isDue), subject);
    const next = firstOf(wanted);
    if (!next) return [];
    const budget = needs.length > 0 ? null : budgetOf(next.need);
    // A failure at the base that is only one of load would excuse the head's.
    return { subject, step: next.step, budget, waits: (next.waits || next.step.side === 'base') && !firstPassEnded };
  });
}

function budgetOf({ purpose }: Need): Budget {
  return MEANINGS[purpose].budget ?? 'thorough';
}

/** Tests take turns, so that one cannot use up the budget. */
function inTurn(checks: Need[], { runs }: PackageEvidence): Need[] {
  if (checks.length < 2) return checks;
  const turns = new Map<string | undefined, number>();
  for (const { step } of runs) turns.set(step.tests?.join(), (turns.get(step.tests?.join()) ?? 0) + 1);
  return checks.toSorted((a, b) => (turns.get(a.tests?.join()) ?? 0) - (turns.get(b.tests?.join()) ?? 0));
}

/** The most urgent need, joined by those that can share its process. */
const firstOf = memoised((needs: Need[]): { need: Need; step: Step; waits: boolean } | null => {
  const [need] = needs.toSorted((a, b) => MEANINGS[a.purpose].rank - MEANINGS[b.purpose].rank);
  if (!need) return null;
  const { purpose, side, skip, plain, seed } = need;
  const isAlone = need.solo || need.tests === null;
  const joined = isAlone
    ? [need]
    : needs.filter(
        (other) => !other.solo && other.purpose === purpose && other.side === side && other.seed?.value === seed?.value,
      );
  let room = MOST_CHARACTERS_OF_NAMES;
  const tests = isAlone
    ? need.tests
    : unique(joined.flatMap((other) => other.tests ?? [])).filter((name, at) => (room -= name.length) > 0 || at === 0);
  const hasSpecs = joined.some((other) => other.hasSpecs);
  const step = { purpose, side, tests, skip, plain, ...(seed && { seed }), ...(hasSpecs && { hasSpecs }) };
  const delay = joined.reduce((longest, other) => Math.max(longest, other.delay ?? 0), 0);
  return { need, step: delay > 0 ? { ...step, delay } : step, waits: joined.some(({ waits }) => waits) };
});
