import fs from 'node:fs';
import { expect } from 'vitest';
import { test, until } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { HANGS, hangingPids, survivors } from '../../support/hanging.js';

async function stress(repo, args) {
  const file = `${repo.out}/stress.json`;
  const result = await repo.run(['stress', `--report=${file}`, ...args]);
  return { ...result, report: fs.existsSync(file) ? JSON.parse(repo.read(file)) : result.all };
}

test('each order has its seed, which repeats it, and the base shows whether a fix holds', async ({ repo }) => {
  const tests = (cleanUp) =>
    goTests(
      'a',
      { TestDirty: `dirty = true; ${cleanUp}`, TestClean: 'if dirty { t.Fatal("dirty") }' },
      'var dirty bool',
    );
  repo.withChange(tests(''), tests('dirty = false'));
  const fixed = await stress(repo, ['--runs=80', '--base=main', '-shuffle=on', './a']);
  expect(fixed).toMatchObject({ exitCode: 0, report: { runs: 80, failures: 0, base: { sha: repo.base, runs: 80 } } });
  expect(fixed.stdout).toMatch(/less often here, and the difference is significant.*rules out a rate above 3.7%/s);

  repo.git('switch', '-q', 'main');
  const [{ count, seeds, reproduce }] = (await stress(repo, ['--runs=40', '-shuffle=on', './a'])).report.causes;
  expect([seeds.length, reproduce]).toEqual([count, `go test -count=1 -shuffle=${seeds[0]} ./a`]);
  expect(await repo.shell(reproduce)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('dirty') });
});

test('a signal leaves the count so far, and no process or file', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: `if probe.Run("a") == 8 { ${HANGS} }` }), { 'a/new.go': 'package a\n' });
  const child = repo.run(['stress', '--for=1h', '--base=main', '-p', '1', `--report=${repo.out}/report`, './a']);
  await hangingPids(repo);
  process.kill(child.pid, 'SIGTERM');
  expect(await child).toMatchObject({
    exitCode: 143,
    stdout: expect.stringContaining('RED  stopped by SIGTERM; no failure in'),
  });
  expect([JSON.parse(repo.read(`${repo.out}/report`)).causes, repo.leftovers()]).toEqual([[], []]);
  expect(fs.readdirSync(repo.tmp).filter((name) => name.startsWith('go-build'))).toEqual([]);
  await until(() => survivors(repo).length === 0);
});
