import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareSamples } from '../../src/triage/thorough/sequential.js';
import { seededRandom } from '../support/fixtures.js';
import { range } from '../support/go-source.mjs';
import { triagePackage } from '../support/simulator.js';

const TRIALS = 200;
const thorough = { thorough: true };
const passes = () => 'pass';

/** Takes the samples that the policy would ask for one by one, without judging the whole package after each. */
function* shortcut(runs) {
  const { step } = runs.at(-1);
  const failures = (side) =>
    runs.flatMap((run) =>
      run.step.purpose === 'sample' && run.step.side === side ? run.result.outcome === 'fail' : [],
    );
  if (step.purpose !== 'sample' || step.side !== 'base') return;
  const sides = { head: failures('head'), base: failures('base') };
  for (let side; sides[(side = compareSamples(sides.head, sides.base, { rise: 0.1, hasCleanRecord: false }))];) {
    yield { ...step, side };
    sides[side].push(runs.at(-1).result.outcome === 'fail');
  }
}

/** The share of runs that end red, among those whose first pass failed, and the mean number of later processes. */
function simulate(rates, policy, trials = TRIALS) {
  const random = seededRandom(Math.round(rates.head * 1000 + rates.base * 100));
  const results = range(trials).map(() => {
    let isFirst = true;
    const flake = ({ side }) => {
      const fails = isFirst || random() < rates[side];
      isFirst = false;
      return fails ? 'fail: reset' : 'pass';
    };
    return triagePackage({ TestOther: passes, TestFlake: flake }, policy);
  });
  const red = results.filter(({ findings }) => findings.some(({ colour }) => colour === 'red')).length;
  return { red: red / trials, processes: results.reduce((total, { runs }) => total + runs.length - 1, 0) / trials };
}

test("the simulation's shortcut takes the steps that the policy does", () => {
  const rates = { base: 0.1, head: 0.3 };
  expect(simulate(rates, { ...thorough, shortcut }, 3)).toEqual(simulate(rates, thorough, 3));
});

test.each([
  ...[0.01, 0.1, 0.3, 0.5, 0.9].map((rate) => [rate, rate, 0, 0.02]),
  [0, 0.1, 0.8, 1],
  [0, 0.3, 0.98, 1],
  [0.05, 0.5, 0.9, 1],
])(
  'a failure rate of %f at the base and %f here is red in %f to %f of runs, as the manual says',
  (base, head, least, most) => {
    const [ordinary, closer] = [simulate({ base, head }, {}), simulate({ base, head }, { ...thorough, shortcut })];
    expect(closer.red).toBeGreaterThanOrEqual(least);
    expect(closer.red).toBeLessThanOrEqual(most);
    const percent = (share, digits) => `${(100 * share).toFixed(digits)}%`;
    const cells = [
      percent(base, 0),
      percent(head, 0),
      percent(ordinary.red, 1),
      percent(closer.red, 1),
      closer.processes.toFixed(0),
    ];
    const documented = fs
      .readFileSync('docs/thorough.md', 'utf8')
      .split('\n')
      .find((line) => line.startsWith(`| ${cells[0]} | ${cells[1]} |`));
    expect(documented).toBe(`| ${cells.join(' | ')} |`);
  },
);

function pollutedPackage(size, polluters, sides = ['head']) {
  const victim = ({ side, before }) =>
    sides.includes(side) && polluters.every((at) => before.includes(`Test${at}`)) ? 'fail: dirty' : 'pass';
  return { ...Object.fromEntries(range(size).map((at) => [`Test${at}`, passes])), TestVictim: victim };
}

test('a polluter among 500 tests is named in at most 25 runs, sampling aside', () => {
  fc.assert(
    fc.property(fc.nat(499), (polluter) => {
      const { findings, runs } = triagePackage(pollutedPackage(500, [polluter]), thorough);
      expect(findings).toMatchObject([
        { verdict: 'order-dependent', polluters: [`Test${polluter}`], reproduce: `Test${polluter},TestVictim` },
      ]);
      expect(runs.filter(({ step }) => step.purpose !== 'sample').length).toBeLessThanOrEqual(25);
    }),
    { numRuns: 20, examples: [[0], [499]] },
  );
});

test('tests that pollute only together are all named, and no others', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(39), { minLength: 2, maxLength: 3 }), fc.boolean(), (polluters, plain) => {
      const { findings } = triagePackage(pollutedPackage(40, polluters), { ...thorough, plain });
      expect(findings[0].polluters).toEqual(polluters.sort((a, b) => a - b).map((at) => `Test${at}`));
    }),
    { numRuns: 20 },
  );
});

test('pollution that the base has too is inherited, and its polluter is named', () => {
  expect(triagePackage(pollutedPackage(9, [4], ['head', 'base']), thorough).findings).toMatchObject([
    { verdict: 'inherited', polluters: ['Test4'] },
  ]);
});

test('when the budget ends, evidence against the change stands', () => {
  expect(triagePackage(pollutedPackage(9, [4]), { ...thorough, budget: 5 }).verdicts).toEqual(['order-dependent']);
});

test('when the budget ends first, the ordinary verdict stands and says what was not checked', () => {
  const [finding] = triagePackage(pollutedPackage(9, [4]), { ...thorough, budget: 1 }).findings;
  expect(finding).toMatchObject({
    verdict: 'flaky',
    reason: expect.stringContaining('not checked within --thorough-budget'),
  });
});

test('a run with no failure and no new test costs nothing, and a new test never needs the base', () => {
  expect(triagePackage({ TestA: passes }, thorough).runs).toHaveLength(1);
  const { runs, findings } = triagePackage(
    { TestA: passes, TestNew: passes },
    { ...thorough, addedTests: ['TestNew'] },
  );
  expect(findings).toEqual([]);
  expect(runs.slice(1).map(({ step }) => `${step.side} ${step.tests}`)).toEqual(Array(20).fill('head TestNew'));
});

/** Fails in the first pass, and then on each nth run of a side. */
function failsEvery(periods) {
  const runs = { head: -1, base: 0 };
  return ({ side }) => (++runs[side] === 0 || runs[side] % periods[side] === 0 ? 'fail: reset' : 'pass');
}

const samplesOf = ({ runs }) =>
  ['head', 'base'].map((side) => runs.filter(({ step }) => step.purpose === 'sample' && step.side === side).length);
const flake = (periods, options) => triagePackage({ TestFlake: failsEvery(periods) }, { ...thorough, ...options });

test('a flake that does not come back is not sampled at the base, and its reason compares no rates', () => {
  const triaged = flake({});
  expect(samplesOf(triaged)).toEqual([30, 1]);
  expect(triaged.findings).toMatchObject([
    { verdict: 'flaky', reason: 'failed, then passed alone on attempt 2; it then passed 30 more runs alone' },
  ]);
});

test('a reason counts the very samples that are among its attempts', () => {
  for (const periods of [{ head: 4, base: 4 }, { head: 5, base: 3 }, { head: 6 }]) {
    const [{ reason, attempts }] = flake(periods).findings;
    const [head, base] = ['head', 'base'].map((side) =>
      attempts.filter((one) => one.side === side && one.purpose === 'sample'),
    );
    const share = (own) => `${own.filter(({ outcome }) => outcome === 'fail').length} of ${own.length}`;
    expect(reason).toContain(`in later runs alone it failed ${share(head)} here and ${share(base)} at the base`);
  }
});

test('no rate is sampled where the change cannot reach the package', () => {
  const triaged = flake({ head: 5 }, { evidence: { change: { added: [], edited: [], affected: [], reaches: false } } });
  expect([triaged.verdicts, samplesOf(triaged)]).toEqual([['flaky'], [0, 0]]);
});

test('a clean record makes a rise show sooner, and a smaller one show at all', () => {
  const evidence = { cleanRuns: { TestFlake: 212 } };
  const [without, known] = [flake({ head: 5 }), flake({ head: 5 }, { evidence })];
  expect([without.verdicts, known.verdicts]).toEqual([['newly-flaky'], ['newly-flaky']]);
  expect(samplesOf(known)[0]).toBeLessThan(samplesOf(without)[0]);
  expect(known.findings[0].reason).toContain('in none of 212 earlier runs');
  expect([flake({ head: 35 }).verdicts, flake({ head: 35 }, { evidence }).verdicts]).toEqual([
    ['flaky'],
    ['newly-flaky'],
  ]);
});

test('a test that always skips itself when sampled ends the sampling', () => {
  const outcomes = ['fail: reset', 'pass', 'pass'];
  const { findings } = triagePackage(
    { TestA: ({ side }) => (side === 'base' ? 'pass' : (outcomes.shift() ?? 'skip')) },
    thorough,
  );
  expect(findings).toMatchObject([{ verdict: 'flaky', reason: expect.stringContaining('rate was not checked') }]);
});

test('passes that are in untrusted do not clear a regression', () => {
  let runs = 0;
  const tests = { TestA: ({ side }) => (side === 'head' && ++runs <= 3 ? 'fail: wrong' : 'pass') };
  const untrusted = ({ side, purpose }) => side === 'head' && purpose === 'sample' && 'a.go changed during the run';
  expect(triagePackage(tests, { ...thorough, untrusted }).verdicts).toEqual(['regression']);
});

test('nor do failures at the base that are in untrusted', () => {
  const runs = { head: 0, base: 0 };
  const fails = { head: (at) => at <= 3 || at === 40 || at === 10, base: (at) => at === 8 };
  const tests = { TestA: ({ side }) => (fails[side](++runs[side]) ? 'fail: wrong' : 'pass') };
  const untrusted = ({ side }) => side === 'base' && 'it lacks a file that git ignores';
  expect(triagePackage(tests, { ...thorough, untrusted }).verdicts).toEqual(['newly-flaky']);
});

test('passing alone does not clear a regression that needs another failing test before it', () => {
  const tests = {
    TestOld: () => 'fail: old',
    TestVictim: ({ side, before }) => (side === 'head' && before.includes('TestOld') ? 'fail: polluted' : 'pass'),
  };
  const victimOf = (policy) => triagePackage(tests, policy).findings.find((one) => one.test === 'TestVictim');
  expect(victimOf({})).toMatchObject({ verdict: 'regression' });
  expect(victimOf(thorough)).toMatchObject({ verdict: 'order-dependent', colour: 'red', polluters: ['TestOld'] });
  for (const budget of range(60)) expect(victimOf({ ...thorough, budget }).colour).toBe('red');
});
