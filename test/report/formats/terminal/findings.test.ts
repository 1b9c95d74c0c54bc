import { expect, test } from 'vitest';
import { findingsText } from '../../../../src/report/formats/terminal/findings.js';
import { verdictLine } from '../../../../src/report/formats/terminal/verdict-line.js';
import { NO_PAINT } from '../../../../src/report/formats/terminal/screen.js';
import { range } from '../../../support/go-source.mjs';
import {
  hostileReport,
  makeFinding,
  makeReport,
  manyCauses,
  manyFindings,
  twoCauses,
} from '../../../support/reports.js';

const PAGE = { columns: 80, paint: NO_PAINT };

test('a finding gives its verdict, test, reason, failure, attempts and command', () => {
  const report = makeReport([
    makeFinding('flaky'),
    makeFinding('changed-failure', { reason: 'a long reason '.repeat(6).trim(), baseOutput: '    a_test.go:7: nil\n' }),
  ]);
  expect(`${findingsText(report, PAGE)}\n${verdictLine(report, NO_PAINT)}`).toBe(`
flaky            a Test-flaky  the reason for flaky
                 a/a_test.go:7: got 1, want 2
                 head: fail pass
                 go test ./a

changed-failure  a Test-changed-failure
                 a long reason a long reason a long reason a long reason a long
                 reason a long reason
                 here: a/a_test.go:7: got 1, want 2
                 base: a_test.go:7: nil
                 head: fail fail · base: pass
                 go test ./a

base bbbbbbb is the merge base with main

RED  1 changed failure from this change (1 flaky test passed on a re-run) · 3 tests in 2.0s`);
});

test('of two long failures the lines that differ are shown', () => {
  const common = range(40)
    .map((at) => `    a_test.go:7: row ${at}\n`)
    .join('');
  expect(
    findingsText(
      makeReport([makeFinding('changed-failure', { output: `${common}the new one\n`, baseOutput: common })]),
      PAGE,
    ),
  ).toContain('the new one');
});

test('findings hold no control character', () => {
  const text = findingsText(hostileReport(), PAGE);
  expect(text.match(/^\S+ +a Test\d\/<\/pre>/gm)).toHaveLength(3);
  expect(text).toContain('::error::y');
  expect(text).not.toMatch(/[\0-\x09\x0b-\x1f]/);
});

const DIFF =
  'Not equal:\nexpected: "…"\nactual  : "…"\nDiff:\n--- Expected\n+++ Actual\n@@ -6,3 +6,3 @@\n A: 1\n-Size: 10\n+size: 10\n B: 2';
const rowsOf = (report, format) =>
  `${findingsText(report, PAGE, format)}\n${verdictLine(report, NO_PAINT)}`
    .split('\n')
    .reduce((rows, line) => rows + Math.max(1, Math.ceil(line.length / PAGE.columns)), 0);

test('of a diff only the lines that differ are repeated, and of a long complaint its two ends', () => {
  const shown = (excerpt) => findingsText(makeReport([makeFinding('regression', { excerpt })]), PAGE).split(/\n +/);
  expect(shown(`${DIFF}\nin the control file`).slice(1, -2)).toEqual([
    'a/a_test.go:7: Not equal: (-Expected +Actual)',
    '-Size: 10',
    '+size: 10',
    'in the control file',
  ]);
  expect(shown(range(20).join('\n')).slice(1, -3)).toEqual(['0', '1', '2', '3', '(14 more lines)', '18', '19']);
});

test('a changed failure shows where two long complaints part', () => {
  const [excerpt, baseExcerpt] = ['round', 'square'].map((word) => `${'row\n'.repeat(9)}${word}${'\nrow'.repeat(9)}`);
  const report = makeReport([makeFinding('changed-failure', { excerpt, baseExcerpt })]);
  expect(findingsText(report, PAGE)).toMatch(/here: round\n.*base: square\n/s);
});

test('two typos with three causes over the cap add at most 25 lines to those of Go, and explain the cap once', () => {
  const reason = 'not re-run: more tests failed than --rerun-failed-max-failures=10; fix some, or raise it';
  const fields = { excerpt: DIFF, overCap: 10, atBase: 'passes', reason, attempts: [] };
  const textFor = (files) =>
    findingsText(
      makeReport(
        [9, 9, 1].flatMap((tests, at) =>
          manyFindings(tests, 'unverified', 'TestControlFile', {
            ...fields,
            cause: `c${at}`,
            suspects: [{ file: files[at], line: 3 }],
          }),
        ),
      ),
      PAGE,
    );
  // A cause keeps its block unless another names its suspect.
  expect(textFor(['a.go', 'b.go', 'c.go']).match(/\w\.go:3/g)).toEqual(['a.go:3', 'b.go:3', 'c.go:3']);
  const text = textFor(['a.go', 'b.go', 'b.go']);
  expect(text.match(/\w\.go:3/g)).toEqual(['a.go:3', 'b.go:3']);
  expect(text.split('\n').length + 1).toBeLessThanOrEqual(25);
  expect([/max-failures/g, /\+size/g].map((pattern) => text.match(pattern).length)).toEqual([1, 3]);
});

const tallHunks = range(5).map((line) => ({ file: 'a/a.go', line, lines: 8, diff: '+new\n'.repeat(8) }));

test.each([
  ['hundreds of causes', manyCauses()],
  ['two wide causes', twoCauses()],
  ['ten long failures', makeReport(manyFindings(10, 'regression', 'Test', { output: 'wrong\n'.repeat(30) }))],
  ['one tall cause', makeReport([makeFinding('regression', { hunks: tallHunks })])],
  ['a very long command', makeReport([makeFinding('regression', { reproduce: 'go test '.repeat(900) })])],
])('--format=brief fits a screen with %s, and says how to see more', (_, report) => {
  expect(rowsOf(report, 'brief')).toBeLessThanOrEqual(23);
  expect(findingsText(report, PAGE, 'brief')).toMatch(/^(?:regression|build|unverified) .*gotriage show/ms);
});
