import fs from 'node:fs';
import { expect, vi } from 'vitest';
import { cleanRunsIn, earlierRuns, knownOf } from '../../../src/commands/annotate/known.js';
import { readingAhead } from '../../../src/commands/annotate/read-ahead.js';
import { test } from '../../support/fixtures.js';
import { HOUR, PACKAGE, runOf, store } from '../../support/history.js';

function setupWith(dir) {
  store(dir, [runOf({ TestA: 'P', TestB: 'P', 'b TestC': 'F', 'c TestD': 'P' }, Date.now() - HOUR)]);
  const warnings = [];
  const settings = { options: { history: dir } };
  return { settings, root: null, lifetime: {}, warnings, warn: (text) => warnings.push(text) };
}

test('a run reads the history twice at most, and warns of it once', ({ repo }) => {
  const setup = setupWith(repo.out);
  fs.writeFileSync(`${repo.out}/runs/${Date.now() - HOUR}-0123456789ab.json`, '{');
  const first = earlierRuns(setup, [PACKAGE]);
  expect(cleanRunsIn(setup)(PACKAGE, ['TestA', 'TestB'])).toEqual({ TestA: 1, TestB: 1 });
  expect(earlierRuns(setup, [PACKAGE])).toBe(first);
  expect(knownOf(setup, { package: 'example.com/m/b', test: 'TestC' })).toMatchObject({ runs: 1, failures: 1 });
  fs.rmSync(`${repo.out}/runs`, { recursive: true });
  expect(knownOf(setup, { package: 'example.com/m/c', test: 'TestD' })).toMatchObject({ runs: 1, failures: 0 });
  expect(setup.warnings).toEqual([expect.stringContaining('damaged')]);
  expect(earlierRuns({ ...setup, lifetime: {} }, [PACKAGE]).records).toEqual([]);
});

test.for([
  ['fail', 1],
  ['pass', 0],
])('a test that ends in %s has %i records read ahead', async ([outcome, records], { repo }) => {
  const setup = setupWith(repo.out);
  readingAhead(setup, () => {})({ type: 'testEnded', package: PACKAGE, result: { name: 'TestA', outcome } });
  await vi.dynamicImportSettled();
  fs.rmSync(`${repo.out}/runs`, { recursive: true });
  expect(earlierRuns(setup, [PACKAGE]).records).toHaveLength(records);
});
