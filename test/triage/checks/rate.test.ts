import { expect, test } from 'vitest';
import { seededRandom } from '../../support/fixtures.js';
import { answers, triagePackage } from '../../support/simulator.js';

const passes = () => 'pass';
const thorough = { effort: 'thorough' };

/** Fails in the first pass, and then on each nth run of a side. */
function failsEvery(periods, message = () => 'reset') {
  const runs = { head: -1, base: 0 };
  return ({ side }) => (++runs[side] === 0 || runs[side] % periods[side] === 0 ? `fail: ${message(side)}` : 'pass');
}
const flake = (periods, options) => triagePackage({ TestFlake: failsEvery(periods) }, options);

test('a flake that does not come back costs nothing at the base, and its samples are no attempts', () => {
  const { steps, findings } = flake({});
  expect(steps).toBe('first rerun sample*30');
  expect(findings).toMatchObject([
    {
      verdict: 'flaky',
      reason: 'failed, then passed on attempt 2; it then passed 30 more runs',
      attempts: [{ purpose: 'first' }, { purpose: 'rerun' }],
      samples: { head: { failed: 0, runs: 30 }, base: { failed: 0, runs: 0 } },
    },
  ]);
});

test.each([
  [{ head: 4, base: 4 }, 'flaky'],
  [{ head: 5, base: 3 }, 'flaky'],
  [{ head: 2 }, 'newly-flaky'],
  [{ head: 6 }, 'newly-flaky'],
])('failing every %j runs is %s, and the reason counts the samples', (periods, wanted) => {
  const [{ verdict, reason, samples }] = flake(periods).findings;
  const { head, base } = samples;
  expect(verdict).toBe(wanted);
  expect(reason).toContain(
    `failed ${head.failed} of ${head.runs} runs here, ${base.failed} of ${base.runs} at base bbbbbbb`,
  );
});

test('the recovered tests of a package share their samples', () => {
  const tests = Object.fromEntries([...'ABCD'].map((name) => [`Test${name}`, failsEvery({})]));
  expect(triagePackage(tests).steps).toBe('first rerun replay*10 sample*20');
});

test('a slow flake does not use up the time of a quick one beside it', () => {
  const slow = Object.assign(failsEvery({}), { seconds: 4 });
  expect(triagePackage({ TestQuick: failsEvery({ head: 9 }), TestSlow: slow }).verdicts).toEqual([
    'flaky',
    'newly-flaky',
  ]);
});

test('a flake that needs the tests beside it shows in the samples that have them', () => {
  const beside = failsEvery({ head: 3 });
  const TestB = (run) => (run.before.includes('TestA') ? beside(run) : 'pass');
  expect(triagePackage({ TestA: passes, TestB }).verdicts).toEqual(['newly-flaky']);
});

test('an old flake does not hide that the change makes it fail far more often beside another test', () => {
  const random = seededRandom(3);
  let isFirst = true;
  const TestB = ({ side, before }) => {
    const rate = isFirst ? 1 : side === 'head' && before.includes('TestA') ? 0.7 : 0.1;
    isFirst = false;
    return random() < rate ? 'fail: reset' : 'pass';
  };
  expect(triagePackage({ TestA: passes, TestB }).isRed).toBe(true);
});

test.each([
  ['other words', (side) => (side === 'head' ? 'the balance is wrong' : 'connection reset'), 'newly-flaky'],
  ['another steady number', (side) => (side === 'head' ? 'got 5' : 'got 90'), 'newly-flaky'],
  [
    'other words beside a random id',
    (side, id) => `${side === 'head' ? 'no balance' : 'reset'} for ${id}`,
    'newly-flaky',
  ],
  ['only a random id', (_, id) => `reset for ${id}`, 'flaky'],
])('the same rate with %s', (_, message, verdict) => {
  const random = seededRandom(1);
  const TestPay = failsEvery({ head: 3, base: 3 }, (side) => message(side, random().toString(36).slice(2, 8)));
  expect(triagePackage({ TestPay }).verdicts).toEqual([verdict]);
});

test('a new cause that began the triage counts beside a commoner old one', () => {
  const isNew = failsEvery({ head: 7 }, () => 'the balance is wrong');
  const isOld = failsEvery({ head: 3, base: 3 });
  const TestPay = (run) => [isNew(run), isOld(run)].find((answer) => answer !== 'pass') ?? 'pass';
  expect(triagePackage({ TestPay }).verdicts).toEqual(['newly-flaky']);
});

test('a flaky sibling does not mask a row that the change makes flaky', () => {
  let runs = 0;
  const tests = {
    TestT: () => (runs++, 'pass'),
    'TestT/new': failsEvery({ head: 3 }),
    'TestT/old': () => (runs > 2 ? 'fail: reset' : 'pass'),
  };
  expect(triagePackage(tests).findings).toMatchObject([{ test: 'TestT/new', verdict: 'newly-flaky' }]);
});

test("an old flake stays green though its parent's setup flakes at the base too", () => {
  const runs = { head: 0, base: 0 };
  const TestT = ({ side }) => (++runs[side] % 7 === 0 ? 'fail: no database' : 'pass');
  expect(triagePackage({ TestT, 'TestT/row': failsEvery({ head: 4, base: 4 }) }).isRed).toBe(false);
});

test("a neighbour's crash, in a sample here or in every run at the base, is not the flake's", () => {
  const rare = answers(['pass', 'pass', 'pass', 'crash', 'pass']);
  expect(triagePackage({ TestA: rare, TestB: failsEvery({}) }).verdicts).toEqual(['flaky']);
  const beside = failsEvery({ head: 3, base: 3 });
  const TestB = (run) => (run.before.includes('TestOld') ? beside(run) : 'pass');
  expect(triagePackage({ TestFixed: answers(['pass'], ['crash']), TestOld: passes, TestB }).verdicts).toEqual([
    'flaky',
  ]);
});

test('when time ends, three failures here and none at the base are red whatever their words', () => {
  const words = ['alpha', 'bravo', 'delta', 'kilo', 'lima'];
  const TestA = failsEvery({ head: 2 }, () => words.shift());
  expect(triagePackage({ TestA }, { seconds: 4, thoroughBudget: 50 }).verdicts).toEqual(['newly-flaky']);
});

test('samples that all cannot be trusted leave a flake unverified', () => {
  const untrusted = ({ purpose }) => purpose === 'sample' && 'a.go changed during the run';
  expect(flake({}, { untrusted }).verdicts).toEqual(['unverified']);
});

test('a new test is red if it fails again among the samples, and needs no base for that', () => {
  const added = { addedTests: ['TestFlake'] };
  expect(flake({ head: 20 }, added)).toMatchObject({ verdicts: ['newly-flaky'], steps: 'first rerun sample*30' });
  expect(flake({}, added).findings).toMatchObject([{ verdict: 'flaky', change: 'adds' }]);
});

test('a test that fails again here is not cleared by a base that cannot run it', () => {
  const withBase = (answer) => {
    const onHead = failsEvery({ head: 3 });
    return triagePackage({ TestA: (run) => (run.side === 'base' ? answer : onHead(run)) });
  };
  expect(withBase('crash').verdicts).toEqual(['unverified']);
  expect(withBase('absent').verdicts).toEqual(['newly-flaky']);
});

test('where the change misses the package, only --thorough samples', () => {
  expect(flake({ head: 5 }, { reaches: false })).toMatchObject({ verdicts: ['flaky'], steps: 'first rerun' });
  expect(flake({ head: 5 }, { reaches: false, ...thorough }).verdicts).toEqual(['newly-flaky']);
});

test('a smaller rise shows under --thorough, or after a clean record', () => {
  const evidence = { cleanRuns: { TestFlake: 212 } };
  const verdicts = [{}, thorough, { evidence }].flatMap((options) => flake({ head: 35 }, options).verdicts);
  expect(verdicts).toEqual(['flaky', 'newly-flaky', 'newly-flaky']);
  const known = flake({ head: 5 }, { evidence }).findings[0];
  expect(known.reason).toContain('in none of 212 earlier runs');
});

test.each([
  [4, 'it then passed 2 more runs, and time ended before a failure rate of up to 78% was ruled out'],
  [30, 'there was no time to sample it, so its failure rate is not known'],
])('a test of %i s gets ten seconds of checks, and its green says what they did not show', (seconds, remark) => {
  const run = flake({}, { seconds });
  expect(run.findings).toMatchObject([{ verdict: 'flaky', reason: expect.stringContaining(remark) }]);
  expect(run.seconds - 2 * seconds).toBeLessThanOrEqual(10);
});

test('a slow replay leaves the samples their time', () => {
  const tests = { TestSlow: Object.assign(() => 'pass', { seconds: 30 }), TestFlake: failsEvery({}) };
  expect(triagePackage(tests).steps).toBe('first rerun replay sample*29');
});

test('a long first pass gives the checks a quarter of its time', () => {
  const tests = {
    TestFlake: Object.assign(failsEvery({}), { seconds: 4 }),
    TestLong: Object.assign(() => 'pass', { seconds: 200 }),
  };
  expect(triagePackage(tests).steps).toBe('first rerun sample*14');
});

test('when the longer budget ends, three failures here and none at the base are red', () => {
  const within = (thoroughBudget) => flake({ head: 2 }, { seconds: 4, thoroughBudget });
  expect(within(50).findings).toMatchObject([{ verdict: 'newly-flaky', samples: { head: { failed: 3 } } }]);
  expect(within(50).seconds).toBeLessThanOrEqual(58.5);
  expect(within(25).findings).toMatchObject([
    { verdict: 'flaky', reason: expect.stringContaining('time ended before') },
  ]);
});

test.each([
  ['flaky', [...Array(12).fill('pass'), 'fail: x', 'pass']],
  ['regression', ['pass']],
])('a test that fails three times and never again is %s, by whether the base ever fails', (verdict, atBase) => {
  const TestA = answers(['fail: x', 'fail: x', 'fail: x', 'pass'], atBase);
  expect(triagePackage({ TestA }).findings).toMatchObject([{ verdict }]);
});

test('a test that always skips itself when sampled ends the sampling', () => {
  expect(triagePackage({ TestA: answers(['fail: reset', 'pass', 'skip']) }).findings).toMatchObject([
    { verdict: 'flaky', reason: expect.stringContaining('rate is not known') },
  ]);
});

test('passes that cannot be trusted do not clear a regression', () => {
  const untrusted = ({ side, purpose }) => side === 'head' && purpose !== 'rerun' && 'a.go changed during the run';
  const TestA = answers(['fail: x', 'fail: x', 'fail: x', 'pass'], ['pass', 'fail: x', 'pass', 'fail: x', 'pass']);
  expect(triagePackage({ TestA }, { untrusted }).isRed).toBe(true);
});

test('nor do failures at the base that cannot be trusted', () => {
  const untrusted = ({ side }) => side === 'base' && 'it lacks a file that git ignores';
  expect(flake({ head: 3, base: 3 }, { untrusted }).findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('it lacks a file') },
  ]);
});

test('a run with no failure costs nothing, and --thorough repeats new tests without the base', () => {
  const tests = { TestA: passes, TestNew: passes };
  expect(triagePackage(tests, thorough).steps).toBe('first');
  expect(triagePackage(tests, { addedTests: ['TestNew'] }).steps).toBe('first');
  const { runs, findings } = triagePackage(tests, { ...thorough, addedTests: ['TestNew'] });
  expect(findings).toEqual([]);
  expect(runs.slice(1).map(({ step }) => `${step.side} ${step.tests}`)).toEqual(Array(20).fill('head TestNew'));
});
