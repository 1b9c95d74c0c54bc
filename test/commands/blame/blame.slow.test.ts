import { expect } from 'vitest';
import { test, until } from '../../support/fixtures.js';
import { goFile, goTests } from '../../support/go-source.mjs';
import { HANGS, hangingPids, survivors } from '../../support/hanging.js';
import { MODULE_FILES } from '../../support/sandbox.mjs';
import { blame, CHECKS, values } from './history.js';

test('a test that fails only after another is traced with its package, and --blame names it in the summary', async ({
  repo,
}) => {
  const tests = (body) => ({
    'a/a_test.go': goFile(
      'a',
      `var dirty bool\nfunc TestFirst(t *testing.T) { ${body} }\nfunc TestSecond(t *testing.T) { if dirty { t.Fatal("dirty") } }`,
    ),
  });
  repo.commit({
    ...MODULE_FILES,
    ...tests(''),
    ...values(20),
    'a/z_test.go': goFile('a', `func TestTax(t *testing.T) { ${CHECKS.TestTax} }`),
  });
  const polluter = repo.commit({ ...tests('dirty = true'), ...values(2) });
  repo.commit({ 'a/new.go': 'package a\n' });
  expect((await blame(repo, ['-run', 'First|Second', './a'])).culprits).toMatchObject([
    { test: 'TestSecond', commit: polluter },
  ]);

  const { report, stdout } = await repo.triage([
    '--blame',
    '--blame-budget=1h',
    `--markdownfile=${repo.out}/md`,
    '-run',
    'Tax',
    './a',
  ]);
  expect(report).toMatchObject({ verdict: 'green', findings: [{ since: { sha: polluter, subject: 'commit 2' } }] });
  for (const text of [stdout, repo.read(`${repo.out}/md`)]) {
    expect(text).toContain(`fails since ${polluter.slice(0, 7)}`);
  }
  expect(repo.leftovers()).toEqual([]);
});

test('a failure as old as its test has no culprit, and a shallow clone is deepened only in CI', async ({ repo }) => {
  repo.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
  repo.commit(MODULE_FILES);
  repo.commit(goTests('a', { TestCertificate: 't.Fatal("expired")' }));
  repo.commit({ 'a/a.go': 'package a\n' });
  repo.git('clone', '-q', '--depth=1', `file://${repo.repo}`, '../clone');
  const inClone = (env) => blame(repo, ['./a'], { cwd: '../clone', env });

  expect(await inClone({})).toMatchObject({
    exitCode: 1,
    culprits: [{ commit: null, reason: expect.stringContaining('git fetch --unshallow') }],
  });
  expect(repo.git('-C', '../clone', 'rev-list', '--count', 'HEAD')).toBe('1');
  expect(await inClone({ CI: 'true' })).toMatchObject({
    exitCode: 1,
    culprits: [
      { commit: null, candidates: [], reason: expect.stringMatching(/added the test.*outside the repository/) },
    ],
  });
});

test.for([
  ['SIGINT', [], 130],
  ['the budget', ['--blame-budget=1s'], 1],
])('%s ends the search with the range that is left, and nothing else', async ([cause, args, exit], { repo }) => {
  const hangs = `if Tax == 20 { ${HANGS} }; t.Fatal("wrong")`;
  repo.commit({ ...MODULE_FILES, ...values(20), ...goTests('a', { TestTax: hangs }) });
  const culprit = repo.commit(values(2));
  const child = repo.run(['blame', `--report=${repo.out}/report`, ...args, './a']);
  if (cause === 'SIGINT') await hangingPids(repo).then(() => process.kill(child.pid, cause));
  expect(await child).toMatchObject({ exitCode: exit, stdout: expect.stringMatching(/left: .*\nNOT FOUND/s) });
  expect(JSON.parse(repo.read(`${repo.out}/report`)).culprits).toMatchObject([
    { commit: null, candidates: expect.arrayContaining([culprit]) },
  ]);
  expect(repo.leftovers()).toEqual([]);
  await until(() => survivors(repo).length === 0);
});
