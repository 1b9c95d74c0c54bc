import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goFile, goTests, range } from '../support/go-source.mjs';
import { makeReport } from '../support/reports.js';
import { withinModule } from '../support/sandbox.mjs';
import { runInProcess } from '../support/in-process.js';

const empty = (...dirs) => Object.fromEntries(dirs.map((dir) => [`${dir}/code.go`, goFile(dir, '')]));
const legsOf = ({ stdout }) =>
  Object.fromEntries(JSON.parse(stdout).legs.map(({ name, packages }) => [name, packages.map(withinModule).join(' ')]));

test('named legs take their packages, empty ones are dropped, and earlier times balance the rest', async ({ repo }) => {
  repo.withChange(
    { '.gotriage.yml': 'legs:\n  db: [./db]\n  idle: [./idle]\n', ...empty('idle') },
    empty('a', 'b', 'c', 'd', 'db'),
  );
  expect(legsOf(await runInProcess(repo, ['plan', '--legs=2']))).toEqual({
    db: 'db',
    'rest-1': 'a c',
    'rest-2': 'b d',
  });
  const [entry] = makeReport().packages;
  const packages = Object.entries({ a: 1, b: 1, c: 1, d: 9 }).map(([name, elapsed]) => ({
    ...entry,
    package: `example.com/m/${name}`,
    elapsed,
  }));
  repo.write({ 'old/1.json': JSON.stringify(makeReport([], { packages })), 'old/2.json': '{' });
  repo.write({ [`${repo.out}/run.json`]: JSON.stringify(makeReport([], { packages, startedAt: Date.now() })) });
  await repo.run(['history', 'add', `${repo.out}/run.json`]);
  const remembered = await runInProcess(repo, ['plan', '--legs=2', './a', './b', './c', './d']);
  expect(legsOf(remembered)).toEqual({ 'rest-1': 'd', 'rest-2': 'a b c' });
  const balanced = await runInProcess(repo, ['plan', '--legs=2', '--no-history', '--timings=old/*.json']);
  expect([legsOf(balanced), balanced.stderr]).toEqual([
    { db: 'db', 'rest-1': 'd', 'rest-2': 'a b c' },
    expect.stringContaining('old/2.json'),
  ]);
});

test("shards run each test, example and fuzz seed exactly once, with the leg's flags", async ({ repo }) => {
  const counted = (name) => `if testing.Short() { probe.Run("${name}") }`;
  const others = `func Example() {\n${counted('Example')}\n// Output:\n}
func FuzzA(f *testing.F) { f.Add(1); f.Fuzz(func(*testing.T, int) { ${counted('FuzzA')} }) }
func /* unusual */ TestHidden(t *testing.T) { ${counted('TestHidden')} }`;
  const tests = Object.fromEntries(range(4).map((at) => [`Test${at}`, counted(`Test${at}`)]));
  repo.withChange(
    { '.gotriage.yml': 'legs:\n  heavy: { packages: ./a, shards: 3, flags: -short }\n' },
    goTests('a', tests, others),
  );
  const plan = `${repo.out}/plan.json`;
  repo.write({ [plan]: (await repo.run(['plan'])).stdout });
  const legs = [];
  for (const at of [1, 2, 3]) legs.push(await repo.triage([`--plan=${plan}`, `--leg=heavy-${at}`]));
  expect(legs[0].stdout).toMatch(/leg heavy-1 has 1 package, on \d+ cores? and [\d.]+ GB of memory/);
  expect([...Object.keys(tests), 'Example', 'FuzzA', 'TestHidden'].map((name) => repo.runs(name))).toEqual(
    Array(7).fill(1),
  );
  expect(await repo.triage(['merge', `--plan=${plan}`, ...legs.map(({ file }) => file)])).toMatchObject({
    exitCode: 0,
    report: { counts: { tests: 8 } },
  });
  expect((await repo.run([`--plan=${plan}`, '--leg=heavy-9'])).exitCode).toBe(2);
  repo.commit();
  expect((await repo.run([`--plan=${plan}`, '--leg=heavy-1'])).stderr).toContain('the plan is for commit');
});

test('a shard keeps a -skip that go env -w has set', async ({ repo }) => {
  repo.withChange(
    { '.gotriage.yml': 'legs:\n  a: { packages: ./a, shards: 2 }\n' },
    goTests('a', { TestA: 't.Fail()', TestB: '', TestC: '' }),
  );
  const env = { GOENV: `${repo.out}/go.env` };
  await repo.exec('go', ['env', '-w', 'GOFLAGS=-skip=TestA'], { env });
  const { report } = await repo.triage(['--shard=1/1', './a'], { env });
  expect([report.verdict, report.counts.tests]).toEqual(['green', 2]);
});

test('--shard needs no plan, the cap counts per part, and merge notices a lost part', async ({ repo }) => {
  const flake = (name) => goTests(name, { TestA: `if probe.Run("${name}") == 1 { t.Fail() }` });
  repo.withChange({}, { ...flake('a'), ...flake('b') });
  const files = [];
  for (const at of [1, 2, 3]) {
    files.push((await repo.triage(['--touched', '--rerun-failed-max-failures=1', `--shard=${at}/3`])).file);
  }
  expect(await repo.triage(['merge', ...files])).toMatchObject({
    exitCode: 0,
    findings: ['a TestA flaky', 'b TestA flaky'],
  });
  expect(await repo.triage(['merge', ...files.slice(0, 2)])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('shard-3 has no report'),
  });
});

test.for([
  ["a leg's tags", 'legs:\n  e2e: { packages: [./a, ./e2e], flags: -tags=e2e }\n', [], 'e2e'],
  ["the plan's tags", '', ['-tags=e2e'], 'rest'],
])('%s select the tests behind them, and reach the leg', async ([, config, flags, leg], { repo }) => {
  const tagged = (dir) => ({
    [`${dir}/x_test.go`]: `//go:build e2e\n\n${goFile(dir, 'func TestX(t *testing.T) {}', ['example.com/m/b'])}`,
  });
  repo.withChange(
    { '.gotriage.yml': config, ...empty('a', 'b'), ...tagged('a'), ...tagged('e2e') },
    { 'b/new.go': 'package b\n' },
  );
  repo.write({ 'plan.json': (await runInProcess(repo, ['plan', ...flags])).stdout });
  expect((await repo.triage(['--plan=plan.json', `--leg=${leg}`])).report.counts.tests).toBe(2);
});

test("a leg's pattern that matches nothing is noted", async ({ repo }) => {
  const { stderr } = await repo.withChange({ '.gotriage.yml': 'legs:\n  db: [./dbb]\n' }).run(['plan']);
  expect(stderr).toContain('leg db names ./dbb, which matches no package');
});

test("one shard's report is no change for the next, and a pattern that matches no report is red", async ({ repo }) => {
  repo.withChange(empty('idle'), empty('a', 'b'));
  for (const at of [1, 2]) await repo.run(['--touched', `--shard=${at}/2`, `--report=${at}.json`]);
  expect([
    (await runInProcess(repo, ['merge', '*.json'])).exitCode,
    (await runInProcess(repo, ['merge', '*.json', 'lost/*.json'])).exitCode,
  ]).toEqual([0, 1]);
});
