import { expect, test } from 'vitest';
import { issueComment, markdownReport } from '../../../src/report/formats/markdown.js';
import { range } from '../../support/go-source.mjs';
import {
  everyVerdict,
  hostileCause,
  hostileReport,
  makeFinding,
  makeReport,
  manyCauses,
  twoCauses,
} from '../../support/reports.js';

/** By CommonMark's rules, a fence or a span ends only at a run of backticks that matches its own. */
const outsideCode = (markdown) =>
  markdown.replace(/^(`{3,})\w*\n.*?\n\1`*$/gms, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

test('the verdict comes first, then the red findings', () => {
  const text = markdownReport(everyVerdict());
  expect(text).toMatch(/^## ❌ RED: /);
  expect(text).toMatch(/regression: `a Test-regression`.*flaky: `a Test-flaky`/s);
  expect(text).toContain('a/a_test.go:7: got 1, want 2');
});

test.each([hostileReport(), hostileCause()])("a test's text can neither format, mention nor link (%#)", (report) => {
  for (const text of [markdownReport(report), issueComment(report, report.findings, null)]) {
    expect(text).toContain('@octocat');
    expect(outsideCode(text).replace(/^#+ /gm, '')).not.toMatch(/[<>@#|`&\0\x1b\r]/);
  }
});

test('many findings still fit in a comment, and the rest are counted', () => {
  const report = makeReport(
    range(2000).map((at) => makeFinding('flaky', { test: `Test${at}`, output: '€'.repeat(5000) })),
  );
  const text = issueComment(report, report.findings, null);
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/Not shown: 1,\d+ flaky/);
});

test('a cause is one section, with its text once, its tests and one command', () => {
  const text = markdownReport(twoCauses());
  expect(text.match(/^### .*/gm)).toEqual([
    '### ❌ regression: 10 tests in a, one cause',
    '### ❌ unverified: 20 tests in a, one cause',
  ]);
  expect([text.split('connection refused').length - 1, text.split('go test').length - 1]).toEqual([1, 2]);
  expect(text).toContain('  - 2 fail at the base too: `a TestStore17`, `TestStore18`\n- ⚠️ 1 inherited');
});

test('hundreds of causes make a short summary that leaves out no verdict', () => {
  const text = markdownReport(manyCauses());
  expect(text.split('\n').length).toBeLessThan(100);
  expect(text).toContain('undefined: missing');
  expect(text).toMatch(/Not shown: \d+ crashes and 1 flaky/);
});
