// The rules that read source, on one repository that Go lists once. Each case adds its own files to what was read.
import { beforeAll, expect, test } from 'vitest';
import { parseGoArguments } from '../../../src/go/arguments.js';
import { readSourceFacts } from '../../../src/go/source-facts.js';
import { loadRepository } from '../../../src/select/load-repository.js';
import { findReached } from '../../../src/select/rules/reach.js';
import { findUntracked } from '../../../src/select/rules/uncached.js';
import { goFile } from '../../support/go-source.mjs';
import { MODULE, Sandbox } from '../../support/sandbox.mjs';

const pkg = (dir, name, ...imports) => ({
  [`${dir}/code.go`]: goFile(
    name,
    '',
    imports.map((other) => `${MODULE}/${other}`),
  ),
});
const EVERYTHING = 'api cmd/app cmd/tool db e2e kit lib probe';

let loaded;
beforeAll(async () => {
  const repo = new Sandbox().withChange({
    ...pkg('db', 'db'),
    ...pkg('api', 'api', 'db'),
    ...pkg('lib', 'lib'),
    ...pkg('kit', 'kit'),
    ...pkg('cmd/app', 'main', 'api'),
    ...pkg('cmd/tool', 'main'),
    'e2e/e2e_test.go': goFile('e2e', '', [`${MODULE}/kit`]),
    'tagged/a_test.go': '//go:build e2e\n\npackage tagged\n',
    'web/.vitepress/config.ts': '',
  });
  const project = { top: repo.repo, isRepository: true, configFile: null, rules: { inputs: [], ignore: [] } };
  const command = { cwd: repo.repo, env: repo.env, args: parseGoArguments([]) };
  loaded = await loadRepository(project, command, new AbortController().signal, [], true).finally(() => repo.dispose());
});

function factsWith(files, changed) {
  const sources = Object.entries(files).filter(([file]) => file.endsWith('.go'));
  return {
    ...loaded.facts,
    files: [...loaded.facts.files, ...Object.keys(files), changed],
    sources: new Map([...loaded.facts.sources, ...sources.map(([file, text]) => [file, readSourceFacts(text, file)])]),
    scripts: new Map(),
    ciTexts: new Map(Object.entries(files).map(([file, text]) => [file, [text]])),
  };
}

const code = (file, expression) => ({ [file]: goFile('x', `var _ = ${expression}`) });
const e2e = (expression) => code('e2e/x_test.go', expression);
const build = (target) => e2e(`exec.Command("go", "build", ${target})`);
const cgo = (line) => ({ 'db/c.go': `package db\n\n// ${line}\nimport "C"\n` });
const workflow = (text) => [{ '.github/workflows/a.yml': text }, '.github/workflows/a.yml'];
const FROM_DB = 'api cmd/app db';
const WITH_E2E = `${FROM_DB} e2e`;

// The last column has those whose cached results are no evidence.
test.for([
  ['a program by its import path', build(`"${MODULE}/cmd/app"`), 'db/code.go', WITH_E2E, 'e2e'],
  ['and no other program', build(`"${MODULE}/cmd/app"`), 'cmd/tool/code.go', 'cmd/tool', ''],
  ['by a relative path', build('"../cmd/app"'), 'db/code.go', WITH_E2E, 'e2e'],
  ['from the root', build('"./cmd/app"'), 'db/code.go', WITH_E2E, 'e2e'],
  ['from the root in parts', build('filepath.Join(root, "cmd", "app")'), 'db/code.go', WITH_E2E, 'e2e'],
  ['by its file', build('"../cmd/app/code.go"'), 'db/code.go', WITH_E2E, 'e2e'],
  ['by the start of its name', build(`"${MODULE}/cmd/" + name`), 'cmd/tool/code.go', 'cmd/tool e2e', 'e2e'],
  ['through a library', e2e(`harness.Build("${MODULE}/cmd/app")`), 'db/code.go', WITH_E2E, 'e2e'],
  [
    'through a helper',
    code('kit/x.go', 'exec.Command("go", "build", "./cmd/app")'),
    'db/code.go',
    `${WITH_E2E} kit`,
    'e2e kit',
  ],
  ['a target that is not known', build('target'), 'lib/code.go', 'e2e lib', 'e2e'],
  ['a pattern', build('"./cmd/app", "../..."'), 'lib/code.go', 'e2e lib', 'e2e'],
  [
    'a program in testdata',
    { ...build('"./cmd/app", "./testdata/p"'), 'e2e/testdata/p/p.go': '' },
    'lib/code.go',
    'e2e lib',
    'e2e',
  ],
  ['a deleted program', build(`"${MODULE}/cmd/old"`), 'cmd/old/main.go', 'e2e', 'e2e'],
  ['make, which may build any program', e2e('exec.Command("make")'), 'db/code.go', WITH_E2E, 'e2e'],
  ['a computed command', e2e('exec.Command(tool)'), 'db/code.go', WITH_E2E, 'e2e'],
  ['but not outside tests', code('api/x.go', 'exec.Command(editor)'), 'cmd/tool/code.go', 'cmd/tool', ''],
  ['a test that runs git', e2e('exec.Command("git")'), 'db/code.go', FROM_DB, ''],

  ['data that code names', code('db/x.go', 'filepath.Join(dir, "sql", name)'), 'db/sql/1.sql', FROM_DB, FROM_DB],
  ['from the root', code('api/x.go', '"lib/data/a.json"'), 'lib/data/a.json', 'api cmd/app lib', 'api cmd/app'],
  ['beside its own source', code('db/x.go', 'runtime.Caller(0)'), 'db/1.sql', FROM_DB, FROM_DB],
  ['a word that is also a package', code('api/x.go', '"/lib"'), 'lib/testdata/a', 'lib', ''],
  ['data that another process reads', e2e('exec.Command("cat", "testdata/a")'), 'e2e/testdata/a', 'e2e', 'e2e'],
  [
    'data that TestMain reads',
    { 'e2e/x_test.go': 'package e2e\nfunc TestMain() { load("a.sql") }' },
    'e2e/a.sql',
    'e2e',
    'e2e',
  ],
  ["test data of another's name", { ...e2e('"testdata"'), 'e2e/testdata/a': '' }, 'lib/testdata/a', 'lib', ''],
  ['test data of a package that tags exclude', {}, 'tagged/testdata/a', '', ''],
  ['a library that #cgo names', cgo('#cgo linux LDFLAGS: -L${SRCDIR}/lib -lx'), 'db/lib/libx.a', FROM_DB, FROM_DB],
  ['a header that #cgo names', cgo('#cgo CFLAGS: -I../lib'), 'lib/x.h', `${FROM_DB} lib`, FROM_DB],

  ...[
    '.golangci.yml',
    'db/.editorconfig',
    '.github/dependabot.yml',
    '.vscode/settings.json',
    'web/package.json',
    'docs/a.png',
  ].map((file) => [`the tool's file ${file}`, {}, file, '', '']),
  ['one that a test names', e2e('filepath.Join(root, ".golangci.yml")'), '.golangci.yml', 'e2e', ''],
  ['one in test data', {}, 'db/testdata/.golangci.yml', 'db', ''],
  ['a makefile in another package', e2e('exec.Command("make", "-C", dir)'), 'db/Makefile', 'db e2e', 'e2e'],
  ['a file that is not known', {}, '.github/actions/setup/action.yml', EVERYTHING, ''],
  [
    'a release workflow',
    ...workflow('runs-on: ubuntu-latest # no test\nsteps:\n- uses: a/setup-task@v2\n- run: make release'),
    '',
    '',
  ],
  ...[
    'run: go test ./...',
    'run: make',
    'run: ./ci/all',
    'run: task check',
    'uses: org/ci/.github/workflows/go.yml@v1',
  ].map((line) => [`a workflow with ${line}`, ...workflow(line), EVERYTHING, '']),
])('%s', ([, files, changed, selected, untracked]) => {
  const facts = factsWith(files, changed);
  const { packages } = findReached([changed], loaded.graph, 'affected', facts);
  expect(packages.map(({ dir }) => dir).join(' ')).toBe(selected);
  expect([...findUntracked([changed], loaded.graph, facts)].sort().join(' ')).toBe(untracked);
});

test('a bump that changes no import reaches a test that reads go.mod', () => {
  const facts = factsWith(e2e('filepath.Join(root, "go.mod")'), 'go.mod');
  const dependencyChanges = new Map([['.', { affected: [], vendored: [] }]]);
  const { packages } = findReached(['go.mod'], loaded.graph, 'affected', { ...facts, dependencyChanges });
  expect(packages.map(({ dir }) => dir)).toEqual(['e2e']);
});
