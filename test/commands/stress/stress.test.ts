import fs from 'node:fs';
import { expect } from 'vitest';
import { RunCounts } from '../../../src/commands/stress/run-counts.js';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';

async function stress(repo, args) {
  const file = `${repo.out}/stress.json`;
  const result = await repo.run(['stress', `--report=${file}`, ...args]);
  return { ...result, report: fs.existsSync(file) ? JSON.parse(repo.read(file)) : result.all };
}

test('every kind of failure is counted once, under its cause, with a process for each run', async ({ repo }) => {
  const body = `if seen { t.Fatal("one process ran it twice") }; seen = true
    switch n := probe.Run("a"); {
    case n%10 == 0: t.Fatalf("connection %d reset", n)
    case n%25 == 1: var m map[int]int; m[0] = 1
    case n == 33: fmt.Print("no newline"); syscall.Kill(os.Getpid(), syscall.SIGKILL); select {}
    }`;
  repo.withChange({ ...goTests('a', { TestA: body }, 'var seen bool'), ...goTests('b', { TestB: 't.Skip()' }) });
  const { exitCode, stdout, report } = await stress(repo, ['-p', '1', './...']);
  expect(report).toMatchObject({
    runs: 100,
    failures: 15,
    base: null,
    causes: [
      {
        test: 'TestA',
        count: 10,
        output: expect.stringContaining('connection 10 reset'),
        reproduce: "gotriage stress --runs=29 -run '^TestA$' ./a",
      },
      {
        test: 'TestA',
        count: 4,
        output: expect.stringMatching(/nil map.*goroutine/s),
        location: { file: 'a/a_test.go' },
      },
      { test: 'TestA', count: 1, output: expect.stringMatching(/no newline\n.*signal: killed/s) },
    ],
  });
  expect(stdout).toMatch(/\nRED {2}15 of 100 runs failed: 15% \(95% interval 9.3% to 23%\); 3 causes/);
  expect([exitCode, repo.runs('a'), repo.leftovers()]).toEqual([1, 100, []]);
});

test('it is red when no test ran or a package does not build, and --for ends it', async ({ repo }) => {
  repo.withChange({ ...goTests('a', { TestA: '' }), ...goTests('b', { TestB: 'undefined()' }) });
  expect(await stress(repo, ['-run', 'None', './a'])).toMatchObject({ exitCode: 1, report: { runs: 0 } });
  const { exitCode, report } = await stress(repo, ['--for=200ms', './...']);
  expect([exitCode, report.runs > 0, report.causes]).toMatchObject([
    1,
    true,
    [{ test: null, count: 1, output: expect.stringContaining('undefined') }],
  ]);
});

test('a run is one process of each package, and one that is not whole counts only if it has failed', () => {
  const counts = new RunCounts(['a', 'b']);
  for (const [name, hasFailed] of [
    ['a', true],
    ['b', true],
    ['a', false],
    ['a', false],
    ['b', false],
    ['a', true],
  ]) {
    counts.add(name, hasFailed);
  }
  expect(counts.tally).toEqual({ failed: 2, runs: 3 });
});

test('a process that exits with 0 before its tests is a failure, unless all of its package do', async ({ repo }) => {
  const main = (when) => `func TestMain(m *testing.M) { if ${when} { os.Exit(0) }; os.Exit(m.Run()) }`;
  repo.withChange({
    ...goTests('a', { TestA: '' }, main('n := probe.Run("main"); n <= 2 || n == 4')),
    ...goTests('b', { TestB: '' }, main('true')),
  });
  const { exitCode, stderr, report } = await stress(repo, ['--runs=5', '-p=1', './a', './b']);
  expect([exitCode, report]).toMatchObject([
    1,
    { runs: 5, failures: 3, causes: [{ test: null, count: 3, output: expect.stringContaining('before any test') }] },
  ]);
  expect(stderr).toMatch(/\/b is left out: it exited with 0 before any test/);
});

test('-failfast stops at the first failure, also inside a batch and a process', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 'if probe.Run("a") >= 7 { t.Fatal("reset") }', TestB: 'probe.Run("b")' }));
  const { exitCode, stdout, report } = await stress(repo, ['-failfast', '-p=1', './a']);
  expect([exitCode, report, repo.runs('a'), repo.runs('b')]).toMatchObject([1, { failedFast: true }, 7, 6]);
  expect(stdout).toContain('RED  stopped by -failfast; 1 of 7 runs failed');
});
