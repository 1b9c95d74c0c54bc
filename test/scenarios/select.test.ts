import { test } from 'vitest';
import { runInProcess } from '../support/in-process.js';
import { withinModule } from '../support/sandbox.mjs';
import { build, readScenarios } from '../support/scenario.mjs';

const words = (text) => text.split(/\s+/).filter(Boolean);

// The others run tests, and are among the live scenarios.
const selections = readScenarios('select').filter(({ all }) => all('select').length > 0);

test.for(selections.map((scenario) => [scenario.name, scenario]))(
  '%s',
  async ([, scenario], { expect, onTestFinished }) => {
    const { one } = scenario;
    const repo = build(scenario);
    onTestFinished(() => repo.dispose());
    const status = repo.git('status', '--porcelain');
    const args = ['select', ...words(`${one('flags')} ${one('go')}`)];
    const { exitCode, stdout, all } = await runInProcess(repo, args, { cwd: one('cwd', '.') });
    expect(exitCode, all).toBe(0);
    const optional = words(one('may-select'));
    const selected = words(stdout).map(withinModule);
    expect(selected.filter((name) => !optional.includes(name)).sort()).toEqual(words(one('select')).sort());
    expect([repo.git('status', '--porcelain'), repo.leftovers()]).toEqual([status, []]);
  },
);
