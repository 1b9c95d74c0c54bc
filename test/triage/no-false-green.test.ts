import fc from 'fast-check';
import { expect, test } from 'vitest';
import { triagePackage } from '../support/simulator.js';

const outcomes = fc.array(
  fc.constantFrom(
    'pass',
    'skip',
    'absent',
    'crash',
    'fail: one',
    'fail: one',
    'fail: one',
    'stop: one',
    'error: other',
  ),
  { minLength: 1, maxLength: 8 },
);
const NAMES = ['Test0', 'Test1', 'Test1/a', 'Test1/b', 'Test2'];

function cycling(sides) {
  const calls = { head: 0, base: 0 };
  return ({ side }) => sides[side][calls[side]++ % sides[side].length];
}

test('no sequence of outcomes is green unless every failure was cleared', () => {
  const script = fc.oneof(
    fc.record({ head: outcomes, base: outcomes }),
    fc.constant({ head: ['pass'], base: ['pass'] }),
  );
  const options = fc.record({
    reruns: fc.nat(3),
    maxFailures: fc.nat(3),
    plain: fc.boolean(),
    failfast: fc.boolean(),
    reaches: fc.boolean(),
    effort: fc.constantFrom('quick', 'default', 'thorough'),
    thoroughBudget: fc.constantFrom(0, 0.2, 1),
    testMain: fc.constantFrom('none', 'ordinary', 'checks'),
    editedTests: fc.subarray(['Test0', 'Test1']),
    // An edit during the run, or a file that the base lacks.
    untrustedSide: fc.constantFrom(null, null, 'head', 'base'),
  });
  const seen = new Set();
  fc.assert(
    fc.property(fc.array(script, { minLength: 1, maxLength: 5 }), options, (scripts, { untrustedSide, ...policy }) => {
      const { findings, isRed, runs, decideAgain } = triagePackage(
        Object.fromEntries(scripts.map((sides, at) => [NAMES[at], cycling(sides)])),
        { ...policy, untrusted: ({ side }) => side === untrustedSide && 'a file differed' },
      );
      expect(decideAgain()).toEqual(findings);
      for (const { verdict } of findings) seen.add(verdict);
      if (isRed) return;
      const [first, ...later] = runs;
      expect(first.result.hardFailures).toEqual([]);
      const sound = later.filter(({ result, untrusted }) => result.hardFailures.length === 0 && !untrusted);
      for (const { name, output } of first.result.tests.filter((row) => row.outcome === 'fail' && row.output)) {
        const rowIn = (run, wanted = name) => run.result.tests.find((row) => row.name === wanted);
        const onHead = sound.filter(
          ({ step }) =>
            step.side === 'head' && (step.tests?.includes(name.split('/')[0]) ?? true) && !step.skip.includes(name),
        );
        const saysNothing = (run) =>
          rowIn(run) ? !rowIn(run).output && rowIn(run).outcome !== 'skip' : run.step.plain;
        const failedThere = sound.filter((run) => run.step.side === 'base' && rowIn(run)?.outcome === 'fail');
        const isOld = failedThere.length >= 2 && failedThere.some((run) => rowIn(run).output === output);
        expect(onHead.some(saysNothing) || isOld, name).toBe(true);
        expect(
          findings.some((finding) => finding.test?.startsWith(name)),
          name,
        ).toBe(true);
      }
    }),
    { numRuns: 1000 },
  );
  const verdicts = 'flaky inherited json-only regression new-test changed-failure newly-flaky unverified crash';
  expect([...seen]).toEqual(expect.arrayContaining(verdicts.split(' ')));
});

const once = (otherwise) => {
  let hasRun = false;
  return (run) => (hasRun || run.side === 'base' ? otherwise(run) : ((hasRun = true), 'fail: reset'));
};
const afterFirst = ({ before }) => before.includes('TestFirst');
const onHead = (fails) => (run) => (run.side === 'head' && fails(run) ? 'fail: new' : 'pass');
const needsFirst = (run) => (afterFirst(run) ? 'pass' : 'fail: no rows');

/** Tests whose truth is known. TestFirst runs before them all. */
const INNOCENT = {
  sound: () => () => 'pass',
  flake: () => once(() => 'pass'),
  old: () => () => 'fail: old',
  oldVictim: () => (run) => (afterFirst(run) ? 'fail: dirty' : 'pass'),
};
const GUILTY = {
  broken: () => onHead(() => true),
  worse:
    () =>
    ({ side }) =>
      `fail: got ${side === 'head' ? 'nil' : 'EOF'}`,
  victim: () => onHead(afterFirst),
  lostItsRows: () => (run) => (run.side === 'base' ? needsFirst(run) : 'fail: no rows'),
};

/** Top-level tests, tables that go on after a failing row or stop at it, and ordered specs. */
function packageOf(groups) {
  const tests = { TestFirst: () => 'pass' };
  for (const [at, { shape, kinds }] of groups.entries()) {
    const members = kinds.map((kind, index) => [`${'abc'[index]}`, { ...INNOCENT, ...GUILTY }[kind]()]);
    if (shape === 'specs') tests[`Test${at}`] = { specs: Object.fromEntries(members) };
    else if (shape !== 'functions') tests[`Test${at}`] = () => 'pass';
    for (const [name, behave] of shape === 'specs' ? [] : members) {
      const stopping = (run) => behave(run).replace('fail', 'stop');
      tests[`Test${at}${shape === 'functions' ? '' : '/'}${name}`] = shape === 'steps' ? stopping : behave;
    }
  }
  return tests;
}

const groupsOf = (kinds) =>
  fc.array(
    fc.record({
      shape: fc.constantFrom('functions', 'table', 'steps', 'specs'),
      kinds: fc.array(fc.constantFrom(...kinds), { minLength: 1, maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 3 },
  );
const flags = fc.record({ failfast: fc.boolean(), plain: fc.boolean(), testMain: fc.constantFrom('none', 'checks') });

test('a test that the change breaks is red, behind whatever subtests, specs or -failfast it hides', () => {
  const planted = fc.record({ kind: fc.constantFrom(...Object.keys(GUILTY)), group: fc.nat(2), index: fc.nat(3) });
  fc.assert(
    fc.property(groupsOf(Object.keys(INNOCENT)), planted, flags, (groups, { kind, group, index }, options) => {
      const { shape, kinds } = groups[group % groups.length];
      const guilty = groups.with(group % groups.length, { shape, kinds: kinds.slice(0, 2).toSpliced(index, 0, kind) });
      const { isRed, steps } = triagePackage(packageOf(guilty), options);
      expect(isRed, steps).toBe(true);
    }),
    { numRuns: 200 },
  );
});

test('flakes and old failures are green in all those shapes', () => {
  fc.assert(
    fc.property(groupsOf(Object.keys(INNOCENT)), flags, (groups, options) => {
      // What an old victim keeps from running is never reached with its package at the base, and so is red.
      const blocks = ({ shape, kinds }) =>
        ['steps', 'specs'].includes(shape) && kinds.slice(0, -1).includes('oldVictim');
      fc.pre(!groups.some(blocks));
      const { findings } = triagePackage(packageOf(groups), options);
      expect(findings.filter(({ colour }) => colour === 'red').map((one) => `${one.test} ${one.reason}`)).toEqual([]);
    }),
    { numRuns: 100 },
  );
});
