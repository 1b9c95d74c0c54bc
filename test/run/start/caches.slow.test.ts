import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { failsOnce, goFile } from '../../support/go-source.mjs';

const CACHE = 'func() string { dir, _ := os.UserCacheDir(); return dir }()';
const PLACES = {
  ignored: '".cache/total"',
  temporary: 'os.TempDir() + "/shop/total"',
  "user's cache": `${CACHE} + "/shop/v1/total"`,
  'home folder': 'os.Getenv("HOME") + "/.shop/total"',
  'cache spelt from the home folder': 'os.Getenv("HOME") + "/.cache/shop/v1/total"',
  'ignored link': '"linked/total"',
};
const GOCACHE = execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim();
const ARGS = ['-vet=off', '-count=1', './a'];

/** `load` gives the cached total, and whether it had to fill the cache first. The change breaks the total. */
function setUp(repo, place, code, { hasOldCache = false } = {}) {
  const source = `func load() (string, bool) {
    file := ${PLACES[place]}
    if kept, err := os.ReadFile(file); err == nil { return string(kept), false }
    os.MkdirAll(file[:strings.LastIndex(file, "/")], 0o755)
    os.WriteFile(file, []byte(Total), 0o644)
    return Total, true
  }\n${code}`;
  const total = (value) => ({ 'a/a.go': `package a\n\nconst Total = "${value}"\n` });
  repo.withChange({ 'a/a_test.go': goFile('a', source), '.gitignore': '.cache\nlinked\n', ...total(3) }, total(4));
  const home = `${repo.repo}/../user`;
  repo.write({ '../user/.cache/other/kept': 'kept', '../elsewhere/kept': 'kept' });
  if (hasOldCache) repo.write({ '../user/.cache/shop/v1/old': '' });
  fs.symlinkSync(`${repo.repo}/../elsewhere`, `${repo.repo}/a/linked`);
  const env = { HOME: fs.realpathSync(home), XDG_CACHE_HOME: '', GOCACHE };
  return async () => {
    const result = await repo.triage(ARGS, { env });
    expect(fs.readFileSync(`${home}/.cache/other/kept`, 'utf8')).toBe('kept');
    return result;
  };
}

const WANTS_3 = 'func TestA(t *testing.T) { if got, _ := load(); got != "3" { t.Fatal("wrong total") } }';
const FAILS_COLD = 'func TestA(t *testing.T) { if got, isCold := load(); isCold && got != "3" { t.Fatal("cold") } }';
const inMain = (check) => `var got, isCold = load()\nfunc TestA(t *testing.T) { if ${check} { t.Fatal("wrong") } }`;

test.for([
  ['ignored', WANTS_3],
  ['temporary', WANTS_3],
  ["user's cache", WANTS_3],
  ['ignored', inMain('got != "3"')],
])(
  'a regression is one in the second run too, though the first filled a cache: %s',
  async ([place, code], { repo }) => {
    const triage = setUp(repo, place, code);
    expect((await triage()).findings).toEqual(['a TestA regression']);
    expect((await triage()).findings).toEqual(['a TestA regression']);
  },
);

test.for(['ignored', 'temporary', "user's cache"])(
  'an old failure stays one beside a cache: %s',
  async (place, { repo }) => {
    const triage = setUp(repo, place, 'func TestA(t *testing.T) { load(); t.Fatal("old") }');
    await triage();
    expect((await triage()).findings).toEqual(['a TestA inherited']);
  },
);

test('the base keeps an ignored fixture that its tests cannot make', async ({ repo }) => {
  const reads = 'func TestA(t *testing.T) { text, err := os.ReadFile(".cache/fixture"); t.Fatal(string(text), err) }';
  const triage = setUp(repo, 'ignored', reads);
  repo.write({ 'a/.cache/fixture': 'mine' });
  expect((await triage()).findings).toEqual(['a TestA inherited']);
  expect(fs.readFileSync(`${repo.repo}/a/.cache/fixture`, 'utf8')).toBe('mine');
});

test.for([
  ["user's cache", FAILS_COLD, false, 'regression'],
  ["user's cache", FAILS_COLD, true, 'regression'],
  ["user's cache", inMain('isCold && got != "3"'), false, 'regression'],
  ['home folder', FAILS_COLD, false, 'regression'],
  ['cache spelt from the home folder', FAILS_COLD, true, 'regression'],
  ['ignored link', FAILS_COLD, false, 'unverified'],
])('what the first pass cached lets no re-run pass: %s', async ([place, code, hasOldCache, verdict], { repo }) => {
  expect((await setUp(repo, place, code, { hasOldCache })()).findings).toEqual([`a TestA ${verdict}`]);
});

test.for(["user's cache", 'home folder'])('a flake that fills a cache stays green: %s', async (place, { repo }) => {
  const triage = setUp(repo, place, `func TestA(t *testing.T) { load(); if Total == "4" { ${failsOnce('a')} } }`, {
    hasOldCache: true,
  });
  expect((await triage()).findings).toEqual(['a TestA flaky']);
});

const appendTo = (file) =>
  `log, _ := os.OpenFile(${file}, os.O_APPEND|os.O_WRONLY, 0); log.WriteString("ran"); log.Close()`;
const LOGS = [
  ['an ignored one', 'a/.cache/app.log', '".cache/app.log"'],
  ['one in a busy temporary folder', '../tmp/app.log', 'os.TempDir() + "/app.log"'],
];

test.for(LOGS)(
  'a flake may append to a log too large to keep, but not read it: %s',
  async ([, file, spelt], { repo }) => {
    const reads = `text, _ := os.ReadFile(${spelt}); if strings.HasSuffix(string(text), "old") { t.Error("old") }`;
    const tests = `func TestA(t *testing.T) { ${appendTo(spelt)}; if Total == "4" { ${failsOnce('a')} } }
    func TestB(t *testing.T) { if Total == "4" { ${reads} }; ${appendTo(spelt)} }`;
    setUp(repo, 'ignored', tests);
    const triage = async (name) => {
      repo.write({ [file]: 'old'.repeat(3 * 2 ** 20) });
      return (await repo.triage([`-run=${name}`, ...ARGS])).findings;
    };
    expect(await triage('TestA')).toEqual(['a TestA flaky']);
    expect(await triage('TestB')).toEqual(['a TestB unverified']);
  },
);
