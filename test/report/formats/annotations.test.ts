import { expect, test } from 'vitest';
import { annotations } from '../../../src/report/formats/annotations.js';
import { obeyedCommands } from '../../support/actions.js';
import { range } from '../../support/go-source.mjs';
import { hostileCause, hostileReport, makeFinding, makeReport, manyCauses, twoCauses } from '../../support/reports.js';

test('an annotation names the file and line, and escapes its properties', () => {
  expect(annotations(makeReport([makeFinding('flaky', { test: 'TestA/1,2:100%' })]))).toEqual([
    '::warning file=a/a_test.go,line=7,title=flaky%3A a TestA/1%2C2%3A100%25::the reason for flaky%0Aa/a_test.go:7: got 1, want 2%0Ago test ./a',
  ]);
});

test('red comes first, and each level keeps within ten', () => {
  const lines = annotations(
    makeReport(
      ['flaky', 'regression'].flatMap((verdict) => range(15).map((at) => makeFinding(verdict, { test: `Test${at}` }))),
    ),
  );
  expect(lines.map((line) => /^::(\w+)/.exec(line)[1])).toEqual([
    ...Array(10).fill('error'),
    ...Array(10).fill('warning'),
  ]);
  expect(lines[9]).toContain('6 more findings');
});

test("a test's text adds no command", () => {
  expect(obeyedCommands(annotations(hostileReport()).join('\n'))).toHaveLength(3);
  expect(obeyedCommands(annotations(hostileCause()).join('\n'))).toHaveLength(1);
});

test('a cause is one annotation, and an error if any of its findings is red', () => {
  const lines = annotations(twoCauses()).map(decodeURIComponent);
  expect(lines).toHaveLength(2);
  expect(lines[1]).toMatch(/^::error .*unverified: 20 tests in a, one cause::connection refused\n/);
  expect(lines[1]).toMatch(/2 fail at the base too: a TestStore17, TestStore18\n1 inherited: .*\n  a TestOld\ngo test/);
});

test('a rare verdict gets an annotation of its own among hundreds', () => {
  expect(annotations(manyCauses())[1]).toContain('undefined: missing');
});
