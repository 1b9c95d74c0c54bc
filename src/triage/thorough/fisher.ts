import type { Tally } from '../../model/report.js';

/** Fisher's exact test, one-sided: the chance of this many failures on the head, or more, if both sides fail alike. */
export function chanceIfAlike(head: Tally, base: Tally): number {
  const failed = head.failed + base.failed;
  let ways = 0;
  for (let onHead = head.failed; onHead <= Math.min(failed, head.runs); onHead++) {
    ways += choose(head.runs, onHead) * choose(base.runs, failed - onHead);
  }
  return ways / choose(head.runs + base.runs, failed);
}

function choose(total: number, chosen: number): number {
  let ways = 1;
  for (let step = 1; step <= chosen; step++) ways = (ways * (total - chosen + step)) / step;
  return chosen > total ? 0 : ways;
}
