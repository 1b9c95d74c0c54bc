import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseGoArguments } from '../../../src/go/arguments.js';
import { emptyResult } from '../../../src/shared/model/results.js';
import { openRepository } from '../../../src/git/repository.js';
import { Change } from '../../../src/git/change.js';
import { Checkout } from '../../../src/run/checkout.js';
import { baseWorktree } from '../../../src/run/worktree/commits.js';
import { Snapshot } from '../../../src/git/snapshot.js';
import { Lifetime } from '../../../src/shared/system/lifetime.js';
import { Scratch } from '../../../src/shared/system/private-folders.js';
import { goTests } from '../../support/go-source.mjs';
import { Sandbox } from '../../support/sandbox.mjs';

/** Gives `work` the two sides of a run that starts now, for the package a. No Go runs: `work` plays the tests. */
async function withRevisions(repo, work) {
  await new Lifetime().within(async (lifetime) => {
    const { signal } = lifetime;
    const [root, baseHint] = [repo.repo, { kind: 'explicit', ref: repo.base }];
    await new Promise((resolve) => setTimeout(resolve, 20));
    const startedAt = Date.now();
    const change = new Change({ root, baseHint, inCi: false, outputs: [], isSelecting: false, signal });
    await change.snapshot();
    const context = {
      ...{ change, root, linkedRoots: [], startedAt, lifetime, scratch: new Scratch(lifetime), onCheckedOut() {} },
      findReaching: async (files) => files.find((file) => file.startsWith('a/')),
    };
    const args = parseGoArguments(['./a']);
    const tested = {
      ...{ importPath: 'a', dir: `${root}/a`, job: { cwd: root, env: {}, args }, startedAt: 0, endedAt: 0 },
      ...{ go: { modFile: `${root}/go.mod`, workFile: '' }, testFlags: { args, inherited: [], seed: null } },
    };
    const runIn = (revision) => (act) =>
      revision.run(tested, async ({ dir }) => ({ ...emptyResult('a', 'pass'), summary: act(dir) }));
    await work({ head: runIn(new Checkout(context)), base: runIn(baseWorktree(context, { command: null })) });
  });
}

function contentOf(dir, names) {
  const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null);
  return JSON.stringify(names.map((name) => read(path.join(dir, name))));
}

const TRACKED = { ...goTests('a', { TestA: '' }), 'a/a.go': 'package a\n', 'a/testdata/x.golden': 'x' };
const NAMES = ['a.go', 'b.go', 'testdata/x.golden', 'testdata/new.golden', 'data.json', 'golden/out.log'];
const edits = fc.dictionary(fc.constantFrom(...NAMES), fc.constantFrom('one', 'two', null), { maxKeys: 2 });

function edit(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    if (text === null) fs.rmSync(path.join(dir, name), { force: true });
    else fs.writeFileSync(path.join(dir, name), text);
  }
}

test("whatever the user or the tests edit meanwhile, each run on the head gets the start's files", async () => {
  const steps = fc.array(fc.record({ byUser: edits, byTest: edits }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(edits, steps, async (uncommitted, steps) => {
    const repo = new Sandbox().withChange(TRACKED);
    const own = `${repo.repo}/a`;
    edit(own, uncommitted);
    const atStart = contentOf(own, NAMES);
    await withRevisions(repo, async ({ head }) => {
      for (const { byUser, byTest } of steps) {
        edit(own, byUser);
        let users = contentOf(own, NAMES);
        const outcome = await head((dir) => {
          const seen = contentOf(dir, NAMES);
          edit(dir, byTest);
          if (dir === own) users = contentOf(own, NAMES);
          return seen;
        });
        expect([outcome.result?.summary, contentOf(own, NAMES)]).toEqual([atStart, users]);
      }
    }).finally(() => repo.dispose());
  });
  await fc.assert(property, { numRuns: 15 });
});

test('a golden file that is named like a log is no litter', async () => {
  const repo = new Sandbox().withChange(TRACKED);
  await withRevisions(repo, async ({ head }) => {
    repo.write({ 'a/golden/out.log': 'new' });
    expect((await head((dir) => contentOf(dir, ['golden/out.log']))).result.summary).toBe('[null]');
  }).finally(() => repo.dispose());
});

test('a file that a test makes before git has listed the checkout is no part of the start', async ({
  onTestFinished,
}) => {
  const repo = new Sandbox().withChange(TRACKED);
  onTestFinished(() => repo.dispose());
  repo.write({ 'a/want.txt': 'new' });
  const since = fs.statSync(`${repo.repo}/a/want.txt`).birthtimeMs;
  const snapshot = await Snapshot.take(await openRepository(repo.repo, new AbortController().signal), since);
  expect(await snapshot.edits()).toMatchObject([{ file: 'a/want.txt', isRestorable: true }]);
});

test('each run at the base has every ignored file that the tests may read, or says which it lacks', async () => {
  const names = ['a/data.local', 'a/testdata/deep/x.local', 'testdata/shared.local', 'a/made.local.go'];
  const files = fc.dictionary(fc.constantFrom(...names), fc.constantFrom('data', 'program', 'huge'), {
    minKeys: 1,
    maxKeys: 2,
  });
  const seen = new Set();
  const property = fc.asyncProperty(files, async (kinds) => {
    const repo = new Sandbox().withChange({ ...TRACKED, '.gitignore': '*.local*\n' }, { 'a/b.go': 'package a\n' });
    // A program beside the package is taken for a build product, unless the tests name it.
    if (kinds['a/data.local'] === 'program') delete kinds['a/data.local'];
    for (const [name, kind] of Object.entries(kinds)) {
      repo.write({ [name]: kind === 'program' ? '\x7fELF' : 'data' });
      if (kind === 'program') fs.chmodSync(`${repo.repo}/${name}`, 0o755);
      if (kind === 'huge') fs.truncateSync(`${repo.repo}/${name}`, 2 ** 29);
    }
    await withRevisions(repo, async ({ base }) => {
      for (let run = 0; run < 2; run++) {
        const { result, untrusted } = await base((dir) => {
          const lacked = Object.keys(kinds).filter((name) => !fs.existsSync(path.join(dir, '..', name)));
          edit(path.dirname(dir), Object.fromEntries(Object.keys(kinds).map((name) => [name, null])));
          return lacked;
        });
        expect(result.summary.length > 0 ? result.summary.some((name) => untrusted?.includes(name)) : !untrusted).toBe(
          true,
        );
        seen.add(untrusted ? 'lacks' : 'has');
      }
    }).finally(() => repo.dispose());
  });
  await fc.assert(property, { numRuns: 12 });
  expect(seen).toEqual(new Set(['lacks', 'has']));
});

test('an ignored fixture that the tests name and update is lent, and lent afresh to each run', async () => {
  const repo = new Sandbox().withChange(
    { ...goTests('a', { TestA: 'os.ReadFile("rows.db")' }), '.gitignore': '*.db\n' },
    { 'a/b.go': 'package a\n' },
  );
  repo.write({ 'a/rows.db': 'rows' });
  await withRevisions(repo, async ({ base }) => {
    // File times lag behind the clock by a tick.
    const tick = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    const use = (dir) => {
      const seen = contentOf(dir, ['rows.db']);
      tick();
      edit(dir, { 'rows.db': 'spoilt' });
      return seen;
    };
    tick();
    repo.write({ 'a/rows.db': 'rows' });
    expect([(await base(use)).result.summary, (await base(use)).result.summary]).toEqual(['["rows"]', '["rows"]']);
  }).finally(() => repo.dispose());
});

test("links at the base lead to the base's files, or to the data that the head's lead to", async () => {
  const repo = new Sandbox();
  const links = { outside: '../../sets', ignored: '../data.local', 'absolute.local': `${repo.repo}/conf` };
  repo.write({ ...TRACKED, '../sets/x': 'outside', 'data.local/x': 'ignored' });
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${repo.repo}/a/${name}`);
  repo.withChange({ '.gitignore': '*.local\n', 'conf/x': 'old' }, { 'conf/x': 'new' });
  await withRevisions(repo, async ({ base }) => {
    for (let run = 0; run < 2; run++) {
      const { result } = await base((dir) => contentOf(dir, ['outside/x', 'ignored/x', 'absolute.local/x']));
      expect(JSON.parse(result.summary)).toEqual(['outside', 'ignored', 'old']);
    }
  }).finally(() => repo.dispose());
});

test('the base has a replaced module beside the checkout and what others embed, and no part of a vendor folder', async () => {
  const repo = new Sandbox();
  const files = {
    ...{ ...TRACKED, '.gitignore': 'dist\nvendor\n', '../lib/go.mod': 'lib' },
    ...{ 'a/go.mod': 'module a\nreplace lib => ../../lib\n', 'a/vendor/modules.txt': '', 'a/vendor/x/LICENSE': '' },
    ...{ 'web/web.go': 'package web\n//go:embed all:dist\nvar FS embed.FS\n', 'web/dist/js/app.js': 'app' },
  };
  repo.withChange(files, { 'a/b.go': 'package a\n' });
  await withRevisions(repo, async ({ base }) => {
    const names = ['../../lib/go.mod', '../web/dist/js/app.js', 'vendor/x/LICENSE'];
    expect(JSON.parse((await base((dir) => contentOf(dir, names))).result.summary)).toEqual(['lib', 'app', null]);
  })
    .then(() => expect(repo.read('../lib/go.mod')).toBe('lib'))
    .finally(() => repo.dispose());
});

test('a re-run gets the old text of a page that the tests name from the root and have rewritten', async () => {
  const TestA = 'os.ReadFile(filepath.Join(root(), "docs", "cli.md"))';
  const repo = new Sandbox().withChange({ ...goTests('a', { TestA }), 'docs/cli.md': 'stale' });
  await withRevisions(repo, async ({ head }) => {
    repo.write({ 'docs/cli.md': 'rewritten' });
    const { result, editedFile } = await head((dir) => contentOf(dir, ['../docs/cli.md']));
    expect([result.summary, editedFile]).toEqual(['["stale"]', 'docs/cli.md']);
  }).finally(() => repo.dispose());
});

test('the base has the ignored data that a helper package names', async () => {
  const helper = 'package util\nvar file = "../config/db.local"\n';
  const files = { ...TRACKED, '.gitignore': '*.local\n', 'config/db.local': 'dsn', 'util/util.go': helper };
  const repo = new Sandbox().withChange(files, { 'a/b.go': 'package a\n' });
  await withRevisions(repo, async ({ base }) => {
    expect((await base((dir) => contentOf(dir, ['../config/db.local']))).result.summary).toBe('["dsn"]');
  }).finally(() => repo.dispose());
});
