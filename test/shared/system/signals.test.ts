import fs from 'node:fs';
import { expect } from 'vitest';
import { test, until } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { HANGS, hangingPids, isRunning } from '../../support/hanging.js';

/** Fails, and hangs on the run that HANG_AT names. */
const TESTS = goTests('a', {
  TestA: `if fmt.Sprint(probe.Run("a")) == os.Getenv("HANG_AT") { ${HANGS} }; t.Error("broken")`,
});

async function hangingRun(repo, hangAt, args) {
  repo.withChange(TESTS, { 'a/new.go': 'package a\n' });
  const child = repo.run(['--rerun-failed=1', ...args, './a'], { env: { HANG_AT: String(hangAt) } });
  return { child, pids: await hangingPids(repo) };
}

test.for([
  ['SIGINT', 130, 'the first pass', 1, [], 'unverified'],
  ['SIGTERM', 143, 'a re-run', 2, [], 'unverified'],
  ['SIGHUP', 129, 'the run at the base', 3, [], 'unverified'],
  ['SIGQUIT', 131, 'a confirming run', 5, [], 'unverified'],
  ['SIGTERM', 143, '--thorough', 6, ['--thorough'], 'inherited'],
  ['SIGINT', 130, '--base-setup', 0, ['--base-setup=sleep 600 & echo $$ $! > "$OUT/pids"; wait'], 'unverified'],
])(
  '%s (exit %i) during %s stops every process, and leaves red reports and nothing else',
  async ([signal, exit, , hangAt, args, verdict], { repo }) => {
    const files = ['report', 'jsonfile', 'junitfile'].map((name) => `--${name}=${repo.out}/${name}`);
    const { child, pids } = await hangingRun(repo, hangAt, [...files, ...args]);
    process.kill(child.pid, signal);
    const { exitCode, stdout } = await child;
    expect([exitCode, stdout]).toEqual([exit, expect.stringMatching(new RegExp(`\nRED  stopped by ${signal}.*\n$`))]);
    expect(JSON.parse(repo.read(`${repo.out}/report`))).toMatchObject({
      verdict: 'red',
      interrupted: signal,
      findings: [{ verdict }],
    });
    expect([fs.readdirSync(repo.out), repo.leftovers()]).toEqual([['jsonfile', 'junitfile', 'pids', 'report'], []]);
    await until(() => !pids.some(isRunning));
  },
);

test('a signal while it waits on --stdin is red', async ({ repo }) => {
  const child = repo.run(['--stdin'], { stdin: 'pipe' });
  child.stdin.write('go: downloading\n');
  child.stdout.once('data', () => process.kill(child.pid, 'SIGINT'));
  expect(await child).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('RED  stopped by SIGINT') });
});

test('the next run clears what a SIGKILL left', async ({ repo }) => {
  const { child, pids } = await hangingRun(repo, 3, []);
  for (const pid of [child.pid, ...pids]) process.kill(Number(pid), 'SIGKILL');
  await child;
  expect(repo.leftovers()).not.toEqual([]);
  expect([(await repo.triage(['./a'])).findings, repo.leftovers()]).toEqual([['a TestA inherited'], []]);
});
