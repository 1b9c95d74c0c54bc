import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goFile, goTests } from '../../support/go-source.mjs';
import { MODULE_FILES } from '../../support/sandbox.mjs';
import { blame, CHECKS, values } from './history.js';

const TAX = goTests('a', { TestTax: CHECKS.TestTax });

test('broken, put right by hand and broken again is the last breakage', async ({ repo }) => {
  const work = (commits) => {
    for (let at = 0; at < commits; at++) repo.commit({ 'a/notes.go': `package a // ${commits} ${at}\n` });
  };
  repo.commit({ ...MODULE_FILES, ...values(20), ...TAX });
  repo.commit(values(2));
  work(12);
  repo.commit(values(20));
  const last = repo.commit(values(2));
  work(5);
  expect((await blame(repo, ['./a'])).culprits).toMatchObject([{ commit: last }]);
});

test('old commits that refuse a flag are said to', async ({ repo }) => {
  repo.commit({ ...MODULE_FILES, ...values(2), ...TAX });
  repo.commit({ 'a/flags_test.go': 'package a\nimport "flag"\nvar _ = flag.Bool("nightly", false, "")\n' });
  const [{ commit, reason }] = (await blame(repo, ['./a', '-args', '-nightly'])).culprits;
  expect([commit, reason]).toEqual([null, expect.stringMatching(/flag provided but not defined: -nightly$/)]);
});

test('a pass without the ignored program that the test needs is not "Nothing fails"', async ({ repo }) => {
  const body = 'if _, err := os.Stat("../bin/tool"); err != nil { t.Skip("no tool") }; t.Fatal("wrong")';
  const tests = goFile('a', `func TestTool(t *testing.T) { ${body} }`);
  repo.commit({ ...MODULE_FILES, '.gitignore': 'bin/\n', 'a/a_test.go': tests });
  repo.write({ 'bin/tool': '#!/bin/sh\n' });
  fs.chmodSync(`${repo.repo}/bin/tool`, 0o755);
  expect(await blame(repo, ['./a'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/may pass only because .* lacks bin\/tool.*--base-setup/),
  });
});

test('a test that the history knows as flaky is repeated, and traced', async ({ repo }) => {
  repo.commit({
    ...MODULE_FILES,
    ...values(20),
    ...goTests('a', { TestTax: 'if probe.Run("tax")%4 == 1 && Tax != 20 { t.Fatal("wrong") }' }),
  });
  const culprit = repo.commit(values(2));
  const history = `--history=${repo.out}/history`;
  await repo.triage([history, '--base=HEAD', './a']);
  // The next run has to be one that passes.
  fs.writeFileSync(`${repo.env.PROBE_DIR}/tax`, '.');
  const { culprits, all } = await blame(repo, [history, './a']);
  expect(all).toContain('the history knows TestTax as flaky');
  expect(culprits).toMatchObject([{ test: 'TestTax', commit: culprit }]);
});
