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

test('a run that hangs is named while it runs, and counted at the signal', async ({ repo }) => {
  const body = `t.Run("save", func(t *testing.T) { if probe.Run("a") == 8 { t.Log("locking"); ${HANGS} } })`;
  repo.withChange(goTests('a', { TestA: body }));
  const child = repo.run(['stress', '-p=1', `--report=${repo.out}/report`, './a']);
  let said = '';
  child.stdout.on('data', (text) => (said += text));
  await until(() => /TestA\/save is still running after \d+s/.test(said));
  process.kill(child.pid, 'SIGTERM');
  expect((await child).stdout).toContain('RED  stopped by SIGTERM; 1 of 8 runs failed');
  expect(JSON.parse(repo.read(`${repo.out}/report`))).toMatchObject({
    unfinished: [],
    causes: [{ test: 'TestA/save', count: 1, output: expect.stringMatching(/locking\nit hung/) }],
  });
  await until(() => survivors(repo).length === 0);
});

test('a first run that is stopped has nothing to be compared with, and is shown but not counted', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: `time.Sleep(2 * time.Second); ${HANGS}` }));
  const child = repo.run(['stress', '-p=1', './a']);
  await hangingPids(repo);
  process.kill(child.pid, 'SIGTERM');
  expect((await child).stdout).toMatch(/TestA was still running after \d+s.*stopped by SIGTERM; no run ended/s);
});

test("a run that reaches Go's -timeout is counted, and the others go on", async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 'if probe.Run("a") == 3 { time.Sleep(time.Hour) }' }));
  expect((await stress(repo, ['--runs=6', '-p=1', '-timeout=2s', './a'])).report).toMatchObject({
    runs: 6,
    causes: [{ test: 'TestA', count: 1, output: expect.stringContaining('test timed out') }],
  });
});

test.for([
  [[], '.'],
  [['-outputdir=out'], 'out'],
])('-artifacts %j keeps those of failures alone', async ([flags, folder], { repo, skip }) => {
  if ((await repo.shell('go doc testing.T.ArtifactDir')).exitCode !== 0) skip('-artifacts needs Go 1.26');
  const body = `n := probe.Run("a")
    os.WriteFile(t.ArtifactDir()+"/run.txt", []byte(fmt.Sprint(n)), 0o600)
    if n%4 == 0 { t.Fatal("wrong") }`;
  repo.withChange(goTests('a', { TestA: body }));
  const { stdout, stderr, report } = await stress(repo, ['--runs=9', '-p=1', '-artifacts', ...flags, './a']);
  const [shown] = report.causes[0].artifacts;
  const root = `${repo.repo}/${folder}/_artifacts`;
  const files = fs.readdirSync(root, { recursive: true }).filter((file) => file.endsWith('run.txt'));
  expect(files.map((file) => repo.read(`${root}/${file}`)).sort()).toEqual(['4', '8']);
  expect([repo.read(`${repo.repo}/${shown}/run.txt`), stderr]).toEqual(['4', expect.not.stringContaining('warning')]);
  expect(stdout).toContain(`artifacts in ${shown}`);
});
