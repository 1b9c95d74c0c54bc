import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answers, triagePackage } from '../../support/simulator.js';

const passes = () => 'pass';
const failsOnce = () => answers(['fail: x', 'pass']);
const range = (length) => [...Array(length).keys()];
const thorough = { effort: 'thorough' };

function pollutedPackage(size, polluters, sides = ['head']) {
  const victim = ({ side, before }) =>
    sides.includes(side) && polluters.every((at) => before.includes(`Test${at}`)) ? 'fail: dirty' : 'pass';
  return { ...Object.fromEntries(range(size).map((at) => [`Test${at}`, passes])), TestVictim: victim };
}

test.each([[{}], [{ addedTests: ['Test1'] }], [{ editedTests: ['Test1'] }], [{ addedTests: ['Test1', 'TestVictim'] }]])(
  'a test that fails only after another is order-dependent, whoever wrote them: %j',
  (change) => {
    expect(triagePackage(pollutedPackage(3, [1]), change).findings).toMatchObject([
      {
        verdict: 'order-dependent',
        polluters: ['Test1'],
        reproduce: 'Test1,TestVictim',
        replays: { base: { failed: 0 } },
      },
    ]);
  },
);

test('a flake is replayed with the tests before it, and with none after it', () => {
  const { runs, verdicts } = triagePackage({ TestA: passes, TestB: failsOnce(), TestC: passes });
  const replays = runs.filter(({ step }) => step.purpose === 'replay');
  expect([verdicts, ...new Set(replays.map(({ step }) => String(step.tests)))]).toEqual([['flaky'], 'TestA,TestB']);
  expect(triagePackage({ TestB: failsOnce(), TestC: passes }).steps).not.toContain('replay');
});

test('a polluter among 500 tests is named in at most 25 runs', () => {
  fc.assert(
    fc.property(fc.nat(499), (polluter) => {
      const { findings, runs } = triagePackage(pollutedPackage(500, [polluter]), { seconds: 0 });
      expect(findings).toMatchObject([{ verdict: 'order-dependent', polluters: [`Test${polluter}`] }]);
      expect(runs.length).toBeLessThanOrEqual(25);
    }),
    { numRuns: 3, examples: [[0], [499]] },
  );
});

test('tests that pollute only together are all named, and no others', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(39), { minLength: 2, maxLength: 3 }), fc.boolean(), (polluters, plain) => {
      const { findings } = triagePackage(pollutedPackage(40, polluters), { plain });
      expect(findings[0].polluters).toEqual(polluters.sort((a, b) => a - b).map((at) => `Test${at}`));
    }),
    { numRuns: 20 },
  );
});

test('pollution that the base has too is inherited, and --thorough names its polluter', () => {
  const old = () => pollutedPackage(9, [4], ['head', 'base']);
  expect(triagePackage(old()).verdicts).toEqual(['inherited']);
  expect(triagePackage(old(), thorough).findings).toMatchObject([{ verdict: 'inherited', polluters: ['Test4'] }]);
});

test('the replay runs whatever the budget, and without a base', () => {
  expect(triagePackage(pollutedPackage(9, [4]), { thoroughBudget: 0 }).verdicts).toEqual(['order-dependent']);
  expect(triagePackage(pollutedPackage(9, [4]), { base: null }).verdicts).toEqual(['unverified']);
  const flake = triagePackage({ TestA: passes, TestB: failsOnce() }, { base: null });
  expect([flake.verdicts, flake.steps]).toEqual([['flaky'], 'first rerun replay']);
});

test('a test that only a re-run reached is not cleared by replays that cannot be trusted', () => {
  const missed = { reaches: false, evidence: { changedElsewhere: [{ package: 'q', tests: ['TestInsert'] }] } };
  const verdictIf = (untrusted) => {
    const tests = {
      TestT: passes,
      'TestT/first': answers(['stop: x', 'pass']),
      'TestT/second': failsOnce(),
    };
    return triagePackage(tests, { ...missed, untrusted }).findings.find((one) => one.test === 'TestT/second').verdict;
  };
  expect(verdictIf(() => false)).toBe('flaky');
  expect(verdictIf(({ purpose }) => purpose === 'replay' && 'a.go changed during the run')).toBe('unverified');
});

test('passing alone does not clear a regression that needs another failing test before it', () => {
  const tests = {
    TestOld: () => 'fail: old',
    TestVictim: ({ side, before }) => (side === 'head' && before.includes('TestOld') ? 'fail: polluted' : 'pass'),
  };
  const victimOf = (policy) => triagePackage(tests, policy).findings.find((one) => one.test === 'TestVictim');
  expect(victimOf({})).toMatchObject({ verdict: 'order-dependent', polluters: ['TestOld'] });
  for (const tenths of range(20)) expect(victimOf({ thoroughBudget: tenths / 10 }).colour).toBe('red');
});

test("a test that the change misses first passes after the change's tests in other packages", () => {
  const options = { reaches: false, evidence: { changedElsewhere: [{ package: 'q', tests: ['TestInsert'] }] } };
  const victim = ({ before }) => (before.includes('TestInsert') ? 'fail: not empty' : 'pass');
  expect(triagePackage({ TestEmpty: victim }, options).findings).toMatchObject([
    { verdict: 'order-dependent', reason: expect.stringContaining('polluted by TestInsert of q') },
  ]);
  const flake = triagePackage({ TestA: passes, TestB: failsOnce() }, options);
  expect([flake.verdicts, flake.steps, flake.runs[2].step.tests]).toEqual([['flaky'], 'first rerun replay', ['TestB']]);
});

test.each([[true], [false]])(
  'a flake that cannot pass alone on either side is judged with the others; reached: %s',
  (reaches) => {
    let isFirst = true;
    const TestRead = ({ before }) =>
      isFirst ? ((isFirst = false), 'fail: reset') : before.includes('TestCreate') ? 'pass' : 'fail: not found';
    expect(triagePackage({ TestCreate: passes, TestRead }, { reaches }).verdicts).toEqual(['flaky']);
  },
);

test('subtests that pass in turn do not clear a function that never passes as a whole', () => {
  let turn = 0;
  const row =
    (at) =>
    ({ side }) =>
      side === 'head' && turn % 5 === at ? 'fail: got 0' : 'pass';
  const tests = {
    TestTable: () => (turn++, 'pass'),
    ...Object.fromEntries(range(5).map((at) => [`TestTable/${'abcde'[at]}`, row(at)])),
  };
  for (const thoroughBudget of [0, 120]) expect(triagePackage(tests, { thoroughBudget }).isRed).toBe(true);
});
