import path from 'node:path';
import { describe, expect } from 'vitest';
import { compareDependencies } from '../../../src/select/rules/dependency-changes.js';
import { test } from '../../support/fixtures.js';
import { goFile } from '../../support/go-source.mjs';

describe('comparing go.mod and go.sum', () => {
  const GO_MOD = 'module m\n\ngo 1.21\n\nrequire (\n\ta v1.0.0\n\tb v1.0.0 // indirect\n)\n\nreplace b => c v2.0.0\n';
  const GO_SUM = 'a v1.0.0 h1:a\na v1.0.0/go.mod h1:m\nc v2.0.0 h1:c\n';
  const BEFORE = { goMod: GO_MOD, goSum: GO_SUM, modulesTxt: '# a v1.0.0\n## explicit; go 1.20\na\n' };
  const built = (path, version = 'v1.0.0') => ({ user: '.', dir: path ?? 'broken', path, version });
  const edit = (name, from, to) => ({ [name]: BEFORE[name].replace(from, to) });

  function changed(after, { dependencies = [built('a'), built('b')], workspace = null, before = BEFORE } = {}) {
    const users = [{ module: { dir: '.', workspace }, before, after: { ...BEFORE, ...after } }];
    const found = compareDependencies(users, dependencies);
    return typeof found === 'string' ? found : found.affected.map(({ dir }) => dir).join(' ');
  }

  test.for([
    ['a comment', edit('goMod', '// indirect', ''), ''],
    ['line ends', { goMod: GO_MOD.replaceAll('\n', '\r\n'), goSum: GO_SUM.replaceAll('\n', '\r\n') }, ''],
    ['the layout', edit('goMod', /require \(.*?\)/s, 'require "b" v1.0.0\nrequire(\na v1.0.0//x\n)\nrequire ()'), ''],
    ['the sums of other versions', { goSum: `a v0.9.0 h1:old\n${GO_SUM}` }, ''],
    ['a version', edit('goMod', 'a v1.0.0', 'a v1.1.0'), 'a'],
    ['a removed requirement', { ...edit('goMod', 'a v1.0.0', ''), goSum: 'c v2.0.0 h1:c' }, 'a'],
    ['a new replacement', { goMod: `${GO_MOD}replace a v1.0.0 => ../a\n` }, 'a'],
    ["a replacement's version", edit('goMod', 'c v2.0.0', 'c v2.1.0'), 'b'],
    ['a removed replacement', edit('goMod', /replace.*/, ''), 'b'],
    ['a moved tag', edit('goSum', 'h1:a', 'h1:z'), 'a'],
    ["a replacement's moved tag", edit('goSum', 'h1:c', 'h1:z'), 'b'],
    ["a vendored module's language", edit('modulesTxt', '1.20', '1.22'), 'a'],
    ['the go line', edit('goMod', '1.21', '1.21.0'), 'go.mod changes its go line'],
    ...['toolchain go1.22.0', 'godebug (\npanicnil=1\n)', 'exclude z v1.0.0', 'tool a/cmd', 'future x'].map((line) => [
      line,
      { goMod: `${GO_MOD}${line}\n` },
      `go.mod changes its ${line.split(' ')[0]} line`,
    ]),
    ['an open block', edit('goMod', ')', ''), 'go.mod could not be compared with its earlier form'],
    ['an escape', edit('goMod', 'a v1', '"\\x61" v1'), 'go.mod could not be compared with its earlier form'],
  ])('%s', ([, after, wanted]) => expect(changed(after)).toBe(wanted));

  test('a module that go.mod leaves out is unchanged only if go.sum had that one version', () => {
    const sums = (...versions) => ({ goSum: GO_SUM + versions.map((version) => `u ${version} h1:u\n`).join('') });
    const across = (before, after) => changed(after, { dependencies: [built('u')], before: { ...BEFORE, ...before } });
    expect(across(sums('v1.0.0', 'v0.9.0/go.mod'), sums('v1.0.0'))).toBe('');
    expect(across(sums('v0.9.0'), sums('v1.0.0'))).toBe('u');
    expect(across(sums('v0.9.0', 'v1.0.0'), sums('v0.9.0', 'v1.0.0'))).toBe('u');
  });

  test('replacing a module that go.mod leaves out is a change, since a tool may build it', () => {
    const after = { ...BEFORE, goMod: `${GO_MOD}replace u => ../u\n` };
    const users = [{ module: { dir: '.', workspace: null }, before: BEFORE, after }];
    expect(compareDependencies(users, []).changes).toEqual(['u (another source)']);
  });

  test('what go.mod does not vouch for counts as changed', () => {
    const dependencies = [built('a', 'v1.2.0'), built('b'), built('unlisted'), built(null)];
    expect(changed({}, { dependencies })).toBe('a unlisted broken');
    expect(changed({}, { workspace: 'go.work' })).toContain('go.work picks the versions');
    expect(changed({}, { before: { ...BEFORE, goMod: null } })).toBe('go.mod is new');
  });
});

const uses = (dir, ...imports) => ({ [`${dir}/code.go`]: goFile(path.basename(dir), '', imports) });

test('a bump selects what builds against the module, in its own module and in one that replaces it', async ({
  repo,
}) => {
  const outside = (dir, name, ...imports) => ({
    [`${repo.out}/${dir}/go.mod`]: `module x.test/${name}\n\ngo 1.21\n`,
    [`${repo.out}/${dir}/code.go`]: goFile(name, '', imports),
  });
  const goMod = (name, deep, more = '') =>
    `module ${name}\n\ngo 1.21\n${more}` +
    Object.entries({ deep, wrap: 'wrap', calm: 'calm' })
      .map(([dep, dir]) => `require x.test/${dep} v1.0.0\nreplace x.test/${dep} => ${repo.out}/${dir}\n`)
      .join('');
  repo.write({ ...outside('v1', 'deep'), ...outside('v2', 'deep'), ...outside('calm', 'calm') });
  repo.write(outside('wrap', 'wrap', 'x.test/deep'));
  repo.withChange(
    {
      'go.mod': goMod('example.com/m', 'v1'),
      'root.go': 'package m\n',
      ...uses('direct', 'x.test/deep'),
      ...uses('above', 'example.com/m/direct'),
      ...uses('through', 'x.test/wrap'),
      ...uses('plain', 'x.test/calm'),
      'tested/x_test.go': goFile('tested_test', '', ['x.test/wrap']),
      'runner/x_test.go': goFile('runner', 'var _ = exec.Command("go", "run", "x.test/deep")'),
      'reader/x_test.go': goFile('reader', 'var _, _ = os.ReadFile("../go.mod")'),
      'apart/go.mod': goMod('apart', 'v1', 'require example.com/m v0.0.0\nreplace example.com/m => ../\n'),
      ...uses('apart/own', 'x.test/deep', 'example.com/m/plain'),
    },
    { 'go.mod': goMod('example.com/m', 'v2') },
  );
  const reached = ['above', 'direct', 'reader', 'runner', 'tested', 'through'];
  expect(await repo.select()).toEqual(reached);
  const { stderr } = await repo.run(['select', '--why', '--touched=direct']);
  expect(stderr).toMatch(/go\.mod changes x\.test\/deep.*m\/through → x\.test\/wrap → x\.test\/deep\n/s);
  const doubted = await repo.run(['select'], { env: { GOFLAGS: '-mod=mod' } });
  expect(doubted.all).toMatch(/all of example\.com\/m is selected, since with -mod=mod.*m\/plain/s);
  // The importer of a module that is no longer required has to show its error.
  repo.write({ 'go.mod': goMod('example.com/m', 'v1').replace(/.*calm.*\n/g, '') });
  expect(await repo.select(['./plain', './direct'])).toEqual(['plain']);
});

test("a vendored bump is not widened by the module's other files", async ({ repo }) => {
  const vendored = (version) => ({
    'go.mod': `module example.com/m\n\ngo 1.21\n\nrequire x.test/dep ${version}\n`,
    'vendor/modules.txt': `# x.test/dep ${version}\n## explicit\nx.test/dep\n`,
    'vendor/x.test/dep/Makefile': version,
    ...uses('vendor/x.test/dep'),
  });
  repo.withChange({ ...vendored('v1.0.0'), ...uses('user', 'x.test/dep') }, vendored('v1.1.0'));
  expect(await repo.select()).toEqual(['user']);
});
