import { expect, test } from 'vitest';
import { codeOwners } from '../../src/history/codeowners.js';

test.each([
  ['*', ['a_test.go', 'a/.b/c_test.go'], []],
  ['/', ['a/a_test.go'], []],
  ['*_test.go', ['a/b/c_test.go'], ['a/b.go']],
  ['/store/', ['store/a.go', 'store/x/a.go'], ['x/store/a.go', 'store', 'storefront/a.go']],
  ['store/', ['store/a.go', 'x/store/y/a.go'], ['store']],
  ['/store', ['store', 'store/x/a.go'], ['x/store/a.go', 'Store/a.go']],
  ['store/*', ['store/a.go'], ['store/x/a.go', 'x/store/a.go']],
  ['**/logs', ['logs/a.go', 'a/b/logs/c/d.go'], ['blogs/a.go']],
  ['/a/**/z/', ['a/z/x.go', 'a/b/c/z/x.go'], ['b/z/x.go']],
  ['/my\\ dir/', ['my dir/a.go'], ['my/a.go']],
  ['/a[1]/(x)/', ['a[1]/(x)/a.go'], ['a1/x/a.go']],
  ['/pkg/**', ['pkg/a.go', 'pkg/x/a.go'], ['pkg', 'x/pkg/a.go']],
  ['a?c*.go', ['x/abc.go', 'aécd.go'], ['ac.go', 'a/c.go']],
  [`${'*a'.repeat(30)}*b`, [`${'a'.repeat(40)}b`], [`b${'a'.repeat(200)}`]],
  ['!/store/', [], ['store/a.go', 'a.go']],
])("GitHub's pattern %s", (pattern, owned, others) => {
  const ownersOf = codeOwners(`${pattern} @a/b`, 'github');
  expect([...owned, ...others].filter((file) => ownersOf(file).length > 0)).toEqual(owned);
});

test('the last line that matches wins, also with no owner, however the file was saved', () => {
  const text = '# all\r\n*\t@all\r\n\r\n  /store/ @shop/storage dev@example.com # was @old\r\n/store/gen/\r\n';
  expect(['a.go', 'store/a.go', 'store/gen/a.go'].map(codeOwners(text, 'github'))).toEqual([
    ['@all'],
    ['@shop/storage', 'dev@example.com'],
    [],
  ]);
});

test("GitLab's sections add up, with their default owners and exclusions", () => {
  const text = `* @all
[Data base][2] @dba @@maintainer
store/
!/store/gen/
cache/*.go @cache
^[Docs]
*.md @writers
[DATA BASE]
/store/old/ @retired`;
  expect(['x/store/a.go', 'store/gen/a.go', 'x/cache/a.go', 'store/old/a.md'].map(codeOwners(text, null))).toEqual([
    ['@all', '@dba', '@@maintainer'],
    ['@all'],
    ['@all', '@cache'],
    ['@all', '@retired', '@writers'],
  ]);
});

test('a line too long for any path is passed over', () => {
  expect(codeOwners(`* @all\n${'x'.repeat(70_000)} @other`, 'github')('a/a_test.go')).toEqual(['@all']);
});

test.each([
  ['/pkg/**', ['pkg/a.go'], ['pkg/x/a.go']],
  ['/pkg/**/*.go', ['pkg/a.go', 'pkg/x/a.go'], ['pkg/a.md']],
  ['/pkg', ['pkg'], ['pkg/a.go']],
  ['/v[1-3x]/[!a].go', ['v2/b.go', 'vx/b.go'], ['v4/b.go', 'v2/a.go']],
])("GitLab's pattern %s", (pattern, owned, others) => {
  const ownersOf = codeOwners(`${pattern} @a/b`, 'gitlab');
  expect([...owned, ...others].filter((file) => ownersOf(file).length > 0)).toEqual(owned);
});

test.each([
  ['* @all\n/pkg/ team-b', 'github', ['@all']],
  ['* @all\n/pkg/ @b team-c', 'github', ['@all']],
  ['* @all\n[x] @a\n/pkg @b', null, ['@b']],
  ['* @all\n[x]\n/pkg @b', 'github', ['@b']],
  ['* @all\n[x] @a\n/pkg/', null, ['@all', '@a']],
  ['/pkg/ @b # was @old', 'gitlab', ['@b', '@old']],
])('%j is read as its host does (%s)', (text, host, owners) => {
  expect(codeOwners(text, host)('pkg/a.go')).toEqual(owners);
});

test('each of many files finds its line among 60,000', () => {
  const lines = Array.from({ length: 60_000 }, (_, at) => `**/services/*-${at}/**/*_test.go @team/${at}`);
  const ownersOf = codeOwners(lines.join('\n'), 'github');
  for (let at = 0; at < 60_000; at += 200) expect(ownersOf(`x/services/a-${at}/a_test.go`)).toEqual([`@team/${at}`]);
});
