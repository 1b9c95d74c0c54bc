import type { Tally } from '../../shared/model/report.js';
import { groupBy } from '../../shared/util/collections.js';
import { chanceIfAlike } from '../../shared/util/statistics.js';
import { count } from '../../shared/util/text.js';
import { type Attempt, attemptsOf, hasFailed, type Setting, type TestEvidence } from '../attempts.js';
import { failureIn } from '../complaints.js';
import { traitsIn } from '../failure/compare.js';
import { atBase, type Need } from '../judgement.js';
import { compareWithBase } from '../same-failure.js';
import { askSamples, hasResult, passesAsWhole, samplesOf, secondsPerSample, tally } from './samples.js';
import { compareSamples } from './sequential.js';

/** How the two sides' samples compare, if no more are taken. */
export interface Rates {
  /** What counts against the change, as in "fails more often here". */
  rise: string | null;
  /** A sample at the base that shows that it has no rate. */
  noResult: Attempt | undefined;
  /** "failed 9 of 20 runs here, 0 of 20 at base 3f2a91c". */
  evidence: string;
  needs: Need[];
}

/** So many failures here and none at the base decide, if the time ends or the head has never passed. */
const FEW = 3;
/** With the default bets. With a clean record six do; were the record false, that has one chance in 64. */
const ENOUGH = 8;
const ENOUGH_WITH_CLEAN_RECORD = 6;
const RUNS_OF_CLEAN_RECORD = 30;
/** A slow test is cleared of a larger rise, since a small one would always take the whole budget. */
const RISE_PER_SECOND = 0.3;
const LARGEST_RISE = 0.3;
/** A side that so often skips the test, or does not reach it, has no rate. */
export const MOST_WITHOUT_RESULT = 10;
/** Fisher's test, two-sided, for the one look when the time ends. */
const UNLIKELY = 0.05;

const MORE_OFTEN = 'fails more often here';
const OTHERWISE = 'fails in a way that the base never does';

/**
 * Samples the two sides in turn, the base first. The head's earlier samples are not paired: they may have run under
 * the load of the first pass, or during an outage that is over.
 */
export function compareRates(test: TestEvidence, setting: Setting): Rates {
  const all = { head: samplesOf(test, 'head', setting), base: samplesOf(test, 'base', setting) };
  const earlier = new Set(test.attempts.slice(0, all.base[0] && test.attempts.indexOf(all.base[0])));
  const head = all.head.filter((attempt) => hasResult(attempt) && !earlier.has(attempt));
  const base = all.base.filter(hasResult);
  const newCause = findNewCause(test, all.head);
  const question = {
    rise: Math.min(Math.max(leastRise(test), RISE_PER_SECOND * secondsPerSample(test, setting)), LARGEST_RISE),
    enough: !passesAsWhole(test, setting) ? FEW : hasCleanRecord(test) ? ENOUGH_WITH_CLEAN_RECORD : ENOUGH,
  };
  const compareBy = (counts: (attempt: Attempt) => boolean): ReturnType<typeof compareSamples> =>
    compareSamples(head.map(counts), base.map(counts), question);
  const byRate = compareBy(hasFailed);
  const byCause = newCause.size > 0 ? compareBy((attempt) => newCause.has(attempt)) : 'alike';
  const isOpen = [byRate, byCause].includes('open') && ![byRate, byCause].includes('worse');
  const here = tally(all.head);
  const there = tally(all.base);
  const failsMore = byRate === 'worse' || (isOpen && isHigher(here, there, UNLIKELY));
  const failsOnlyHere =
    byCause === 'worse' || (isOpen && newCause.size === here.failed && Math.min(here.failed, there.runs) >= FEW);
  const noResult = all.base.find(({ outcome }, at) => outcome === 'unknown' || (at === 0 && base.length === 0));
  const isStuck = [all.head, all.base].some((side) => side.length - tally(side).runs >= MOST_WITHOUT_RESULT);
  const side = base.length <= head.length ? 'base' : 'head';
  // Each round doubles the pairs, so that the policy is asked a few times and not once for each.
  const more = side === 'base' ? Math.max(base.length, FEW) : base.length - head.length;
  return {
    rise: failsOnlyHere && there.failed > 0 ? OTHERWISE : failsMore || failsOnlyHere ? MORE_OFTEN : null,
    noResult,
    evidence: `${failedHere(here)}, ${there.failed} of ${there.runs} ${atBase(test)}`,
    needs: isOpen && !noResult && !isStuck ? askSamples(test, side, setting, all[side].length + more, 'thorough') : [],
  };
}

export function isHigher(one: Tally, other: Tally, unlikely: number): boolean {
  return one.failed * other.runs > other.failed * one.runs && chanceIfAlike(one, other) <= unlikely;
}

/** For a green whose samples are still wanted. It is seen only if they were never taken. */
export function unlessSettled(needs: Need[]): string {
  return needs.length > 0 ? ', and time ended before a rise was ruled out' : '';
}

export function failedHere({ failed, runs }: Tally): string {
  return `failed ${failed} of ${count(runs, 'run')} here`;
}

/**
 * The samples with the commonest trait that no failure at the base has: a site, or a word at a site. A word has to
 * be in half of the head's failures and a number in all, or one that is random would soon pass for a cause.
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
  const failures = head.filter(hasFailed);
  const leastFor = (trait: string): number => {
    const word = trait.slice(trait.lastIndexOf('\0') + 1);
    return word === '' ? 1 : /\d/.test(word) ? failures.length : failures.length / 2;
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
export function failsLikeBase(test: TestEvidence, setting: Setting): boolean {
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
