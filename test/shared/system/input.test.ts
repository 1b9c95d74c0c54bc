import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { expandGlob } from '../../../src/shared/system/glob.js';
import { test } from '../../support/fixtures.js';

test.for([
  ['legs/*.json', '.c.json a.json b[1].json link.json'],
  ['legs/**/{a,d}.json', 'a.json folder.json/d.json'],
  ['legs/f*', ''],
  ['legs/b[1].json', 'b[1].json'],
  ['legs/absent.json', 'absent.json'],
  ['absent/*.json', ''],
])('%s', ([pattern, wanted], { repo }) => {
  repo.write({ 'legs/a.json': '', 'legs/b[1].json': '', 'legs/.c.json': '', 'legs/folder.json/d.json': '' });
  fs.symlinkSync('a.json', path.join(repo.repo, 'legs/link.json'));
  for (const root of [repo.repo, path.relative('.', repo.repo)]) {
    const names = wanted.split(' ').filter(Boolean);
    expect(expandGlob(path.join(root, pattern))).toEqual(names.map((name) => path.join(root, 'legs', name)));
  }
});
