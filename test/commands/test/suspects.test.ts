import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { runInProcess } from '../../support/in-process.js';

const source = (name, ...lines) => `package ${name}\n\n${lines.join('\n')}\n`;
const testOf = (body) =>
  source('a', 'import ("testing"; "example.com/m/b")', 'var _ = b.Near', `func TestA(t *testing.T) { ${body} }`);

async function suspectsOf(repo, ...args) {
  await runInProcess(repo, ['--quick', '--rerun-failed=0', '--report=../report.json', ...args, './a']);
  const { findings } = JSON.parse(repo.read('../report.json'));
  return findings.map(({ suspects }) => suspects?.map(({ file, line }) => `${file}:${line}`));
}

const LIBRARY = {
  'b/b.go': source(
    'b',
    'import "example.com/m/c"',
    'func Near() int { return c.Far() }',
    'func Named() int { return 1 }',
  ),
  'c/c.go': source('c', 'func Far() int { return 1 }', '', 'func Unused() int { return 1 }'),
  'other/other.go': source('other', 'const N = 1'),
};
const edit = (files, ...names) => Object.fromEntries(names.map((name) => [name, files[name].replaceAll('1', '2')]));

test('what the test names comes first, then the nearest, and never what cannot reach it', async ({ repo }) => {
  const files = {
    ...LIBRARY,
    'a/a.go': source('a', '// Comment 1.', '', 'func Own() int { return 1 }'),
    'a/a_test.go': testOf('if b.Named() != 1 { t.Fatal("wrong") }'),
    'README.md': '1\n',
  };
  repo.withChange(files, edit(files, 'a/a.go', 'b/b.go', 'c/c.go', 'other/other.go', 'README.md'));
  expect(await suspectsOf(repo)).toEqual([['b/b.go:5', 'a/a.go:5', 'c/c.go:3']]);
});

test("a changed line on a panic's stack comes before all, in a file that is not committed", async ({ repo }) => {
  repo.withChange({ ...LIBRARY, 'a/a_test.go': testOf('b.Named(); b.Near()') });
  repo.write({
    ...edit(LIBRARY, 'b/b.go'),
    'c/c.go': source('c', 'func Far() int { return deep(nil) }'),
    'c/née x.go': source('c', 'func unused() {}', 'func deep(all []int) int {', '_ = 0', 'return all[0]', '}'),
  });
  expect(await suspectsOf(repo)).toEqual([['c/née x.go:6', 'c/c.go:3', 'b/b.go:5']]);
});

test('among equals, the edit whose word is in the message comes first', async ({ repo }) => {
  const words = (...all) =>
    source('a', ...all.map((word, at) => `const w${at} = "${word}"\n`), 'func All() string { return w0 + " " + w1 }');
  repo.withChange(
    {
      ...LIBRARY,
      'a/a.go': words('one', 'two'),
      'a/a_test.go': testOf('if s := All(); s[4:] != "two" { t.Fatal(s[4:]) }'),
    },
    { 'a/a.go': words('uno', 'tow') },
  );
  expect(await suspectsOf(repo)).toEqual([['a/a.go:5', 'a/a.go:3']]);
});

test('a failed build has them, also where the change only deletes', async ({ repo }) => {
  repo.withChange(
    { ...LIBRARY, 'a/a_test.go': testOf('b.Named()') },
    { 'b/b.go': LIBRARY['b/b.go'].replace(/func Named.*\n/, '') },
  );
  expect(await suspectsOf(repo)).toEqual([['b/b.go:4']]);
});

test('an old failure has none, also where it is red', async ({ repo }) => {
  repo.withChange({ ...LIBRARY, 'a/a_test.go': testOf('t.Fatal("old")') }, edit(LIBRARY, 'b/b.go'));
  expect(await suspectsOf(repo, '--fail-on=inherited')).toEqual([undefined]);
});
