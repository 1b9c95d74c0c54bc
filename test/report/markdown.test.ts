import { expect, test } from 'vitest';
import { issueComment, markdownReport } from '../../src/report/markdown.js';
import { range } from '../support/go-source.mjs';
import { everyVerdict, hostileReport, makeFinding, makeReport } from '../support/reports.js';

/** By CommonMark's rules, a fence or a span ends only at a run of backticks that matches its own. */
const outsideCode = (markdown) =>
  markdown.replace(/^(`{3,})\w*\n.*?\n\1`*$/gms, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

test('the verdict comes first, then the red findings', () => {
  const text = markdownReport(everyVerdict());
  expect(text).toMatch(/^## ❌ RED: /);
  expect(text.indexOf('regression: `a Test-regression`')).toBeLessThan(text.indexOf('flaky: `a Test-flaky`'));
  expect(text).toContain('a/a_test.go:7: got 1, want 2');
});

test("a test's text can neither format, mention nor link", () => {
  const report = hostileReport();
  for (const text of [markdownReport(report), issueComment(report, report.findings, null)]) {
    expect(text).toContain('@octocat');
    expect(outsideCode(text).replace(/^#+ /gm, '')).not.toMatch(/[<>@#|`&\0\x1b\r]/);
  }
});

test('many findings still fit in a comment, and the rest are counted', () => {
  const text = markdownReport(
    makeReport(range(2000).map((at) => makeFinding('regression', { test: `Test${at}`, output: '€'.repeat(5000) }))),
  );
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/1,\d+ more findings did not fit/);
});
