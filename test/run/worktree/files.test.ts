import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { Sandbox } from '../../support/sandbox.mjs';
import { contentOf, edit, tick, withRevisions } from '../revisions.js';

const TRACKED = { ...goTests('a', { TestA: '' }), 'a/a.go': 'package a\n', '.gitignore': '*.local*\n' };
const HARMLESS = { 'other/other.go': 'package other\n' };
const reading = (names) => (dir) => contentOf(dir, names);

test('each run at the base has every ignored file that the tests may read, or says which it lacks', async () => {
  const names = ['a/data.local', 'a/testdata/deep/x.local', 'testdata/shared.local', 'a/made.local.go'];
  const files = fc.dictionary(fc.constantFrom(...names), fc.constantFrom('data', 'program', 'huge'), {
    minKeys: 1,
    maxKeys: 2,
  });
  const seen = new Set();
  const property = fc.asyncProperty(files, async (kinds) => {
    const repo = new Sandbox().withChange(TRACKED, { 'a/b.go': 'package a\n' });
    // A program beside the package is taken for a build product, unless the tests name it.
    if (kinds['a/data.local'] === 'program') delete kinds['a/data.local'];
    for (const [name, kind] of Object.entries(kinds)) {
      repo.write({ [name]: kind === 'program' ? '\x7fELF' : 'data' });
      if (kind === 'program') fs.chmodSync(`${repo.repo}/${name}`, 0o755);
      if (kind === 'huge') fs.truncateSync(`${repo.repo}/${name}`, 2 ** 31);
    }
    await withRevisions(repo, async ({ base }) => {
      for (let run = 0; run < 2; run++) {
        const {
          seen: [lacked],
          untrusted,
        } = await base((dir) => {
          const absent = Object.keys(kinds).filter((name) => !fs.existsSync(`${dir}/../${name}`));
          edit(`${dir}/..`, Object.fromEntries(Object.keys(kinds).map((name) => [name, null])));
          return absent;
        });
        expect(lacked.length > 0 ? lacked.some((name) => untrusted?.includes(name)) : !untrusted).toBe(true);
        seen.add(untrusted ? 'lacks' : 'has');
      }
    }).finally(() => repo.dispose());
  });
  await fc.assert(property, { numRuns: 8, examples: [[{ 'a/data.local': 'data' }], [{ 'a/data.local': 'huge' }]] });
  expect(seen).toEqual(new Set(['lacks', 'has']));
});

test('an ignored fixture, and what --base-setup made, are as they were in each run', async ({ repo }) => {
  repo.withChange({ ...TRACKED, 'a/rows.local': 'rows' }, HARMLESS);
  const use = (dir) => {
    const seen = contentOf(dir, ['rows.local', 'made.local', 'a.go']);
    edit(dir, { 'rows.local': 'spoilt', 'made.local': 'spoilt', 'a.go': 'spoilt' });
    return seen;
  };
  const work = async ({ base }) => {
    repo.write({ 'a/rows.local': "the head's" });
    const fresh = { seen: [['rows', 'made', 'set up']] };
    expect([await base(use), await base(use)]).toEqual([fresh, fresh]);
  };
  await withRevisions(repo, work, { setUp: 'printf made > a/made.local; printf "set up" > a/a.go' });
});

test("a package does not see what another's tests write at the base meanwhile", async ({ repo }) => {
  repo.withChange({ ...TRACKED, ...goTests('b', { TestB: '' }) }, HARMLESS);
  await withRevisions(repo, async ({ base }) => {
    const use = async (dir) => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      const seen = contentOf(dir, ['../lock']);
      edit(dir, { '../lock': '' });
      return seen;
    };
    await Promise.all([base(() => {}), base(() => {}, { dir: 'b' })]);
    expect(await Promise.all([base(use), base(use, { dir: 'b' })])).toEqual([{ seen: [[null]] }, { seen: [[null]] }]);
  });
});

test("links at the base lead to the base's files, or to the data that the head's lead to", async ({ repo }) => {
  const links = { outside: '../../sets', ignored: '../data.local', 'absolute.local': `${repo.repo}/conf` };
  repo.write({ ...TRACKED, '../sets/x': 'outside', 'data.local/x': 'ignored' });
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${repo.repo}/a/${name}`);
  repo.withChange({ 'conf/x': 'old' }, { 'conf/x': 'new' });
  await withRevisions(repo, async ({ base }) => {
    for (let run = 0; run < 2; run++) {
      const { seen } = await base((dir) => {
        const found = contentOf(dir, ['outside/x', 'ignored/x', 'absolute.local/x']);
        for (const name of Object.keys(links)) fs.unlinkSync(`${dir}/${name}`);
        return found;
      });
      expect(seen).toEqual([['outside', 'ignored', 'old']]);
    }
  });
});

test('the base has a module beside the checkout, empty folders, what others embed or name, and no part of vendor', async ({
  repo,
}) => {
  const files = {
    ...{ ...TRACKED, '.gitignore': 'dist\nvendor\n*.local\n', '../lib/go.mod': 'lib' },
    ...{ 'a/go.mod': 'module a\nreplace lib => ../../lib\n', 'a/vendor/modules.txt': '', 'a/vendor/x/LICENSE': '' },
    ...{ 'web/web.go': 'package web\n//go:embed all:dist\nvar FS embed.FS\n', 'web/dist/js/app.js': 'app' },
    ...{ 'lib/lib.go': 'package lib\nvar file = "../config/db.local"\n', 'config/db.local': '' },
    ...{ 'large.local/7': 'data', 'large.local/8': '' },
  };
  repo.withChange(files, { 'a/b.go': 'package a\n' });
  edit(repo.repo, { 'a/out/logs': [] });
  for (const file of ['config/db.local', 'large.local/8']) fs.truncateSync(`${repo.repo}/${file}`, 33 * 2 ** 20);
  await withRevisions(repo, async ({ base }) => {
    const names = ['../../lib/go.mod', '../web/dist/js/app.js', 'vendor/x/LICENSE', 'out/logs', '../large.local/7'];
    expect(await base(reading(names))).toEqual({ seen: [['lib', 'app', null, [], null]] });
    expect((await base((dir) => fs.existsSync(`${dir}/../config/db.local`))).seen).toEqual([true]);
    // What is large and not named is copied once a test is seen to look for it.
    expect(await base(reading(['../large.local/7']), { opened: ['../large.local/7'] })).toEqual({ seen: [['data']] });
  });
  expect(repo.read('../lib/go.mod')).toBe('lib');
});

const directive = (line) => ({ 'a/gen.go': `package a\n\n//go:generate ${line}\n` });
const [DATA, SOURCE] = ['a/testdata/out.local', 'a/out.local.go'];

test.for([
  ['data that a directive makes from it', directive('cp page.html testdata/out.local'), 'a/page.html', DATA, 'older'],
  [
    'data that a Makefile makes with it',
    { Makefile: `gen:\n\tgo run ./cmd/gen > ${DATA}\n` },
    'cmd/gen/main.go',
    DATA,
    'older',
  ],
  ['data that is newer than a template', {}, 'web/page.tmpl', DATA, 'newer'],
  ['data that is newer than the code of a generator', directive('go run ./gen'), 'model/model.go', DATA, 'newer'],
  ['source beside it', {}, 'a/a.go', SOURCE, 'older'],
  ['source after a schema changed', {}, 'proto/shop.proto', SOURCE, 'older'],
  ['source after an API changed', {}, 'api/openapi.yaml', SOURCE, 'older'],
  ['source that a directive makes from a chart', directive('bindata ../chart'), 'chart/values.yaml', SOURCE, 'older'],
  ['source that imports it', {}, 'store/store.go', SOURCE, 'older'],
])('the base does not get %s', async ([, before, changed, ignored, age], { repo }) => {
  const generated = { [ignored]: 'package a\n\nimport "example.com/m/store"\n' };
  repo.withChange({ ...TRACKED, ...before, ...generated });
  tick();
  repo.commit({ [changed]: 'package a // changed\n' });
  if (age === 'newer') repo.write(generated);
  await withRevisions(repo, async ({ base }) => {
    expect(await base(reading([`../${ignored}`]))).toEqual({
      seen: [[null]],
      untrusted: expect.stringContaining(`lacks ${ignored}: git ignores it, and it may be generated from ${changed}`),
    });
  });
});

test('the base gets ignored source and data that the change cannot affect', async ({ repo }) => {
  repo.withChange({ ...TRACKED, ...directive('stringer -type=Rate'), [DATA]: 'data', [SOURCE]: 'package a\n' });
  repo.commit({ ...HARMLESS, 'README.md': '', 'a/more_test.go': '', '.github/ci.yml': '', 'other/testdata/x': '' });
  repo.write({ [DATA]: 'data' });
  await withRevisions(repo, async ({ base }) => {
    expect(await base(reading([`../${DATA}`, `../${SOURCE}`]))).toEqual({ seen: [['data', 'package a\n']] });
  });
});

test('the base gets ignored source after an edit of how the program is deployed', async ({ repo }) => {
  repo.withChange({ ...TRACKED, [SOURCE]: 'package a\n' });
  repo.commit({ 'docker-compose.yml': '', 'deploy/web.yaml': 'apiVersion: v1\nkind: Service\n' });
  await withRevisions(repo, async ({ base }) => {
    expect(await base(reading([`../${SOURCE}`]))).toEqual({ seen: [['package a\n']] });
  });
});

test("the base and a copy have the checkout's bytes where git sees no difference", async ({ repo }) => {
  repo.git('config', 'core.autocrlf', 'true');
  const texts = { 'a/same.txt': 'one\n', 'a/edited.txt': 'old\n', 'a/crlf.txt': 'two\r\n', 'a/local.ini': 'aaa' };
  repo.withChange({ ...TRACKED, ...texts }, { 'a/edited.txt': 'new\n' });
  repo.git('update-index', '--assume-unchanged', 'a/local.ini');
  repo.write({ 'a/local.ini': 'bbb' });
  await withRevisions(repo, async ({ head, base }) => {
    repo.write({ 'a/dump': '' });
    const read = reading(['same.txt', 'edited.txt', 'crlf.txt', 'local.ini']);
    expect((await base(read)).seen).toEqual([['one\n', 'old\n', 'two\r\n', 'bbb']]);
    expect(await head(read)).toEqual({ seen: [['one\n', 'new\n', 'two\r\n', 'bbb']], editedFile: 'a/dump' });
  });
});

test("nothing is written through a link that --base-setup made to the checkout's own files", async ({ repo }) => {
  const large = 'x'.repeat(9 * 2 ** 20);
  repo.withChange({ ...TRACKED, 'a/data.local/rows': large }, HARMLESS);
  const work = async ({ base }) => {
    expect(await base((dir) => fs.readdirSync(`${dir}/data.local`))).toEqual({ seen: [['rows']] });
  };
  await withRevisions(repo, work, { setUp: `ln -s '${repo.repo}/a/data.local' a/data.local` });
  expect(fs.statSync(`${repo.repo}/a/data.local/rows`).size).toBe(large.length);
});

test('nothing is written through a link that the base has in the place of an ignored folder', async ({ repo }) => {
  repo.write({ ...TRACKED, '../shared/old': 'precious' });
  const shared = fs.realpathSync(`${repo.repo}/../shared`);
  fs.symlinkSync(shared, `${repo.repo}/a/data`);
  repo.withChange({}, HARMLESS);
  fs.unlinkSync(`${repo.repo}/a/data`);
  repo.commit({ 'a/.gitignore': '/data\n', 'a/data/old': 'other', 'a/data/new': '' });
  for (const name of ['old', 'new']) fs.utimesSync(`${repo.repo}/a/data/${name}`, 1, 1);
  await withRevisions(repo, async ({ base }) => {
    expect(await base(() => {}, { opened: ['data/new'] })).toHaveProperty('untrusted');
  });
  expect(contentOf(shared, ['.', 'old'])).toEqual([['old'], 'precious']);
});

test('a file that a test looks for, and that only the checkout has, is named unless the change adds it', async ({
  repo,
}) => {
  repo.git('init', '-q', '../lib');
  repo.write({ '../lib/.gitignore': '*.dat\n' });
  repo.git('-C', '../lib', 'add', '.');
  repo.git('-C', '../lib', 'commit', '-qm', 'lib');
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', `${repo.repo}/../lib`, 'sub');
  repo.withChange(TRACKED, { 'a/added/x.json': '' });
  const lacked = ['a/untracked.json', 'sub/ignored.dat', '../beside/x'];
  repo.write(Object.fromEntries(lacked.map((file) => [file, ''])));
  await withRevisions(repo, async ({ base }) => {
    repo.write({ 'a/left': '' });
    const opened = ['added', 'added/x.json', 'left', 'nowhere', 'a.go', '..', '../..', '/etc/hosts'];
    expect(await base(() => {}, { opened })).not.toHaveProperty('untrusted');
    for (const file of lacked) {
      expect((await base(() => {}, { opened: [`../${file}`] })).untrusted).toContain(`the base lacks ${file}: `);
    }
  });
});
