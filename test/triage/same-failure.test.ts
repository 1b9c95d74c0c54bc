import { expect, test } from 'vitest';
import { seededRandom } from '../support/fixtures.js';
import { triagePackage } from '../support/simulator.js';

const random = seededRandom(22);
const below = (limit) => Math.floor(random() * limit);
const hex = (length) => Array.from({ length }, () => below(16).toString(16)).join('');
const duration = () =>
  [`${below(1000)}ms`, `${below(500) / 100}s`, `${below(9) + 1}s`, `${below(99999) / 100}µs`][below(4)];

test.each([
  [() => `session ${hex(8)}: dial tcp 127.0.0.1:${32768 + below(28000)}: refused after ${duration()}`, 1000],
  [() => `got id ${hex(4)} from port ${1024 + below(64000)} after ${duration()}, want none`, 300],
  [() => `request ${hex(2)}-${hex(6)} took ${100 + Number(random() < 0.2)}ms, want 50ms`, 300],
])('an old failure with random ids, ports and durations is never a changed one (%#)', (message, trials) => {
  const changed = [];
  for (let trial = 0; trial < trials; trial++) {
    const { findings } = triagePackage({ TestDial: () => `fail: ${message()}` }, { reaches: trial % 4 === 0 });
    if (findings[0].verdict !== 'inherited') changed.push(findings[0].attempts.map(({ output }) => output).join(''));
  }
  expect(changed).toEqual([]);
});

test('a number alone is a changed failure only once more runs show that it holds still', () => {
  const steady = triagePackage({ TestA: ({ side }) => `fail: got ${side === 'head' ? 5 : 90}` });
  expect(steady.findings).toMatchObject([{ verdict: 'changed-failure', samples: { head: { runs: 6 } } }]);
  let runs = 0;
  const slowToMove = ({ side }) => `fail: got ${side === 'head' ? 5 : 90 + Math.floor(runs++ / 4)}`;
  expect(triagePackage({ TestA: slowToMove }).verdicts).toEqual(['inherited']);
});

test.each([
  ['row is wrong', /differently: 2 messages here, 1 there/],
  ['sum is wrong', /differently$/],
])('a second message, "%s", is counted only if it repeats the first', (message, reason) => {
  const TestA = ({ side }) => `fail: row is wrong${side === 'head' ? `\n    p_test.go:1: ${message}` : ''}`;
  expect(triagePackage({ TestA }).findings).toMatchObject([
    { verdict: 'changed-failure', reason: expect.stringMatching(reason) },
  ]);
});

test('a date that holds still on both sides is a value', () => {
  const TestDue = ({ side }) => `fail: got ${side === 'head' ? '2026-03-01' : '2025-04-01'} 10:30:00 +0000 UTC`;
  expect(triagePackage({ TestDue }).verdicts).toEqual(['changed-failure']);
});

const routes = ({ side }) => (side === 'head' ? '\nGET /users\nGET /health' : '\nGET /users');

test.each([
  ['a passing test makes too', (run) => `pass: ${routes(run)}`, 'inherited'],
  ['no passing test makes', () => 'pass', 'changed-failure'],
])('a new print beside an old failure, that %s, is %s', (_, TestStarts, verdict) => {
  expect(triagePackage({ TestStatus: (run) => `fail: got 500${routes(run)}`, TestStarts }).verdicts).toEqual([verdict]);
});

test('a printed number that changes is not excused by a passing test that prints another', () => {
  const TestTotal = ({ side }) => `fail: wrong\ntotal ${side === 'head' ? 5 : 90}`;
  expect(triagePackage({ TestTotal, TestOther: () => 'pass: \ntotal 100' }).verdicts).toEqual(['changed-failure']);
});
