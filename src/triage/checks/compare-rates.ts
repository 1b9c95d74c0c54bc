import type { Tally } from '../../shared/model/report.js';
import { groupBy } from '../../shared/util/collections.js';
import { chanceIfAlike } from '../../shared/util/statistics.js';
import { type Attempt, attemptsOf, hasFailed, type Setting, type TestEvidence } from '../attempts.js';
import { failureIn } from '../complaints.js';
import { traitsIn } from '../failure/compare.js';
import { atBase, type Need } from '../judgement.js';
import { compareWithBase } from '../same-failure.js';
import {
  askSamples,
  failedHere,
  failedItself,
  hasResult,
  passesAsWhole,
  samplesOf,
  secondsPerSample,
  tally,
} from './samples.js';
import { compareSamples, passesToRuleOut } from './sequential.js';

/** How the two sides' samples compare, if no more are taken. */
export interface Rates {
  /** What counts against the change, as in "fails more often here". Null is green. */
  blame: string | null;
  /** A sample at the base that shows that it has no rate. */
  noResult: Attempt | undefined;
  /** "failed 9 of 20 runs here, 0 of 20 at base 3f2a91c". */
  evidence: string;
  needs: Need[];
}

/** One way to count the failures, and what it shows. */
interface Measured {
  here: Tally;
  there: Tally;
  answer: ReturnType<typeof compareSamples>;
  isWorse: boolean;
}

/** So many failures here and none at the base decide: if the time ends, or the test has never passed here. */
const FEWEST_FAILURES = 3;
/** The same at any other time. With a clean record six do; were the record false, that has one chance in 64. */
const CLEAR_FAILURES = 8;
const CLEAR_FAILURES_WITH_CLEAN_RECORD = 6;
/** If the time ends, a test that has never passed here must have failed this share of its runs at the base. */
const NEARLY_ALWAYS = 0.8;
const RUNS_OF_CLEAN_RECORD = 30;
/** A slow test is cleared of a larger rise, since a small one would always take the whole budget. */
const RISE_PER_SECOND = 0.3;
const LARGEST_RISE = 0.3;
/** A side that so often skips the test, or does not reach it, has no rate. */
const MOST_WITHOUT_RESULT = 10;
/** Fisher's test, two-sided, for the one look when the time ends. */
const UNLIKELY = 0.05;

const MORE_OFTEN = 'fails more often here';
const OTHERWISE = 'fails in a way that the base never does';

/**
 * Samples the two sides in turn, the base first. The head's earlier samples are not paired: they may have run under
 * the load of the first pass, or during an outage that is over. With `mustBeOld`, for a test that no
 * pass has cleared, the base also has to fail in the same way.
 */
export function compareRates(test: TestEvidence, setting: Setting, mustBeOld: boolean): Rates {
  const all = { head: samplesOf(test, 'head', setting), base: samplesOf(test, 'base', setting) };
  const earlier = new Set(test.attempts.slice(0, all.base[0] && test.attempts.indexOf(all.base[0])));
  const head = all.head.filter((attempt) => hasResult(attempt) && !earlier.has(attempt));
  const base = all.base.filter(hasResult);
  const neverPassed = !passesAsWhole(test, setting);
  const question = {
    rise: Math.min(Math.max(leastRise(test), RISE_PER_SECOND * secondsPerSample(test, setting)), LARGEST_RISE),
    enough: neverPassed ? FEWEST_FAILURES : hasCleanRecord(test) ? CLEAR_FAILURES_WITH_CLEAN_RECORD : CLEAR_FAILURES,
  };
  const measure = (counts: (attempt: Attempt) => boolean, isWorseSoFar: typeof failsOnlyHere): Measured => {
    const here = tally(all.head, counts);
    const there = tally(all.base, counts);
    const isAsked = here.failed > 0 || (counts === hasFailed && neverPassed);
    const answer = isAsked ? compareSamples(head.map(counts), base.map(counts), question) : 'alike';
    return { here, there, answer, isWorse: answer === 'worse' || (answer === 'open' && isWorseSoFar(here, there)) };
  };
  const failsMoreOften = (here: Tally, there: Tally): boolean =>
    failsOnlyHere(here, there) ||
    isHigher(here, there, UNLIKELY) ||
    (neverPassed && here.failed > 0 && there.failed < NEARLY_ALWAYS * there.runs);
  // A flaky sibling must not mask the test's own rise, nor the test's passing a failure that moves among its siblings.
  const own = measure(failedItself, failsMoreOften);
  const whole = measure(hasFailed, failsMoreOften);
  const newCause = findNewCause(test, all.head);
  const cause = measure(
    (attempt) => newCause.has(attempt),
    (here, there) => failsOnlyHere(here, there) && here.failed === whole.here.failed,
  );
  const answers = [own.answer, whole.answer, cause.answer];
  const isWorse = own.isWorse || whole.isWorse || cause.isWorse;
  const { here, there } = whole.isWorse && !own.isWorse ? whole : own;
  const isUnmatched = !isWorse && mustBeOld && !failsLikeBase(test, setting);
  const isOtherwise = isUnmatched || (cause.isWorse && there.failed > 0);
  const hasNoRate = base.length === 0 || isStuck(all.base);
  const noResult = all.base.find((attempt) => !hasResult(attempt) && (hasNoRate || attempt.run.untrusted));
  // An unlucky old flake may now pass on both sides for a while, so the base gets time to show the failure.
  const isUndecided = answers.includes('open') || (isUnmatched && base.length < passesToRuleOut(question.rise));
  const isOpen = isUndecided && !answers.includes('worse') && !noResult && !isStuck(all.head);
  const side = base.length <= head.length ? 'base' : 'head';
  // Each round doubles the pairs, so that the policy is asked a few times and not once for each.
  const more = side === 'base' ? Math.max(base.length, FEWEST_FAILURES) : base.length - head.length;
  return {
    blame: isOtherwise ? OTHERWISE : isWorse ? MORE_OFTEN : null,
    noResult,
    evidence: `${failedHere(here)}, ${there.failed} of ${there.runs} ${atBase(test)}`,
    needs: isOpen ? askSamples(test, side, setting, all[side].length + more, 'thorough') : [],
  };
}

export function isStuck(samples: Attempt[]): boolean {
  return samples.length - tally(samples).runs >= MOST_WITHOUT_RESULT;
}

function failsOnlyHere(here: Tally, there: Tally): boolean {
  return there.failed === 0 && Math.min(here.failed, there.runs) >= FEWEST_FAILURES;
}

export function isHigher(one: Tally, other: Tally, unlikely: number): boolean {
  return one.failed * other.runs > other.failed * one.runs && chanceIfAlike(one, other) <= unlikely;
}

/** For a green whose samples are still wanted. It is seen only if they were never taken. */
export function unlessSettled(needs: Need[]): string {
  return needs.length > 0 ? ', and time ended before a rise was ruled out' : '';
}

/**
 * The samples with the commonest trait that no failure at the base has: a site, or a word at a site. A word has to
 * be in the first failure or in half of them, and a number in all, or one that is random would soon pass for a cause.
 */
function findNewCause(test: TestEvidence, head: Attempt[]): Set<Attempt> {
  const traitsOf = ({ run, outcome, alsoFailed }: Attempt): Set<string> => {
    const own = outcome === 'fail' ? [{ ...test, origin: run }] : [];
    const failures = [...own, ...alsoFailed].map(({ origin, test: name }) =>
      failureIn(origin, name, test.evidence.roots),
    );
    return new Set(failures.flatMap((failure) => [...traitsIn(failure)]));
  };
  const old = new Set(attemptsOf(test, { side: 'base' }).flatMap((attempt) => [...traitsOf(attempt)]));
  const first = traitsIn(failureIn(test.origin, test.test, test.evidence.roots));
  const failures = head.filter(hasFailed);
  const leastFor = (trait: string): number => {
    const word = trait.slice(trait.lastIndexOf('\0') + 1);
    return /\d/.test(word) ? failures.length : word === '' || first.has(trait) ? 1 : failures.length / 2;
  };
  const holders = groupBy(
    failures.flatMap((attempt) => [...traitsOf(attempt)].map((trait) => ({ trait, attempt }))),
    ({ trait }) => trait,
  );
  const [commonest = []] = [...holders]
    .flatMap(([trait, group]) => (old.has(trait) || group.length < leastFor(trait) ? [] : [group]))
    .sort((a, b) => b.length - a.length);
  return new Set(commonest.map(({ attempt }) => attempt));
}

/** The base has failed in the way that the head does. */
function failsLikeBase(test: TestEvidence, setting: Setting): boolean {
  const latest = attemptsOf(test, { side: 'head', outcome: 'fail', ...setting }).at(-1)?.run;
  const atTheBase = attemptsOf(test, { side: 'base', outcome: 'fail', ...setting });
  return [test.origin, latest].some((run) => run && compareWithBase(test, run, atTheBase).sameness === 'same');
}

/** The history only ever makes a test look closer, so it cannot turn a red green. */
function hasCleanRecord({ subject, test }: TestEvidence): boolean {
  return (subject.cleanRuns?.[test] ?? 0) >= RUNS_OF_CLEAN_RECORD;
}

export function leastRise(test: TestEvidence): number {
  const rise = test.counts.rise ?? LARGEST_RISE;
  return hasCleanRecord(test) ? rise / 2 : rise;
}
