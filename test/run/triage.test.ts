import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { failsOnce, goFile, goTests } from '../support/go-source.mjs';

const QUARANTINE = 'tests: [{ test: TestUpload, quarantine: { until: 2099-01-01, owner: storage } }]\n';

test('that a package skips at the base too is remembered, for the same variables', async ({ repo }) => {
  const body = 'func TestDB(t *testing.T) { probe.Run("db"); t.Skip("no database") }';
  repo.withChange({ 'a/a_test.go': goFile('a', body) }, { 'a/a.go': 'package a\n' });
  const runsAfter = async (env) => {
    expect((await repo.run(['-count=1', './a'], { env })).exitCode).toBe(0);
    return repo.runs('db');
  };
  expect([await runsAfter({}), await runsAfter({}), await runsAfter({ DATABASE: 'x' })]).toEqual([2, 3, 5]);
});

test('samples are no attempts in JUnit or the stream', async ({ repo }) => {
  repo.withChange(goTests('a', { TestSave: failsOnce('save') }), { 'a/a.go': 'package a\n' });
  const { report } = await repo.triage([`--junitfile=${repo.out}/junit`, `--jsonfile=${repo.out}/events`, './a']);
  expect(report.findings).toMatchObject([{ verdict: 'flaky', samples: { head: { failed: 0 } } }]);
  expect(repo.runs('save')).toBe(2 + report.findings[0].samples.head.runs);
  expect(repo.read(`${repo.out}/junit`).match(/<flakyFailure/g)).toHaveLength(1);
  expect(repo.read(`${repo.out}/events`).match(/"Action":"run"/g)).toHaveLength(2);
});

test('a quarantine hides nothing that -failfast cut from a stream, and a repeated package is one', async ({ repo }) => {
  repo.withChange({
    '.gotriage.yml': QUARANTINE,
    'a/a_test.go': goFile('a', 'func TestUpload(t *testing.T) { t.Fatal("reset") }\nfunc TestTax(t *testing.T) {}'),
    'b/b_test.go': goFile('b', 'func TestUpload(t *testing.T) { t.Fatal("reset") }'),
    'c/c_test.go': goFile('c', 'func TestUpload(t *testing.T) { t.Fatal("reset") }'),
  });
  const streamOf = async (...args) => (await repo.exec('go', ['test', '-json', ...args])).stdout;
  const judge = (input) => repo.triage(['--stdin'], { input });
  expect((await judge(await streamOf('-failfast', './a'))).all).toMatch(/may hide\s+TestTax[^]*\nRED /);
  expect((await judge(await streamOf('./b'))).all).toMatch(/may hide\s+example.com\/m\/c[^]*\nRED /);
  const { exitCode, report } = await judge((await streamOf('./c')).repeat(3));
  expect([exitCode, report.findings.map(({ attempts }) => attempts.length), report.counts.tests]).toEqual([0, [3], 1]);
  const leakCheck = 'func TestMain(m *testing.M) { if m.Run() == 0 { os.Exit(1) } }';
  repo.write({ 'c/main_test.go': goFile('c', leakCheck) });
  expect((await judge(await streamOf('./c'))).all).toMatch(/check\s+in\s+TestMain[^]*\nRED /);
});

test("a race report after a stream's PASS line is a race", async ({ repo }) => {
  const text = '=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nWARNING: DATA RACE\nFound 1 data race(s)\n';
  const { stdout } = await repo.exec('go', ['tool', 'test2json', '-p', 'example.com/m'], { input: text });
  expect((await repo.triage(['--stdin'], { input: stdout })).findings).toEqual(['. - race']);
});
