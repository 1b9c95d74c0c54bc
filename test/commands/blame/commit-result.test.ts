import { expect, test } from 'vitest';
import { readOutcome } from '../../../src/commands/blame/commit-result.js';
import { emptyResult } from '../../../src/shared/model/results.js';

const hard = { verdict: 'crash', test: null, reason: 'it failed outside any test', output: '' };

function runOf(outcomes, hardFailures = []) {
  const tests = outcomes.map((outcome, at) => ({ name: `Test${at}`, outcome, elapsed: 0, output: '' }));
  const outcome = hardFailures.length > 0 || outcomes.includes('fail') ? 'fail' : 'pass';
  const step = { purpose: 'sample', side: 'base', tests: null, skip: [], plain: false };
  return { step, result: { ...emptyResult('p', outcome), ranToEnd: true, tests, hardFailures } };
}

test.each([
  ['crash', 'flag provided but not defined: -nightly\nUsage of a.test:\n  -test.v\n', 'not defined: -nightly'],
  ['crash', 'starting\nno database\nexit status 1\n', 'exits before the test ends: no database'],
  ['crash', 'starting\npanic: no key\n\ngoroutine 1:\n', 'exits before the test ends: panic: no key'],
  ['build', '# a\na/a.go:3:9: undefined: Tax\n', 'does not build: a/a.go:3: undefined: Tax'],
])('a commit that cannot be tested says why: %s %j', (verdict, output, why) => {
  const older = runOf([], [{ ...hard, verdict, output }]);
  expect(readOutcome(older, { run: runOf(['fail']), test: 'Test0' }, []).notRun).toContain(why);
});

test('a binary that exits with 0 before its tests is not taken to lack the test', () => {
  const older = runOf([]);
  Object.assign(older.result, { summary: 'ok  \tp\t0.01s', ranToEnd: false });
  expect(readOutcome(older, { run: runOf(['fail']), test: 'Test0' }, [])).toEqual({
    notRun: 'exits with 0 before any test',
  });
});

test.each([
  ['a failing test may hide a leak check', ['pass'], ['fail'], { notRun: expect.stringContaining('TestMain') }],
  ['passing tests do not', ['pass'], ['pass'], 'pass'],
  ['nothing hides a crash before the tests', [], ['fail'], 'pass'],
])('%s', (_, atStart, older, wanted) => {
  expect(readOutcome(runOf(older), { run: runOf(atStart, [hard]), test: null, hard }, [])).toEqual(wanted);
});
