import { expect, test } from 'vitest';
import { readFailure } from '../../src/triage/failure/read.js';
import { passedIn } from '../../src/triage/failure/complaint.js';
import { emptyResult } from '../../src/shared/model/results.js';
import { decide } from '../../src/triage/decide.js';
import { nextSteps } from '../../src/triage/next-steps.js';
import { ginkgoText } from '../support/scripted-go.js';
import { POLICY as SIMULATED } from '../support/simulator.js';

const POLICY = { ...SIMULATED, effort: 'quick' };
const LINES = Object.fromEntries(
  [1, 2].map((line) => [`a_test.go:${line}`, { file: 'a_test.go', line, call: 'error' }]),
);

/** `perform` gets a step and its number among those of its side, and gives its tests. */
function triage(perform) {
  const change = { added: [], edited: [], affected: [], reaches: true };
  const subject = { package: 'p', runs: [], flags: {}, testMain: 'none', change };
  const evidence = { packages: [subject], problems: [], firstPassEnded: true, base: null, roots: [], spentBudgets: [] };
  for (let step = { purpose: 'first', side: 'head', tests: null, skip: [], plain: false }; step;) {
    const all = perform(step, subject.runs.filter((run) => run.step.side === step.side).length);
    const tests = all.filter(({ outcome }) => outcome === 'fail' || !step.plain);
    const outcome = tests.some((one) => one.outcome === 'fail') ? 'fail' : 'pass';
    const result = { ...emptyResult('p', outcome), ranToEnd: true, failuresOnly: step.plain, tests, lines: LINES };
    expect(subject.runs.push({ step, result, startedAt: 0, elapsed: 0 })).toBeLessThan(20);
    step = nextSteps(evidence, POLICY)[0]?.step;
  }
  const reproduce = (_, __, { binaryFlags, seed }) => [...binaryFlags, seed?.value].join(' ');
  const findings = decide(evidence, POLICY, { fileOf: () => null, reproduce });
  return { findings, verdicts: findings.map(({ test, spec, verdict }) => `${spec ?? test} ${verdict}`).sort() };
}

function ginkgo({ plain, seed }, failing, { notRun = 0, drawn = seed?.value ?? 7 } = {}) {
  const text = ginkgoText(failing, 9, 9 - notRun, drawn);
  const outcome = Object.values(failing).some(Boolean) ? 'fail' : 'pass';
  return [{ name: 'TestCart', outcome, elapsed: 0, ...(plain ? { output: '', nearby: text } : { output: text }) }];
}

const isFirst = ({ purpose }) => purpose === 'first';

test('each spec gets its own verdict, text and command', () => {
  const { findings, verdicts } = triage((step) =>
    ginkgo(step, { old: 'got 7', unlucky: isFirst(step) && 'reset', broken: step.side === 'head' && 'got nil' }),
  );
  expect(verdicts).toEqual(['broken regression', 'old inherited', 'unlucky flaky']);
  expect(findings.at(-1)).toMatchObject({ excerpt: 'got nil', reproduce: '-ginkgo.focus=broken$ 7' });
  expect(findings[0].attempts.map(({ outcome }) => outcome).slice(0, 2)).toEqual(['fail', 'pass']);
});

test.each([
  [
    'a spec that failed only once at the base is not excused by an old one beside it',
    (step, at) => ginkgo(step, { old: 'got 7', cart: (step.side === 'head' || at === 0) && 'got nil' }),
    ['cart regression', 'old inherited'],
  ],
  [
    'a spec that a re-run skips is not cleared',
    (step) => ginkgo(step, { cart: isFirst(step) && 'bad' }, { notRun: isFirst(step) ? 0 : 1 }),
    ['cart unverified'],
  ],
  [
    'a pass under another seed clears nothing',
    (step, at) => ginkgo(step, { cart: isFirst(step) && 'bad' }, { drawn: at }),
    ['cart unverified'],
  ],
  [
    'what runs after a flaky setup is judged for itself',
    (step) =>
      isFirst(step)
        ? ginkgo(step, { '[BeforeSuite]': 'no database' }, { notRun: 9 })
        : ginkgo(step, { cart: step.side === 'head' && 'bad' }),
    ['[BeforeSuite] flaky', 'cart regression'],
  ],
])('%s', (_, perform, verdicts) => {
  expect(triage(perform).verdicts).toEqual(verdicts);
});

const result = (name, outcome, output = '', rest = {}) => ({ name, outcome, elapsed: 0, output, ...rest });
const error = (line, message) => `    a_test.go:${line}: ${message}\n`;

test.each([
  [false, ['TestCart flaky', 'TestCart/Tax inherited']],
  [true, ['TestCart changed-failure', 'TestCart flaky', 'TestCart/Tax inherited']],
])('a setup that flakes before an old failure, where a silent failure after it is %s', (failsSilently, verdicts) => {
  const perform = (step) => {
    if (isFirst(step)) return [result('TestCart', 'fail', error(1, 'no database'))];
    if (step.skip.length > 0) return [result('TestCart', failsSilently && step.side === 'head' ? 'fail' : 'pass')];
    return [result('TestCart', 'fail'), result('TestCart/Tax', 'fail', error(2, 'got 7'))];
  };
  expect(triage(perform).verdicts).toEqual(verdicts);
});

test.each([
  ['steady on both sides', (at) => 90 + 0 * at, 'changed-failure'],
  ['unsteady at the base', (at) => 90 + at, 'inherited'],
])('another number that is %s', (_, atBase, verdict) => {
  const perform = ({ side }, at) => [result('TestA', 'fail', error(1, `got ${side === 'head' ? 5 : atBase(at)}`))];
  expect(triage(perform).verdicts).toEqual([`TestA ${verdict}`]);
});

test('a complaint that every re-run adds is new, though the first pass lacked it', () => {
  const perform = ({ purpose }) => [
    result('TestA', 'fail', error(1, 'old') + (purpose === 'rerun' ? error(2, 'new') : '')),
  ];
  expect(triage(perform).verdicts).toEqual(['TestA changed-failure']);
});

test.each([
  ['out of balance', 'inherited'],
  ['no ledger', 'changed-failure'],
])('a silent test is compared by what was printed nearby: %s', (said, verdict) => {
  const nearby = (step) =>
    `${isFirst(step) ? 'another test\n' : ''}${step.side === 'head' ? said : 'out of balance'}\n`;
  expect(triage((step) => [result('TestA', 'fail', '', { nearby: nearby(step) })]).verdicts).toEqual([
    `TestA ${verdict}`,
  ]);
});

test.each([
  ['the clock is slow\n', 'inherited'],
  ['the clock is slow\nout of balance\n', 'changed-failure'],
])('what Go files under a parallel sibling counts beside a known complaint: %j', (onHead, verdict) => {
  const perform = ({ side, skip }) =>
    skip.length > 0
      ? []
      : [result('TestA', 'fail', error(1, 'old'), { nearby: side === 'head' ? onHead : 'the clock is slow\n' })];
  expect(triage(perform).verdicts).toEqual([`TestA ${verdict}`]);
});

test('a test that now fails silently, before its old complaint, fails differently', () => {
  const perform = ({ side }) => [result('TestA', 'fail', `starting\n${side === 'base' ? error(1, 'old') : ''}`)];
  expect(triage(perform).verdicts).toEqual(['TestA changed-failure']);
});

test("a spec is not cleared by a run that the test's own t.Fatal stopped", () => {
  const story = '.\n1 total assertion\n';
  const failing = 'x\nFailures:\n\n  * a_test.go \n  Line 3:\n  Expected: 8\n\n2 total assertions\n';
  const lines = { ...LINES, 'a_test.go:3': { file: 'a_test.go', line: 3, blocks: ['tax'] } };
  const read = (text) => readFailure(story + text, { roots: [], lines });
  expect(passedIn(read(error(1, 'no database')), 'tax', read(failing), true)).toBe(false);
  expect(passedIn(read(error(9, "a helper's")), 'tax', read(failing), true)).toBe(false);
  expect(passedIn(read(''), 'tax', read(failing), false)).toBe(true);
});
