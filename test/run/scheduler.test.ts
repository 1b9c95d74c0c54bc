import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../support/fixtures.js';
import { triageRun } from '../support/simulator.js';

function failsAtFirst(times) {
  return ({ side }) => (side === 'head' && times-- > 0 ? 'fail: reset' : 'pass');
}
const bySide = (head, base) => () => (step) => (step.side === 'head' ? head : base);

/** Each kind of test, and the verdict that it has when nothing stops its triage. */
const KINDS = {
  sound: [bySide('pass', 'pass'), null],
  flake: [() => failsAtFirst(1), 'flaky'],
  stubbornFlake: [() => failsAtFirst(2), 'flaky'],
  old: [bySide('fail: old', 'fail: old'), 'inherited'],
  broken: [bySide('fail: new', 'pass'), 'regression'],
  worse: [bySide('fail: new', 'fail: old'), 'changed-failure'],
  added: [bySide('fail: new', 'absent'), 'new-test'],
  races: [bySide('race', 'pass'), 'race'],
  crashes: [bySide('crash', 'pass'), 'crash'],
};
const SOFT = Object.keys(KINDS).slice(0, -2);

const packagesOf = (kinds) =>
  fc.array(fc.array(fc.constantFrom(...kinds), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 5 });

function run(packages, seed, options) {
  const testsOf = (kinds) => Object.fromEntries(kinds.map((kind, at) => [`Test${at}`, KINDS[kind][0]()]));
  const scripts = Object.fromEntries(packages.map((kinds, at) => [`p${at}`, { tests: testsOf(kinds) }]));
  return triageRun(scripts, { random: seededRandom(seed), ...options });
}

const withoutTimes = (findings) =>
  JSON.parse(JSON.stringify(findings, (key, value) => (key === 'startedAt' ? 0 : value)));
const processes = fc.integer({ min: 1, max: 4 });

test('each failure gets its true verdict, so true flakes and old failures are green', async () => {
  await fc.assert(
    fc.asyncProperty(packagesOf(SOFT), fc.nat(), processes, async (packages, seed, processes) => {
      const { findings } = await run(packages, seed, { processes, maxFailures: 0 });
      const wanted = packages.flatMap((kinds, p) =>
        kinds.flatMap((kind, at) => {
          const verdict = KINDS[kind][1];
          return verdict ? `p${p} Test${at} ${verdict} ${/flaky|inherited/.test(verdict) ? 'green' : 'red'}` : [];
        }),
      );
      expect(findings.map((one) => `${one.package} ${one.test} ${one.verdict} ${one.colour}`).sort()).toEqual(wanted);
    }),
    { numRuns: 60 },
  );
});

test('the order in which processes end changes no finding, with a cap or a race too', async () => {
  const packages = packagesOf([...SOFT, ...Object.keys(KINDS)]);
  await fc.assert(
    fc.asyncProperty(packages, fc.nat(), processes, fc.nat(6), async (packages, seed, processes, maxFailures) => {
      const inTurn = await run(packages, 0, { processes: 1, maxFailures });
      const mixed = await run(packages, seed, { processes, maxFailures });
      expect(withoutTimes(mixed.findings)).toEqual(withoutTimes(inTurn.findings));
    }),
    { numRuns: 60 },
  );
});

test('triage overlaps the first pass, within -p, with one process a package and its last re-run kept back', async () => {
  const early = new Set();
  await fc.assert(
    fc.asyncProperty(packagesOf(SOFT), fc.nat(), processes, async (packages, seed, processes) => {
      const { started } = await run(packages, seed, { processes, maxFailures: 0 });
      const reruns = {};
      for (const { name, step, beside, inFirstPass } of started) {
        expect(beside).not.toContain(name);
        expect(beside.length).toBeLessThan(processes);
        if (step.purpose === 'rerun') reruns[name] = (reruns[name] ?? 0) + 1;
        if (inFirstPass) expect([step.side, reruns[name]]).toEqual(['head', 1]);
        if (inFirstPass) early.add(step.purpose);
      }
    }),
    { numRuns: 60 },
  );
  expect([...early]).toEqual(expect.arrayContaining(['rerun', 'sample']));
});

test.each([
  ['a race', ['races'], {}],
  ['the cap', ['broken', 'broken'], { maxFailures: 2 }],
])('a re-run that passed before %s was known counts for nothing', async (_, slow, options) => {
  const scripts = {
    slow: { tests: Object.fromEntries(slow.map((kind, at) => [`Test${at}`, KINDS[kind][0]()])) },
    quick: { tests: { TestFlake: failsAtFirst(1) } },
  };
  const { findings, started } = await triageRun(scripts, { random: () => 0.99, ...options });
  expect(started[0]).toMatchObject({ name: 'quick', step: { purpose: 'rerun' }, inFirstPass: true });
  expect(findings.find(({ test }) => test === 'TestFlake').verdict).toBe('unverified');
});

test.each([
  ['replay', {}, { thoroughBudget: 0 }, 3],
  ['audit', { testMain: 'checks' }, { effort: 'quick' }, 3],
  ['compare', {}, { reruns: 0 }, 1],
])('the last %s step waits for the first pass to end', async (purpose, facts, options, steps) => {
  const failsIn = (run) => {
    let runs = 0;
    return () => (purpose === 'audit' && ++runs === run ? 'fail: load' : 'pass');
  };
  const TestOld = ({ before }) => (before.length > 0 ? 'fail: load' : 'pass');
  const tests = { TestNew: failsIn(2), TestOld, TestThird: failsIn(3) };
  const scripts = { slow: { tests: {} }, quick: { tests, ...facts } };
  const { started } = await triageRun(scripts, { random: () => 0.99, ...options });
  const own = started.filter(({ step }) => step.purpose === purpose).slice(0, steps);
  expect(own.map(({ inFirstPass }) => inFirstPass)).toEqual([...Array(steps - 1).fill(true), false]);
});

test("a replay after another package's tests waits until that package has no process", async () => {
  const evidence = { changedElsewhere: [{ package: 'slow', tests: ['TestNew'] }] };
  const scripts = { slow: { tests: {} }, quick: { tests: { TestFlake: failsAtFirst(1) }, reaches: false, evidence } };
  const { started } = await triageRun(scripts, { random: () => 0.99 });
  expect(started.map(({ step, inFirstPass }) => `${step.purpose} ${inFirstPass}`)).toEqual([
    'rerun true',
    'replay false',
  ]);
});
