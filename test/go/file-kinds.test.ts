import { expect, test } from 'vitest';
import { isProse } from '../../src/go/file-kinds.js';

test('source that is named like a licence is no prose', () => {
  const files = ['LICENSE-MIT', 'docs/a.md', 'license_check.go', 'notice_store.c'];
  expect(files.filter(isProse)).toEqual(['LICENSE-MIT', 'docs/a.md']);
});
