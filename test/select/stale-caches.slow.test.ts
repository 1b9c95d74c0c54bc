// Each needs Go's caches to be filled by a real run first.
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { withinModule } from '../support/sandbox.mjs';

const program = (text) => ({ 'cmd/app/main.go': `package main\n\nimport "os"\n\nfunc main() { os.Exit(${text}) }\n` });
const cachedIn = ({ report }) => report.packages.filter(({ cached }) => cached).map((one) => withinModule(one.package));

test('a test that builds a program runs afresh when the change reaches it, and the others stay cached', async ({
  repo,
}) => {
  const runs = 'if exec.Command("go", "run", "../cmd/app").Run() != nil { t.Fail() }';
  repo.withChange({ ...program(0), ...goTests('e2e', { TestApp: runs }), ...goTests('unit', { TestA: '' }) });
  await repo.triage(['./...']);
  repo.commit({ 'other/other.go': 'package other\n' });
  expect(cachedIn(await repo.triage(['./...']))).toEqual(['e2e', 'unit']);
  repo.commit(program(1));
  const broken = await repo.triage(['./...']);
  expect([broken.findings, cachedIn(broken)]).toEqual([['e2e TestApp regression'], ['unit']]);
  expect((await repo.triage(['--no-base', '--rerun-failed=0', './e2e'])).exitCode).toBe(1);
  // In two commands each would write the profile over the other's.
  const { stdout, stderr } = await repo.run(['-cpuprofile=cpu.out', './e2e', './unit']);
  expect(stdout + stderr).toContain('with multiple packages');
});

test.skipIf(!findTool('cc'))('a package is built again when a header outside it changes', async ({ repo }) => {
  repo.withChange({
    'include/shop.h': '#include "limit.h"\n',
    'include/limit.h': '#define MOST 10\n',
    'a/a.go':
      'package a\n\n// #cgo CFLAGS: -I${SRCDIR}/../include\n// #include <shop.h>\nimport "C"\n\nfunc Most() int { return C.MOST }\n',
    ...goTests('a', { TestMost: 'if Most() != 10 { t.Fail() }' }),
  });
  expect((await repo.triage(['./a'])).exitCode).toBe(0);
  repo.commit({ 'include/limit.h': '#define MOST 1\n' });
  expect((await repo.triage(['./a'])).findings).toEqual(['a TestMost regression']);
});

const runsApp = (target) =>
  `package e2e\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n\nfunc TestApp(t *testing.T) {\n\tif exec.Command("go", "run", "${target}").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n`;
const buildsApp = runsApp('../cmd/app');

test('so does one behind a tag that go env -w has set', async ({ repo }) => {
  repo.withChange({ ...program(0), 'e2e/e2e_test.go': `//go:build e2e\n\n${buildsApp}` });
  const env = { GOENV: `${repo.out}/env` };
  await repo.exec('go', ['env', '-w', 'GOFLAGS=-tags=e2e'], { env });
  expect((await repo.triage(['./...'], { env })).exitCode).toBe(0);
  repo.commit(program(1));
  expect((await repo.triage(['./...'], { env })).findings).toEqual(['e2e TestApp regression']);
});

test('a test that builds its own package runs afresh when only main changes', async ({ repo }) => {
  repo.withChange({ ...program(0), 'cmd/app/main_test.go': runsApp('.').replace('e2e', 'main') });
  expect((await repo.triage(['./...'])).exitCode).toBe(0);
  repo.commit(program(1));
  expect((await repo.triage(['./...'])).findings).toEqual(['cmd/app TestApp regression']);
});

test("the search for such tests is not misled by git's settings, a folder's name or a string", async ({ repo }) => {
  repo.withChange({
    ...program(0),
    'govendor/a_test.go': buildsApp,
    'ignored/a_test.go': buildsApp,
    'quoted/a_test.go': `${buildsApp}\nconst source = \`\n//go:build ignore\n\`\n`,
  });
  repo.commit({ '.gitignore': 'ignored\n' });
  repo.write({ 'untracked/a_test.go': buildsApp });
  repo.git('config', 'submodule.recurse', 'true');
  repo.git('config', 'color.grep', 'always');
  const args = ['--no-base', '--rerun-failed=0', './...'];
  expect((await repo.triage(args)).exitCode).toBe(0);
  expect(cachedIn(await repo.triage(args))).toEqual([]);
});

test('a search that git cannot make is not taken for one that finds nothing', async ({ repo }) => {
  repo.withChange({ ...program(0), 'e2e/a_test.go': buildsApp });
  repo.git('config', 'grep.threads', '-1');
  expect((await repo.triage(['./e2e'])).exitCode).toBe(0);
  repo.commit(program(1));
  expect((await repo.triage(['./e2e'])).findings).toEqual(['e2e TestApp regression']);
});

const checksData = `package a\n\nimport "testing"\n\nfunc TestData(t *testing.T) {\n\tif data[0] != '0' {\n\t\tt.Fail()\n\t}\n}\n`;
const reading = (code) => `package a\n\nimport "os"\n\n${code}\n`;

test.for([
  ["a variable's initial value", { 'a/data_test.go': reading('var (\n\tdata, _ = os.ReadFile("testdata/x.go")\n)') }],
  ['init', { 'a/a.go': reading('var data []byte\n\nfunc init() { data, _ = os.ReadFile("testdata/x.go") }') }],
  [
    'a function that TestMain calls',
    {
      'a/main_test.go': 'package a\n\nimport "testing"\n\nfunc TestMain(m *testing.M) { load(); m.Run() }\n',
      'a/data_test.go': reading('var data []byte\n\nfunc load() { data, _ = os.ReadFile("testdata/x.go") }'),
    },
  ],
  [
    "a function of another file, for a variable's initial value",
    {
      'a/var_test.go': 'package a\n\nvar data = load()\n',
      'a/path.go': 'package a\n\nconst (\n\tfile = "testdata/x.go"\n)\n',
      'a/load.go': reading('func load() []byte { data, _ := os.ReadFile(file); return data }'),
    },
  ],
  [
    'a function of another package, for init',
    {
      'a/var_test.go':
        'package a\n\nimport f "example.com/m/files"\n\nvar data []byte\n\nfunc init() { data = f.Load() }\n',
      'files/load.go': reading('func Load() []byte { data, _ := os.ReadFile("testdata/x.go"); return data }').replace(
        'package a',
        'package files',
      ),
    },
  ],
])('a package runs afresh when a file changes that it reads in %s', async ([, files], { repo }) => {
  repo.withChange({ ...files, 'a/a_test.go': checksData, 'a/testdata/x.go': '0' });
  expect((await repo.triage(['./...'])).exitCode).toBe(0);
  repo.commit({ 'a/testdata/x.go': '1' });
  expect((await repo.triage(['./...'])).findings).toEqual(['a TestData regression']);
});

test.skipIf(!findTool('make'))(
  'a test runs afresh whose helper runs make, in a folder of any name',
  async ({ repo }) => {
    repo.withChange({
      ...program(0),
      Makefile: 'check:\n\tgo run ./cmd/app\n',
      'rig/rig.go':
        'package rig\n\nimport "os/exec"\n\nfunc Check() error { return exec.Command("make", "-C", "..", "check").Run() }\n',
      'a/a_test.go':
        'package a\n\nimport (\n\t"testing"\n\n\t"example.com/m/rig"\n)\n\nfunc TestApp(t *testing.T) {\n\tif rig.Check() != nil {\n\t\tt.Fail()\n\t}\n}\n',
    });
    expect((await repo.triage(['./...'])).exitCode).toBe(0);
    repo.commit(program(1));
    expect((await repo.triage(['./...'])).findings).toEqual(['a TestApp regression']);
  },
);

test('a package stays cached whose tests alone read the data, beside a variable that calls a function', async ({
  repo,
}) => {
  const code = 'var one = count()\n\nfunc count() int { return 1 }\n';
  repo.withChange({
    'a/a.go': `package a\n\n${code}`,
    'a/testdata/x': '',
    ...goTests('a', { TestA: 'os.Stat("testdata")' }),
  });
  await repo.triage(['--no-base', './a']);
  expect(cachedIn(await repo.triage(['--no-base', './a']))).toEqual(['a']);
});

test.for([['./...'], ['--touched']])('%s runs a test whose script reads the changed README', async (args, { repo }) => {
  repo.withChange({
    'README.md': 'Usage\n',
    'scripts/check.sh': 'grep -q Usage ../README.md\n',
    'a/a_test.go':
      'package a\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {\n\tif exec.Command("sh", "../scripts/check.sh").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n',
  });
  expect((await repo.triage(['./...'])).exitCode).toBe(0);
  repo.commit({ 'README.md': 'Use\n' });
  expect((await repo.triage(args)).findings).toEqual(['a TestA regression']);
});

test('so does a test that also runs go, and whose script reads a Go file', async ({ repo }) => {
  const runs =
    'exec.Command("go", "vet", "../cmd/app"); if exec.Command("sh", "../check.sh").Run() != nil { t.Fail() }';
  const files = { 'check.sh': 'grep -q Usage ../README.md && grep -q v1 ../b/version.go\n', 'README.md': 'Usage\n' };
  repo.withChange({ ...program(0), ...goTests('a', { TestA: runs }), ...files, 'b/version.go': 'package b // v1\n' });
  for (const edit of [{ 'README.md': 'Use\n' }, { 'b/version.go': 'package b // v2\n' }]) {
    repo.commit(edit);
    expect(await repo.select(['--base=HEAD^'])).toContain('a');
  }
});
