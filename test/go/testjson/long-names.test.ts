import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';

test('tests whose names Go cuts up, or does not read at all, are judged like any other', async ({ repo }) => {
  const row = (length, body) => `t.Run(strings.Repeat("é", ${length / 2}), func(t *testing.T) { ${body} })`;
  const rows = [row(2000, 't.Error("old")'), row(4072, failsOnce('f')), row(6000, 't.Log("fine")')];
  const TestT = [...rows, row(9000, 't.Parallel(); t.Error("old too")'), 't.Run("short", func(*testing.T) {})'].join(
    '; ',
  );
  repo.withChange(goTests('a', { TestT }), { 'a/new.go': 'package a\n' });
  const { report } = await repo.triage(['./a']);
  expect(
    report.findings.map(({ test, verdict, output }) => [test.length, verdict, output.replace(/.*: /, '')]),
  ).toEqual([
    [2042, 'flaky', 'connection reset\n'],
    [1006, 'inherited', 'old\n'],
    [4506, 'inherited', 'old too\n'],
  ]);
  expect(report.counts).toMatchObject({ tests: 6, failed: 4 });
});
