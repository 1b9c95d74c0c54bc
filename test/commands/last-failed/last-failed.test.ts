import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { OPTION_NAMES, OPTIONS } from '../../../src/cli/config/options.js';
import { findTool, test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { BIN } from '../../support/sandbox.mjs';

test('--last-failed runs what failed, with its flags, until it passes or is gone', async ({ repo }) => {
  const tagged = (tests) => ({ 'a/a_test.go': `//go:build e2e\n\n${goTests('a', tests)['a/a_test.go']}` });
  const tests = { TestFine: 'probe.Run("fine")', TestOne: 'probe.Run("one"); t.Fail()', TestTwo: 't.Fail()' };
  repo.withChange({ ...tagged(tests), 'a/a.go': 'package a\n' });
  await repo.run(['--no-history', '--rerun-failed=0', '--no-base', '-tags=e2e', './...']);
  repo.git('worktree', 'add', '-q', '../other', 'main');
  expect(await repo.run(['--last-failed'], { cwd: '../other' })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('no failure is left'),
  });

  const again = await repo.triage(['--last-failed'], { cwd: 'probe' });
  expect([again.exitCode, again.lastLine, again.report.runs]).toEqual([1, expect.stringContaining('2 failures'), []]);
  expect([repo.runs('fine'), repo.runs('one')]).toEqual([1, 2]);
  expect((await repo.triage(['--last-failed', '-short'])).stdout).toMatch(
    /a TestOne and a TestTwo did not run[^]*^RED/m,
  );

  repo.write(tagged({ TestFine: tests.TestFine, TestOne: '' }));
  const fixed = await repo.run(['--last-failed', '-v']);
  expect([fixed.exitCode, fixed.stdout]).toEqual([
    0,
    expect.stringMatching(/a TestTwo no longer exists[^]*PASS: TestOne/),
  ]);
  expect((await repo.run(['--last-failed'])).stdout).toContain('no failure is left');
  repo.write({ '.git/gotriage-last-failed.json': '{"version":1,"failed":[{"pack' });
  expect(await repo.run(['--last-failed'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('damaged') });
});

test('--max-fails stops the first pass, and a quarantined test does not count', async ({ repo }) => {
  const tests = { TestKnown: 't.Fail()', TestA: 't.Error("first")', TestB: 'time.Sleep(time.Hour)' };
  const config = 'tests: [{ test: TestKnown, quarantine: { until: 2999-01-01, owner: me } }]\n';
  repo.withChange({ ...goTests('a', tests), '.gotriage.yml': config });
  const { exitCode, stdout, lastLine, report } = await repo.triage(['--max-fails=1', '--no-base', './a']);
  expect([exitCode, lastLine, report.runs]).toEqual([1, expect.stringContaining('stopped by --max-fails=1'), []]);
  expect(stdout).toContain('--- FAIL: TestA');
  expect(stdout).not.toMatch(/interrupt|fix that/);
});

test('every module gets one verdict, short names and the command after it', async ({ repo }) => {
  const leak =
    'func TestMain(m *testing.M) { m.Run(); fmt.Println("goleak: found unexpected goroutines:\\ngoroutine 7 [sleep]:"); os.Exit(1) }';
  const tools = { 'tools/go.mod': 'module example.com/tools/v3\n', ...goTests('tools', { TestGen: '' }, leak) };
  repo.withChange({
    ...goTests('x/a', { TestSlow: 'time.Sleep(20 * time.Millisecond)', TestSkip: 't.Skip()' }),
    ...tools,
  });
  expect((await repo.run(['./...'])).stdout.match(/leaves out the nested module tools/g)).toHaveLength(1);

  const hook = '--post-run-command=echo $GOTRIAGE_RESULT $TESTS_TOTAL $TESTS_FAILED $TESTS_SKIPPED $(ls *.xml); exit 3';
  const output = ['--slowest=1', '--format=testname', '--junitfile=j.xml', '--junitfile-names=relative', hook];
  const { exitCode, stdout, stderr, findings, lastLine } = await repo.triage(['--all-modules', '--no-base', ...output]);
  expect([exitCode, findings]).toEqual([1, ['example.com/tools/v3 - crash']]);
  expect(lastLine).toMatch(/^RED {2}1 goroutine leak/);
  expect(stdout).toMatch(
    /PASS x\/a.TestSlow[^]*slowest tests\n +[\d.]+s {2}x\/a TestSlow \(cached\)\n\nleak [^]*\nred 3 0 1 j.xml\n/,
  );
  expect(stderr).toContain('--post-run-command failed (exit 3)');
  expect(repo.read('j.xml')).toContain('classname="x/a"');
});

test('a word that is no command tests nothing', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: '' }));
  const lines = {
    histroy: 'did you mean history?',
    '-v history': 'a command comes before',
    a: './a?',
    watch: '--watch?',
  };
  for (const [line, advice] of Object.entries(lines)) {
    expect(await repo.run(line.split(' '))).toMatchObject({ exitCode: 2, all: expect.stringContaining(advice) });
  }
});

test('the help fits two screens and names every option, and --help=all explains them', async ({ repo }) => {
  const [short, all] = await Promise.all([repo.run(['--help']), repo.run(['--help=all'])]);
  const own = OPTION_NAMES.filter((name) => OPTIONS[name].commands.includes('test'));
  expect(own.filter((name) => ![short, all].every(({ stdout }) => stdout.includes(`--${name}`)))).toEqual([]);
  expect([short.stdout.split('\n').length <= 50, all.stdout.includes('Exit codes')]).toEqual([true, true]);
});

const COMPLETE = {
  bash: (line) =>
    `. ./script; COMP_LINE='${line}' COMP_POINT=${line.length} COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _gotriage; echo "\${COMPREPLY[@]}"`,
  fish: (line) => `source ./script; complete -C '${line}'`,
  // Zsh completes only in its line editor, so it gets a terminal.
  zsh: (line) =>
    `zmodload zsh/zpty; zpty z zsh -f; zpty -w z 'autoload compinit; compinit -Du; . ./script; gotriage() { echo "<$*" end; }; echo re""ady'; zpty -r z out '*ready*'; zpty -w z $'${line}\\t'; zpty -r z out '*<* end*'; echo \${out##*<}`,
};

for (const [shell, complete] of Object.entries(COMPLETE)) {
  test.skipIf(!findTool(shell))(`${shell} completes commands, options and values`, async ({ repo }) => {
    fs.writeFileSync(
      path.join(repo.repo, 'script'),
      (await repo.exec(process.execPath, [BIN, 'completion', shell])).stdout,
    );
    const wanted = { hist: 'history', '--last': '--last-failed', '--format=pk': 'pkgname', 'select --wh': '--why' };
    for (const [typed, word] of Object.entries(wanted)) {
      const { all } = await repo.exec(shell, ['-c', complete(`gotriage ${typed}`)], { env: { HOME: repo.out } });
      expect(all).toContain(word);
    }
  });
}
