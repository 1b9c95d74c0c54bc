import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { obeyedCommands } from '../../support/actions.js';
import { test } from '../../support/fixtures.js';
import { goFile, goTests } from '../../support/go-source.mjs';
import { HOUR, runOf, series, store } from '../../support/history.js';
import { runInProcess } from '../../support/in-process.js';
import { HOSTILE } from '../../support/reports.js';
import { MODULE_FILES } from '../../support/sandbox.mjs';

const UNTIL = 'until: 2099-01-01, owner: "@shop/storage"';

async function tableOf(repo, ...args) {
  const file = path.join(repo.out, 'table.json');
  const result = await runInProcess(repo, ['history', `--report=${file}`, ...args]);
  const table = JSON.parse(fs.readFileSync(file, 'utf8'));
  return {
    ...result,
    table,
    rows: table.tests.map((row) => `${row.test} ${row.failures}/${row.runs} ${row.owners}`.trim()),
  };
}

test('runs are remembered across worktrees, and a flake from before the change is not yours', async ({ repo }) => {
  repo.commit({
    ...MODULE_FILES,
    ...goTests('a', { TestSave: 'if probe.Run("save")%3 == 2 { t.Fatal("secret reset") }' }),
    'a/other_test.go': goFile('a', 'func TestOther(t *testing.T) {}'),
    '.github/CODEOWNERS': '\ufeff* @shop/all\r\n/a/a_test.go @shop/storage\r\n',
  });
  expect((await repo.run(['history'])).stdout).toMatch(/No runs are recorded yet\n.*-count=1/);
  await repo.run(['-count=1', './a']);
  const first = await repo.triage(['-count=1', './a']);
  expect(first.stdout).toContain('no failure in 1 earlier run on the default branch');
  repo.git('worktree', 'add', '-q', '-b', 'change', '../other');
  repo.write({ '../other/a/new.go': 'package a\n' });
  await repo.run(['-count=1', './a'], { cwd: '../other' });
  const { report, stdout, lastLine, file } = await repo.triage(['-count=1', './a'], { cwd: '../other' });
  expect(report.findings).toMatchObject([
    { change: 'reaches', history: { runs: 2, failures: 1 }, owners: ['@shop/storage'] },
  ]);
  expect(stdout).toMatch(/flaked in 1 of 2 runs on the default branch since \d+ \w+\n +owned by @shop\/storage/);
  expect(lastLine).toContain('1 flaky failure is not yours');
  expect((await repo.run(['history', 'add', first.file, file])).stdout).toContain('0 runs; 2 were there already');
  await repo.run(['--no-history', '-count=1', './a']);
  expect((await tableOf(repo)).rows).toEqual(['TestSave 2/4 @shop/storage']);
  expect((await repo.shell('grep -rc secret .git/gotriage/runs')).exitCode).toBe(1);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a typo that is undone leaves no trace, and a cached pass ends a breakage', async ({ repo }) => {
  const source = (value) => ({ 'a/a.go': `package a\n\nconst N = ${value}\n` });
  repo.commit({ ...MODULE_FILES, ...goTests('a', { TestN: 'if N != 1 { t.Fatal("wrong") }' }), ...source(1) });
  const stateAfterRun = async () => {
    const { report } = await repo.triage(['--no-base', '--rerun-failed=0', './a']);
    const { table } = await tableOf(repo);
    return [report.packages[0].cached, ...table.tests.map(({ state }) => state)];
  };
  await stateAfterRun();
  repo.write(source(2));
  expect(await stateAfterRun()).toEqual([false]);
  repo.commit(source(2));
  expect(await stateAfterRun()).toEqual([false, 'broken']);
  repo.commit(source(1));
  expect(await stateAfterRun()).toEqual([true, 'passing']);
  const listRecords = () => fs.readdirSync(path.join(repo.repo, '.git/gotriage/runs'));
  const records = listRecords();
  expect([await stateAfterRun(), listRecords()]).toEqual([[true, 'passing'], records]);
});

test('a secret in a record of release 0.2.0 is in no output, and "purge" alone is a pattern', async ({ repo }) => {
  repo.commit(MODULE_FILES);
  const reports = series('FPP', 'Testpurge/made-up-4f9a/postgres://ci:hunter22@db');
  store(
    path.join(repo.repo, '.git', 'gotriage'),
    reports.map((report) => ({ ...report, label: 'made-up-4f9a' })),
  );
  const args = ['history', 'purge', '--report=h.json', '--htmlfile=h.html', '--markdownfile=h.md'];
  const { stdout } = await runInProcess(repo, args, { env: { API_TOKEN: 'made-up-4f9a' } });
  expect(stdout).toMatch(/Testpurge\/\*\*\*\/postgres:\/\/ci:\*\*\*@db +flaky +1\/3/);
  expect([stdout, ...['h.json', 'h.html', 'h.md'].map((file) => repo.read(file))].join()).not.toMatch(/made-up|hunter/);
});

test('the table narrows by pattern and time, names stale quarantines, and keeps text as text', async ({ repo }) => {
  const rules = [
    `{ package: ./a, test: TestSave, quarantine: { ${UNTIL} } }`,
    `{ package: example.com/m/a, test: TestFixed, quarantine: { ${UNTIL} } }`,
    `{ test: TestGone, quarantine: { ${UNTIL} } }`,
    `{ package: ./a, test: TestSave/gone, quarantine: { ${UNTIL} } }`,
    '{ package: ./..., quarantine: { until: 2020-01-01, owner: me } }',
  ];
  repo.commit({
    ...MODULE_FILES,
    ...goTests('a', { TestSave: '', TestFixed: '' }),
    '.gotriage.yml': `markdownfile: run.md\ntests: [${rules.join(', ')}]`,
  });
  store(path.join(repo.repo, '.git', 'gotriage'), [...series('FPF'), ...series(`FF${'P'.repeat(20)}`, 'TestFixed')]);
  const hostile = runOf({ TestX: 'X' }, Date.now() - 50 * HOUR, { label: HOSTILE });
  repo.write({
    'odd.json': JSON.stringify(hostile).replaceAll('TestX', JSON.stringify(`::x::${HOSTILE}`).slice(1, -1)),
    'bad.json': '{',
  });
  const added = await repo.run(['history', 'add', 'bad.json', 'odd.json']);
  expect([added.exitCode, added.all]).toEqual([2, expect.stringMatching(/bad.json is not a whole[^]*recorded 1 run/)]);
  const { table, stdout } = await tableOf(repo);
  expect(table.quarantines.map(({ status }) => status)).toEqual([
    'active',
    'recovered',
    'unmatched',
    'unmatched',
    'expired',
  ]);
  expect(stdout).toMatch(/a TestSave +flaky +2\/3 +67% +▄▁▄ +4.0s +1h ago +quarantined until 2099-01-01\n/);
  expect(stdout).toMatch(/\n3 troubled tests cost 10.0s in 26 runs since \d+ \w+\n$/);
  expect([
    obeyedCommands(stdout),
    /[\0\x07\x1b\r]/.test(stdout),
    fs.existsSync(path.join(repo.repo, 'run.md')),
  ]).toEqual([[], false, false]);
  expect(obeyedCommands(fs.readFileSync(path.join(repo.out, 'table.json'), 'utf8'))).toEqual([]);
  expect((await tableOf(repo, '--since=2.5h', 'm/a TestS', '--markdownfile=h.md')).rows).toEqual(['TestSave 1/2']);
  expect(repo.read('h.md')).toContain('| `a TestSave` | ⚠️ flaky | 1/2 (50%) |');
});

test.for([
  [['('], 'not a regular expression'],
  [['--since=soon'], 'a duration with a unit'],
  [['push'], 'no remote'],
  [['pull', './nowhere'], 'cannot pull refs/gotriage/history from ./nowhere'],
  [['--no-history'], 'turns the history off'],
])('history %j is refused', async ([args, message], { repo }) => {
  const { exitCode, stderr } = await runInProcess(repo, ['history', ...args]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a quarantine is named when new and skipped in JUnit, and hides no other failure', async ({ repo }) => {
  const upload = `t.Log("starting")
    t.Run("large", func(t *testing.T) {
      t.Log("uploading")
      t.Error("connection reset")
    })
    if os.Getenv("HOW") == "parent" { complain(t) }`;
  const helpers = `func complain(t *testing.T) { t.Helper(); t.Error("no bucket") }
    func TestMain(m *testing.M) {
      code := m.Run()
      if code == 0 && os.Getenv("HOW") == "leak" { fmt.Println("a goroutine leaked"); code = 1 }
      os.Exit(code)
    }`;
  repo.withChange(
    {},
    {
      ...goTests('a', { TestUpload: upload, TestLater: 'if os.Getenv("HOW") == "later" { t.Fail() }' }, helpers),
      '.gotriage.yml': `tests:
      - { package: ./a, rerun-failed: 0 }
      - { package: ./a, test: TestUpload/large, quarantine: { ${UNTIL}, reason: slow bucket, match: ^connection reset$ } }`,
    },
  );
  const { exitCode, findings, lastLine } = await repo.triage(['--junitfile=../junit.xml', './a']);
  expect([exitCode, findings]).toEqual([0, ['a TestUpload/large new-test']]);
  expect(lastLine).toContain('1 failure is quarantined; this change quarantines ./a TestUpload/large');
  expect(repo.read('../junit.xml')).toMatch(
    /failures="0"[^]*skipped="2"[^]*<skipped message="quarantined until 2099-01-01 by @shop\/storage: slow bucket/,
  );
  for (const [HOW, culprit] of [
    ['parent', 'a TestUpload '],
    ['leak', 'a - crash'],
    ['later', 'a TestLater '],
  ]) {
    const red = await repo.triage(['--no-base', '-failfast', './a'], { env: { HOW } });
    expect([red.exitCode, red.findings.join()]).toEqual([1, expect.stringContaining(culprit)]);
  }
});
