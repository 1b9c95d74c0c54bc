import fs from 'node:fs';
import { expect } from 'vitest';
import { findTool, test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { MODULE_FILES } from '../../support/sandbox.mjs';

const value = (number) => ({ 'a/a.go': `package a\n\nconst Value = ${number}\n` });

/** A regression that runs a command in the checkout during its first run, as its author might. */
const regressionThatRuns = (command) =>
  goTests('a', {
    TestA: `if probe.Run("a") == 1 { exec.Command("sh", "-c", \`${command}\`).Run() }; if Value != 1 { t.Error("broken") }`,
  });

test.for([
  ['a switch of branch', 'git switch -q main'],
  ['a fix that is committed', 'git checkout -q main -- a.go && git commit -qm fix'],
])('%s during the run changes neither the verdict nor the base', async ([, command], { repo }) => {
  repo.withChange({ ...value(1), ...regressionThatRuns(command) }, value(2));
  const { findings, report } = await repo.triage(['./a']);
  expect([findings, report.head.sha, report.base.sha]).toEqual([['a TestA regression'], repo.head, repo.base]);
  expect(repo.read('a/a.go')).toBe(value(1)['a/a.go']);
});

test('a push during the run does not move the base past the commit that broke the test', async ({ repo }) => {
  const pushed = repo.commit({
    ...MODULE_FILES,
    ...value(1),
    ...regressionThatRuns('git update-ref refs/remotes/origin/main HEAD'),
  });
  repo.git('update-ref', 'refs/remotes/origin/main', pushed);
  repo.commit(value(2));
  repo.commit({ 'README.md': '' });
  const { findings, report } = await repo.triage(['./a']);
  expect([findings, report.base.sha]).toEqual([['a TestA regression'], pushed]);
});

test.skipIf(!findTool('git-lfs'))('the base has its LFS content, or excuses nothing', async ({ repo }) => {
  repo.git('lfs', 'install', '--local');
  const reads = 'if data, _ := os.ReadFile("testdata/x.bin"); string(data) != fmt.Sprint(Value) { t.Error("wrong") }';
  const attributes = { '.gitattributes': '*.bin filter=lfs -text\n' };
  const before = { ...attributes, ...value(1), ...goTests('a', { TestA: reads }), 'a/testdata/x.bin': '1' };
  repo.withChange(before, { 'a/testdata/x.bin': '2' });
  expect((await repo.triage(['./a'])).findings).toEqual(['a TestA regression']);
  fs.rmSync(`${repo.repo}/.git/lfs/objects`, { recursive: true });
  expect((await repo.triage(['./a'])).report.findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('git lfs fetch') },
  ]);
});

test('each finding says what the change does to it, and "not yours" is said only where it is shown', async ({
  repo,
}) => {
  const [TestReached, TestOld] = [failsOnce('reached'), '\nt.Error("old")\n'];
  repo.withChange(
    { ...goTests('a', { TestReached, TestOld }), ...goTests('b', { TestMissed: failsOnce('missed') }) },
    goTests('a', { TestReached, TestOld: `_ = 1${TestOld}`, TestNew: failsOnce('new') }),
  );
  const { report } = await repo.triage(['./a', './b']);
  expect(Object.fromEntries(report.findings.map(({ test, change }) => [test, change]))).toEqual({
    ...{ TestReached: 'reaches', TestOld: 'edits', TestNew: 'adds', TestMissed: 'misses' },
  });
  expect(report.findings.at(-1).reason).toMatch(/fix did not work/);
  expect(report.reason).toBe(
    '1 flaky and 1 inherited failures are not yours; 1 flaky test passed on a re-run; 1 new test is flaky',
  );
});

test('a run over the cap, a panic and a failed build each say how the base does', async ({ repo }) => {
  const breaks = 'if Value != 1 { t.Fail() }';
  repo.withChange(
    {
      ...{ ...value(1), ...goTests('a', { TestA: breaks, TestB: breaks, TestOld: 't.Fail()' }) },
      ...{ ...goTests('b', { TestPanic: 'panic(1)' }), ...goTests('c', { TestC: 'undefined()' }) },
    },
    value(2),
  );
  const { lastLine, report } = await repo.triage(['--rerun-failed-max-failures=2', './...']);
  expect(lastLine).toContain(
    `3 failures, over the cap of 2: 2 pass at base ${repo.base.slice(0, 7)}, 1 fails there too`,
  );
  expect(report.findings.slice(3).map(({ verdict, atBase }) => `${verdict} ${atBase}`)).toEqual([
    'build fails',
    'crash fails',
  ]);
});

test('a TestMain that never calls m.Run is red only where its build tag lets it in', async ({ repo }) => {
  const main = '//go:build !full\n\npackage a\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n';
  repo.withChange({ ...goTests('a', { TestA: failsOnce('a') }), 'a/main_test.go': main }, value(1));
  expect((await repo.triage(['./a'])).report.findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('never calls m.Run') },
  ]);
  expect((await repo.triage(['-tags=full', './a'])).findings).toEqual(['a TestA flaky']);
});

test("a plan's doubt about its base reaches the legs", async ({ repo }) => {
  repo.withChange(goTests('a', { TestOld: 't.Error("old")' }), value(1));
  const plan = JSON.parse((await repo.run(['plan'])).stdout);
  plan.base.doubt = 'origin/main may be stale';
  repo.write({ '../plan.json': JSON.stringify(plan) });
  expect((await repo.triage(['--plan=../plan.json', `--leg=${plan.legs[0].name}`])).report.findings).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('origin/main may be stale') },
  ]);
});

test('a run in which no test passed warns, and one that was told to test nothing is red', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 't.Skip()' }));
  const { exitCode, report } = await repo.triage(['./a']);
  expect([exitCode, report.warnings]).toEqual([0, [expect.stringContaining('no test passed')]]);
  expect((await repo.triage(['./a'], { env: { GOFLAGS: '-n' } })).exitCode).toBe(1);
});

test('on main, what an earlier run left in testdata does not make HEAD its own base', async ({ repo }) => {
  repo.withChange({ ...value(1), ...goTests('a', { TestA: 'if Value != 1 { t.Error("broken") }' }) });
  repo.git('switch', '-q', 'main');
  repo.commit(value(2));
  repo.write({ 'a/testdata/a.actual': '2', 'go.work': 'go 1.21\nuse .\n' });
  expect((await repo.triage(['./a'])).findings).toEqual(['a TestA regression']);
});

test('an ignored go.work may use a module that the base does not have yet', async ({ repo }) => {
  const before = { ...goTests('a', { TestOld: 't.Error("old")' }), '.gitignore': 'go.work\n' };
  repo.withChange(before, { 'new/go.mod': 'module new\n', 'go.work': 'go 1.21\nuse (\n\t.\n\t./new // added\n)\n' });
  expect((await repo.triage(['./a'])).findings).toEqual(['a TestOld inherited']);
});
