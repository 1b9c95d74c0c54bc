import { expect, test } from 'vitest';
import { namedPathsIn } from '../../src/go/named-paths.js';

test.for([
  ['a comment', 'p/a_test.go', '// See "../a".\n/* Join("..", "b") */', []],
  ['a literal after one with a space', 'p/a_test.go', 'f("a b","../a")', ['a']],
  ['a literal after slashes in a string', 'p/a_test.go', 'f("see //", "../a")', ['a']],
  ['a join with a comment inside', 'p/a_test.go', 'Join(\n"..", // up\n"/a")', ['a']],
  ['a name inside a raw string', 'p/a_test.go', 'f(`cat "../a"`)', ['a']],
  ['a comment in a file that does not scan', 'p/a_test.go', '// "../a"\nvar s = `', ['a']],
  ['the preamble of cgo', 'p/a.go', '// #include "../a.h"\nimport "C"', ['a.h']],
  ['C', 'p/a.c', '#include "../a.h"', ['a.h']],
])('%s', ([, file, source, wanted]) => expect(namedPathsIn(source, file).map(({ path }) => path)).toEqual(wanted));
