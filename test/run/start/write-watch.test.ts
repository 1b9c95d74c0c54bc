import { expect, vi } from 'vitest';
import fs from 'node:fs';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { contentOf, edit, withRevisions } from '../revisions.js';

test('in a large checkout, where a look is left out while nothing is written, no write is missed', async ({
  repo,
  onTestFinished,
}) => {
  const ignored = { '.gitignore': '/lib/deep/\n', 'lib/deep/old': 'old' };
  repo.withChange({ ...goTests('a', { TestA: '' }), ...ignored }, { 'b/b.go': 'package b\n' });
  // The size of the index is what makes a checkout large.
  const { lstatSync } = fs;
  const stat = vi.spyOn(fs, 'lstatSync').mockImplementation((file, ...rest) => {
    const stats = lstatSync(file, ...rest);
    return file === `${repo.repo}/.git/index` ? Object.assign(stats, { size: 10 ** 7 }) : stats;
  });
  onTestFinished(() => stat.mockRestore());
  await withRevisions(repo, async ({ head, base }) => {
    const use = (dir) => {
      const seen = contentOf(dir, ['../lib/deep/old']);
      edit(dir, { '../lib/deep/old': 'spoilt' });
      return seen;
    };
    for (const side of [head, base]) {
      await side(() => {});
      stat.mockClear();
      await side(() => {});
      const hasLooked = stat.mock.calls.some(([file]) => file.endsWith('lib/deep/old'));
      expect(hasLooked).toBe(process.platform !== 'linux');
      expect([(await side(use)).seen, (await side(use)).seen]).toEqual([[['old']], [['old']]]);
    }
    stat.mockRestore();
  });
});
