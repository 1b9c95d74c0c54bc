import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { MODULE_FILES, Sandbox } from '../../support/sandbox.mjs';

const value = (number) => ({ 'a/a.go': `package a\n\nconst Value = ${number}\n` });
/** One test that the change breaks, and one that was failing already. */
const TESTS = goTests('a', {
  TestNew: 'if Value != 1 { t.Error("changed") }',
  TestOld: 'dir, _ := os.Getwd(); t.Error("cannot open", dir)',
});
const BOTH = ['a TestOld inherited', 'a TestNew regression'];
const quickly = (...args) => ['--rerun-failed=0', ...args];

test('a sparse checkout, and a base whose name starts with a dash', async ({ repo }) => {
  repo.withChange({ ...value(1), ...TESTS, 'unseen/x.go': 'package unseen\n' }, value(2));
  repo.git('update-ref', 'refs/heads/-odd', repo.base);
  repo.git('sparse-checkout', 'set', 'a');
  const { findings, report } = await repo.triage(quickly('--base=-odd', '--touched'));
  expect([findings, report.base.sha]).toEqual([BOTH, repo.base]);
});

test("with GOWORK and -C the base still runs the base's code", async ({ repo }) => {
  repo.withChange({ ...value(1), ...TESTS, 'go.work': 'go 1.21\n\nuse .\n' }, value(2));
  const { findings } = await repo.triage(quickly('-C', repo.repo, 'example.com/m/a'), {
    cwd: repo.out,
    env: { GOWORK: `${repo.repo}/go.work` },
  });
  expect(findings).toEqual(BOTH);
});

test("the user's index, stash and hooks stay untouched, and the base's path repeats", async ({ repo }) => {
  repo.withChange(
    goTests('a', { TestA: 'dir, _ := os.Getwd(); os.WriteFile(os.Getenv("OUT")+"/where", []byte(dir), 0o600)' }),
    goTests('a', { TestA: 't.Fail()' }),
  );
  repo.write({ 'go.mod': `${MODULE_FILES['go.mod']}// stashed\n` });
  repo.git('stash', '-q');
  repo.write({ '.git/hooks/post-checkout': '#!/bin/sh\ntouch "$OUT/hook"\n' });
  fs.chmodSync(`${repo.repo}/.git/hooks/post-checkout`, 0o755);
  const state = () => [fs.readFileSync(`${repo.repo}/.git/index`), repo.git('stash', 'list'), repo.git('for-each-ref')];
  const before = state();
  const where = async () => (await repo.run(quickly('./a'))) && repo.read(`${repo.out}/where`);
  expect([await where(), state(), fs.existsSync(`${repo.out}/hook`)]).toEqual([await where(), before, false]);
});

test('the base has its submodules, without their remotes', async ({ repo }) => {
  const library = new Sandbox();
  library.commit({ data: 'text' });
  repo.git('submodule', 'add', '-q', library.repo, 'a/lib');
  await library.dispose();
  const reads = goTests('a', {
    TestA: 'if _, err := os.Stat("lib/data"); err != nil || Value != 1 { t.Error("wrong") }',
  });
  expect((await repo.withChange({ ...value(1), ...reads }, value(2)).triage(quickly('./a'))).findings).toEqual([
    'a TestA regression',
  ]);
});

test('a test that finds the root by the folder .git finds it at the base too', async ({ repo }) => {
  const body = 'if found, err := os.Stat("../.git"); err != nil || !found.IsDir() || broken { t.Fatal("differs") }';
  const code = (value) => ({ 'a/a.go': `package a\n\nconst broken = ${value}\n` });
  repo.withChange({ ...goTests('a', { TestA: body }), ...code(false) }, code(true));
  expect([(await repo.triage(['./...'])).findings, repo.leftovers()]).toEqual([['a TestA regression'], []]);
});
