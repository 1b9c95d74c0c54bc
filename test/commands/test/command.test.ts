import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findTool, test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { runInProcess } from '../../support/in-process.js';
import { MODULE_FILES } from '../../support/sandbox.mjs';

const BROKEN = goTests('a', { TestA: 't.Error("broken")' });

function pathWith(repo, ...tools) {
  const dir = fs.mkdtempSync(path.join(repo.root, 'bin-'));
  for (const tool of tools) fs.symlinkSync(findTool(tool), path.join(dir, tool));
  return { env: { PATH: dir, CGO_ENABLED: process.env.CGO_ENABLED } };
}

test('without go it says so', async ({ repo }) => {
  expect(await repo.run(['./...'], pathWith(repo))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('go is not on the PATH'),
  });
});

test('without git a flake is still cleared, and a steady failure is unverified', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 't.Fail()', TestB: failsOnce('b') }), { 'a/x.go': 'package a\n' });
  const { exitCode, findings, report } = await repo.triage(['./a'], pathWith(repo, 'go'));
  expect([exitCode, findings, report.findings[1].reason]).toEqual([
    1,
    ['a TestB flaky', 'a TestA unverified'],
    expect.stringContaining('git is not on the PATH'),
  ]);
});

test.for([
  ['not a git repository', (repo) => repo.write({ '.git': null })],
  ['no commit yet', () => {}],
  ['only one commit', (repo) => repo.commit()],
])('with %s a failure is unverified, with the reason', async ([reason, prepare], { repo }) => {
  repo.write({ ...MODULE_FILES, ...BROKEN });
  prepare(repo);
  const { exitCode, report } = await repo.triage(['--rerun-failed=0', './a']);
  expect([exitCode, report.findings]).toMatchObject([
    1,
    [{ verdict: 'unverified', reason: expect.stringContaining(reason) }],
  ]);
});

test('a flag that Go refuses is exit 2, and never green', async ({ repo }) => {
  expect(await repo.withChange(BROKEN).triage(['-count=many', './a'])).toMatchObject({
    exitCode: 2,
    report: { verdict: 'red' },
  });
});

test('a run that tests nothing goes to Go untouched', async ({ repo }) => {
  expect(await repo.withChange(BROKEN).run(['-list', '.', './a'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^TestA\nok .*\n$/),
  });
});

test('--max-fails stops the first pass, and a quarantined test does not count', async ({ repo }) => {
  const tests = { TestKnown: 't.Fail()', TestA: 't.Error("first")', TestB: 'time.Sleep(time.Hour)' };
  const config = 'tests: [{ test: TestKnown, quarantine: { until: 2999-01-01, owner: me } }]\n';
  repo.withChange({ ...goTests('a', tests), '.gotriage.yml': config });
  const { exitCode, stdout, lastLine, report } = await repo.triage(['--max-fails=1', '--no-base', './a']);
  expect([exitCode, lastLine, report.runs]).toEqual([1, expect.stringContaining('stopped by --max-fails=1'), []]);
  expect(stdout).toContain('--- FAIL: TestA');
  expect(stdout).not.toMatch(/interrupt|fix that/);
});

test('every module gets one verdict, short names and the command after it', async ({ repo }) => {
  const leak =
    'func TestMain(m *testing.M) { m.Run(); fmt.Println("goleak: found unexpected goroutines:\\ngoroutine 7 [sleep]:"); os.Exit(1) }';
  const tools = { 'tools/go.mod': 'module example.com/tools/v3\n', ...goTests('tools', { TestGen: '' }, leak) };
  repo.withChange({
    ...goTests('x/a', { TestSlow: 'time.Sleep(20 * time.Millisecond)', TestSkip: 't.Skip()' }),
    ...tools,
  });
  expect((await repo.run(['./...'])).stdout.match(/leaves out the nested module tools/g)).toHaveLength(1);

  const hook = '--post-run-command=echo $GOTRIAGE_RESULT $TESTS_TOTAL $TESTS_FAILED $TESTS_SKIPPED $(ls *.xml); exit 3';
  const output = ['--slowest=1', '--format=testname', '--junitfile=j.xml', '--junitfile-names=relative', hook];
  const { exitCode, stdout, stderr, findings, lastLine } = await repo.triage(['--all-modules', '--no-base', ...output]);
  expect([exitCode, findings]).toEqual([1, ['example.com/tools/v3 - crash']]);
  expect(lastLine).toMatch(/^RED {2}1 goroutine leak/);
  expect(stdout).toMatch(
    /PASS x\/a.TestSlow[^]*slowest tests\n +[\d.]+s {2}x\/a TestSlow \(cached\)\n\nleak [^]*\nred 3 0 1 j.xml\n/,
  );
  expect(stderr).toContain('--post-run-command failed (exit 3)');
  expect(repo.read('j.xml')).toContain('classname="x/a"');
});

test('a word that is no command tests nothing', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: '' }));
  const lines = {
    histroy: 'did you mean history?',
    '-v history': 'a command comes before',
    a: './a?',
    watch: '--watch?',
  };
  for (const [line, advice] of Object.entries(lines)) {
    expect(await runInProcess(repo, line.split(' '))).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining(advice),
    });
  }
});
