import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { runInProcess } from '../../support/in-process.js';

test('--last-failed runs what failed, with its flags, until it passes or is gone', async ({ repo }) => {
  const tagged = (tests) => ({ 'a/a_test.go': `//go:build e2e\n\n${goTests('a', tests)['a/a_test.go']}` });
  const tests = { TestFine: 'probe.Run("fine")', TestOne: 'probe.Run("one"); t.Fail()', TestTwo: 't.Fail()' };
  repo.withChange({ ...tagged(tests), 'a/a.go': 'package a\n' });
  await repo.run(['--no-history', '--rerun-failed=0', '--no-base', '-tags=e2e', './...']);
  repo.git('worktree', 'add', '-q', '../other', 'main');
  expect(await repo.run(['--last-failed'], { cwd: '../other' })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('no failure is left'),
  });

  const again = await repo.triage(['--last-failed'], { cwd: 'probe' });
  expect([again.exitCode, again.lastLine, again.report.runs]).toEqual([1, expect.stringContaining('2 failures'), []]);
  expect([repo.runs('fine'), repo.runs('one')]).toEqual([1, 2]);
  expect((await repo.triage(['--last-failed', '-short'])).stdout).toMatch(
    /a TestOne and a TestTwo did not run[^]*^RED/m,
  );

  repo.write(tagged({ TestFine: tests.TestFine, TestOne: '' }));
  const fixed = await repo.run(['--last-failed', '-v']);
  expect([fixed.exitCode, fixed.stdout]).toEqual([
    0,
    expect.stringMatching(/a TestTwo no longer exists[^]*PASS: TestOne/),
  ]);
  expect((await repo.run(['--last-failed'])).stdout).toContain('no failure is left');
  repo.write({ '.git/gotriage-last-failed.json': '{"version":1,"failed":[{"pack' });
  expect(await repo.run(['--last-failed'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('damaged') });
});

test('a skip is no pass, and a test that has a new name is still run', async ({ repo }) => {
  const body = 'if os.Getenv("DATABASE") == "" { t.Skip() }; t.Fail()';
  const env = { DATABASE: 'memory' };
  repo.withChange(goTests('a', { TestQuery: body }));
  await runInProcess(repo, ['--no-history', '--rerun-failed=0', '--no-base', '-run=TestQuery$', './a'], { env });
  expect(await runInProcess(repo, ['--last-failed'])).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining('a skip is no pass'),
  });
  repo.write(goTests('a', { TestRows: body }));
  expect(await runInProcess(repo, ['--last-failed'], { env })).toMatchObject({
    exitCode: 1,
    all: expect.stringMatching(/a TestQuery no longer exists[^]*FAIL: TestRows/),
  });
});

test('a run says so when it cannot read the list, and leaves that of a later version', async ({ repo }) => {
  const file = '.git/gotriage-last-failed.json';
  repo.withChange({}).write({ [file]: '{"version":2}' });
  expect((await runInProcess(repo, ['./probe'])).stderr).toMatch(/warning: .*needs a later gotriage/);
  expect(repo.read(file)).toBe('{"version":2}');
  repo.write({ [file]: '{"vers' });
  expect((await runInProcess(repo, ['./probe'])).stderr).toMatch(/warning: .*cannot be read/);
});
