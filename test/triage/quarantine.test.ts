import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../support/go-source.mjs';
import { triagePackage } from '../support/simulator.js';

const rule = (name, fields) => ({ package: null, test: name, origin: 'file:1', ...fields });
const quarantine = (name, match) => rule(name, { quarantine: { until: '2099-01-01', owner: '@a', match } });
const onHead = (...outcomes) => {
  let calls = 0;
  return ({ side }) => (side === 'base' ? 'pass' : outcomes[Math.min(calls++, outcomes.length - 1)]);
};
const outcomeOf = (tests, options) =>
  triagePackage(tests, options).findings.map(({ verdict, colour, quarantined }) =>
    [verdict, colour, quarantined && 'quarantined'].filter(Boolean).join(' '),
  );

test.each([
  [['fail: reset'], undefined, {}, 'regression green quarantined'],
  [['fail: Reset by peer'], '(?i)^reset', {}, 'regression green quarantined'],
  [['fail: reset'], 'reset', { reruns: 0 }, 'regression green quarantined'],
  [['fail: reset'], 'reset', { streamOnly: true, evidence: { notInStream: null } }, 'unverified green quarantined'],
  [['fail: reset'], 'reset', { streamOnly: true, evidence: { notInStream: 'TestTax' } }, 'unverified red'],
  [['fail: reset'], 'reset', { streamOnly: true }, 'unverified red'],
  [
    ['fail: reset'],
    'reset',
    { streamOnly: true, evidence: { notInStream: null, testMain: 'unknown' } },
    'unverified red',
  ],
  [['fail: test panicked: reset'], undefined, {}, 'crash red'],
  [['fail: test panicked: reset'], undefined, { rerunPanics: true }, 'regression red'],
  [['fail: reset\nwrong checksum'], 'reset', {}, 'regression red'],
  [['fail: reset\nreset again'], 'reset', {}, 'regression green quarantined'],
  [['fail: reset', 'pass'], 'reset', { failOn: ['flaky'] }, 'flaky green quarantined'],
  [['fail: reset'], 'reset', { failOn: ['quarantined'] }, 'regression red quarantined'],
  [['fail: checksum'], 'reset', {}, 'regression red'],
  [['fail: reset', 'fail: checksum'], 'reset', {}, 'regression red'],
  [['fail: checksum', 'pass'], 'reset', {}, 'flaky green'],
  [['crash'], undefined, {}, 'crash red'],
  [['race'], undefined, {}, 'race red'],
  [['fail: reset', 'crash'], undefined, {}, 'crash red'],
])('the attempts %j under the match %s and %j are %s', (outcomes, match, policy, expected) => {
  const rules = [quarantine('TestUpload', match)];
  expect(outcomeOf({ TestUpload: onHead(...outcomes) }, { ...policy, rules })).toEqual([expected]);
});

test.each([
  ['skip', 'TestUpload/large', 'unverified red'],
  ['pass', 'TestUpload/large', 'unverified green quarantined'],
  ['skip', 'TestUpload', 'unverified green quarantined'],
])('a subtest that no re-run reaches, as its parent ends in %s, under a rule for %s is %s', (later, name, expected) => {
  const tests = { TestUpload: onHead('pass', later), 'TestUpload/large': onHead('fail: reset', 'absent') };
  expect(outcomeOf(tests, { rules: [quarantine(name)] })).toEqual([expected]);
});

test('a stream in which a test starts after a failure had no -failfast', () => {
  const tests = { TestUpload: onHead('fail: reset'), TestTax: onHead('pass') };
  expect(outcomeOf(tests, { streamOnly: true, rules: [quarantine('TestUpload')] })).toEqual([
    'unverified green quarantined',
  ]);
});

test('a print that passing tests make too need not meet the match', () => {
  const tests = { TestStart: onHead('pass: \nlistening'), TestUpload: onHead('fail: reset\nlistening') };
  expect(outcomeOf(tests, { rules: [quarantine('TestUpload', 'reset')] })).toEqual(['regression green quarantined']);
});

test('a quarantine covers no other name, and its failures do not count towards the cap', () => {
  const covered = range(12).map((at) => `TestUpload${at}`);
  const tests = Object.fromEntries(covered.map((name) => [name, onHead('fail: reset')]));
  const rules = [...covered, 'TestSav'].map((name) => quarantine(name));
  const found = outcomeOf({ ...tests, TestSave: onHead('fail: reset', 'pass') }, { rules });
  expect(new Set(found)).toEqual(new Set(['flaky green', 'regression green quarantined']));
});

test('a quarantine leaves every other failure at least as red as it was, and no hard failure is green', () => {
  const outcomes = fc.array(fc.constantFrom('pass', 'skip', 'crash', 'race', 'fail: a', 'fail: a', 'fail: b'), {
    minLength: 1,
    maxLength: 4,
  });
  const policies = fc.record({ reruns: fc.nat(2), plain: fc.boolean(), testMain: fc.constantFrom('none', 'checks') });
  fc.assert(
    fc.property(outcomes, outcomes, policies, (covered, other, policy) => {
      const tests = { TestCovered: onHead(...covered), TestOther: onHead(...other) };
      const { findings, runs } = triagePackage(tests, { ...policy, rules: [quarantine('TestCovered')] });
      if (findings.some(({ colour }) => colour === 'red')) return;
      expect(runs[0].result.hardFailures).toEqual([]);
      if (other[0].startsWith('fail')) expect(findings.find(({ test }) => test === 'TestOther').verdict).toBe('flaky');
      if (findings.length > 0 && policy.testMain === 'checks') {
        expect(runs.slice(1).some(({ step, result }) => step.tests === null && result.outcome === 'pass')).toBe(true);
      }
    }),
  );
});

test('the first rule that names a test and sets a value gives it', () => {
  const rules = [
    rule('TestSlow', { delay: 3 }),
    rule('TestStrict', { reruns: 0 }),
    rule(null, { reruns: 4, delay: 1 }),
  ];
  const fails = (times) => onHead(...Array(times).fill('fail: a'), 'pass');
  const { findings, runs } = triagePackage(
    { TestSlow: fails(2), TestStrict: fails(1), TestOther: fails(4) },
    { rules, effort: 'quick' },
  );
  expect(findings.map(({ test, verdict }) => `${test} ${verdict}`)).toEqual([
    'TestSlow flaky',
    'TestOther flaky',
    'TestStrict regression',
  ]);
  expect(runs.filter(({ step }) => step.purpose === 'rerun').map(({ step }) => step.delay)).toEqual([3, 3, 1, 1]);
});
