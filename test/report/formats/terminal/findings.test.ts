import { expect, test } from 'vitest';
import { findingsText, verdictLine } from '../../../../src/report/formats/terminal/findings.js';
import { NO_PAINT } from '../../../../src/report/formats/terminal/screen.js';
import { range } from '../../../support/go-source.mjs';
import { hostileReport, makeFinding, makeReport } from '../../../support/reports.js';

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
