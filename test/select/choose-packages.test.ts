// One test for each row of the table in docs/selection.md.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goFile, goTests } from '../support/go-source.mjs';
import { BIN, Sandbox, withinModule } from '../support/sandbox.mjs';
import { runInProcess } from '../support/in-process.js';

const pkg = (dir, ...imports) => ({
  [`${dir}/code.go`]: goFile(
    path.basename(dir),
    '',
    imports.map((name) => `example.com/m/${name}`),
  ),
});
const embeds = (name, pattern) => `package ${name}\n\nimport "embed"\n\n//go:embed ${pattern}\nvar _ embed.FS\n`;
const edited = (name) => `package ${name} // edited\n`;

/** top imports mid imports low. The tests of user import mid, and far imports user. */
const CHAIN = {
  ...pkg('low'),
  ...pkg('mid', 'low'),
  ...pkg('top', 'mid'),
  ...pkg('user'),
  ...pkg('far', 'user'),
  'user/user_test.go': goFile('user', '', ['example.com/m/mid']),
};
const FROM_LOW = 'low mid top user';
const EVERYTHING = 'far low mid probe top user';
const REPLACES_ROOT =
  'module example.com/other\n\ngo 1.21\n\nrequire example.com/m v0.0.0\n\nreplace example.com/m => ../\n';
const NESTED = { 'other/go.mod': REPLACES_ROOT, ...pkg('other/x', 'low') };
const WORKSPACE = {
  'go.work': 'go 1.21\n\nuse (\n.\n./other\n)\n',
  'other/go.mod': 'module example.com/other\n\ngo 1.21\n',
  ...pkg('other/x', 'low'),
};
const VENDORED = {
  'go.mod': 'module example.com/m\n\ngo 1.21\n\nrequire example.com/dep v1.0.0\n',
  'vendor/modules.txt': '# example.com/dep v1.0.0\n## explicit\nexample.com/dep\n',
  'vendor/example.com/dep/dep.go': 'package dep\n',
  'top/dep.go': goFile('top', '', ['example.com/dep']),
};
const reads = (expression) => ({
  'far/far_test.go': `package far\n\nimport "path/filepath"\n\nvar _ = filepath.Clean(${expression})\n`,
});

test.for([
  ['a Go file', {}, { 'low/code.go': edited('low') }, FROM_LOW],
  ...['x.c', 'x.h', 'x.inc', 'x.s', 'x.syso'].map((name) => [
    `a source file ${name}`,
    {},
    { [`low/${name}`]: '\n' },
    FROM_LOW,
  ]),
  ['an embedded file', { 'low/e.go': embeds('low', 'web'), 'low/web/a.md': 'a' }, { 'low/web/a.md': 'b' }, FROM_LOW],
  [
    'a deleted embedded file',
    { 'low/e.go': embeds('low', '*.md'), 'low/a.md': 'a', 'low/b.md': 'b' },
    { 'low/b.md': null },
    FROM_LOW,
  ],
  ['a test file', {}, { 'low/low_test.go': edited('low') }, 'low'],
  [
    'a file that only tests embed',
    { 'low/e_test.go': embeds('low', 'a.md'), 'low/a.md': 'a' },
    { 'low/a.md': 'b' },
    'low',
  ],
  ['test data', {}, { 'low/testdata/deep/a.md': 'a' }, 'low'],
  ['another file below a package', {}, { 'low/sql/a.sql': 'a' }, 'low'],
  ['a file that a test names', reads('"../low/testdata/x"'), { 'low/testdata/x': 'a' }, 'far low'],
  ['a file that a test names in parts', reads('filepath.Join("..", "README.md")'), { 'README.md': 'a' }, 'far'],
  ['a file that a test finds by a glob', reads('"../*.md"'), { 'README.md': 'a' }, 'far'],
  [
    'a generator that a test runs',
    reads('"gen/main.go"'),
    { 'far/gen/main.go': '//go:build ignore\n\npackage main\n' },
    'far',
  ],
  ['a package that a test builds', reads('"../top"'), { 'low/code.go': edited('low') }, `far ${FROM_LOW}`],
  [
    'a file that code names',
    { 'mid/x.go': 'package mid\n\nconst _ = "../far/x.sql"\n' },
    { 'far/x.sql': 'a' },
    'far mid top user',
  ],
  ['a file beside a root package', { 'main.go': 'package main\n' }, { 'run.sh': 'a', 'testdata/x': 'a' }, '.'],
  ['a folder below a root package', { 'main.go': 'package main\n' }, { 'migrations/1.sql': 'a' }, `. ${EVERYTHING}`],
  [
    'a workspace member in a _dir',
    { 'go.work': 'go 1.21\n\nuse .\nuse ./_svc\n', '_svc/go.mod': 'module svc\n' },
    { '_svc/x.go': 'package svc\n' },
    'svc',
  ],
  ['Markdown and licences', {}, { 'README.md': 'a', 'low/NOTES.MD': 'a', LICENSE: 'a' }, ''],
  ['a file that nothing claims', NESTED, { 'scripts/run.sh': 'a' }, EVERYTHING],
  [
    'a file that inputs claims',
    { '.gotriage.yml': 'inputs:\n  ./mid: ["scripts/*"]\n' },
    { 'scripts/run.sh': 'a' },
    'mid top user',
  ],
  ['a file that ignore claims', { '.gotriage.yml': 'ignore: [scripts]\n' }, { 'scripts/run.sh': 'a' }, ''],
  ['a rename', { 'top/testdata/x': 'text\n' }, { 'top/testdata/x': null, 'far/testdata/x': 'text\n' }, 'far top'],
  ['a deleted package', {}, { low: null }, 'mid top user'],
  ['a package that does not parse', {}, { 'mid/code.go': 'pakage mid' }, 'mid top user'],
  ["go.mod's go line", NESTED, { 'go.mod': 'module example.com/m\n\ngo 1.20\n' }, `${EVERYTHING} example.com/other/x`],
  ['a go.sum that changes no module', {}, { 'go.sum': '\n' }, ''],
  [
    'vendor/modules.txt',
    VENDORED,
    { 'vendor/modules.txt': VENDORED['vendor/modules.txt'].replace('explicit', 'explicit; go 1.20') },
    'top',
  ],
  ['go.work', WORKSPACE, { 'go.work': `${WORKSPACE['go.work']}// edited\n` }, `${EVERYTHING} example.com/other/x`],
  [
    'a package that a workspace member imports',
    WORKSPACE,
    { 'low/code.go': edited('low') },
    `${FROM_LOW} example.com/other/x`,
  ],
  [
    'a package that a nested module imports',
    NESTED,
    { 'low/code.go': edited('low') },
    `${FROM_LOW} example.com/other/x`,
  ],
  [
    'a module in a _dir, if it has tests',
    {
      '_demo/go.mod': REPLACES_ROOT,
      ...pkg('_demo/x', 'low'),
      '_demo/x/x_test.go': 'package x\n',
      '_old/go.mod': 'nonsense\n',
    },
    { 'low/code.go': edited('low') },
    `${FROM_LOW} example.com/other/x`,
  ],
  [
    'an empty go.mod that fences off a folder',
    { 'web/go.mod': '// not Go\n' },
    { 'low/code.go': edited('low') },
    FROM_LOW,
  ],
  [
    'a sibling module that is required at a version',
    { 'other/go.mod': 'module example.com/other\n\ngo 1.21\n', ...pkg('other/x', 'low') },
    { 'low/code.go': edited('low') },
    FROM_LOW,
  ],
  ['a deleted workflow that ran no test', { '.github/workflows/a.yml': 'run: echo\n' }, { '.github': null }, ''],
  [
    'a workflow that stops running the tests',
    { '.github/workflows/a.yml': 'run: go test\n' },
    { '.github/workflows/a.yml': 'run: echo\n' },
    EVERYTHING,
  ],
  ['a go.mod under testdata', {}, { 'low/testdata/go.mod': 'module broken (' }, 'low'],
  [
    'an imported _dir',
    { ...pkg('_hidden'), ...pkg('top', '_hidden') },
    { '_hidden/code.go': edited('_hidden') },
    'top',
  ],
  ['a vendored package', VENDORED, { 'vendor/example.com/dep/dep.go': edited('dep') }, 'top'],
  ['a package that build tags exclude', {}, { 'e2e/e_test.go': '//go:build e2e\n\npackage e2e\n' }, ''],
  ['the configuration', {}, { '.gotriage.yml': 'thorough: true\n' }, EVERYTHING],
  ['a module that go list refuses', NESTED, { 'other/go.mod': 'nonsense\n' }, `${EVERYTHING} other/...`],
])('%s', async ([, base, head, wanted], { repo }) => {
  repo.withChange({ ...CHAIN, ...base }, head);
  const { exitCode, stdout } = await runInProcess(repo, ['select']);
  expect([exitCode, stdout.trim().split('\n').map(withinModule).join(' ')]).toEqual([0, wanted]);
});

test('the target of a symbolic link selects the package that links to it', async ({ repo }) => {
  repo.write({ ...CHAIN, 'low/testdata/x': 'a', 'far/testdata/keep': '' });
  fs.symlinkSync('../../low/testdata/x', path.join(repo.repo, 'far/testdata/x'));
  expect(await repo.withChange({}, { 'low/testdata/x': 'b' }).select()).toEqual(['far', 'low']);
});

test("a submodule's pointer selects what lies beneath it, and its importers", async ({ repo, onTestFinished }) => {
  const library = new Sandbox();
  onTestFinished(() => library.dispose());
  library.commit(pkg('x'));
  repo.git('submodule', 'add', '-q', library.repo, 'lib');
  repo.withChange({ ...CHAIN, ...pkg('top', 'lib/x') });
  library.commit({ 'x/code.go': edited('x') });
  repo.git('-C', 'lib', 'pull', '-q');
  repo.commit();
  expect(await repo.select()).toEqual(['lib/x', 'top']);
});

test('committed, staged, unstaged and untracked changes all count', async ({ repo }) => {
  repo.withChange(CHAIN, { 'low/testdata/x': '' });
  repo.write({ 'mid/testdata/x': '' });
  repo.git('add', '-A');
  repo.write({ 'top/code.go': edited('top'), 'far/testdata/é x': '' });
  expect(await repo.select()).toEqual(['far', 'low', 'mid', 'top']);
});

test('without a merge base everything is selected, with the reason', async ({ repo }) => {
  repo.withChange(CHAIN).git('checkout', '-q', '--orphan', 'unrelated');
  repo.commit();
  expect((await repo.run(['select'])).stderr).toContain(
    'all 6 packages, since there is no base: HEAD has no merge base with main',
  );
});

test('patterns narrow the selection; without one a subdirectory selects from the whole repository', async ({
  repo,
}) => {
  repo.withChange(CHAIN, { 'low/code.go': edited('low') });
  expect(await repo.select([], { cwd: 'far' })).toEqual(FROM_LOW.split(' '));
  expect(await repo.select(['../top/...', 'example.com/m/mid'], { cwd: 'far' })).toEqual(['mid', 'top']);
  expect(await repo.run(['select', './nope'])).toMatchObject({ exitCode: 2, stdout: '' });
});

test('--why gives the file and the shortest chain, and standard output stays bare', async ({ repo }) => {
  repo.withChange(CHAIN, { 'low/code.go': edited('low'), 'README.md': '' });
  const { stdout, stderr } = await repo.run(['select', '--why', './top']);
  expect(stdout).toBe('example.com/m/top\n');
  expect(stderr).toMatch(/low\/code\.go.*\n +example.com\/m\/top → example.com\/m\/mid → example.com\/m\/low\n/);
  expect((await repo.run(['select', '--why', './low'])).stderr).toContain('m/low\n  is built from low/code.go\n');
  expect(stderr).toMatch(/selected nothing\n +README\.md/);
});

test('it works from a hook in a linked worktree', async ({ repo }) => {
  repo.withChange(CHAIN);
  repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\n'${process.execPath}' '${BIN}' select > "$OUT/selected"\n` });
  fs.chmodSync(path.join(repo.repo, '.git/hooks/pre-commit'), 0o755);
  repo.git('worktree', 'add', '-q', '../linked');
  repo.write({ '../linked/top/code.go': edited('top') });
  repo.git('-C', '../linked', 'commit', '-qam', 'edit');
  expect(repo.read(`${repo.out}/selected`)).toBe('example.com/m/top\n');
});

test('several modules give one verdict, one report and one cover profile', async ({ repo }) => {
  const covered = (dir) => ({
    [`${dir}/f.go`]: `package ${path.basename(dir)}\n\nfunc F() { println() }\n`,
    ...goTests(dir, { TestF: 'F()' }),
  });
  repo.withChange({ ...pkg('low'), ...NESTED }, { ...covered('low'), ...covered('other/x') });
  const { exitCode, report } = await repo.triage(['--touched', '-coverprofile=c.out']);
  expect([exitCode, report.counts.tests, report.selection.packages.length]).toEqual([0, 2, 2]);
  expect(repo.read('c.out')).toMatch(/^mode: set\nexample.com\/m\/low\/f.go:.* 1\nexample.com\/other\/x\/f.go:.* 1\n$/);
});

test('modules that share a module path are each tested', async ({ repo }) => {
  const example = (dir, body) => ({
    [`${dir}/go.mod`]: 'module example\n\ngo 1.21\n',
    ...goTests(dir, { TestA: body }),
  });
  repo.withChange({}, { ...example('one', 't.Fail()'), ...example('two', '') });
  const { report } = await repo.triage(['--touched', '--rerun-failed=0']);
  expect(report.findings).toMatchObject([{ verdict: 'new-test', reproduce: expect.stringContaining('-C one') }]);
});

test('a module that go.work leaves out is tested by itself, beside a package or inside one', async ({ repo }) => {
  repo.withChange(
    {
      ...pkg('low'),
      'go.work': 'go 1.21\n\nuse .\n',
      'other/go.mod': 'module beside\n\ngo 1.21\n',
      'low/inner/go.mod': 'module inside\n\ngo 1.21\n',
    },
    { ...goTests('other/x', { TestA: '' }), ...goTests('low/inner/x', { TestA: '' }) },
  );
  const { exitCode, report } = await repo.triage(['--touched']);
  expect([exitCode, report.counts.tests, report.selection.standalone.sort()]).toEqual([0, 2, ['low/inner', 'other']]);
});

test('a workspace that Go refuses is not switched off', async ({ repo }) => {
  const { exitCode, report } = await repo.withChange(pkg('low'), { 'go.work': 'nonsense\n' }).triage(['--touched']);
  expect([exitCode === 0, report.selection.standalone]).toEqual([false, []]);
});

test('a module that Go refuses is red, with a command that shows it', async ({ repo }) => {
  const { report } = await repo.withChange({}, { 'other/go.mod': 'nonsense\n' }).triage(['--touched']);
  expect(report.findings).toMatchObject([{ verdict: 'build', reproduce: 'go test -C other -count=1 ./...' }]);
});

test('--report tells equal import paths apart', async ({ repo }) => {
  const example = (dir) => ({ [`${dir}/go.mod`]: 'module example\n\ngo 1.21\n', [`${dir}/a.go`]: 'package a\n' });
  repo.withChange({}, { ...example('one'), ...example('two') });
  expect((await runInProcess(repo, ['select', '--report=../out/r.json'])).stdout).toBe('example\nexample\n');
  expect(JSON.parse(repo.read('../out/r.json')).selection.packages).toMatchObject(
    ['one', 'two'].map((dir) => ({ package: 'example', dir, file: `${dir}/a.go`, why: 'is built from it' })),
  );
});

test('the ignore line that a note gives stops those files, and keeps what was ignored', async ({ repo }) => {
  const files = { 'tools/run [1].sh': '', 'a.png': '', '.gitlab-ci.yml': 'script: go test ./...\n' };
  repo.withChange({ '.gotriage.yml': 'ignore: ["*.png"]\n' }).write({ 'tools/run [1].sh': '', 'a.png': '' });
  const [line] = /ignore: .*/.exec((await runInProcess(repo, ['select'])).stderr);
  repo.write({ tools: null, 'a.png': null });
  const base = repo.commit({ '.gotriage.yml': line });
  repo.write(files);
  expect((await runInProcess(repo, ['select', `--base=${base}`])).stderr).toMatch(
    /3 files changed.*\n.*CI file.*"\/.gitlab-ci.yml"\]\n$/,
  );
});
