import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { openRepository } from '../../../src/git/repository.js';
import { Snapshot } from '../../../src/git/snapshot.js';
import { test } from '../../support/fixtures.js';
import { goTests, range } from '../../support/go-source.mjs';
import { MODULE, Sandbox } from '../../support/sandbox.mjs';
import { contentOf, edit, tick, withRevisions } from '../revisions.js';

const TRACKED = {
  ...goTests('a', { TestA: 'os.ReadFile(filepath.Join(root(), "shared", name))' }),
  ...{ '.gitignore': '*.local\ncache/\n/shared/\n', 'a/a.go': 'package a\n', 'a/testdata/x.golden': 'x' },
};
const IGNORED = { 'a/old.local': 'old', 'a/cache/old': 'old', 'shared/deep/old': 'old' };
const NAMES = [
  ...['a.go', 'b.go', 'testdata/x.golden', 'testdata/new.golden', 'data.json', 'golden/out.log', 'debug.log'],
  ...['old.local', 'new.local', 'cache/old', 'cache/new', '../shared/deep/old', '../shared/new'],
];
const edits = fc.dictionary(fc.constantFrom(...NAMES), fc.constantFrom('1', '2', 'new', [], null), { maxKeys: 2 });
const batches = fc.array(fc.record({ byUser: edits, byTests: fc.array(edits, { minLength: 1, maxLength: 4 }) }), {
  minLength: 1,
  maxLength: 3,
});
/** As a test that uses one file as a lock, and another that clears it. */
const TOGGLE = [{}, [{ byUser: {}, byTests: [{ 'cache/new': '1' }, { 'cache/new': null }] }]];

test.for(['head', 'base'])(
  "whatever is written meanwhile, each process on the %s gets the start's files",
  async (side) => {
    const property = fc.asyncProperty(edits, batches, async (uncommitted, batches) => {
      const repo = new Sandbox().withChange({ ...TRACKED, ...IGNORED }, { 'lib/lib.go': 'package lib\n' });
      const own = `${repo.repo}/a`;
      // Git does not see a folder that stands in a tracked file's place as empty.
      if (side === 'head') {
        edit(own, Object.fromEntries(Object.entries(uncommitted).filter(([, text]) => !Array.isArray(text))));
      }
      const atStart = contentOf(own, NAMES);
      await withRevisions(repo, async (sides) => {
        for (const { byUser, byTests } of batches) {
          edit(own, byUser);
          let users = contentOf(own, NAMES);
          const play = (dir, at) => {
            const seen = contentOf(dir, NAMES);
            edit(dir, byTests[at]);
            if (dir === own) users = contentOf(own, NAMES);
            return seen;
          };
          const { seen } = await sides[side](play, { times: byTests.length });
          expect(seen).toEqual(range(seen.length || 1).map(() => atStart));
          expect(contentOf(own, NAMES)).toEqual(users);
        }
      }).finally(() => repo.dispose());
    });
    await fc.assert(property, { numRuns: 9, examples: [TOGGLE] });
  },
);

test('tests that write nothing stay in the checkout, and a batch that writes soon runs whole', async ({ repo }) => {
  await withRevisions(repo.withChange({ ...TRACKED, ...IGNORED }), async ({ head }) => {
    repo.write({ 'elsewhere/dump.txt': '', 'a/.a.go.swp': '', 'a/_artifacts/a/screen.png': '' });
    expect(await head((dir) => dir, { times: 3 })).toEqual({ seen: range(3).map(() => `${repo.repo}/a`) });
    const write = (dir) => edit(dir, { 'testdata/x.golden': 'y', 'cache/deep/new': '' });
    await head(write, { times: 5 });
    expect(await head(write, { times: 5 })).toMatchObject({ seen: { length: 5 }, editedFile: expect.any(String) });
  });
});

test('a file that a test names from the root, or is seen to open, counts wherever it lies', async ({ repo }) => {
  const TestA = 'os.ReadFile(filepath.Join(root(), "docs", "cli.md"))';
  repo.withChange({ ...goTests('a', { TestA }), ...goTests('b', { TestB: '' }), 'docs/cli.md': 'stale' });
  await withRevisions(repo, async ({ head }) => {
    repo.write({ 'docs/cli.md': 'rewritten' });
    const read = (dir) => contentOf(dir, ['../docs/cli.md']);
    const fresh = { seen: [['stale']], editedFile: 'docs/cli.md' };
    expect(await head(read)).toEqual(fresh);
    expect(await head(read, { dir: 'b', opened: ['../docs/cli.md'] })).toEqual(fresh);
  });
});

/** The first pass's times, from that of the edit. A quick test's own write is dated up to a tick before it began. */
const FIRST_PASS = { before: [100, 101], during: [10, 11], after: [-5, -4] };

test.for([
  ['a.go', 'package a // edited\n', 'before during after'],
  ['a.go', null, 'before during after'],
  ['new.go', 'package a\n', 'before during after'],
  ['a.go', TRACKED['a/a.go'], ''],
  ['../lib/untracked/lib.go', 'package untracked // edited\n', 'before during after'],
  ['../lib/cache/lib.go', 'package cache // edited\n', 'before during after'],
  ['../lib/cache/new.go', 'package cache\n', 'before during after'],
  ['../lib/unused/lib.go', 'package unused // edited\n', 'before'],
  ['testdata/x.golden', 'y', 'before after'],
  ['golden/x.c', 'y', 'before'],
  ['golden/got.c', 'y', 'before'],
  ['testdata/dump.txt', 'y', ''],
])('%s set to %j may be what a first pass failed on, if that came: %s', async ([name, text, expected], { repo }) => {
  const file = path.posix.join('a', name);
  const uses = { 'a/uses.go': `package a\n\nimport (_ "${MODULE}/lib/cache"; _ "${MODULE}/lib/untracked")\n` };
  repo.withChange({ ...TRACKED, ...uses, 'a/golden/x.c': 'x', 'lib/unused/lib.go': 'package unused\n' });
  const doubted = [];
  for (const [when, [start, end]] of Object.entries(FIRST_PASS)) {
    repo.write({ 'lib/cache/lib.go': 'package cache\n', 'lib/untracked/lib.go': 'package untracked\n' });
    await withRevisions(repo, async ({ head }) => {
      repo.write({ [file]: text });
      const { ctimeMs } = fs.statSync(`${repo.repo}/${text === null ? 'a' : file}`);
      const { editedFile, editedInFirstPass } = await head(() => {}, {
        firstPass: { startedAt: ctimeMs + start, endedAt: ctimeMs + end },
      });
      expect(editedFile).toBe(file);
      if (editedInFirstPass === file) doubted.push(when);
    });
    repo.git('stash', '--all');
  }
  expect(doubted.join(' ')).toBe(expected);
});

test('source that is still unedited after the first pass may be edited later', async ({ repo }) => {
  await withRevisions(repo.withChange(TRACKED), async ({ head }) => {
    await head(() => {}, { firstPass: { startedAt: Date.now() - 2, endedAt: Date.now() - 1 } });
    repo.write({ 'a/a.go': 'package a // edited\n' });
    expect(await head(() => {})).toEqual({ seen: [undefined], editedFile: 'a/a.go' });
  });
});

test('an ignored file that was rewritten, and too large to keep, is named', async ({ repo }) => {
  repo.withChange({ ...TRACKED, 'a/rows.local': 'x'.repeat(9 * 2 ** 20) });
  await withRevisions(repo, async ({ head }) => {
    repo.write({ 'a/rows.local': 'rewritten' });
    const lacks = { untrusted: expect.stringContaining('lacks a/rows.local: it changed during the run') };
    expect(await head(() => {})).not.toHaveProperty('untrusted');
    expect(await head(() => {}, { opened: ['rows.local'] })).toMatchObject(lacks);
    expect(await head((dir) => edit(dir, { 'rows.local': 'made anew' }))).toMatchObject(lacks);
  });
});

test('a file that a test makes before git has listed the checkout is no part of the start', async ({ repo }) => {
  repo.withChange(TRACKED);
  tick();
  repo.write({ 'a/want.txt': 'new' });
  const since = fs.statSync(`${repo.repo}/a/want.txt`).birthtimeMs;
  const snapshot = await Snapshot.take(
    await openRepository(repo.repo, new AbortController().signal),
    () => 'note',
    since,
  );
  expect([snapshot.uncommitted, await snapshot.listEdits()]).toMatchObject([[], [{ file: 'a/want.txt' }]]);
});
