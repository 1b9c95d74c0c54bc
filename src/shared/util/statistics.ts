import type { Tally } from '../model/report.js';

const Z_95 = 1.959964;

/** Wilson's 95% interval for a failure rate. */
export function rateInterval({ failed, runs }: Tally): [low: number, high: number] {
  const square = Z_95 ** 2;
  const middle = failed + square / 2;
  const spread = Z_95 * Math.sqrt((failed * (runs - failed)) / runs + square / 4);
  return [
    failed === 0 ? 0 : (middle - spread) / (runs + square),
    failed === runs ? 1 : (middle + spread) / (runs + square),
  ];
}

/** A test that failed this often would have shown it in so many runs, 95 times in 100. */
export function rateRuledOutBy(passes: number): number {
  return 1 - 0.05 ** (1 / passes);
}

/** The runs that show a failure of this rate 95 times in 100. */
export function runsToSee(rate: number): number {
  return Math.max(Math.ceil(Math.log(0.05) / Math.log(1 - rate)), 1);
}

/** Fisher's exact test, two-sided by doubling. It holds for one look at a number of runs that was fixed beforehand. */
export function chanceIfAlike(one: Tally, other: Tally): number {
  const [worse, better] = one.failed * other.runs >= other.failed * one.runs ? [one, other] : [other, one];
  const failed = worse.failed + better.failed;
  // In logarithms, since the ways to choose among a few thousand runs overflow.
  let logChance =
    logChoose(worse.runs, worse.failed) +
    logChoose(better.runs, better.failed) -
    logChoose(worse.runs + better.runs, failed);
  let chance = 0;
  for (let own = worse.failed; own <= Math.min(failed, worse.runs); own++) {
    chance += Math.exp(logChance);
    logChance += Math.log(((worse.runs - own) * (failed - own)) / ((own + 1) * (better.runs - failed + own + 1)));
  }
  return Math.min(2 * chance, 1);
}

function logChoose(total: number, chosen: number): number {
  let ways = 0;
  for (let step = 1; step <= chosen; step++) ways += Math.log((total - chosen + step) / step);
  return ways;
}

/** For how long at least one of these ran, up to a time in milliseconds since the epoch. */
export function busySeconds(
  spans: readonly { startedAt: number; elapsed: number }[],
  until: number = Infinity,
): number {
  let busy = 0;
  let reached = -Infinity;
  for (const { startedAt, elapsed } of spans.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const end = Math.min(startedAt + elapsed * 1000, until);
    busy += Math.max(0, end - Math.max(startedAt, reached));
    reached = Math.max(reached, end);
  }
  return busy / 1000;
}
