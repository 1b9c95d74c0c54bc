import fs from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import { FolderWatches } from '../../../src/commands/watch/folders.js';
import { SavedFiles } from '../../../src/commands/watch/saved-files.js';
import { test, until } from '../../support/fixtures.js';

test('a new or replaced folder is walked alone, and its saves are seen', async ({ repo, onTestFinished }) => {
  repo.withChange({ '.gitignore': 'out/\n', 'a/deep/a.go': '', 'b/b.go': '' });
  let saved = [];
  const onChanges = async (changes) => void saved.push(...changes.map(({ file }) => file));
  const listener = { isIgnored: () => false, onChanges, onError: (error) => saved.push(error) };
  const files = new SavedFiles(repo.repo, listener, new AbortController().signal);
  await files.start();
  const watch = vi.spyOn(fs, 'watch');
  onTestFinished(() => (watch.mockRestore(), files.close()));
  const expectSaves = async (act, wanted) => {
    saved = [];
    act();
    await until(() => saved.length >= wanted.length);
    await files.flush();
    expect([...new Set(saved)].sort()).toEqual(wanted);
  };

  await expectSaves(() => repo.write({ 'b/new/x/x.go': '', 'b/new/out/y.go': '' }), ['b/new/x/x.go']);
  const watched = watch.mock.calls.map(([dir]) => path.relative(repo.repo, dir));
  expect(watched).toEqual(process.platform === 'darwin' ? [] : ['b/new', 'b/new/x']);
  await expectSaves(() => repo.write({ a: null, 'a/deep/b.go': '' }), ['a/deep/a.go', 'a/deep/b.go']);
  await expectSaves(() => repo.write({ 'a/deep/b.go': 'b', 'b/new/x/x.go': 'x' }), ['a/deep/b.go', 'b/new/x/x.go']);
  const move = () => fs.renameSync(path.join(repo.repo, 'a'), path.join(repo.repo, 'c'));
  await expectSaves(move, ['a/deep/b.go', 'c/deep/b.go']);
  await expectSaves(() => repo.write({ '.gitignore': '' }), ['.gitignore', 'b/new/out/y.go']);
});

test('on macOS one recursive watch serves, and skipped folders stay silent', async ({ repo, onTestFinished }) => {
  repo.withChange({ '.gitignore': 'out/\n', 'a/deep/a.go': '', 'out/x/y.go': '' });
  const watcher = { on: () => watcher, close: vi.fn() };
  const watch = vi.spyOn(fs, 'watch').mockReturnValue(watcher);
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => (watch.mockRestore(), platform.mockRestore()));
  const places = [];
  const listener = { isSkipped: (folder) => /^(out|.git)$/.test(folder), onEvent: (place) => places.push(place) };
  const folders = new FolderWatches(repo.repo, listener);
  folders.renew('.');
  const [[dir, options, emit]] = watch.mock.calls;
  repo.write({ 'b/new/b.go': '' });
  for (const name of ['a/deep/a.go', 'out/x/y.go', '.git/index', 'b', 'b/new/b.go']) emit('rename', name);
  folders.renew('b');
  emit('change', 'b/new/b.go');
  folders.close();
  expect(places).toEqual(['a/deep/a.go', 'b', 'b/new/b.go']);
  expect([watch.mock.calls.length, dir, options]).toEqual([1, repo.repo, { recursive: true }]);
  expect(watcher.close).toHaveBeenCalledOnce();
});
