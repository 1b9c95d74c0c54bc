import { expect, test } from 'vitest';
import { answers, triagePackage } from '../support/simulator.js';

const fails = () => 'fail: x';
const passes = () => 'pass';
const failsOnce = () => answers(['fail: x', 'pass']);
const quick = { effort: 'quick' };

test.each([
  ['flaky', ['fail: x', 'fail: x', 'pass'], ['crash'], 'first rerun*2'],
  ['regression', ['fail: x'], ['pass'], 'first rerun*2 base:compare'],
  ['regression', ['fail: x'], ['fail: x', 'pass'], 'first rerun*2 base:compare confirm base:confirm'],
  ['inherited', ['fail: x'], ['fail: x'], 'first rerun*2 base:compare confirm base:confirm'],
  ['new-test', ['fail: x'], ['absent'], 'first rerun*2 base:compare'],
  ['changed-failure', ['fail: x'], ['fail: y'], 'first rerun*2 base:compare'],
  ['json-only', ['fail: x', 'fail: x', 'fail: x', 'pass'], ['fail: x'], 'first rerun*2 base:compare confirm'],
  ['unverified', ['fail: x', 'skip'], ['fail: x'], 'first rerun*2'],
  ['unverified', ['fail: x'], ['skip'], 'first rerun*2 base:compare'],
  ['unverified', ['fail: x'], ['crash'], 'first rerun*2 base:compare'],
  ['crash', ['crash'], ['crash'], 'first base:baseline'],
])('under --quick, %s for head %j and base %j, after %s', (verdict, head, base, wanted) => {
  const { verdicts, steps } = triagePackage({ TestA: answers(head, base) }, quick);
  expect([verdicts, steps]).toEqual([[verdict], wanted]);
});

test.each([
  ['flaky', ['fail: x', 'pass'], ['pass'], 'first rerun sample*30'],
  ['regression', ['fail: x'], ['pass'], 'first rerun*2 base:compare base:sample*3 sample*3'],
  ['inherited', ['fail: x'], ['fail: x'], 'first rerun*2 base:compare confirm base:confirm base:sample*10'],
  ['new-test', ['fail: x'], ['absent'], 'first rerun*2 base:compare'],
])('by default, %s for head %j and base %j, after %s', (verdict, head, base, wanted) => {
  const { verdicts, steps } = triagePackage({ TestA: answers(head, base) });
  expect([verdicts, steps]).toEqual([[verdict], wanted]);
});

test.each([
  ['a pass of edited files', 'head', ['fail: x', 'pass'], ['pass']],
  ['a plain pass of edited files', 'head', ['fail: x', 'fail: x', 'fail: x', 'pass'], ['fail: x']],
  ['a failure at a base that lacks a file', 'base', ['fail: x'], ['fail: x']],
])('%s excuses nothing, and the reason says what differed', (_, side, head, base) => {
  const untrusted = (step) => step.side === side && 'data.txt differed';
  expect(triagePackage({ TestA: answers(head, base) }, { untrusted }).findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('data.txt differed') },
  ]);
});

test('a base that fails in another way on its second run excuses nothing', () => {
  expect(triagePackage({ TestA: answers(['fail: x'], ['fail: x', 'fail: y']) }).verdicts).toEqual(['changed-failure']);
});

test.each([[quick], [{ reaches: false }]])('under %j a flake costs one re-run of that test', (options) => {
  const run = triagePackage({ TestA: passes, TestB: failsOnce() }, { testMain: 'ordinary', ...options });
  expect([run.steps, run.runs[1].step.tests]).toEqual(['first rerun', ['TestB']]);
});

test.each(['checks', 'unknown'])('with a TestMain that %s, the package must pass without its flake', (testMain) => {
  const run = triagePackage({ TestA: passes, TestB: failsOnce() }, { testMain, ...quick });
  expect([run.steps, run.runs[2].step.skip, run.verdicts]).toEqual(['first rerun audit', ['TestB'], ['flaky']]);
});

test('over the cap nothing is re-run, and one run at the base says whose each failure is', () => {
  const only = (atBase) => answers(['fail: x'], [atBase]);
  const run = triagePackage({ TestA: fails, TestB: only('pass'), TestC: only('absent') }, { maxFailures: 2 });
  expect([run.steps, ...run.findings.map(({ colour, atBase }) => `${colour} ${atBase}`)]).toEqual([
    'first base:baseline',
    'red fails',
    'red passes',
    'red absent',
  ]);
  const within = triagePackage({ TestA: fails, TestB: fails }, { maxFailures: 2 });
  expect(within.verdicts).toEqual(['inherited', 'inherited']);
});

test.each([[quick], [{}]])(
  'a test that needs those before it is not inherited for failing alone at the base, under %j',
  (options) => {
    const TestGet = ({ side, before }) => (side === 'base' && before.includes('TestCreate') ? 'pass' : 'fail: x');
    expect(triagePackage({ TestCreate: passes, TestGet }, options).verdicts).toEqual(['regression']);
    const after = triagePackage({ TestA: passes, TestB: fails }, options);
    const first = triagePackage({ TestB: fails, TestA: passes }, options);
    expect([after.verdicts, first.verdicts]).toEqual([['inherited'], ['inherited']]);
    expect([after, first].map(({ steps }) => steps.includes('base:replay'))).toEqual([true, false]);
  },
);

test('where the change misses the package, a test that passes at the base is never a regression', () => {
  const outage = (times) =>
    triagePackage({ TestA: answers([...Array(times).fill('fail: 503'), 'pass']) }, { reaches: false });
  expect([outage(3).verdicts, outage(20).verdicts, outage(99).verdicts]).toEqual([
    ['flaky'],
    ['flaky'],
    ['unverified'],
  ]);
  expect(outage(3).findings[0].attempts.at(-1)).toMatchObject({ side: 'head', outcome: 'pass' });
  expect(triagePackage({ TestA: answers(['fail: x']) }, { reaches: false, ...quick }).verdicts).toEqual(['unverified']);
});

test('an old flake that now always fails is a regression', () => {
  let runs = 0;
  const TestA = ({ side }) => (side === 'base' && ++runs % 3 === 0 ? 'pass' : 'fail: x');
  expect(triagePackage({ TestA }).findings).toMatchObject([
    {
      verdict: 'regression',
      reason: expect.stringMatching(/failed (\d+) of \1 runs here, \d+ of \d+ at base bbbbbbb$/),
    },
  ]);
});

test('an old failure says so if there was no time to see whether the base can pass', () => {
  const reasonAfter = (seconds) => triagePackage({ TestA: fails }, { seconds }).findings[0].reason;
  expect([reasonAfter(0.1), reasonAfter(30)]).toEqual([
    'fails in the same way at base bbbbbbb',
    'fails in the same way at base bbbbbbb; time ended before more runs showed that it never passes there',
  ]);
});

test('when time ends, a test that has never passed here is not excused by a base that fails at times', () => {
  const TestA = answers(['fail: x'], ['fail: x', 'fail: x', 'pass', 'fail: x', 'pass']);
  expect(triagePackage({ TestA }, { seconds: 5, thoroughBudget: 45 }).verdicts).toEqual(['regression']);
});

test.each([
  ['first', (isPolluted, plain) => (isPolluted ? 'fail: dirty' : plain ? 'pass' : 'fail: verbose')],
  ['second', (isPolluted, plain) => (!plain ? 'fail: verbose' : isPolluted ? 'fail: dirty' : 'pass')],
])('a failure under -json does not hide new pollution that the test finds %s', (_, behave) => {
  const withPollution =
    (sides) =>
    ({ side, plain, before }) =>
      behave(sides.includes(side) && before.includes('TestA'), plain);
  expect(triagePackage({ TestA: passes, TestB: withPollution(['head']) }).isRed).toBe(true);
  expect(triagePackage({ TestA: passes, TestB: withPollution([]) }).verdicts).toEqual(['json-only']);
});

test('a complaint that a new polluter adds to an old failure does not come and go', () => {
  const TestB = ({ side, before }) =>
    `fail: old${side === 'head' && before.includes('TestA') ? '\n    p_test.go:1: dirty' : ''}`;
  expect(triagePackage({ TestA: passes, TestB }).verdicts).toEqual(['changed-failure']);
});

test('a test that may not be re-run is cleared by no sample', () => {
  const flake = answers(['fail: x', 'pass'], ['pass', 'fail: x']);
  expect(triagePackage({ TestA: flake }, { reruns: 0 })).toMatchObject({
    verdicts: ['regression'],
    steps: 'first base:compare',
  });
});

test('a subtest with a port in its name is the same subtest on its next run', () => {
  const withPorts = (outcomes) => {
    let port = 0;
    const tests = { TestDial: () => (port++, 'pass') };
    for (let at = 1; at < 99; at++) {
      tests[`TestDial/:${at}`] = ({ side }) =>
        at !== port ? 'absent' : side === 'base' ? outcomes.base : at === 1 ? 'fail: x' : outcomes.later;
    }
    return triagePackage(tests).findings.map(({ test, verdict }) => `${test} ${verdict}`);
  };
  expect(withPorts({ later: 'pass', base: 'pass' })).toEqual(['TestDial/:1 flaky']);
  expect(withPorts({ later: 'fail: x', base: 'pass' })).toEqual(['TestDial/:1 regression']);
  expect(withPorts({ later: 'absent', base: 'pass' })).toEqual(['TestDial/:1 unverified']);
});

test.each([
  ['passes there', 'pass', {}, ['newly-skipped'], 'first base:compare'],
  ['skips there too', 'skip', {}, [], 'first base:compare'],
  ['crashes there', 'crash', {}, ['unverified'], 'first base:compare'],
  ['gains a test', 'pass', { addedTests: ['TestB'] }, ['newly-skipped'], 'first base:compare'],
  ['is known to skip there', 'pass', { evidence: { skipsAtBase: true } }, [], 'first'],
  ['the change misses', 'pass', { reaches: false }, [], 'first'],
  ['has a test that the change edits', 'pass', { editedTests: ['TestA'] }, [], 'first'],
])('a package that passes no test, and %s', (_, atBase, options, verdicts, steps) => {
  const tests = { TestA: passes, 'TestA/row': answers(['skip'], [atBase]), TestB: () => 'skip' };
  expect(triagePackage(tests, options)).toMatchObject({ verdicts, steps });
});
