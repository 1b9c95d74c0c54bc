import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { keepLastRun, lastRunFile } from '../../../src/commands/show/last-run.js';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { makeFinding, makeReport } from '../../support/reports.js';

const ONCE = ['--no-history', '--rerun-failed=0', '--no-base'];
const lastLine = ({ stdout }) => stdout.trimEnd().split('\n').at(-1);
const NOISY = 'probe.Run("any"); for n := 0; n < 900; n++ { t.Log("step", n, "of", t.Name()) }\nt.Fatal("too narrow")';

test('show brings back the last run of this worktree, whole or for one test, and writes its reports', async ({
  repo,
}) => {
  repo.withChange(goTests('a', { TestOne: NOISY, TestTwo: NOISY, TestFine: '' }));
  const brief = await repo.run([...ONCE, '--format=brief', '--junitfile=../run.xml', './a']);
  expect(brief.stdout).toMatch(/^\nunverified +2 tests in a, one cause\n +too narrow\n/);
  const all = await repo.run(['show', '--junitfile=../../show.xml'], { cwd: 'a' });
  expect([all.exitCode, lastLine(all), all.stdout.match(/too narrow/g).length]).toEqual([1, lastLine(brief), 1]);
  expect(repo.read('../show.xml')).toBe(repo.read('../run.xml'));

  const one = await repo.run(['show', '^a TestTwo$']);
  expect([one.stdout.match(/step \d+ of TestTwo/g).length, one.stdout.includes('TestOne')]).toEqual([900, false]);
  expect(await repo.run(['show', 'TestFine'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('no finding'),
  });
  expect(await repo.run(['show', '('])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('regular expr') });
  expect(repo.runs('any')).toBe(2);

  repo.git('worktree', 'add', '-q', '../other', 'main');
  expect(await repo.run(['show'], { cwd: '../other' })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no run has been kept'),
  });
});

test.skipIf(process.platform === 'win32')('show never takes an older run for the last one', async ({ repo }) => {
  const kill = 'pid := 0; fmt.Sscan(os.Getenv("VICTIM"), &pid); p, _ := os.FindProcess(pid); p.Kill()';
  repo.withChange(goTests('a', { TestRed: 't.Fail()', TestFine: '', TestKills: kill }));
  await repo.run([...ONCE, '-run=Red', './a']);
  const { mtimeMs } = fs.statSync(path.join(repo.repo, '.git'));
  await repo.run([...ONCE, '-run=Fine', './a']);
  // Go's cache holds the time of each file that a test looks at, and many look for .git.
  expect(fs.statSync(path.join(repo.repo, '.git')).mtimeMs).toBe(mtimeMs);
  await repo.run(['-list=.', './a']);
  expect(await repo.run(['show'])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^GREEN/m) });
  expect(fs.statSync(lastRunFile(repo.repo)).mode & 0o777).toBe(0o600);

  // The test kills gotriage, which tells it its own process id.
  repo.write({ '../victim.cjs': 'process.env.VICTIM = process.pid;' });
  const env = { NODE_OPTIONS: `--require ${path.join(repo.repo, '../victim.cjs')}` };
  await repo.run([...ONCE, '-run=Kills', './a'], { env });
  const refused = { exitCode: 2, stderr: expect.stringContaining('has no verdict') };
  expect(await repo.run(['show'])).toMatchObject(refused);
  // Nor does a green run that started before the killed one, and ends after it.
  keepLastRun(repo.repo, makeReport(), expect.fail);
  expect(await repo.run(['show'])).toMatchObject(refused);
});

test('show leaves alone the files and services that the configuration names', async ({ repo }) => {
  repo.write({ '.gotriage.yml': 'junitfile: junit.xml\nissue: true\n' });
  keepLastRun(repo.repo, makeReport([makeFinding('flaky')]), expect.fail);
  expect(await repo.run(['show'])).toMatchObject({ exitCode: 0, stderr: '' });
  expect(fs.existsSync(path.join(repo.repo, 'junit.xml'))).toBe(false);
});

test('of a huge run only the failed tests are kept, and show says so', async ({ repo }) => {
  const rows = Array.from({ length: 50_000 }, (_, at) => ({ name: `Test${at}`, outcome: 'pass', elapsed: 0 }));
  keepLastRun(repo.repo, makeReport([makeFinding('regression')], {}, rows), expect.fail);
  expect(fs.statSync(lastRunFile(repo.repo)).size).toBeLessThan(5000);
  expect(await repo.run(['show'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('50,000 tests') });
});

test('what is kept holds no secret, and show masks one that is named later', async ({ repo }) => {
  repo.withChange(goTests('a', { TestPay: 't.Fatal(os.Getenv("PAY_TOKEN"), os.Getenv("LICENCE"))' }));
  const env = { PAY_TOKEN: 'made-up-4f9a7c21', LICENCE: 'pretend-88d1e0b3' };
  await repo.run([...ONCE, './a'], { env });
  const kept = fs.readFileSync(lastRunFile(repo.repo), 'utf8');
  expect([kept.includes(env.PAY_TOKEN), kept.includes(env.LICENCE)]).toEqual([false, true]);
  expect((await repo.run(['show', '--redact=LICENCE', 'TestPay'], { env })).stdout).toContain(': *** ***');
});
