import { describe, expect, test } from 'vitest';
import { nextMove, rangeLeft } from '../../../src/commands/blame/next-move.js';
import { seededRandom } from '../../support/fixtures.js';

const MOST_RUNS = 2000;

/** Searches a made-up history, newest first. `rateAt` gives a commit's failure rate, "absent" or "untestable". */
function search({
  length,
  reaches = () => true,
  isLikely = () => false,
  mayFix = () => false,
  rateAt,
  random = () => 0.5,
  most = MOST_RUNS,
}) {
  const line = Array.from({ length }, (_, at) => ({
    reaches: reaches(at),
    isLikely: isLikely(at),
    mayFix: mayFix(at),
    failed: 0,
    runs: 0,
  }));
  Object.assign(line[0], { failed: 1, runs: 1 });
  const built = new Set();
  for (let runs = 1; ;) {
    const move = nextMove(line);
    if (move.answer || runs >= most) return { answer: move.answer ?? null, line, runs, built: [...built] };
    built.add(move.at);
    const [suspect, rate] = [line[move.at], rateAt(move.at)];
    runs += typeof rate === 'string' ? 1 : move.runs;
    if (typeof rate === 'string') suspect.state = rate;
    else for (let run = 0; run < move.runs; run++, suspect.runs++) suspect.failed += Number(random() < rate);
  }
}

const only = (at) => ({ newest: at, oldest: at });
const brokenAt = (culprit) => (at) => (at <= culprit ? 1 : 0);
const everyTenth = (at) => at % 10 === 0;

describe('a steady failure', () => {
  test('is found wherever it began, and no commit that misses the package is built but its parent', () => {
    for (let culprit = 0; culprit < 200; culprit += 10) {
      const { answer, built, runs, line } = search({ length: 201, reaches: everyTenth, rateAt: brokenAt(culprit) });
      expect(answer).toEqual(only(culprit));
      expect(built.filter((at) => !everyTenth(at))).toEqual([culprit + 1]);
      expect(built.length).toBeLessThanOrEqual(8);
      expect(runs).toBeLessThanOrEqual(18);
      expect(Math.min(line[culprit].failed, line[culprit + 1].runs)).toBeGreaterThanOrEqual(3);
    }
  });

  test('takes builds by the logarithm of its age, not of the history', () => {
    const buildsFor = (culprit) => search({ length: 5000, rateAt: brokenAt(culprit) }).built.length;
    expect(buildsFor(1)).toBeLessThanOrEqual(4);
    expect(buildsFor(3000)).toBeLessThanOrEqual(20);
  });

  test('is found in a commit that selection says cannot reach the package', () => {
    for (const culprit of [3, 41, 49, 195]) {
      expect(search({ length: 201, reaches: everyTenth, rateAt: brokenAt(culprit) }).answer).toEqual(only(culprit));
    }
  });

  test('is found sooner with a right hint, and found all the same with a wrong one', () => {
    const hinted = (isLikely) => search({ length: 1000, rateAt: brokenAt(700), isLikely });
    const [right, wrong] = [hinted((at) => at >= 698 && at < 704), hinted((at) => at < 20)];
    expect([right.answer, wrong.answer]).toEqual([only(700), only(700)]);
    expect(right.built.length).toBeLessThan(hinted(() => false).built.length / 2);
  });

  test('that is as old as the line ends at its last commit', () => {
    expect(search({ length: 300, rateAt: () => 1 }).answer).toEqual(only(299));
    expect(search({ length: 1, rateAt: () => 1 }).answer).toEqual(only(0));
  });

  test('ends at the commit that adds the test', () => {
    expect(search({ length: 50, rateAt: (at) => (at <= 17 ? 1 : 'absent') }).answer).toEqual(only(17));
  });

  test('leaves a range that holds the culprit when the search is stopped', () => {
    for (let most = 1; most < 12; most++) {
      const { newest, oldest } = rangeLeft(search({ length: 200, rateAt: brokenAt(77), most }).line);
      expect(newest <= 77 && oldest >= 77).toBe(true);
    }
  });
});

describe('broken, fixed and broken again', () => {
  test.each([
    [1, 0],
    [1, 'absent'],
    [0.5, 0],
  ])('at a rate of %d, with %s in between, is the last breakage', (rate, between) => {
    const random = seededRandom(2);
    for (let trial = 0; trial < 60; trial++) {
      const last = Math.floor(random() * 15);
      const fix = last + 1 + Math.floor(random() * 5);
      const first = fix + 1 + Math.floor(random() * 30);
      const rateAt = (at) => (at > first ? 0 : at > last && at <= fix ? between : rate);
      expect(search({ length: 60, rateAt, mayFix: (at) => at === fix, random }).answer).toEqual(only(last));
    }
  });
});

describe('commits that do not build', () => {
  test('are stepped around, and named only where they may be the culprit', () => {
    const random = seededRandom(1);
    for (let trial = 0; trial < 200; trial++) {
      const broken = Array.from({ length: 100 }, (_, at) => at > 0 && random() < 0.2);
      const culprit = Math.floor(random() * 90);
      const { answer } = search({ length: 100, rateAt: (at) => (broken[at] ? 'untestable' : brokenAt(culprit)(at)) });
      const oldest = broken.indexOf(false, culprit + 1) - 1;
      expect(answer).toEqual({ newest: broken.lastIndexOf(false, culprit), oldest: oldest < 0 ? 99 : oldest });
    }
  });

  test('are not tried one by one when there are hundreds in a row', () => {
    const rateAt = (at) => (at <= 40 ? 1 : at <= 600 ? 'untestable' : 0);
    const { answer, built } = search({ length: 1000, rateAt });
    expect(answer).toEqual({ newest: 40, oldest: 600 });
    expect(built.length).toBeLessThan(45);
  });
});

describe('a flaky test', () => {
  const TRIALS = 250;

  // The rate before the culprit, and from it on. Where they are equal no commit is to blame.
  test.each([
    [0, 0.05],
    [0, 0.1],
    [0, 0.3],
    [0, 0.6],
    [0, 0.9],
    [0.1, 1],
    [0.4, 1],
    [0.05, 0.5],
    [0.1, 0.1],
    [0.5, 0.5],
    [0.8, 0.8],
  ])('that goes from %d to %d gets a wrong commit in under one history of 100', (before, after) => {
    const random = seededRandom(before * 1000 + after * 100);
    let [wrong, right] = [0, 0];
    for (let trial = 0; trial < TRIALS; trial++) {
      const length = 10 + Math.floor(random() * 50);
      const culprit = before === after ? length - 1 : Math.floor(random() * (length - 1));
      const reaching = Array.from({ length }, (_, at) => at === culprit || at === length - 1 || random() < 0.5);
      const rateAt = (at) => (at <= culprit ? after : before);
      const { answer } = search({ length, reaches: (at) => reaching[at], rateAt, random });
      const namesNone = answer?.oldest === length - 1;
      // What failed at times from the start may fairly be said to have no culprit.
      if (answer?.newest === culprit || (namesNone && before > 0)) right++;
      else if (answer && !namesNone) wrong++;
    }
    expect(wrong / TRIALS).toBeLessThan(0.01);
    expect(right / TRIALS).toBeGreaterThan(0.97);
  });
});
