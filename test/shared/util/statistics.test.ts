import { expect, test } from 'vitest';
import { chanceIfAlike, rateInterval, rateRuledOutBy, runsToSee } from '../../../src/shared/util/statistics.js';

const of = (failed, runs) => ({ failed, runs });

test("Fisher's test gives the textbook values, either way round and for many runs", () => {
  expect(chanceIfAlike(of(4, 4), of(0, 4))).toBeCloseTo(2 / 70, 10);
  expect(chanceIfAlike(of(1, 4), of(3, 4))).toBeCloseTo(34 / 70, 10);
  expect([chanceIfAlike(of(0, 9), of(0, 9)), chanceIfAlike(of(3, 9), of(0, 0))]).toEqual([1, 1]);
  expect(chanceIfAlike(of(5000, 100_000), of(5000, 100_000))).toBe(1);
  expect(chanceIfAlike(of(0, 1_000_000), of(10, 1_000_000))).toBeCloseTo(2 / 1024, 5);
});

test("Wilson's interval, and what passes rule out", () => {
  expect(rateInterval(of(10, 100)).map((end) => end.toFixed(4))).toEqual(['0.0552', '0.1744']);
  expect([rateInterval(of(0, 7))[0], rateInterval(of(7, 7))[1]]).toEqual([0, 1]);
  expect(rateRuledOutBy(100)).toBeCloseTo(0.0295, 4);
  expect([runsToSee(0.1), runsToSee(1)]).toEqual([29, 1]);
});
