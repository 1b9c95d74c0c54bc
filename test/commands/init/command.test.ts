import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { findTool, test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { BIN } from '../../support/sandbox.mjs';

const FILES = ['.gotriage.yml', 'Makefile', '.github/workflows/gotriage.yml'];
const actionlint = findTool('actionlint');

test('init, then make test-touched', async ({ repo }) => {
  repo.withChange({ ...goTests('a', { TestA: '' }), ...goTests('b', { TestB: '' }) }).git('switch', '-q', 'main');
  const { stdout } = await repo.run(['init'], { cwd: 'a' });
  for (const file of FILES) expect(stdout).toContain(`created  ../${file}`);
  repo.commit();
  repo.write(goTests('b', { TestB: 't.Fail()' }));
  fs.symlinkSync(BIN, path.join(repo.out, 'gotriage'));
  const made = await repo.exec('make', ['test-touched', 'GOTRIAGE_FLAGS=--rerun-failed=0'], {
    env: { PATH: `${repo.out}:${repo.env.PATH}` },
  });
  expect([made.exitCode, made.stdout]).toEqual([
    2,
    expect.stringMatching(/selected 1 of 3 packages.*RED {2}1 regression/s),
  ]);
});

test('it never overwrites, and a second run changes nothing', async ({ repo }) => {
  repo.write({ '.gotriage.yaml': 'plain: true\n', GNUmakefile: '\ufeffall:\r\n\t@echo test-touched: no' });
  await repo.run(['init', '--package=git+https://git.example/gotriage.git#v1']);
  expect(repo.read('GNUmakefile')).toMatch(/^\ufeffall:\r\n\t@echo test-touched: no\n\nGOTRIAGE/);
  expect((await repo.exec('make', ['-n', 'test-touched'])).stdout).toContain(
    "'--package=git+https://git.example/gotriage.git#v1' gotriage --touched",
  );
  const first = repo.commit();
  expect((await repo.run(['init'])).stdout).toMatch(/^(kept .*\n){3}$/);
  expect([repo.git('status', '--porcelain'), repo.git('ls-tree', '--name-only', first)]).toEqual([
    '',
    '.github\n.gotriage.yaml\nGNUmakefile',
  ]);
});

test('every example in the generated configuration is valid', async ({ repo }) => {
  await repo.withChange({}).run(['init']);
  repo.write({ '.gotriage.yml': repo.read('.gotriage.yml').replace(/^# (?=[ a-z])/gm, '') });
  expect(repo.read('.gotriage.yml')).toMatch(/^legs:/m);
  expect((await repo.run(['plan'])).exitCode).toBe(0);
});

test('the workflow is short unless there are legs, and never installs a Go that is too old', async ({ repo }) => {
  const written = async (...args) => {
    await repo.run(['init', '--package=acme/gotriage@v1', ...args]);
    const text = repo.read(FILES[2]);
    repo.write({ '.github': null });
    return text;
  };
  repo.commit({ 'go.mod': 'module m\n\ngo 1.19\n' });
  const short = await written();
  expect(short).toContain('go-version: stable');
  expect(short.split('\n').length).toBeLessThan(80);
  expect(await written('--legs=3')).toContain('gotriage plan --legs=3 >');
  repo.write({ '.gotriage.yml': 'legs: 4\n' });
  expect(await written()).toContain('gotriage plan >');
});

describe.skipIf(!actionlint)('actionlint', () => {
  test.for([
    [[]],
    [['--legs=2']],
    [['--legs=2', '--package=my tools/gotriage.tgz']],
    [['--legs=2', '--package=acme/gotriage@v1']],
    [['--package=my tools/gotriage.tgz']],
    [['--package=github:acme/gotriage#v1']],
  ])('accepts the workflow of init %j', async ([args], { repo }) => {
    await repo.withChange({ 'my tools/gotriage.tgz': '' }).run(['init', ...args]);
    expect(await repo.exec(actionlint, [FILES[2]])).toMatchObject({ exitCode: 0, all: '' });
  });
});

test('it follows the repository: its branch, its newest Go, its included makefiles and its configuration', async ({
  repo,
}) => {
  repo.git('switch', '-q', '-c', 'trunk');
  repo.commit({
    'x/go.mod': 'module x\n\ngo 1.9\n',
    'app/go.mod': 'module app\n\ngo 1.21\n',
    'app/.gotriage.yml': '',
    Makefile: 'include *.mk\n',
    'a.mk': 'test-touched:\n',
  });
  const { stderr } = await repo.run(['init', '--package=1.2.3'], { cwd: 'app' });
  expect(repo.read(FILES[2])).toMatch(/branches: \["trunk"\].*go-version-file: app\/go.mod/s);
  expect(repo.git('status', '--porcelain')).toBe('?? .github/');
  expect(stderr).toMatch(/--package changes no file that was kept.*will not read \.gotriage\.yml/s);
});
