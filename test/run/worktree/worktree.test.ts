import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { Sandbox } from '../../support/sandbox.mjs';

const value = (number) => ({ 'a/a.go': `package a\n\nconst Value = ${number}\n` });
/** One test that the change breaks, and one that was failing already. */
const TESTS = goTests('a', {
  TestNew: 'if Value != 1 { t.Error("changed") }',
  TestOld: 'dir, _ := os.Getwd(); t.Error("cannot open", dir)',
});
const BOTH = ['a TestOld inherited', 'a TestNew regression'];
const quickly = (...args) => ['--rerun-failed=0', ...args];

test('spaces and non-ASCII letters in paths, a symlinked checkout and a detached HEAD', async ({ onTestFinished }) => {
  const repo = new Sandbox('mön dépôt (1)');
  onTestFinished(() => repo.dispose());
  repo.withChange({ ...value(1), ...TESTS }, value(2)).git('switch', '-q', '--detach');
  const [link, TMPDIR] = [path.join(repo.root, 'a link'), fs.mkdtempSync(path.join(repo.root, 'tëmp dir'))];
  fs.symlinkSync(repo.repo, link);
  expect((await repo.triage(quickly('./...'), { cwd: link, env: { TMPDIR } })).findings).toEqual(BOTH);
});

test('neither a green run nor a flake checks anything out', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: failsOnce('a') }));
  const options = { env: { GIT_TRACE: `${repo.out}/trace` } };
  expect([(await repo.triage(['./a'], options)).findings, (await repo.triage(['./a'], options)).findings]).toEqual([
    ['a TestA flaky'],
    [],
  ]);
  expect(repo.read(`${repo.out}/trace`)).not.toMatch(/ worktree | checkout /);
});

test('the local base is the merge base, then HEAD with changes, then HEAD~1', async ({ repo }) => {
  const baseOf = async () => JSON.parse((await repo.run(['plan'])).stdout).base;
  repo.withChange(value(1), value(2)).git('switch', '-q', 'main');
  const tip = repo.commit({ 'README.md': '' });
  expect(await baseOf()).toEqual({ sha: repo.base, source: 'HEAD~1, since HEAD is on main' });
  repo.write(value(3));
  expect((await baseOf()).sha).toBe(tip);
  repo.git('switch', '-q', '--force', 'change');
  expect(await baseOf()).toEqual({ sha: repo.base, source: 'merge base with main' });
  repo.git('update-ref', 'refs/remotes/origin/trunk', repo.base);
  repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk');
  expect((await baseOf()).source).toBe('merge base with origin/trunk');
});
