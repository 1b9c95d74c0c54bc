import { expect, test } from 'vitest';
import { slowestSection } from '../../../../src/report/formats/html/tests.js';
import { phasesLine, timelineSection } from '../../../../src/report/formats/html/timeline.js';
import { range } from '../../../support/go-source.mjs';
import { makeFinding, makeReport, STARTED } from '../../../support/reports.js';

const span = (name, from, elapsed) => ({ package: name, outcome: 'pass', startedAt: STARTED + from * 1000, elapsed });
const first = (name, from, elapsed, fields = {}) => ({
  ...span(name, from, elapsed),
  cached: false,
  tests: [],
  ...fields,
});
const later = (name, from, elapsed, purpose = 'rerun') => ({ ...span(name, from, elapsed), side: 'head', purpose });
const row = (name, elapsed, outcome = 'pass') => ({ name, outcome, elapsed });
const words = (html) => html.replace(/(\s|<[^>]*>)+/g, ' ');

test.each([
  [[later('a', 9, 2)], 'triage 3.0s'],
  [[later('a', 2, 2), later('a', 3, 2)], 'triage 3.0s, all during the first pass'],
  [[later('a', 2, 1), later('a', 7, 4)], 'triage 3.0s after it, and 2.0s during it'],
])('the first pass ends with its last package, whenever triage ran (%#)', (runs, triage) => {
  const packages = [first('a', 0, 2), first('b', 1, 7)];
  expect(phasesLine(makeReport([], { packages, runs }))).toBe(`first pass 8.0s · ${triage}`);
});

test('tests that were cut off count once, as triage', () => {
  const report = makeReport([], { packages: [first('a', 0, 5)], runs: [later('a', 1, 4, 'rest')] });
  expect(words(timelineSection(report))).toContain(' a 1.0s 4.0s ');
});

test('the slowest package is drawn, however many others were triaged', () => {
  const names = range(50).map((at) => `p${at}`);
  const packages = [...names.map((name) => first(name, 0, 1)), first('slow', 0, 9)];
  const text = words(timelineSection(makeReport([], { packages, runs: names.map((name) => later(name, 1, 2)) })));
  expect(text).toMatch(/ slow 9.0s – p0 1.0s 2.0s .* 11 quicker packages/);
});

test('the slowest tests include parallel subtests and one that timed out, and none that was cached', () => {
  const tests = [
    row('TestP', 0),
    row('TestP/x', 3),
    row('TestS', 2.1),
    row('TestS/y', 2),
    row('TestHang', 0, 'unfinished'),
  ];
  const packages = [first('a', 0, 99, { tests }), first('b', 0, 0, { cached: true, tests: [row('TestCached', 500)] })];
  const timeout = makeFinding('timeout', {
    package: 'a',
    test: null,
    output: '\trunning tests:\n\t\tTestHang (1m30s)\n',
  });
  expect(words(slowestSection(makeReport([timeout], { packages })))).toContain(
    'Time a TestHang timed out 90.00s a TestP/x 3.00s a TestS/y 2.00s This leaves out 1 cached package.',
  );
});
