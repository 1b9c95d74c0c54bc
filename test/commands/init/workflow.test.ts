import { expect } from 'vitest';
import YAML from 'yaml';
import { test } from '../../support/fixtures.js';
import { expectWorkflow, generate, REGRESSION } from '../../support/workflows.js';

test('the short workflow for a pull request with regression', ({ repo, github }) =>
  expectWorkflow(['short', 'pull request', 'regression', REGRESSION], { repo, github }));

test.for(['short', 'legs'])(
  "in the %s workflow, no job that may write has a pull request's code",
  async (kind, { repo }) => {
    const { jobs, permissions } = YAML.parse(await generate(repo, kind));
    const having = (text) => Object.keys(jobs).filter((name) => JSON.stringify(jobs[name]).includes(text));
    expect([permissions, having('"write"').filter((name) => having('actions/checkout').includes(name))]).toEqual([
      { contents: 'read' },
      ['history'],
    ]);
    expect(jobs.history.if).toContain("&& github.event_name == 'push'");
  },
);
