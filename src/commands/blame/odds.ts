import type { Tally } from '../../shared/model/report.js';
import { sum } from '../../shared/util/collections.js';

/** One commit of a line of first parents, and how often a test has failed there in the way that is sought. */
export interface Suspect extends Tally {
  /** It changes a file that can reach the package. */
  reaches: boolean;
  /** It lies between a commit that is said to pass and one that is said to fail. */
  isLikely: boolean;
  /** It may have fixed an older breakage, so no older commit is named until the test has failed here. */
  mayFix?: boolean;
  /** `absent`: it does not have the test. `untestable`: it does not build, or says nothing of the test. */
  state?: 'absent' | 'untestable' | undefined;
}

/** The case that one commit is the oldest to have the failure. For a line's last, the culprit may be older still. */
export interface Odds {
  chance: number;
  /** The failure rates to expect in that case: from the commit on, and before it. */
  after: number;
  before: number;
}

const FLAKY_RATES = [0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02];
const EARLIER_RATES = [0.5, 0.25, 0.1, 0.02];
/** Before any run: that the failure is steady, and that it also came at times before the culprit. */
const STEADY = 0.3;
const FLAKY_BEFORE = 0.06;

/** Each way in which the test may behave: its failure rate from the culprit on, and its clearly lower one before. */
const BEHAVIOURS = [1, ...FLAKY_RATES].flatMap((after) => {
  const weight = after === 1 ? STEADY : (1 - STEADY) / FLAKY_RATES.length;
  const earlier = EARLIER_RATES.filter((before) => before <= (after === 1 ? 0.5 : after / 3));
  return [
    { after, before: 0, weight },
    ...earlier.map((before) => ({ after, before, weight: (weight * FLAKY_BEFORE) / earlier.length })),
  ];
});

/** Selection can miss a file that a test reads, so no commit is ruled out without a run. */
const SHARE_OF_UNREACHING = 0.01;
/** Neither can --good or the history rule one out. */
const SHARE_OF_UNLIKELY = 0.02;

/** Weighs every commit as the culprit, by Bayes' rule. The line starts at the newest, where the test has failed. */
export function weighCommits(line: readonly Suspect[]): Odds[] {
  const all = { failed: sum(line.map(({ failed }) => failed)), runs: sum(line.map(({ runs }) => runs)) };
  const since = { failed: 0, runs: 0 };
  let fit = { logChance: 0, after: 1, before: 0 };
  const fits = line.map(({ failed, runs, state }) => {
    since.failed += failed;
    since.runs += runs;
    if (state === 'absent') fit = { ...fit, logChance: -Infinity };
    else if (runs > 0 && fit.logChance > -Infinity) {
      fit = fitOf(since, { failed: all.failed - since.failed, runs: all.runs - since.runs });
    }
    return fit;
  });
  const prior = priorOf(line);
  const best = fits.reduce((most, { logChance }) => Math.max(most, logChance), -Infinity);
  const weights = fits.map(({ logChance }, at) => (prior[at] ?? 0) * Math.exp(logChance - best));
  const total = sum(weights);
  return fits.map(({ after, before }, at) => ({ chance: (weights[at] ?? 0) / total, after, before }));
}

/** The chance of so many runs without a failure, for a test that has failed as `others` says. By Laplace's rule. */
export function chanceOfNoFailure(runs: number, others: Tally): number {
  let chance = 1;
  for (let run = 0; run < runs; run++) chance *= (others.runs - others.failed + 1 + run) / (others.runs + 2 + run);
  return chance;
}

function fitOf(since: Tally, earlier: Tally): { logChance: number; after: number; before: number } {
  const logs = BEHAVIOURS.map(({ after, before }) => logChanceOf(since, after) + logChanceOf(earlier, before));
  const best = Math.max(...logs);
  let total = 0;
  let after = 0;
  let before = 0;
  BEHAVIOURS.forEach((behaviour, at) => {
    const weight = behaviour.weight * Math.exp((logs[at] ?? 0) - best);
    total += weight;
    after += weight * behaviour.after;
    before += weight * behaviour.before;
  });
  return { logChance: best + Math.log(total), after: after / total, before: before / total };
}

function logChanceOf({ failed, runs }: Tally, rate: number): number {
  return (failed && failed * Math.log(rate)) + (runs - failed && (runs - failed) * Math.log(1 - rate));
}

/**
 * Recent commits are likelier, so much that halving the odds steps back by strides that grow fourfold. Where some
 * commits are likely, those are equally so, and halving the odds bisects them.
 */
function priorOf(line: readonly Suspect[]): number[] {
  const olderThan = (changes: number): number => 1 / Math.sqrt(changes + 1);
  const likely = line.filter(({ reaches, isLikely }) => reaches && isLikely).length;
  const weightOf = (isLikely: boolean, byAge: number): number =>
    likely === 0 ? byAge : isLikely ? 1 / likely : byAge * SHARE_OF_UNLIKELY;
  const prior: number[] = [];
  let changes = 0;
  for (const [at, { reaches, isLikely }] of line.entries()) {
    const isLast = at === line.length - 1;
    if (!reaches && !isLast) continue;
    const byAge = olderThan(changes) - olderThan(changes + 1);
    const between = line.slice(prior.length, at);
    for (const other of between) prior.push((weightOf(other.isLikely, byAge) * SHARE_OF_UNREACHING) / between.length);
    prior.push(weightOf(isLikely, isLast ? olderThan(changes) : byAge));
    changes++;
  }
  return prior;
}
