import path from 'node:path';
import { expect } from 'vitest';
import { parseGoArguments } from '../../src/go/arguments.js';
import { findSwallowedPackage } from '../../src/go/swallowed-packages.js';
import { test } from '../support/fixtures.js';

const FILES = {
  ...{ 'go.mod': 'module m\n', 'go.work': 'use (\n\t.\n\t./other\n)\n', 'other/go.mod': 'module peer\n' },
  ...{ 'doc.go': '', 'a/a_test.go': '', 'b/b_test.go': '', 'other/c/c_test.go': '' },
  ...{ 'testdata/x_test.go': '', 'sql/1.sql': '' },
};

test.for([
  ['--wibble ./a', './a'],
  ['-update ./a/', './a/'],
  ['-update m/a', 'm/a'],
  ['-update peer/c', 'peer/c'],
  ['-update example.com/dep/x', 'example.com/dep/x'],
  ['-update all', 'all'],
  ['-update a/a_test.go', 'a/a_test.go'],
  ['-update ../b', '../b', 'a'],
  ['./a -update ./b', './b'],
  ['-datadir ./testdata'],
  ['-datadir ./sql'],
  ['-datadir=./a'],
  ['-mode a'],
  ['-mode all', undefined, 'a'],
  ['-update .'],
  ['./a -my x'],
  ['./... -dir ./b'],
  ['../b -root .', undefined, 'a'],
  ['-args -dir ./a'],
])('%s', ([line, wanted, cwd = '.'], { repo }) => {
  repo.write(FILES);
  expect(findSwallowedPackage(parseGoArguments(line.split(' ')), path.join(repo.repo, cwd))?.next).toBe(wanted);
});
