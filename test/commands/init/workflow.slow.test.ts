import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { findingsOf, MODULE_FILES } from '../../support/sandbox.mjs';
import { runWorkflow } from '../../support/workflow-runner.js';
import { eventOf, expectWorkflow, REGRESSION } from '../../support/workflows.js';

const FLAKE = { tested: 'flaky', findings: ['flaky TestFlake flaky'] };
const PUSH = { ...FLAKE, tested: 'app flaky lib probe', history: 'success', issues: 1 };

test.for([
  ['short', 'fork', 'flake', FLAKE],
  ['short', 'push', 'docs', PUSH],
  ['short', 'queue', 'wide', { tested: 'app lib' }],
  ['legs', 'pull request', 'regression', { ...REGRESSION, comments: 1 }],
  ['legs', 'pull request', 'docs', { tested: '' }],
  ['legs', 'fork', 'flake', FLAKE],
  ['legs', 'push', 'docs', PUSH],
  ['legs', 'queue', 'wide', { gate: 'failure', tested: 'lib', findings: ['- - unverified'] }, 'gotriage-leg-rest'],
  ['0.1.0', 'pull request', 'flake', { ...FLAKE, issues: 1 }],
])('the %s workflow for a %s with %s', (row, { repo, github }) => expectWorkflow(row, { repo, github }));

const oldWorkflow = (job) => ({
  '.github/workflows/ci.yml': `on: pull_request\njobs:\n  test: { runs-on: ubuntu-latest, ${job} }`,
});
const MATRIX = oldWorkflow(`strategy: { matrix: { db: [old, new] } }, env: { DB: "\${{ matrix.db }}" },
    steps: [{ uses: actions/checkout@v7 }, { run: "echo 'package probe' > probe/made.go" }, { run: make test }]`);
const MAKEFILE = { Makefile: 'test:\n\tMODE=full go test -count=1 -tags=db ./...\n' };
const dbTest = (body) => {
  const [[file, text]] = Object.entries(goTests('a', { TestA: body }));
  return { [file]: `//go:build db\n\n${text}` };
};

async function run(repo, event, github, afterJob) {
  const text = repo.read('.github/workflows/gotriage.yml');
  const { results, artifacts, log } = await runWorkflow(repo, text, { ...eventOf(repo, event), github }, afterJob);
  expect(fs.readdirSync(artifacts), log).toContain('gotriage-report');
  return { results, log, report: JSON.parse(repo.read(`${artifacts}/gotriage-report/report.json`)) };
}

test.for([[[]], [['--legs=2']]])(
  'a failure that needs the old tags, variables and matrix is red, with init %j',
  async ([args], { repo, github }) => {
    repo.write({ ...MATRIX, ...MAKEFILE, ...dbTest('') });
    await repo.run(['init', '--package=acme/gotriage@v1', ...args]);
    repo.withChange({}, dbTest('if os.Getenv("DB")+os.Getenv("MODE") == "oldfull" { t.Error("no") }'));
    const { results, report, log } = await run(repo, 'pull request', github);
    expect([results.gotriage, findingsOf(report)], log).toEqual(['failure', ['a TestA regression']]);
    expect(report.reason).toContain('red only on test old');
  },
);

test('a run of the matrix that left no report is red', async ({ repo, github }) => {
  repo.write({ ...MATRIX, ...MAKEFILE, ...dbTest('') });
  await repo.run(['init', '--package=acme/gotriage@v1']);
  repo.withChange({}, { 'README.md': '' });
  const lose = (job, dir) => job === 'triage-test' && fs.rmSync(`${dir}/gotriage-job-test-1`, { recursive: true });
  const { results, log } = await run(repo, 'pull request', github, lose);
  expect([results['triage-test'], results.gotriage], log).toEqual(['success', 'failure']);
  expect(log).toContain('no report has the label test new');
});

test.for([
  ['one job', {}],
  ['a matrix whose steps change the checkout', MATRIX],
])('the push after a breaking one stays red and names it, in %s', async ([, old], { repo, github }) => {
  repo.write({ ...MODULE_FILES, ...old, ...MAKEFILE, ...dbTest('') });
  await repo.run(['init', '--package=acme/gotriage@v1']);
  repo.commit();
  const culprit = repo.commit(dbTest('t.Error("broken")'));
  repo.withChange({ 'a.md': '' }, { 'b.md': '' });
  const { results, report, log } = await run(repo, 'push', github);
  expect([results.gotriage, results.history], log).toEqual(['failure', 'success']);
  expect(report.reason, log).toContain(`the default branch is still broken, since ${culprit.slice(0, 7)}`);
  expect(github.issues.map(({ body }) => body)).toEqual([expect.stringContaining('TestA')]);
});

test.for([
  ['pull request', 'b'],
  ['push', 'a b c'],
])('jobs that were joined test their modules on a %s', async ([event, tested], { repo, github }) => {
  for (const name of ['a', 'b', 'c']) {
    repo.write({
      ...goTests(name, { TestIt: '' }),
      [`${name}/go.mod`]: `module ${name}\n\ngo 1.21\n`,
      [`.github/workflows/${name}.yml`]: `on: pull_request\njobs:\n  test: { runs-on: ubuntu-latest, steps: [
    { uses: actions/checkout@v7 }, { run: go test -coverprofile=c.out ./..., working-directory: ${name} }] }`,
    });
  }
  await repo.run(['init', '--package=acme/gotriage@v1']);
  repo.withChange({}, { 'b/b.go': 'package b\n' });
  const { results, report, log } = await run(repo, event, github);
  expect([results.gotriage, report.packages.map((entry) => entry.package).join(' ')], log).toEqual(['success', tested]);
});
