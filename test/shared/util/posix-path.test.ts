import { expect, test } from 'vitest';
import { enclosingDirs, joinPath } from '../../../src/shared/util/posix-path.js';

test.for([
  [['', '/a/'], 'a'],
  [['a', '../'], '.'],
  [['a', '../../b'], '../b'],
])('%j joins to %s', ([parts, wanted]) => expect(joinPath(...parts)).toBe(wanted));

test('the enclosing folders end at the root, also for an absolute path', () => {
  expect(enclosingDirs('a/b/c')).toEqual(['a/b', 'a', '.']);
  expect(enclosingDirs('/a/b')).toEqual(['/a', '/']);
});
