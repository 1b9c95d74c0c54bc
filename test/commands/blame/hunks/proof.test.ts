import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Proof } from '../../../../src/commands/blame/hunks/proof.js';
import { range } from '../../../support/go-source.mjs';

/** A change whose parts are numbers. `needs` are pairs, of which the search is told only those that are `known`. */
function script({ size, fails, needs = [], known = [], likely = [], far = [], hints = false, stopAfter = Infinity }) {
  const tallies = new Map();
  const unmet = (parts) => needs.filter(([part, needed]) => parts.includes(part) && !parts.includes(needed));
  const keyOf = (parts) => String([...parts].sort());
  const sample = async (parts, runs) => {
    if (runs > 0 && !tallies.has(keyOf(parts))) {
      if (tallies.size >= stopAfter) throw new Error('stopped');
      tallies.set(keyOf(parts), { failed: 0, runs: 0, parts });
    }
    const tally = tallies.get(keyOf(parts));
    if (!tally) return { failed: 0, runs: 0 };
    if (unmet(parts).length > 0) return { ...tally, without: { related: hints ? [unmet(parts).flat()] : [] } };
    for (; tally.runs < runs; tally.runs++) tally.failed += Number(fails(parts));
    return { ...tally };
  };
  const fine = new Map(
    range(size).map((part) => [part, known.filter(([one]) => one === part).map(([, other]) => other)]),
  );
  const proof = new Proof({ parts: range(size), likely: [likely], far: new Set(far), fine, coarse: fine }, sample);
  return { proof, tallies, builds: (parts) => unmet(parts).length === 0 };
}

/** No part and all parts: the two revisions, which were built before the search began. */
const ENDS = 2;

const withAll = (guilty) => (parts) => guilty.every((part) => parts.includes(part));
const sorted = (parts) => [...parts].sort((a, b) => a - b);

function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

test.each([
  [50, 10],
  [500, 16],
])(
  'wherever it lies among %i parts, and with wrong suspects, one cause takes at most %i builds',
  async (size, most) => {
    for (const guilty of range(size).filter((part) => size === 50 || part % 7 === 2)) {
      const likely = [1, 2, 3].map((step) => (guilty + step * 11) % size);
      const { proof, tallies } = script({ size, fails: withAll([guilty]), likely });
      expect((await proof.run()).causes).toEqual([guilty]);
      expect(tallies.size - ENDS).toBeLessThanOrEqual(most);
    }
  },
);

test('parts that are each thought to need the next are still halved', async () => {
  const known = range(200).map((part) => [part, part + 1]);
  const { proof, tallies } = script({ size: 200, fails: withAll([199]), known });
  expect((await proof.run()).causes).toEqual([199]);
  expect(tallies.size - ENDS).toBeLessThanOrEqual(12);
});

test('a right suspect saves the halving', async () => {
  const { proof, tallies } = script({ size: 500, fails: withAll([77]), likely: [77, 300, 4] });
  expect([(await proof.run()).causes, tallies.size - ENDS]).toEqual([[77], 3]);
});

test('what cannot reach the package is left out, unless it is the cause after all', async () => {
  const far = range(500).slice(4);
  const near = script({ size: 500, fails: withAll([3]), far });
  expect((await near.proof.run()).causes).toEqual([3]);
  // The whole change, and the whole change without the cause.
  expect([...near.tallies.values()].filter(({ parts }) => parts.length > 4)).toHaveLength(2);
  expect((await script({ size: 500, fails: withAll([400]), far }).proof.run()).causes).toEqual([400]);
});

test('half of a sound edit is not named, although it fails alone in the same way', () =>
  fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(29), { minLength: 3, maxLength: 3 }), async ([guilty, half, otherHalf]) => {
      const fails = (parts) => parts.includes(guilty) || parts.includes(half) !== parts.includes(otherHalf);
      const { causes, others } = await script({ size: 30, fails, likely: [half] }).proof.run();
      expect([causes, others]).toEqual([[guilty], []]);
    }),
  ));

test('of causes that each fail alone one is named, and the others are told of', async () => {
  const withAny = (guilty) =>
    script({ size: 30, fails: (parts) => guilty.some((one) => parts.includes(one)) }).proof.run();
  expect(await withAny([4, 20])).toMatchObject({ causes: [4], others: [20] });
  expect(await withAny(range(6))).toMatchObject({ causes: range(6), mayHoldInnocent: true });
  expect(await withAny(range(30))).toBe('outlasts');
});

test('nor is any of five sound edits named', async () => {
  const isBroken = (parts, pair) => parts.includes(pair) !== parts.includes(pair + 10);
  const fails = (parts) => parts.includes(9) || range(5).some((pair) => isBroken(parts, pair));
  expect(await script({ size: 20, fails }).proof.run()).toMatchObject({ causes: [9], others: [] });
});

const changes = fc.integer({ min: 1, max: 40 }).chain((size) => {
  const part = fc.nat(size - 1);
  return fc
    .record({
      guilty: fc.uniqueArray(part, { minLength: 1, maxLength: 3 }),
      needs: fc.array(fc.tuple(part, part), { maxLength: 12 }),
      wrong: fc.array(fc.tuple(part, part), { maxLength: 4 }),
      likely: fc.uniqueArray(part, { maxLength: 3 }),
      far: fc.uniqueArray(part),
      hints: fc.boolean(),
    })
    .map((change) => ({ size, ...change }));
});

test('with the needs known, it finds just the causes and what they need', () =>
  fc.assert(
    fc.asyncProperty(changes, async ({ guilty, needs, ...change }) => {
      const needed = new Set(guilty);
      for (const part of needed) for (const [one, other] of needs) if (one === part) needed.add(other);
      const { causes } = await script({ ...change, needs, known: needs, fails: withAll(guilty) }).proof.run();
      expect(sorted(causes)).toEqual(sorted(needed));
    }),
  ));

test('whatever the guesses, and where one part hides another, the answer fails and has nothing to spare', () =>
  fc.assert(
    fc.asyncProperty(changes, fc.nat(), async ({ guilty, wrong, ...change }, at) => {
      const [hides, shows] = [at % change.size, (at >> 8) % change.size];
      const fails = (parts) => withAll(guilty)(parts) && (!parts.includes(hides) || parts.includes(shows));
      const { proof, builds } = script({ ...change, known: [...change.needs.slice(6), ...wrong], fails });
      const { smallest, causes, passing } = await proof.run();
      const gives = (parts) => builds(parts) && fails(parts);
      expect(gives(smallest)).toBe(true);
      expect(smallest.filter((part) => gives(smallest.filter((other) => other !== part)))).toEqual([]);
      expect(smallest).toEqual(expect.arrayContaining(causes));
      expect(causes.length).toBeGreaterThan(0);
      expect(passing.filter((parts) => !builds(parts) || fails(parts))).toEqual([]);
    }),
  ));

test('a search that is stopped has the cause among what is left', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(199), fc.integer({ min: 3, max: 8 }), async (guilty, stopAfter) => {
      const { proof } = script({ size: 200, fails: withAll([guilty]), stopAfter });
      await expect(proof.run()).rejects.toThrow('stopped');
      expect(proof.left).toContain(guilty);
      expect(proof.left.length).toBeLessThanOrEqual(Math.ceil(200 / 2 ** (stopAfter - 2)));
    }),
  ));

test.each([0.9, 0.7, 0.5, 0.2, 0.05])(
  'a failure at a rate of %f gets a wrong hunk in under one search of a hundred',
  async (rate) => {
    const random = seededRandom(7);
    const answers = [];
    for (const at of range(300)) {
      const guilty = at % 20;
      const found = await script({ size: 20, fails: (parts) => parts.includes(guilty) && random() < rate }).proof.run();
      answers.push(String(found?.causes) === String(guilty));
    }
    expect(answers.filter((isRight) => !isRight).length).toBeLessThan(3);
  },
);

test('a test that is as flaky without any part gets a hunk in under 2% of searches', async () => {
  const random = seededRandom(7);
  let named = 0;
  for (const rate of range(400).map((at) => [0.1, 0.3, 0.5, 0.8][at % 4])) {
    if ((await script({ size: 20, fails: () => random() < rate }).proof.run())?.causes?.length) named++;
  }
  expect(named).toBeLessThan(8);
});

test('a failure that does not come again gets no answer', async () => {
  expect(await script({ size: 5, fails: () => false }).proof.run()).toBeNull();
});
