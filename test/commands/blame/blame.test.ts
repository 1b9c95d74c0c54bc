import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { MODULE_FILES } from '../../support/sandbox.mjs';
import { blame, CHECKS, values } from './history.js';

test('each failure gets the commit where it began in that way, through a merge, a move and a broken build', async ({
  repo,
}) => {
  const inOld = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name.replace('a/', 'old/'), text]));
  repo.commit({ ...MODULE_FILES, ...inOld({ ...values(20), ...goTests('a', CHECKS) }) });
  const older = repo.commit(inOld(values(19)));
  const tax = repo.commit(inOld(values(2)));
  repo.commit({ old: null, ...values(2), ...goTests('a', CHECKS) });
  repo.commit(values('', 1, 'does not build'));
  repo.commit(values(2, 1, 'fixed'));
  repo.git('switch', '-q', '-c', 'side');
  const fee = repo.commit({ ...values(2, 0), 'README.md': 'no test reads this' });
  repo.commit({ 'b/b.go': 'package b\n' });
  repo.git('switch', '-q', 'main');
  repo.commit({ 'a/a_test.go': goTests('a', CHECKS)['a/a_test.go'].replace('\n', '\n// The lines move.\n') });
  repo.git('merge', '-q', '--no-ff', '-m', 'merge', 'side');
  const merge = repo.git('rev-parse', 'HEAD');
  repo.write(values(2, 0, 'an uncommitted remark'));

  const { exitCode, stdout, culprits } = await blame(repo, ['./...']);

  expect(culprits).toMatchObject([
    {
      test: 'TestTax',
      commit: tax,
      files: ['old/a.go'],
      hunks: [{ file: 'old/a.go', line: 3, lines: 1 }],
      earlierExcerpt: expect.stringContaining('got 19'),
      failingSince: { sha: older },
    },
    { test: 'TestFee', commit: fee, files: ['a/a.go'], hunks: [{ file: 'a/a.go', line: 3 }], mergedBy: { sha: merge } },
  ]);
  expect(stdout).toMatch(
    new RegExp(`uncommitted changes.*first fails at ${tax.slice(0, 7)} commit 3\n  by .+, 20\\d\\d-.*\nFOUND`, 's'),
  );
  expect([exitCode, repo.git('status', '--short'), repo.git('rev-parse', 'HEAD'), repo.leftovers()]).toEqual([
    0,
    'M a/a.go',
    merge,
    [],
  ]);
});

test('bad usage is refused before anything runs', async ({ repo }) => {
  repo.commit({ ...MODULE_FILES, ...values(20), ...goTests('a', CHECKS) });
  for (const [args, message] of [
    [['--good=nope', './a'], 'names no commit'],
    [['--good=HEAD', './a'], 'not older than HEAD'],
    [['-list=.', './a'], '-list'],
    [['./nope'], 'cannot load'],
  ]) {
    expect(await repo.run(['blame', ...args])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
  expect([repo.runs('tax'), repo.leftovers()]).toEqual([0, []]);
});
