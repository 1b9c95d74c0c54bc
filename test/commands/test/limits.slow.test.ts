import fs from 'node:fs';
import { Readable } from 'node:stream';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { failsOnce, goTests, range } from '../../support/go-source.mjs';
import { streamOf } from '../../support/reports.js';
import { BIN } from '../../support/sandbox.mjs';

const GOTRIAGE = `'${process.execPath}' '${BIN}'`;
const TOUCH = { 'a/new.go': 'package a\n' };
/** Node dies if more than this stays alive. */
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=64' };

test('one flake among 50,000 subtests is cleared', async ({ repo }) => {
  repo.withChange(
    goTests('a', {
      TestMany: `for i := 0; i < 50000; i++ { t.Run(fmt.Sprint(i), func(t *testing.T) { if i == 777 { ${failsOnce('f')} } }) }`,
    }),
  );
  const { findings, report } = await repo.triage(['./a']);
  expect([findings, report.counts.tests]).toEqual([['a TestMany/777 flaky'], 50_001]);
});

test('a 50 MB line is bounded, whether Go cuts it up or not', async ({ repo }) => {
  repo.withChange(goTests('a', { TestLong: 'fmt.Print(strings.Repeat("x", 50<<20)); t.Fail()' }));
  const fromGo = await repo.triage(['--no-base', '--rerun-failed=0', './a'], { env: SMALL_HEAP });
  const inOneEvent = await repo.triage(['--stdin'], { input: streamOf({ TestLong: ['fail', 'x'.repeat(50 << 20)] }) });
  for (const { findings, stdout } of [fromGo, inOneEvent]) {
    expect([findings, stdout.length < 500_000]).toEqual([['a TestLong unverified'], true]);
  }
});

test('a 200 MB log needs little memory, and gives reports of a few hundred KB', async ({ repo }) => {
  const [start, run, header, line, ...rest] = streamOf({ TestLoud: ['fail', `${'x'.repeat(1023)}\n`] }).split(
    /(?<=\n)/,
  );
  const input = Readable.from([start, run, header, ...Array(200).fill(line.repeat(1024)), ...rest]);
  const files = ['report', 'junitfile', 'htmlfile', 'markdownfile'];
  const { exitCode } = await repo.run(
    ['--stdin', ...files.map((name) => `--${name}=${name}`), '--flakiness-output-dir=.'],
    { input, env: SMALL_HEAP },
  );
  const sizes = [...files, 'report.json'].map((name) => fs.statSync(`${repo.repo}/${name}`).size);
  expect([exitCode, sizes.filter((size) => size === 0 || size > 600_000)]).toEqual([1, []]);
});

test('a slow reader gets everything, and does not fill memory', async ({ repo }) => {
  repo.withChange(goTests('a', { TestLoud: 'for i := 0; i < 80000; i++ { fmt.Println(strings.Repeat("x", 999)) }' }));
  const { stdout } = await repo.shell(
    `${GOTRIAGE} -v -count=1 ./a | (sleep 4; awk '/^x/ { n++ } END { print n, $1 }')`,
    { env: SMALL_HEAP },
  );
  expect(stdout).toBe('80000 GREEN\n');
});

test('a test that hangs only at the base is stopped, and excuses nothing', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 'time.Sleep(time.Hour)' }), goTests('a', { TestA: 't.Fail()' }));
  const { report } = await repo.triage(['--rerun-failed=0', './a']);
  expect([report.findings, repo.leftovers()]).toMatchObject([
    [{ verdict: 'unverified', reason: expect.stringContaining('times out at base') }],
    [],
  ]);
});

test('four runs at once in one repository do not collide', async ({ repo }) => {
  repo.withChange(goTests('a', { TestOld: 'time.Sleep(300 * time.Millisecond); t.Error("old")' }), TOUCH);
  const results = await Promise.all(range(4).map(() => repo.triage(['--rerun-failed=0', './a'])));
  expect([results.flatMap(({ findings }) => findings), repo.leftovers()]).toEqual([
    Array(4).fill('a TestOld inherited'),
    [],
  ]);
});
