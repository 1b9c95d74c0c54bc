import fs from 'node:fs';
import { expect } from 'vitest';
import { EarlierRuns } from '../../src/history/store/earlier-runs.js';
import { test } from '../support/fixtures.js';
import { HOUR, PACKAGE, runOf, store } from '../support/history.js';

test('a run reads the history once, and warns of it once', ({ repo }) => {
  store(repo.out, [runOf({ TestA: 'P', TestB: 'P', 'b TestC': 'F', 'c TestD': 'P' }, Date.now() - HOUR)]);
  fs.writeFileSync(`${repo.out}/runs/${Date.now() - HOUR}-0123456789ab.json`, '{');
  const warnings = [];
  const open = () => new EarlierRuns({ history: repo.out }, null, (text) => warnings.push(text));
  const earlierRuns = open();
  expect(earlierRuns.countCleanRuns(PACKAGE, ['TestA', 'TestB'])).toEqual({ TestA: 1, TestB: 1 });
  fs.rmSync(`${repo.out}/runs`, { recursive: true });
  expect(earlierRuns.lookUp({ package: 'example.com/m/b', test: 'TestC' })).toMatchObject({ runs: 1, failures: 1 });
  expect(earlierRuns.lookUp({ package: 'example.com/m/c', test: 'TestD' })).toMatchObject({ runs: 1, failures: 0 });
  expect(warnings).toEqual([expect.stringContaining('damaged')]);
  expect(open().read().records).toEqual([]);
});
