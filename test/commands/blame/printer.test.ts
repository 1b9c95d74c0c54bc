import { expect, test } from 'vitest';
import { blameText } from '../../../src/commands/blame/printer.js';
import { NO_PAINT } from '../../../src/report/formats/terminal/screen.js';

test('the failures of one commit name each package once, within the width', () => {
  const commit = { sha: 'c'.repeat(40), subject: 'Lower the tax', author: 'Ann', date: '2026-11-02' };
  const culprits = ['cart TestTotal', 'cart TestTax', 'cart TestDiscount', 'store TestSave'].map((name) => {
    const [dir, test] = name.split(' ');
    const found = { commit: commit.sha, commits: [commit], candidates: [commit.sha], files: [], runs: 3 };
    return { package: `example.com/shop/${dir}`, dir, test, excerpt: 'wrong', reason: 'failed 3 of 3', ...found };
  });
  const report = { culprits, head: commit, tests: 4, elapsed: 1, interrupted: null };
  expect(blameText(report, { columns: 40, paint: NO_PAINT }).split('\n').slice(1, 4)).toEqual([
    'cart TestTotal, TestTax, TestDiscount',
    'and store TestSave',
    '  wrong',
  ]);
});
