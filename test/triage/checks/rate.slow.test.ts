import fs from 'node:fs';
import { expect, test } from 'vitest';
import { simulateRates } from '../../support/rates.js';

const TRIALS = 300;
const SAME = [0.01, 0.1, 0.3, 0.5, 0.9];

test.each([
  ...SAME.map((rate) => [0.01, rate, rate, 0, 0.02]),
  [0.01, 0, 0.1, 0.8, 1],
  [0.01, 0, 0.3, 0.98, 1],
  [0.01, 0.05, 0.5, 0.95, 1],
  ...SAME.map((rate) => [5, rate, rate, 0, 0.05]),
  [5, 0, 0.5, 0.75, 1],
])(
  'a test of %f s that fails at %f at the base and %f here is red in %f to %f of runs',
  (seconds, base, head, least, most) => {
    const checked = simulateRates({ base, head, seconds }, TRIALS);
    const quick = simulateRates({ base, head, seconds }, TRIALS, { effort: 'quick' });
    expect.soft(checked.red).toBeGreaterThanOrEqual(least);
    expect.soft(checked.red).toBeLessThanOrEqual(most);
    const percent = (share, digits) => `${(100 * share).toFixed(digits)}%`;
    const row = `| ${seconds < 1 ? '10 ms' : '5 s'} | ${percent(base, 0)} | ${percent(head, 0)} |`;
    const documented = fs
      .readFileSync('docs/flakes.md', 'utf8')
      .split('\n')
      .find((line) => line.startsWith(row));
    expect(documented).toBe(
      `${row} ${percent(checked.red, 1)} | ${percent(quick.red, 1)} | ${checked.seconds.toFixed(1)} s |`,
    );
  },
);
