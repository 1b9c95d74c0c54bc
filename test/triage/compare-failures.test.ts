import { expect, test } from 'vitest';
import { newOnHead } from '../../src/triage/compare-failures.js';

const isSame = (head, base, otherAttempts = [head, head]) =>
  newOnHead({ head, base, otherAttempts, roots: ['/my repo', '/base'] }).length === 0;

test.each([
  ['line numbers and file names', 'a_test.go:10: refused', 'b_test.go:99: refused'],
  ['paths', 'open /my repo/x/data.bin: gone', 'open /base/x/data.bin: gone'],
  ['temporary folders', 'open /tmp/TestA123/001/f: gone', 'open /tmp/TestA9/002/f: gone'],
  ['times and numbers', 'after 1.5s at 2026-01-02T03:04:05Z port 4001', 'after 300ms at 2025-11-12T13:14:15Z port 52'],
  [
    'random ids',
    'id 123e4567-e89b-12d3-a456-426614174000 at 0xc000012',
    'id 9f8e7d6c-aaaa-bbbb-cccc-000000000000 at 0xc0009ff',
  ],
  ['dates', 'at Mon Jan 2 15:04:05 2006', 'at Tue Feb 13 01:02:03 2007'],
  ['what only the base reports', 'row a is wrong', 'row a is wrong\nrow b is wrong'],
])('failures are the same despite %s', (_, head, base) => {
  expect(isSame(head, base)).toBe(true);
});

test.each([
  ['another message', 'got nil', 'got EOF'],
  ['one more line', 'row a is wrong\nrow b is wrong', 'row a is wrong'],
  ['a line more often', 'row 1 is wrong\nrow 2 is wrong', 'row 1 is wrong'],
  ['a route that starts like a folder', 'sent to /private/admin', 'sent to /home'],
  ['a month that is no date', 'got Jan', 'got Feb'],
  ['a longer list', 'got 1,2,3', 'got 1'],
  ['another route', 'GET /api/users failed', 'GET /api/orders failed'],
])('failures differ by %s', (_, head, base) => {
  expect(isSame(head, base)).toBe(false);
});

test("text that varies between the head's own attempts is noise, and only that text", () => {
  const attempts = ['user bravo is missing', 'user delta is missing'];
  expect(isSame('user alpha is missing', 'user zulu is missing', attempts)).toBe(true);
  expect(isSame('user alpha is missing', 'disk zulu is full', attempts)).toBe(false);
});
