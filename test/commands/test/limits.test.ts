import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { streamOf } from '../../support/reports.js';
import { BIN } from '../../support/sandbox.mjs';

const GOTRIAGE = `'${process.execPath}' '${BIN}'`;
const TOUCH = { 'a/new.go': 'package a\n' };

test.for([
  ['', 0],
  ['t.Fail()', 1],
])('a reader that closes early does not change the exit code (%#)', async ([ending, exit], { repo }) => {
  repo.withChange(
    goTests('a', { TestLoud: `for i := 0; i < 20000; i++ { fmt.Println("0123456789 0123456789") }; ${ending}` }),
  );
  const { exitCode, stderr } = await repo.shell(
    `set -o pipefail; ${GOTRIAGE} --no-base --rerun-failed=0 -v ./a | head -1`,
  );
  expect([exitCode, stderr]).toEqual([
    exit,
    'gotriage: standard output was closed; the exit code still gives the verdict\n',
  ]);
});

test('a child that holds the output open does not hang the run', async ({ repo, onTestFinished }) => {
  const leave =
    'c := exec.Command("sleep", "600"); c.Stdout = os.Stdout; c.Start(); os.WriteFile(os.Getenv("OUT")+"/pid", []byte(fmt.Sprint(c.Process.Pid)), 0o600)';
  const { findings } = await repo.withChange(goTests('a', { TestLeaves: leave })).triage(['-timeout=10s', './a']);
  const pid = Number(repo.read(`${repo.out}/pid`));
  onTestFinished(() => void process.kill(pid));
  expect(findings).toEqual(['a - crash']);
});

test.for([
  ['cannot be written to', (repo) => repo.write({ [`${repo.tmp}/gotriage-${process.getuid()}`]: 'a file' })],
  ["is another's", (repo) => fs.symlinkSync(repo.out, `${repo.tmp}/gotriage-${process.getuid()}`)],
])('when the private folder %s, a failure is unverified and the fix is given', async ([, spoil], { repo }) => {
  spoil(repo.withChange(goTests('a', { TestA: 't.Fail()' }), TOUCH));
  const { exitCode, report } = await repo.triage(['./a']);
  expect([exitCode, report.findings]).toMatchObject([
    1,
    [{ verdict: 'unverified', reason: expect.stringContaining('set TMPDIR') }],
  ]);
});

test.skipIf(!fs.existsSync('/dev/full'))('a full disk under a report or the output is exit 2', async ({ repo }) => {
  const input = streamOf({ TestA: ['pass'] });
  for (const tail of ['--report=/dev/full', '> /dev/full']) {
    expect(await repo.shell(`${GOTRIAGE} --stdin ${tail}`, { input })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('the disk is full'),
    });
  }
});
