import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import YAML from 'yaml';
import { actionsEnv, pullRequestPayload, shallowClone, stepOutputs, testMerge } from '../support/actions.js';
import { test } from '../support/fixtures.js';
import { failsOnce, goFile, goTests } from '../support/go-source.mjs';
import { BIN, findingsOf, withinModule } from '../support/sandbox.mjs';

const lib = (value) => ({ 'lib/lib.go': `package lib\n\nconst Value = ${value}\n` });
const BASE = {
  '.gotriage.yml': 'thorough-budget: 1s\nlegs:\n  lib: [./lib]\n',
  '_template/go.mod': 'module {{.Name}} {\n',
  ...lib(1),
  ...goTests('lib', { TestLib: 'if Value > 2 { t.Error("too large") }' }),
  'app/app.go': goFile('app', '', ['example.com/m/lib']),
  ...goTests('flaky', { TestFlake: failsOnce('flake') }),
  ...goTests('old', { TestOld: 't.Error("old")' }),
};
const touch = (dir) => ({ [`${dir}/new.go`]: `package ${dir}\n` });

/** Runs the generated workflow's shell steps job by job, with plain folders for its artifacts. */
async function runWorkflow(repo, github, change, { event = 'pull_request', lost } = {}) {
  repo.write(BASE);
  await repo.run(['init']);
  const { jobs } = YAML.parse(repo.withChange({}, change).read('.github/workflows/gotriage.yml'));
  const { merge, head, base } = testMerge(repo);
  fs.symlinkSync(BIN, path.join(repo.out, 'gotriage'));
  const RUNNER_TEMP = fs.mkdtempSync(path.join(repo.root, 'runner-'));
  const payload = event === 'push' ? { before: base } : pullRequestPayload(head);

  async function runJob({ steps }, context) {
    const { GITHUB_TOKEN: token, ...env } = actionsEnv(repo, { event, payload, sha: merge, github });
    const cwd = steps.some(({ uses }) => uses?.startsWith('actions/checkout')) ? shallowClone(repo, merge) : repo.out;
    const fill = (text) =>
      text.replace(/\$\{\{ (.*?) \}\}/g, (_, name) => ({ 'github.token': token, ...context })[name] ?? '');
    for (const step of steps.filter(({ run, name }) => run && name !== 'Install gotriage')) {
      const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)]));
      const { exitCode } = await repo.exec('bash', ['-e', '-c', step.run], {
        cwd,
        env: { ...env, ...own, RUNNER_TEMP, PATH: `${repo.out}:${repo.env.PATH}` },
      });
      if (exitCode !== 0) return { result: 'failure' };
    }
    return { result: 'success', outputs: stepOutputs(env) };
  }

  const plan = await runJob(jobs.plan, {});
  const legs = JSON.parse(plan.outputs.matrix).include.map(({ leg }) => leg);
  const results = [];
  for (const leg of legs) results.push((await runJob(jobs.test, { 'matrix.leg': leg })).result);
  if (lost) fs.rmSync(path.join(RUNNER_TEMP, 'legs', `${lost}.json`));
  const gate = await runJob(jobs.gotriage, {
    'needs.plan.result': plan.result,
    'needs.plan.outputs.has-work': plan.outputs['has-work'],
    'needs.test.result': legs.length === 0 ? 'skipped' : results.includes('failure') ? 'failure' : 'success',
  });
  const report = JSON.parse(repo.read(`${RUNNER_TEMP}/verdict/report.json`));
  const tested = report.packages
    .map((entry) => withinModule(entry.package))
    .sort()
    .join(' ');
  return {
    gate: gate.result,
    legs: legs.join(' '),
    tested,
    findings: findingsOf(report),
    comments: github.comments.length,
  };
}

const EVERYTHING = {
  legs: 'lib rest',
  tested: 'app flaky lib old probe',
  findings: ['flaky TestFlake flaky', 'old TestOld inherited'],
  comments: 1,
};

test.for([
  ['a flake', touch('flaky'), {}, { tested: 'flaky', findings: ['flaky TestFlake flaky'], comments: 1 }],
  ['an inherited failure', touch('old'), {}, { tested: 'old', findings: ['old TestOld inherited'], comments: 1 }],
  ['a regression', lib(3), {}, { gate: 'failure', findings: ['lib TestLib regression'] }],
  ['a wide change', lib(2), {}, { legs: 'lib rest', tested: 'app lib' }],
  ['a go.mod change', { 'go.mod': 'module example.com/m\n\ngo 1.21\n// edited\n' }, {}, EVERYTHING],
  ['a docs-only change', { 'README.md': '' }, {}, { legs: '', tested: '' }],
  ['a docs-only push to the default branch', { 'README.md': '' }, { event: 'push' }, EVERYTHING],
  ['a lost leg', lib(2), { lost: 'rest' }, { gate: 'failure', findings: ['- - unverified'] }],
])('%s', async ([, change, options, wanted], { repo, github }) => {
  expect(await runWorkflow(repo, github, change, options)).toMatchObject({
    gate: 'success',
    findings: [],
    comments: 0,
    ...wanted,
  });
});

test("only the last job may write, and it has none of the pull request's code", async ({ repo }) => {
  await repo.run(['init']);
  const { jobs } = YAML.parse(repo.read('.github/workflows/gotriage.yml'));
  const having = (text) => Object.keys(jobs).filter((name) => JSON.stringify(jobs[name]).includes(text));
  expect([having('"write"'), having('actions/checkout'), having('--since-green'), jobs.gotriage.if]).toEqual([
    ['gotriage'],
    ['plan', 'test'],
    ['plan'],
    'always()',
  ]);
});
