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
  ['a failing test may hide a leak check', ['pass'], ['fail'], { notRun: expect.stringContaining('TestMain') }],
  ['passing tests do not', ['pass'], ['pass'], 'pass'],
  ['nothing hides a crash before the tests', [], ['fail'], 'pass'],
])('%s', (_, atStart, older, wanted) => {
  expect(readOutcome(runOf(older), { run: runOf(atStart, [hard]), test: null, hard }, [])).toEqual(wanted);
});
