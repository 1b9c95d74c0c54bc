import fs from 'node:fs';
import { expect } from 'vitest';
import { pullRequestPayload, testMerge } from './actions.js';
import { failsOnce, goFile, goTests } from './go-source.mjs';
import { findingsOf, withinModule } from './sandbox.mjs';
import { runWorkflow } from './workflow-runner.js';

const lib = (value) => ({ 'lib/lib.go': `package lib\n\nconst Value = ${value}\n` });
const BASE = {
  ...lib(1),
  ...goTests('lib', { TestLib: 'if Value > 2 { t.Error("too large") }' }),
  'app/app.go': goFile('app', '', ['example.com/m/lib']),
  ...goTests('flaky', { TestFlake: failsOnce('flake') }),
};
const CONFIG = 'thorough-budget: 0\n';
const WITH_LEGS = `${CONFIG}legs:\n  lib: [./lib]\n`;
const CHANGES = {
  docs: { 'README.md': '' },
  wide: lib(2),
  regression: lib(3),
  flake: { 'flaky/a.go': 'package flaky' },
};

export async function generate(repo, kind) {
  repo.write({ ...BASE, '.gotriage.yml': kind === 'short' ? CONFIG : WITH_LEGS });
  if (kind === '0.1.0') return fs.readFileSync('testdata/stored/0.1.0/workflow.yml', 'utf8');
  await repo.run(['init', '--package=github:acme/gotriage#v1']);
  return repo.read('.github/workflows/gotriage.yml');
}

export const REGRESSION = { gate: 'failure', tested: 'app lib', findings: ['lib TestLib regression'] };

export function eventOf(repo, name) {
  const { merge: sha, head, base } = testMerge(repo);
  if (name === 'push') repo.git('update-ref', 'refs/heads/main', sha);
  const origin = name === 'fork' ? 'stranger/shop' : undefined;
  const events = {
    push: { event: 'push', payload: { before: base } },
    queue: {
      event: 'merge_group',
      ref: 'refs/heads/gh-readonly-queue/main/pr-7',
      payload: { merge_group: { base_ref: 'refs/heads/main', base_sha: base } },
    },
  };
  const pullRequest = {
    event: 'pull_request',
    ref: 'refs/pull/7/merge',
    payload: pullRequestPayload(head, { origin }),
  };
  return { sha, ...(events[name] ?? pullRequest) };
}

/** Runs a workflow from `init` for an event. `lost` names an artifact that goes missing after the tests. */
export async function expectWorkflow([kind, name, change, wanted, lost], { repo, github }) {
  const text = await generate(repo, kind);
  repo.withChange({}, CHANGES[change]);
  const { results, artifacts, log } = await runWorkflow(repo, text, { ...eventOf(repo, name), github }, (job, dir) => {
    if (lost && job === 'test') fs.rmSync(`${dir}/${lost}`, { recursive: true });
  });
  expect(fs.readdirSync(artifacts), log).toContain('gotriage-report');
  const report = JSON.parse(repo.read(`${artifacts}/gotriage-report/report.json`));
  expect(
    {
      gate: results.gotriage,
      history: results.history ?? 'skipped',
      tested: report.packages
        .map((entry) => withinModule(entry.package))
        .sort()
        .join(' '),
      findings: findingsOf(report),
      comments: github.comments.filter(({ issue }) => issue === 7).length,
      issues: github.issues.length,
    },
    log,
  ).toEqual({ gate: 'success', history: 'skipped', findings: [], comments: 0, issues: 0, ...wanted });
  if (kind !== '0.1.0') {
    expect(fs.readdirSync(`${artifacts}/gotriage-report`)).toEqual(['junit.xml', 'report.html', 'report.json']);
  }
  expect(repo.git('for-each-ref', 'refs/gotriage') !== '').toBe(name === 'push');
  if (name !== 'push') return;
  await repo.run(['history', 'pull', '.']);
  expect((await repo.run(['history'])).stdout).toContain('TestFlake');
}
