import fc from 'fast-check';
import { expect, test } from 'vitest';
import { triagePackage } from '../support/simulator.js';

const outcomes = fc.array(
  fc.constantFrom('pass', 'skip', 'absent', 'crash', 'fail: one', 'fail: one', 'fail: one', 'fail: one', 'fail: other'),
  { minLength: 1, maxLength: 8 },
);
const script = fc.record({ head: outcomes, base: outcomes });
const policies = fc.record({
  reruns: fc.nat(3),
  maxFailures: fc.nat(3),
  plain: fc.boolean(),
  thorough: fc.boolean(),
  budget: fc.nat(12),
  testMain: fc.constantFrom('none', 'ordinary', 'checks'),
  editedTests: fc.subarray(['Test0', 'Test1']),
  // An edit during the run, or a file that the base lacks.
  doubtfulSide: fc.constantFrom(null, null, 'head', 'base'),
});

function scripted(sides) {
  const calls = { head: 0, base: 0 };
  return ({ side }) => sides[side][calls[side]++ % sides[side].length];
}

test('no sequence of outcomes is green unless every failure was cleared', () => {
  const seen = new Set();
  fc.assert(
    fc.property(fc.array(script, { minLength: 1, maxLength: 3 }), policies, (scripts, { doubtfulSide, ...policy }) => {
      const { findings, runs, decideAgain } = triagePackage(
        Object.fromEntries(scripts.map((sides, at) => [`Test${at}`, scripted(sides)])),
        { ...policy, untrusted: ({ side }) => side === doubtfulSide && 'a file differed' },
      );
      expect(decideAgain()).toEqual(findings);
      for (const { verdict } of findings) seen.add(verdict);
      if (findings.some(({ colour }) => colour === 'red')) return;
      const [first, ...later] = runs;
      expect(first.result.hardFailures).toEqual([]);
      const sound = later.filter(({ result, untrusted }) => result.hardFailures.length === 0 && !untrusted);
      for (const { name, output } of first.result.tests.filter(({ outcome }) => outcome === 'fail')) {
        const rowIn = (run) => run.result.tests.find((row) => row.name === name);
        const onHead = sound.filter(
          ({ step }) => step.side === 'head' && (step.tests?.includes(name) ?? !step.skip.includes(name)),
        );
        const passedHere = onHead.some((run) => rowIn(run)?.outcome === 'pass' || (run.step.plain && !rowIn(run)));
        const failedThere = sound.filter((run) => run.step.side === 'base' && rowIn(run)?.outcome === 'fail');
        const isOld = failedThere.length >= 2 && failedThere.some((run) => rowIn(run).output === output);
        expect(passedHere || isOld, name).toBe(true);
        expect(findings.map(({ test }) => test)).toContain(name);
      }
    }),
    { numRuns: 4000 },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining([
      'flaky',
      'inherited',
      'json-only',
      'regression',
      'new-test',
      'changed-failure',
      'unverified',
      'crash',
    ]),
  );
});

test.each([
  ['flaky', ['fail: x', 'fail: x', 'pass'], ['crash'], 3],
  ['regression', ['fail: x'], ['pass'], 4],
  ['regression', ['fail: x'], ['fail: x', 'pass'], 6],
  ['new-test', ['fail: x'], ['absent'], 4],
  ['changed-failure', ['fail: x'], ['fail: y'], 4],
  ['json-only', ['fail: x', 'fail: x', 'fail: x', 'pass'], ['fail: x'], 5],
  ['unverified', ['fail: x', 'skip', 'skip'], ['fail: x'], 3],
  ['unverified', ['fail: x'], ['skip'], 4],
  ['unverified', ['fail: x'], ['crash'], 4],
  ['crash', ['crash'], ['crash'], 2],
])('%s for head %j and base %j, in %i runs', (verdict, head, base, count) => {
  const { verdicts, runs } = triagePackage({ TestA: scripted({ head, base }) });
  expect([verdicts, runs.length]).toEqual([[verdict], count]);
});

const fails = () => 'fail: x';
const passes = () => 'pass';
const failsOnce = () => scripted({ head: ['fail: x', ...Array(30).fill('pass')], base: ['pass'] });
const purposesOf = ({ runs }) => runs.map(({ step }) => step.purpose).join(' ');

test.each([
  ['a pass of edited files', 'head', { head: ['fail: x', 'pass'], base: ['pass'] }],
  ['a plain pass of edited files', 'head', { head: ['fail: x', 'fail: x', 'fail: x', 'pass'], base: ['fail: x'] }],
  ['a failure at a base that lacks a file', 'base', { head: ['fail: x'], base: ['fail: x'] }],
])('%s excuses nothing, and the reason says what differed', (_, doubtful, sides) => {
  const untrusted = ({ side }) => side === doubtful && 'data.txt differed';
  expect(triagePackage({ TestA: scripted(sides) }, { untrusted }).findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('data.txt differed') },
  ]);
});

test('a base that fails in another way on its second run excuses nothing', () => {
  const TestA = scripted({ head: ['fail: x'], base: ['fail: x', 'fail: y'] });
  expect(triagePackage({ TestA }).verdicts).toEqual(['changed-failure']);
});

test('an ordinary flake costs one re-run of that test', () => {
  const run = triagePackage({ TestA: passes, TestB: failsOnce() }, { testMain: 'ordinary' });
  expect([purposesOf(run), run.runs[1].step.tests]).toEqual(['first rerun', ['TestB']]);
});

test.each(['checks', 'unknown'])('with a TestMain that %s, the package must pass without its flake', (testMain) => {
  const run = triagePackage({ TestA: passes, TestB: failsOnce() }, { testMain });
  expect([purposesOf(run), run.runs[2].step.skip, run.verdicts]).toEqual(['first rerun audit', ['TestB'], ['flaky']]);
});

test.each(['addedTests', 'editedTests'])('a test that fails only after one of the %s is not a flake', (kind) => {
  const victim = ({ before }) => (before.includes('TestChanged') ? 'fail: dirty' : 'pass');
  const run = triagePackage({ TestChanged: passes, TestOld: victim }, { [kind]: ['TestChanged'] });
  expect(run.findings).toMatchObject([{ verdict: 'order-dependent', polluters: ['TestChanged'] }]);
  expect(purposesOf(run)).toBe('first rerun order order order');
});

test("a flake is run with the change's tests only if they started before it", () => {
  const changed = { addedTests: ['TestChanged'] };
  const after = triagePackage({ TestOld: failsOnce(), TestChanged: passes }, changed);
  const before = triagePackage({ TestChanged: passes, TestOld: failsOnce() }, changed);
  expect([purposesOf(after), purposesOf(before), before.verdicts]).toEqual([
    'first rerun',
    'first rerun order',
    ['flaky'],
  ]);
});

test('over the cap nothing is re-run, and one run at the base says whose each failure is', () => {
  const only = (atBase) => scripted({ head: ['fail: x'], base: [atBase] });
  const run = triagePackage({ TestA: fails, TestB: only('pass'), TestC: only('absent') }, { maxFailures: 2 });
  expect([purposesOf(run), ...run.findings.map(({ colour, atBase }) => `${colour} ${atBase}`)]).toEqual([
    'first baseline',
    'red fails',
    'red passes',
    'red absent',
  ]);
  expect(triagePackage({ TestA: fails, TestB: fails }, { maxFailures: 2 }).verdicts).toEqual([
    'inherited',
    'inherited',
  ]);
});

test('a new test that fails only after another new test is not a flake', () => {
  const victim = ({ before }) => (before.includes('TestSet') ? 'fail: dirty' : 'pass');
  const run = triagePackage({ TestSet: passes, TestZero: victim }, { addedTests: ['TestSet', 'TestZero'] });
  expect(run.verdicts).toEqual(['order-dependent']);
});

test('a test that needs the tests before it is not inherited for failing alone at the base', () => {
  const TestGet = ({ side, before }) => (side === 'base' && before.includes('TestCreate') ? 'pass' : 'fail: x');
  expect(triagePackage({ TestCreate: passes, TestGet }).verdicts).toEqual(['regression']);
  const [after, first] = [
    triagePackage({ TestA: passes, TestB: fails }),
    triagePackage({ TestB: fails, TestA: passes }),
  ];
  expect([after.verdicts, purposesOf(after)]).toEqual([['inherited'], `${purposesOf(first)} replay`]);
});
