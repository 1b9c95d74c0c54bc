import { seededRandom } from './fixtures.js';
import { triagePackage } from './simulator.js';

/** The share of runs that end red, among those whose first pass failed, and the mean seconds that triage adds. */
export function simulateRates({ base, head, seconds }, trials, policy = {}) {
  const random = seededRandom(Math.round(head * 1000 + base * 100 + seconds));
  let red = 0;
  let added = 0;
  for (let trial = 0; trial < trials; trial++) {
    let isFirst = true;
    const flake = ({ side }) => {
      const fails = isFirst || random() < { base, head }[side];
      isFirst = false;
      return fails ? 'fail: reset' : 'pass';
    };
    const run = triagePackage({ TestOther: () => 'pass', TestFlake: Object.assign(flake, { seconds }) }, policy);
    red += Number(run.isRed);
    added += run.seconds - seconds;
  }
  return { red: red / trials, seconds: added / trials };
}
