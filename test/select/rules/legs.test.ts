import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dealLegs, planLegs, testsOfShard } from '../../../src/select/rules/legs.js';
import { seededRandom } from '../../support/fixtures.js';
import { range } from '../../support/go-source.mjs';

const targetOf = (at) => ({ package: `m/g${at % 4}/p${at}`, dir: `g${at % 4}/p${at}`, module: '.' });
const TESTS = range(7).map((at) => `Test${at}`);

test('legs and shards partition the selection', () => {
  const rule = fc.record({
    groups: fc.array(fc.nat(4), { minLength: 1, maxLength: 2 }),
    shards: fc.integer({ min: 1, max: 9 }),
  });
  const request = fc.record({
    ids: fc.uniqueArray(fc.nat(30)),
    rules: fc.array(rule, { maxLength: 3 }),
    restLegs: fc.integer({ min: 1, max: 6 }),
    times: fc.array(fc.nat(100)),
  });
  fc.assert(
    fc.property(request, ({ ids, rules, restLegs, times }) => {
      const targets = ids.map(targetOf);
      const given = {
        ...{ targets, restLegs, rulesDir: '.' },
        rules: rules.map(({ groups, shards }, at) => ({
          name: `leg${at}`,
          packages: groups.map((group) => `./g${group}/...`),
          flags: [],
          shards,
        })),
        times: new Map(times.map((seconds, at) => [targetOf(at).package, seconds])),
      };
      const everyTest = targets.flatMap((target) => TESTS.map((name) => `${target.package} ${name}`)).sort();
      for (const legs of [planLegs(given), dealLegs(given).flat()]) {
        const dealt = legs.flatMap(({ packages, shard }) =>
          packages.flatMap((name) => (shard ? testsOfShard(TESTS, shard) : TESTS).map((own) => `${name} ${own}`)),
        );
        expect(dealt.sort()).toEqual(everyTest);
        expect(legs.filter(({ packages }) => packages.length === 0)).toEqual([]);
      }
    }),
    { numRuns: 300 },
  );
});

test.each([1, 2, 3, 4, 5])(
  'on 1,000 skewed times the longest of 8 legs is within a tenth of the lower bound (seed %i)',
  (seed) => {
    const random = seededRandom(seed);
    const targets = range(1000).map(targetOf);
    const times = new Map(targets.map((target) => [target.package, 0.1 / (1 - random()) ** 0.9]));
    const total = (names) => names.reduce((seconds, name) => seconds + times.get(name), 0);
    const legs = planLegs({ targets, rules: [], rulesDir: '.', restLegs: 8, times });
    const bound = Math.max(total([...times.keys()]) / 8, ...times.values());
    expect(legs.flatMap(({ packages }) => packages)).toHaveLength(1000);
    expect(Math.max(...legs.map(({ packages }) => total(packages))) / bound).toBeLessThan(1.1);
  },
);
