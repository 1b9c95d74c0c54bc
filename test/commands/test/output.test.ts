import fs from 'node:fs';
import { expect } from 'vitest';
import { findTool, test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { streamOf } from '../../support/reports.js';
import { BIN } from '../../support/sandbox.mjs';

const PASSING = streamOf({ TestA: ['pass'] });
const withoutTimes = (text) => text.replace(/\d+\.\d+s|\(cached\)/g, 'TIME');
const TABLE =
  't.Log("before"); t.Run("ok", func(t *testing.T) { t.Log("hidden") }); t.Run("bad", func(t *testing.T) { t.Error("two\\nlines") })';
const SUITE = {
  ...goTests('a', { TestPrints: 'fmt.Println("raw"); t.Log("hidden")' }),
  ...goTests('b', { TestTable: TABLE, TestSkip: 't.Skip()' }),
};

test.for([
  ['packages', ['-p=1', './...'], '.'],
  ['no package', [], 'a'],
  ['-v', ['-v', './a'], '.'],
])("with %s the text before the findings is Go's own", async ([, args, cwd], { repo }) => {
  repo.withChange(SUITE);
  const [plain, ours] = [
    await repo.exec('go', ['test', ...args], { cwd }),
    await repo.run(['--rerun-failed=0', '--no-base', ...args], { cwd }),
  ];
  const packageLines = (text) =>
    withoutTimes(text)
      .split('\n')
      .filter((line) => !line.startsWith('?'))
      .join('\n');
  expect(plain.stdout).toMatch(/^ok .*example.com\/m\/a/m);
  expect(packageLines(ours.stdout.slice(0, ours.stdout.indexOf('\n\n') + 1))).toBe(packageLines(plain.stdout));
});

test('with -json standard output holds only events, as does --jsonfile, and none from the base', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 't.Log("at base")' }), goTests('a', { TestA: 't.Error("on head")' }));
  const { stdout, stderr } = await repo.run(['-json', '--rerun-failed=1', '--jsonfile=new/events.json', './a']);
  const events = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.filter(({ Action }) => Action === 'run')).toHaveLength(2);
  expect([repo.read('new/events.json'), stdout.includes('at base')]).toEqual([stdout, false]);
  expect(stderr).toMatch(/\nRED {2}1 regression/);
});

test.for([
  [{}, false],
  [{ NO_COLOR: undefined }, false],
  [{ NO_COLOR: undefined, FORCE_COLOR: '1' }, true],
  [{ NO_COLOR: undefined, FORCE_COLOR: '0' }, false],
])('through a pipe, with %j, colour is %s', async ([env, coloured], { repo }) => {
  const { stdout } = await repo.run(['--stdin'], { input: PASSING, env });
  expect([stdout.includes('GREEN'), stdout.includes('\x1b[32m')]).toEqual([true, coloured]);
});

test.skipIf(process.platform !== 'linux' || !findTool('script'))(
  'a terminal gets a live line, which is gone at the end',
  async ({ repo }) => {
    repo.withChange(goTests('a', { TestSlow: 'time.Sleep(2 * time.Second)' }));
    const { stdout } = await repo.exec('script', ['-qec', `'${process.execPath}' '${BIN}' ./a`, '/dev/null'], {
      env: { TERM: 'xterm' },
    });
    expect(stdout).toMatch(/testing · 0 of 1 package done · TestSlow \d+s/);
    const left = stdout.split('\r\n').map((line) => line.split('\r\x1b[2K').at(-1));
    expect(withoutTimes(left.join('\n'))).toBe(
      'ok  \texample.com/m/a\tTIME\n\nGREEN  all tests passed · 1 test in TIME\n',
    );
  },
);

test.for([
  ['nothing', '', 'the stream is empty'],
  ['plain text', 'ok  \tm/a\t0.1s\n', 'give go test the -json flag'],
  ['a stream cut at a line', PASSING.replace(/.*\n$/, ''), 'cut short'],
  ['a stream cut within a line', PASSING + PASSING.slice(0, 30), 'cut short'],
  ["a second go command's error", `${PASSING}go: go.mod requires go >= 1.99\n`, 'an error of the go command'],
  ['UTF-16', Buffer.from(`\ufeff${PASSING}`, 'utf16le'), 'UTF-16'],
  ['a failure', streamOf({ TestA: ['fail'] }), 'cannot be re-run'],
])('--stdin with %s is red, with the likely cause', async ([, input, cause], { repo }) => {
  const { exitCode, report } = await repo.triage(['--stdin'], { input });
  expect([exitCode, report.findings]).toMatchObject([
    1,
    [{ verdict: 'unverified', reason: expect.stringContaining(cause) }],
  ]);
});

test('--stdin takes a BOM, CRLF, stray text and invalid UTF-8, and warns when asked for re-runs', async ({ repo }) => {
  const text = `\ufeff${PASSING.replace('\n', '\ngo: downloading x\n\n').replaceAll('\n', '\r\n')}`;
  const { exitCode, report, stderr } = await repo.triage(['--stdin', '--rerun-failed'], {
    input: Buffer.concat([Buffer.from(text), Buffer.from([0xff, 10])]),
  });
  expect([exitCode, report.counts.tests, stderr]).toEqual([
    0,
    1,
    expect.stringContaining('--rerun-failed has no effect'),
  ]);
});

test('a report that cannot be written is exit 2, and the others are still written', async ({ repo }) => {
  repo.write({ 'taken/file': '', 'junit.xml': 'stale' });
  const args = [
    '--stdin',
    '--report=taken',
    '--jsonfile=taken/file/x',
    '--junitfile=junit.xml',
    '--markdownfile=a/b/c.md',
  ];
  const { exitCode, stdout, stderr } = await repo.run(args, { input: PASSING });
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/GREEN.*exit 2/)]);
  expect(stderr).toBe(
    'gotriage: cannot write taken/file/x: a part of its path is not a folder\ngotriage: cannot write taken: it is a folder\n',
  );
  expect([repo.read('junit.xml'), repo.read('a/b/c.md')]).toEqual([
    expect.stringContaining('TestA'),
    expect.stringContaining('GREEN'),
  ]);
  expect(fs.readdirSync(repo.repo)).toEqual(['.git', 'a', 'junit.xml', 'taken']);
});

test("re-runs leave the user's profiles alone, and the base's coverage out", async ({ repo }) => {
  const code = (name) => ({ 'a/a.go': `package a\n\nfunc Early() { println() }\n\nfunc ${name}() { println() }\n` });
  const tests = { TestFlake: `${failsOnce('f')}; Early()`, TestOld: 't.Fail()' };
  repo.withChange(
    { ...code('Old'), 'a/old.go': 'package a\n\nfunc init() { Old() }\n', ...goTests('a', tests) },
    { ...code('New'), 'a/old.go': null },
  );
  const { findings } = await repo.triage([
    '-coverprofile=c.out',
    '-covermode=count',
    '-memprofile=m.out',
    '-o=a.bin',
    './a',
  ]);
  expect(findings).toEqual(['a TestFlake flaky', 'a TestOld inherited']);
  expect(repo.read('c.out')).toMatch(/^mode: count\n.*a\.go:3\..* 1 1\n.*a\.go:5\..* 1 0\n$/);
  const [firstRerun] = JSON.parse(repo.read(`${repo.out}/report-1.json`)).runs;
  for (const file of ['m.out', 'a.bin']) {
    expect(fs.statSync(`${repo.repo}/${file}`).mtimeMs).toBeLessThanOrEqual(firstRerun.startedAt);
  }
});

test('JUnit keeps the reason of a skip', async ({ repo }) => {
  await repo.run(['--stdin', '--junitfile=j.xml'], {
    input: streamOf({ TestA: ['skip', '    a_test.go:1: noise\n', '    a_test.go:2: needs docker\n'] }),
  });
  expect(repo.read('j.xml')).toContain('<skipped message="needs docker">');
});
