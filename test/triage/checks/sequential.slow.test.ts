import { expect, test } from 'vitest';
import { compareSamples } from '../../../src/triage/checks/sequential.js';
import { seededRandom } from '../../support/fixtures.js';
import { range } from '../../support/go-source.mjs';

const TRIALS = 1000;

/** Looks after every pair, until there is an answer. */
function answerFor(rate, question, random) {
  const [head, base] = [[], []];
  for (;;) {
    head.push(random() < rate);
    base.push(random() < rate);
    const answer = compareSamples(head, base, question);
    if (answer !== 'open') return answer;
  }
}

test.each([0.3, 0.5, 0.9])('two sides that fail at %f seldom look unlike, however often it looks', (rate) => {
  const random = seededRandom(rate * 100);
  const shareWorse = (enough) =>
    range(TRIALS).filter(() => answerFor(rate, { rise: 0.1, enough }, random) === 'worse').length / TRIALS;
  // The bound is 1%, and so many trials are within half a point of the truth.
  expect(shareWorse(8)).toBeLessThanOrEqual(0.015);
  // Six are enough after a clean record, which here would be false.
  expect(shareWorse(6)).toBeLessThanOrEqual(0.025);
});

test('no record turns a rise that the samples show into none', () => {
  const random = seededRandom(7);
  let rises = 0;
  for (let trial = 0; trial < 500; trial++) {
    const [head, base] = [random() / 2, random() / 8].map((rate) => range(200).map(() => random() < rate));
    if (compareSamples(head, base, { rise: 0.1, enough: 8 }) !== 'worse') continue;
    rises++;
    expect(compareSamples(head, base, { rise: 0.05, enough: 6 })).toBe('worse');
  }
  expect(rises).toBeGreaterThan(100);
});
