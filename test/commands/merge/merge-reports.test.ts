import { expect, test } from 'vitest';
import { mergeReports } from '../../../src/commands/merge/merge-reports.js';
import { concludeReport } from '../../../src/triage/conclude.js';
import { makeFinding, makeReport, STARTED } from '../../support/reports.js';

const legOf = (name) => ({ name, packages: ['example.com/m/a'], flags: [], shard: null });
const PLAN = {
  schemaVersion: 1,
  id: 'plan',
  head: { sha: 'a'.repeat(40) },
  base: null,
  selection: null,
  legs: [legOf('one'), legOf('two')],
};
const leg = (name, findings = [], fields = {}) => ({
  file: `${name}.json`,
  report: makeReport(findings, { leg: { name, plan: 'plan', of: ['one', 'two'] }, ...fields }),
});
const merge = (files, plan = PLAN, failOn = []) =>
  concludeReport(
    mergeReports({
      plan,
      files,
      failOn,
      own: { schemaVersion: 1, gotriageVersion: '', command: '', startedAt: STARTED },
    }),
  );

test.each([[PLAN], [null]])('whole legs give one verdict with all their findings', (plan) => {
  expect(merge([leg('one', [makeFinding('flaky')]), leg('two')], plan)).toMatchObject({
    verdict: 'green',
    findings: [{ verdict: 'flaky' }],
  });
  expect(merge([leg('one'), leg('two', [makeFinding('regression')])], plan).reason).toBe(
    '1 regression from this change',
  );
  expect(merge([leg('one', [makeFinding('flaky')]), leg('two')], plan, ['flaky']).verdict).toBe('red');
});

test.each([
  ['two has no report', []],
  ['report on the same leg', [leg('two'), leg('two')]],
  ['stopped by SIGTERM', [leg('two', [], { interrupted: 'SIGTERM' })]],
  ['cannot be read', [leg('two'), { file: 'x', error: 'x cannot be read' }]],
  ['tested commit ccccccc', [leg('two', [], { head: { sha: 'c'.repeat(40) } })]],
  ['another plan', [leg('two', [], { leg: { name: 'two', plan: 'other', of: ['one', 'two'] } })]],
  ['is red', [leg('two', [], { verdict: 'red' })]],
  ['no finding for', [leg('two', [], { packages: makeReport([makeFinding('flaky')]).packages })]],
])('it is red, with or without the plan, when a leg: %s', (reason, others) => {
  for (const plan of [PLAN, null]) {
    expect(merge([leg('one'), ...others], plan)).toMatchObject({
      verdict: 'red',
      findings: [{ reason: expect.stringContaining(reason) }],
    });
  }
});

test('a leg that left out a planned package is red', () => {
  expect(merge([leg('one'), leg('two', [], { packages: [], verdict: 'green' })]).findings[0].reason).toContain(
    'did not test example.com/m/a',
  );
});

test('an empty plan is green, and no report without a plan is red', () => {
  expect([merge([], { ...PLAN, legs: [] }).verdict, merge([], null).verdict]).toEqual(['green', 'red']);
});
