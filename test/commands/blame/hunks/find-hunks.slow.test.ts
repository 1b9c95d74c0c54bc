import fs from 'node:fs';
import { expect } from 'vitest';
import { test, until } from '../../../support/fixtures.js';
import { goTests, range } from '../../../support/go-source.mjs';
import { HANGS, hangingPids, survivors } from '../../../support/hanging.js';
import { blame } from '../history.js';

const placesOf = ({ hunks }) => hunks?.map(({ file, line }) => `${file}:${line}`).sort();

async function narrow(repo, ...args) {
  const { report, all } = await repo.triage(['--blame', '--quick', '--blame-budget=1h', ...args]);
  return {
    findings: report.findings,
    all,
    places: Object.fromEntries(report.findings.map((one) => [one.test, placesOf(one)])),
  };
}

const prices = ({ imports = '', tax = '20', fee = '1', tip = '2', label = '"x"', more = '' }) =>
  `package a\n${imports}\nfunc Tax() int {\n\treturn ${tax}\n}\n\nfunc Fee() int {\n\treturn ${fee}\n}\n\nfunc Tip() int {\n\treturn ${tip}\n}\n\nfunc Label() string {\n\treturn ${label}\n}\n${more}`;

test('hunks that need each other or fail only together, uncommitted, and with a test that the change adds', async ({
  repo,
}) => {
  const tests = { TestSum: 'if Fee()+Tip() > 4 { t.Fatal("too much") }' };
  repo.withChange({ 'a/a.go': prices({}), ...goTests('a', tests), 'b/b.go': 'package b\n' });
  repo.commit({ 'b/b.go': 'package b // edited\n' });
  repo.write({
    'a/a.go': prices({
      imports: 'import "strings"\n',
      tax: 'reduced',
      fee: '2',
      tip: '3',
      label: 'strings.ToUpper("x")',
    }),
    'a/rates.go': 'package a\n\nconst reduced = 7\n',
    'a/helper.go': 'package a\n\nfunc same(n int) int { return n }\n',
    ...goTests('a', { ...tests, TestTax: 'if same(Tax()) != 20 { t.Fatal("wrong tax") }' }),
  });
  const state = () => [
    repo.git('status', '--short'),
    repo.git('diff'),
    repo.git('for-each-ref', 'refs/heads', 'refs/gotriage/unwritten'),
  ];
  const before = state();

  const { places, findings } = await narrow(repo, './a');

  expect(places).toEqual({ TestSum: ['a/a.go:13', 'a/a.go:9'], TestTax: ['a/a.go:5', 'a/rates.go:1'] });
  expect(findings.find((one) => one.test === 'TestTax').hunks[0]).toEqual({
    ...{ file: 'a/a.go', line: 5, lines: 1 },
    diff: '-\treturn 20\n+\treturn reduced',
  });
  expect([state(), repo.leftovers()]).toEqual([before, []]);
});

test('data: a binary, a deleted and a renamed file, a mode, and one line of a file with CRLF', async ({ repo }) => {
  const data = (name) => `a/testdata/${name}`;
  const reads = (name, check) =>
    `if data, _ := os.ReadFile(${JSON.stringify(`testdata/${name}`)}); ${check} { t.Fatal("wrong") }`;
  const moved = range(20).join('\n');
  const odd = process.platform === 'win32' ? 'é b.txt' : 'é "b".txt';
  repo.withChange({
    ...goTests('a', {
      TestBinary: reads('image', 'data[1] != 1'),
      TestDeleted: reads('gone', 'len(data) == 0'),
      TestRenamed: reads('old', 'len(data) == 0'),
      TestLine: reads(odd, '!strings.HasSuffix(string(data), "\\r\\nc\\xff\\r\\nd")'),
      TestMode: 'if info, _ := os.Stat("testdata/script"); info.Mode()&0o100 != 0 { t.Fatal("executable") }',
    }),
    [data('image')]: Buffer.from([0, 1]),
    [data('gone')]: 'text\n',
    [data('old')]: moved,
    [data('script')]: 'one\n',
    [data(odd)]: Buffer.from('a\r\nb\r\nc\xff\r\nd', 'latin1'),
  });
  repo.write({ [data('script')]: 'two\n' });
  fs.chmodSync(`${repo.repo}/${data('script')}`, 0o755);
  repo.commit({
    [data('image')]: Buffer.from([0, 2]),
    [data('gone')]: null,
    [data('old')]: null,
    [data('new')]: `${moved}0`,
    [data(odd)]: Buffer.from('A\r\nb\r\nc\xff\r\nD', 'latin1'),
  });

  const { findings } = await narrow(repo, './a');

  expect(Object.fromEntries(findings.map((one) => [one.test, one.hunks]))).toMatchObject({
    TestBinary: [{ file: data('image'), lines: 0 }],
    TestDeleted: [{ file: data('gone'), line: 1, lines: 0, diff: '-text' }],
    TestRenamed: [{ file: data('new'), diff: `-(named ${data('old')})\n+(named ${data('new')})` }],
    TestLine: [{ file: data(odd), line: 4, diff: '-d\n+D' }],
    ...(process.platform !== 'win32' && {
      TestMode: [{ file: data('script'), diff: '-(mode 100644)\n+(mode 100755)' }],
    }),
  });
});

test('a hunk that makes the test fail in another way is not named, and an edit of the test itself is', async ({
  repo,
}) => {
  const tests = (fee) =>
    goTests('a', {
      TestTax: 'if Tax() != 20 { t.Fatal("wrong tax") }\nif Tip() != 2 { t.Fatal("wrong tip") }',
      TestOther: '',
      TestFee: `if Fee() != ${fee} { t.Fatal("wrong fee") }`,
    });
  repo.withChange({ 'a/a.go': prices({}), ...tests(1) }, { 'a/a.go': prices({ tax: '7', tip: '3' }), ...tests(5) });
  const line =
    repo
      .read('a/a_test.go')
      .split('\n')
      .findIndex((text) => text.includes('wrong fee')) + 1;
  expect((await narrow(repo, './a')).places).toEqual({ TestTax: ['a/a.go:4'], TestFee: [`a/a_test.go:${line}`] });
});

test('blame takes uncommitted and untracked files as the newest commit, and masks secrets in their hunks', async ({
  repo,
}) => {
  const secret = 'hunter2-Zq81xW';
  const tests = goTests('a', {
    TestLabel: 'if Label() != "x" { t.Fatal("wrong label") }',
    TestData: 'if _, err := os.Stat("testdata/extra"); err == nil { t.Fatal("one file too many") }',
    TestFee: 'if Fee() != 1 { t.Fatal("wrong fee") }',
  });
  const { head } = repo.withChange({ 'a/a.go': prices({}), ...tests }, { 'a/a.go': prices({ fee: '2', tip: '3' }) });
  repo.write({ 'a/a.go': prices({ tax: '7', fee: '2', tip: '3', label: `"${secret}"` }), 'a/testdata/extra': 'new\n' });
  const status = repo.git('status', '--short');

  const { exitCode, stdout, culprits } = await blame(repo, ['./a'], { env: { API_TOKEN: secret } });

  const uncommitted = { commit: null, uncommitted: true, candidates: [], commits: [] };
  expect(culprits).toMatchObject([
    {
      test: 'TestLabel',
      ...uncommitted,
      hunks: [{ file: 'a/a.go', line: 16, diff: '-\treturn "x"\n+\treturn "***"' }],
    },
    { test: 'TestData', ...uncommitted, hunks: [{ file: 'a/testdata/extra', line: 1, lines: 1 }] },
    { test: 'TestFee', commit: head, hunks: [{ file: 'a/a.go', line: 8 }] },
  ]);
  expect(stdout).toContain(
    '  first fails with the uncommitted changes\n  caused by this hunk:\n    a/a.go:16\n    -  return "x"\n    +  return "***"\n',
  );
  expect([exitCode, repo.git('status', '--short'), repo.leftovers()]).toEqual([0, status, []]);
});

test('an uncommitted fix counts, and so does an uncommitted compile error', async ({ repo }) => {
  const tests = goTests('a', { TestTax: 'if Tax() != 20 { t.Fatal("wrong tax") }' });
  repo.withChange({ 'a/a.go': prices({}), ...tests }, { 'a/a.go': prices({ tax: '7' }) });
  repo.write({ 'a/a.go': prices({}) });
  expect((await blame(repo, ['./a'])).stdout).toMatch(/Nothing fails at \w+ with the uncommitted changes/);
  repo.write({ 'a/a.go': prices({ fee: '2', label: 'nope' }) });
  expect((await blame(repo, ['--good=HEAD', './a'])).culprits).toMatchObject([
    { test: null, uncommitted: true, hunks: [{ line: 16 }] },
  ]);
});

test('sound edits that fail without their other half are not named, in the code or in the test', async ({ repo }) => {
  const tests = (tax) =>
    goTests('a', {
      TestSum: 'if Fee()+Tip() != 3 || Label() != "x" { t.Fatal("wrong") }',
      TestOther: '',
      TestTax: `want := ${tax}\nif Tax() != want || Label() != "x" { t.Fatal("wrong") }`,
    });
  repo.withChange(
    { 'a/a.go': prices({}), ...tests(20) },
    { 'a/a.go': prices({ tax: '7', fee: '2', tip: '1', label: '"y"' }), ...tests(7) },
  );
  expect((await narrow(repo, './a')).places).toEqual({ TestSum: ['a/a.go:16'], TestTax: ['a/a.go:16'] });
});

/** Twelve edits, of which the one at line 17 is guilty. The probe "built ..." tells the binaries apart. */
function editTable(repo, tests) {
  const table = (valueAt) => ({
    'a/a.go': `package a\n\n${range(12)
      .map((at) => `const c${at} = ${valueAt(at)}\n\n`)
      .join('')}var all = []int{${range(12).map((at) => `c${at}`)}}\n`,
  });
  const mark = 'func init() { probe.Run(fmt.Sprint("built", all)) }';
  repo.withChange(
    { ...table(() => 0), ...goTests('a', tests, mark) },
    table(() => 1),
  );
  return () => fs.readdirSync(repo.env.PROBE_DIR).filter((name) => name.startsWith('built')).length;
}

test('blame starts with the suspects, and failures with one cause share a search', async ({ repo }) => {
  const countBuilds = editTable(repo, {
    TestNames: 'if c7 != 0 { t.Fatal("wrong") }',
    TestIndex: 'if all[7] != 0 { t.Fatal("bad") }',
  });
  expect((await blame(repo, ['./a'])).culprits.map(placesOf)).toEqual([['a/a.go:17'], ['a/a.go:17']]);
  // The commit and its parent, the three suspects, the first of them, and all but that.
  expect(countBuilds()).toBe(5);
});

test('a flaky failure gets more runs for each try', async ({ repo }) => {
  editTable(repo, { TestRare: 'if probe.Run(fmt.Sprint(all))%3 == 0 && all[7] != 0 { t.Fatal("wrong") }' });
  expect((await blame(repo, ['-count=3', './a'])).culprits.map(placesOf)).toEqual([['a/a.go:17']]);
});

test('a search that is stopped gives the hunks that are left, as no proof', async ({ repo }) => {
  const body = `n := 0; for _, c := range all { n += c }; if n == 1 { ${HANGS} }; if all[7] != 0 { t.Fatal("wrong") }`;
  editTable(repo, { TestAll: body });
  const child = repo.run(['blame', '--blame-budget=1h', `--report=${repo.out}/report`, './a']);
  await hangingPids(repo);
  process.kill(child.pid, 'SIGINT');
  expect((await child).stdout).toMatch(/caused by .*\(SIGINT stopped it\)/);
  const [culprit] = JSON.parse(repo.read(`${repo.out}/report`)).culprits;
  expect(placesOf(culprit)).toContain('a/a.go:17');
  expect([culprit.hunks.length < 12, culprit.hunksNotNarrowed, repo.leftovers()]).toEqual([
    true,
    'SIGINT stopped it',
    [],
  ]);
  await until(() => survivors(repo).length === 0);
});

test('a new failure is narrowed before the search for an old one has ended', async ({ repo }) => {
  const code = (fields) => ({ 'b/b.go': prices(fields).replace('package a', 'package b') });
  repo.withChange({
    ...goTests('a', { TestOld: 'if Age > 12 { t.Fail() }' }),
    ...goTests('b', { TestTax: 'if Tax() != 20 { t.Fail() }' }),
  });
  for (const age of range(60)) repo.commit({ ...code({}), 'a/a.go': `package a\n\nconst Age = ${age}\n` });
  repo.write(code({ tax: '7', tip: '3' }));
  const { culprits } = await blame(repo, [`--base-setup=cat a/a.go b/b.go >> ${repo.out}/tried || true`, './a', './b']);
  expect(placesOf(culprits.find((one) => one.test === 'TestTax'))).toEqual(['b/b.go:4']);
  const tried = repo.read(`${repo.out}/tried`).split('package a');
  const withOneHunk = tried.findIndex((text) => /return 7\b/.test(text) !== /return 3\b/.test(text));
  expect(tried.slice(withOneHunk).join()).toMatch(/Age = 1\d/);
});
