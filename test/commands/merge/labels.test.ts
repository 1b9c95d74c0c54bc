import { expect, test } from 'vitest';
import { conclude, concludeReport } from '../../../src/triage/conclude.js';
import { requireLabels } from '../../../src/commands/merge/labels.js';
import { mergeReports } from '../../../src/commands/merge/merge-reports.js';
import { makeFinding, makeReport, STARTED } from '../../support/reports.js';

const job = (label, findings = [], fields = {}, rows = []) => ({
  file: `${label}.json`,
  report: makeReport(findings, { label, ...fields }, rows),
});
const shard = (label, name, plan = label) => job(label, [], { leg: { name, plan, of: ['one', 'two'] } });
const merge = (files, labels = [], plan = null) =>
  concludeReport(mergeReports({ plan, files, labels, failOn: [], own: { startedAt: STARTED } }));
const failing = (verdict = 'regression') => [makeFinding(verdict, { test: 'TestA', reason: 'why' })];
const told = ({ findings }) => findings.map(({ labels, reason }) => `${labels} | ${reason}`);

test('a finding says where it fails, once for all the labels that found it', () => {
  const one = merge([job('linux'), job('windows go1.24', failing()), job('mac')]);
  expect([one.reason, told(one), one.counts.tests]).toEqual([
    '1 regression from this change; red only on windows go1.24',
    ['windows go1.24 | fails only on windows go1.24: why'],
    2,
  ]);
  // The last line follows from the report alone.
  expect(conclude(one.findings, one).reason).toBe(one.reason);
  const all = merge(['a', 'b', 'c'].map((label) => job(label, failing())));
  expect([all.reason, told(all)]).toEqual(['1 regression from this change', ['a,b,c | fails on all 3 labels: why']]);
});

test('"only" needs every other label to be there, and to have passed', () => {
  expect(told(merge([job('a', failing()), job('b', failing('flaky'))]))).toEqual([
    'b | fails on b: why',
    'a | fails on a: why',
  ]);
  expect(told(merge([job('a', failing()), job('b', [makeFinding('build')])]))).toContain('a | fails on a: why');
  expect(told(merge([job('a', failing())], ['a', 'b']))).toContain('a | fails on a: why');
});

test.each([
  ['no report has the label b', []],
  ['on b, leg two has no report', [shard('b', 'one')]],
  ['on b, leg two (b.json) belongs to another plan', [shard('b', 'one'), shard('b', 'two', 'other')]],
  ['report on the same leg', [shard('b', 'one'), shard('b', 'two'), shard('b', 'two')]],
  ['on b, b.json tested commit ccccccc', [job('b', [], { head: { sha: 'c'.repeat(40) } })]],
  ['on c, leg two has no report', [job('b'), shard('c', 'one')]],
  ['no report has the label b', [job(undefined)]],
])('it is red when: %s', (reason, others) => {
  expect(merge([shard('a', 'one'), shard('a', 'two'), ...others], ['a', 'b'])).toMatchObject({
    verdict: 'red',
    findings: [{ reason: expect.stringContaining(reason) }],
  });
});

test('labels may split their packages differently, and an empty plan needs no report', () => {
  const shards = ['a', 'b'].flatMap((label) => [shard(label, 'one'), shard(label, 'two')]);
  expect(merge(shards, ['a', 'b'])).toMatchObject({ verdict: 'green', labels: ['a', 'b'] });
  expect(merge([], ['a'], { legs: [] }).verdict).toBe('green');
});

test('a test that one label skips has passed, and times do not add up', () => {
  const row = (outcome) => [{ name: 'TestUnix', outcome, elapsed: 0 }];
  const { counts, packages } = merge([job('a', [], {}, row('pass')), job('b', [], {}, row('skip'))]);
  expect([counts.tests, counts.skipped, packages[0].elapsed]).toEqual([2, 0, 1]);
});

test('labelled reports are refused without --labels, with the flag to add', () => {
  const reports = [{ label: 'linux go1.26' }, {}, { label: 'windows' }, { label: 'windows' }];
  expect(() => requireLabels([], reports)).toThrow("as in --labels='linux go1.26,windows'");
  expect(() => requireLabels([], [{ label: 'linux' }])).toThrow('as in --labels=linux');
  expect(() => requireLabels(['windows'], reports)).not.toThrow();
  expect(() => requireLabels([], [{}])).not.toThrow();
});
