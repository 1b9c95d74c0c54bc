import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mayBeChance, newComplaints } from '../../../src/triage/failure/compare.js';
import { causeOf } from '../../../src/triage/failure/describe.js';
import { readFailure } from '../../../src/triage/failure/read.js';
import { lineOnHead, parseHunks } from '../../../src/triage/failure/sites.js';

const roots = ['/my repo', '/base'];
const lines = {
  'a_test.go:1': { file: 'a_test.go', line: 1, call: 'error' },
  'a_test.go:2': { file: 'a_test.go', line: 2, call: 'error' },
  'a_test.go:8': { file: 'a_test.go', line: 8, call: 'log' },
  'a_test.go:9': { file: 'a_test.go', line: 9, call: 'log', mayFailSilently: true },
};

const at = (line, message) => `    a_test.go:${line}: ${message.replaceAll('\n', '\n        ')}\n`;
const error = (message) => at(1, message);
const errors = (...messages) => messages.map(error).join('');
const read = (text, context = {}) => readFailure(text, { roots, lines, ...context });

/** One text stands for a side whose attempts agree. */
function comparison(head, base, context) {
  const [attempts, atBase] = [head, base].map((side, at) =>
    (Array.isArray(side) ? side : Array(3 - at).fill(side)).map((text) => read(text, context)),
  );
  return { judged: attempts[0], head: attempts, base: atBase, isInterleaved: true };
}
const isSame = (head, base, context?) => newComplaints(comparison(head, base, context)).length === 0;
const says = (side) => (Array.isArray(side) ? side.map(error) : error(side));

test.each([
  ['the folder', 'open /my repo/x/data.bin: gone', 'open /base/x/data.bin: gone'],
  ['temporary folders', 'open /tmp/TestA123/001/f: gone', 'open /tmp/TestA9/002/f: gone'],
  [
    'a duration that varies',
    ['took 1.20431s, want 1s', 'took 987ms, want 1s', 'took 1.2s, want 1s'],
    'took 1.3s, want 1s',
  ],
  ['a clock that moves here', ['at 03:04:05', 'at 03:04:05', 'at 03:04:06'], 'at 13:14:15.5'],
  [
    'a clock that moves at the base',
    'at Mon Jan  2 15:04:05 2006',
    ['at Mon Jan  2 15:04:05 2006', 'at Tue Feb 13 01:02:03 2006'],
  ],
  [
    'seconds since 1970',
    ['expired at 1798270064', 'expired at 1798270065', 'expired at 1798270067'],
    'expired at 1798270066',
  ],
  [
    'a clock that passes midnight',
    ['at 2027-01-01 23:59:58', 'at 2027-01-01 23:59:59', 'at 2027-01-02 00:00:02'],
    ['at 2027-01-02 00:00:01', 'at 2027-01-02 00:00:03'],
  ],
  ['a rounded one that varies', ['got 101ms', 'got 103ms', 'got 101ms'], 'got 102ms'],
  ['ports', 'dial 127.0.0.1:40001: refused', 'dial 127.0.0.1:53122: refused'],
  ['addresses', 'got {0xc000012345 0x5f101e}', 'got {0x27719c31fa70 0x602360}'],
  ['lines of a stack', 'boom\nm.f(0x1)\n\t/my repo/f.go:3 +0x1d', 'boom\nm.f(0x2)\n\t/base/f.go:9 +0x2e'],
  ['a number that varies here', ['3 tries, want 3', '4 tries, want 3', '3 tries, want 3'], '9 tries, want 3'],
  ['a number that varies at the base', 'got 5', ['got 90', 'got 91']],
  ['a number that depends on earlier tests', ['no user 17', 'no user 1', 'no user 1'], 'no user 1'],
  ['random words', ['no user alpha', 'no user bravo', 'no user delta'], ['no user zulu', 'no user kilo']],
  ['an id with no digit', ['no user 3f9a', 'no user 77c1', 'no user b0e2'], ['no user beef', 'no user 12ab']],
  ['random ids of any length', ['key a+b/c: gone', 'key qq: gone', 'key x/y: gone'], 'key z-z-z-z: gone'],
  ['two errors that take turns', ['read: reset', 'read: closed', 'read: reset'], 'read: closed'],
  ['the order of a map', ['got [a b c]', 'got [b c a]', 'got [a b c]'], 'got [c a b]'],
  ['the order of its lines', ['rows:\na\nb\nc', 'rows:\nb\nc\na', 'rows:\na\nb\nc'], 'rows:\nc\na\nb'],
  ['a dump that varies', ['bad:\nx y', 'bad:\nq\nr', 'bad:\ns\nt\nu v w'], ['bad:\nk', 'bad:\nl m n\no']],
])('a message is the same despite %s', (_, head, base) => {
  expect(isSame(says(head), says(base))).toBe(true);
});

test.each([
  ['words', 'got nil', 'got EOF'],
  ['a steady number', 'got 500', 'got 404'],
  ['a sign', 'got -1', 'got 1'],
  ['an unsigned number', 'got 0x5', 'got 0x7'],
  ['a checksum', 'got 0xdeadbeef', 'got 0xcafef00d'],
  ['a steady id', 'got 123e4567-e89b-42d3-a456-426614174000', 'got 9f8e7d6c-aaaa-4bbb-8ccc-000000000000'],
  ['a duration that is a value', 'got 5s, want 10s', 'got 1s, want 10s'],
  ['a date that is a value', 'got 2020-01-02 00:00:00 +0000 UTC', 'got 2021-01-02 00:00:00 +0000 UTC'],
  ['a duration in any words', 'gave up after 1.5s', 'gave up after 300ms'],
  ['a date of any year', 'due 2031-04-01 10:30:00 +0000 UTC', 'due 2032-03-01 10:30:00 +0000 UTC'],
  [
    'a date beside a clock',
    ['03:04:05', '03:04:06', '03:04:07'].map((now) => `${now} due 09:30:00`),
    '03:04:06 due 10:30:00',
  ],
  [
    'the day of a clock that moves',
    ['05', '06', '07'].map((second) => `expires 2028-01-02T03:04:${second}Z`),
    ['06', '08'].map((second) => `expires 2027-01-02T03:04:${second}Z`),
  ],
  [
    'a year of seconds since 1970',
    ['at 1829806064', 'at 1829806065', 'at 1829806067'],
    ['at 1798270066', 'at 1798270068'],
  ],
  ['a short duration', 'backoff(3): got 8ms', 'backoff(3): got 16ms'],
  ['a duration where one is wanted', 'the timeout is 5s, want 10s', 'the timeout is 1m0s, want 10s'],
  ['a time long past', 'got 2021-03-04T10:20:30Z', 'got 2021-03-04T11:20:30Z'],
  ['a time.Time long past', ...[10, 11].map((hour) => `actual  : time.Date(2021, time.May, 4, ${hour}, 20, 30, 0)`)],
  ['a number near the largest int32', 'got 2147483647', 'got 2147483646'],
  ['seconds since 1970 that were written down', 'got 1700000000', 'got 1700003600'],
  ['a round number of ten digits', 'got 2000000000', 'got 1800000000'],
  ['a port that is a value', 'got localhost:8080', 'got localhost:9090'],
  ['spaces', 'got "a  b"', 'got "a b"'],
  ['a file', 'open testdata/a.json: gone', 'open testdata/b.json: gone'],
  ['a temporary file', 'open /tmp/T1/001/a.pdf: gone', 'open /tmp/T2/001/b.pdf: gone'],
  ['a line less', 'got:\none', 'got:\none\ntwo'],
  ['a steady order', 'got [b a]', 'got [a b]'],
  ['a number beside a random one', ['id 1: got 5', 'id 2: got 5', 'id 3: got 5'], ['id 4: got 90', 'id 6: got 90']],
  ['a number between random ids', ['<a-b got 5 c>', '<d got 5 e>', '<f got 5 g-h-i>'], '<j got 90 k>'],
  ['a word beside a random id', ['GET /a1/tax', 'GET /b2/tax', 'GET /c3/tax'], 'GET /d4/total'],
  ['a word where a number varies', ['got 1', 'got 2', 'got 3'], 'got nil'],
  ['words that vary only at the base', 'got garbage', ['got EOF', 'got timeout']],
  ['a failure that it has only in its package', ['got nil', 'got EOF', 'got EOF'], 'got EOF'],
  ['a third error where one attempt had a second', ['save: invalid', 'save: invalid', 'save: reset'], 'save: unknown'],
  ['a steady word where the base has an id', 'got nil', ['got 3f9a', 'got 77c1']],
  ['an id where the base has a steady word', ['got 3f9a', 'got 77c1', 'got b0e2'], 'got nil'],
  [
    'a steady number in lines that vary',
    ['bad:\n1 total 5\n2', 'bad:\n3 4 total 5\n6 7', 'bad:\n8 9 10 total 5\n11 12 13'],
    ['bad:\n14 total 90\n15', 'bad:\n16 17 total 90\n18 19'],
  ],
  ['a steady line of a dump', ['got 5\nx y', 'got 5\nq\nr', 'got 5\ns\nt\nu'], ['got 9\nk', 'got 9\nl m n\no']],
])('a message differs by %s', (_, head, base) => {
  expect(isSame(says(head), says(base))).toBe(false);
});

test.each([
  ['what only the base reports', errors('a'), errors('a', 'b'), true],
  ['one more complaint', errors('a', 'b'), errors('a'), false],
  ['a complaint more often', errors('a', 'a'), errors('a'), false],
  ['a count that varies', [errors('a', 'a', 'a'), errors('a', 'a')], errors('a'), true],
  ['a count that one attempt did not reach', [errors('a', 'a'), at(2, 'b'), errors('a', 'a')], errors('a'), false],
  ['a complaint that comes and goes', [errors('a') + at(2, 'b'), errors('a'), errors('a')], errors('a'), true],
  [
    'a steady row among random ones',
    ['x', 'y', 'z'].map((id) => errors(`no ${id}`, 'no b')),
    ['v', 'w'].map((id) => errors(`no ${id}`, 'no a')),
    false,
  ],
  ['another line', at(2, 'a'), error('a'), false],
  ['a new log', at(8, 'new') + error('a'), error('a'), true],
  ["a logger's new line", `2026/01/02 03:04:05 INFO new\n${error('a')}`, error('a'), true],
  ['a new log where nothing complains', at(8, 'new') + at(7, 'a'), at(7, 'a'), false],
  ['a new log that t.Fail can follow', at(9, 'new') + error('a'), error('a'), false],
  ['a new print', `new\n${error('a')}`, error('a'), false],
  ["a helper's new line", at(7, 'new') + error('a'), error('a'), false],
  ['a complaint after a print with no newline', `.${at(2, 'b')}${error('a')}`, `.\n${error('a')}`, false],
])('%s', (_, head, base, expected) => {
  expect(isSame(head, base)).toBe(expected);
});

test('a clock that holds still on the head is a value only if the base ran between its attempts', () => {
  const both = comparison(error('at 10:20:30'), error('at 10:20:31'));
  expect([true, false].map((isInterleaved) => newComplaints({ ...both, isInterleaved }).length)).toEqual([1, 0]);
});

test("Go's own word tells a helper's log from its complaint", () => {
  const [head, base] = [at(7, 'new') + error('a'), error('a')];
  expect(isSame(head, base, { outputTypes: { 'a_test.go:7': 'log' } })).toBe(true);
  expect(isSame(head, base, { outputTypes: { 'a_test.go:7': 'error' } })).toBe(false);
});

test('a second run at the base is worth it only where numbers or their order differ', () => {
  const isWorthIt = (head, base) => {
    const both = comparison(head, [base]);
    return mayBeChance(newComplaints(both), both);
  };
  expect(isWorthIt(error('got 5'), error('got 90'))).toBe(true);
  expect(isWorthIt(error('got nil'), error('got 90'))).toBe(false);
  expect(isWorthIt(at(2, 'got 5'), error('got 90'))).toBe(false);
});

test('a line of the base is found on the head', () => {
  const hunks = parseHunks('@@ -2,0 +3,2 @@\n+a\n+b\n@@ -5 +7 @@\n-c\n+d\n@@ -7,2 +8,0 @@\n-e\n-f\n');
  expect([2, 3, 5, 6, 7, 8, 9].map((line) => lineOnHead(line, hunks))).toEqual([2, 5, null, 8, null, null, 9]);
});

test('a cause is a message apart from its site and numbers', () => {
  const cause = (text) => causeOf(read(text), 'TestA');
  expect(cause(error('dial :5432 (try 1): refused'))).toBe(cause(at(8, 'log') + at(2, 'dial :80 (try 22): refused')));
  expect(cause(error('dial: refused'))).not.toBe(cause(error('dial: no such host')));
  expect(cause(error(''))).toBeUndefined();
});

// A "*" in a message stands for a word or number that differs on every attempt.
const word = fc.constantFrom('got', 'want', 'nil', '5', '90', '*', '*n', '1.5s', '0xc000012345', '\n', '[a]');
const said = fc.record({ line: fc.integer({ min: 11, max: 15 }), words: fc.array(word, { maxLength: 5 }) });
const failure = fc.array(said, { minLength: 1, maxLength: 5 });

function attempts(complaints, from, length) {
  return Array.from({ length }, (_, index) => {
    const chance = { '*': 'ghijkl'[from + index].repeat(4), '*n': String(1000 + from + index) };
    return complaints
      .map(({ line, words }) => at(line, ['saw', ...words.map((w) => chance[w] ?? w)].join(' ')))
      .join('');
  });
}
const sameAs = (head, base) => isSame(attempts(head, 0, 4), attempts(base, 4, 2));

test('a failure is the same as itself, whatever varies in it', () => {
  fc.assert(
    fc.property(failure, (old) => sameAs(old, old)),
    { numRuns: 300 },
  );
});

test("adding a complaint to the head's failure never leaves it the same", () => {
  fc.assert(
    fc.property(failure, said, fc.nat(5), (old, added, index) => !sameAs(old.toSpliced(index, 0, added), old)),
    { numRuns: 500 },
  );
});

test('moving a complaint to another site never leaves it the same', () => {
  fc.assert(
    fc.property(failure, fc.nat(), fc.integer({ min: 1, max: 3 }), (old, pick, distance) => {
      const index = pick % old.length;
      return !sameAs(old.with(index, { ...old[index], line: old[index].line + distance }), old);
    }),
    { numRuns: 500 },
  );
});

const gocheck = (...failures) =>
  failures
    .map(
      (said) =>
        `\n${'-'.repeat(70)}\nFAIL: a_test.go:1: S.TestA\n\na_test.go:2:\n    c.Error()\n... Error: ${said}\n\n`,
    )
    .join('') + `OOPS: 0 passed, ${failures.length} FAILED\n`;

test('what follows a panic that a test only printed is still read', () => {
  const printed = 'panic: boom\ngoroutine 7 [running]:\nm.f()\n\t/my repo/f.go:3 +0x1d\n\n';
  expect(isSame(`${printed}got 5\n`, `${printed}got 90\n`)).toBe(false);
  expect(isSame(`${printed}got 5\n`, `${printed}got 5\n`)).toBe(true);
  expect(isSame(printed + gocheck('got 5'), printed + gocheck('got 90'))).toBe(false);
  expect(read(`${printed}exit status 2\n`).complaints).toMatchObject([{ message: 'panic: boom', isPanic: true }]);
});

test.each([
  ['a second run of a suite', (got) => gocheck('old') + gocheck(got)],
  ['the end of a message with an empty line', (got) => gocheck(`mismatch:\n\n${got}`)],
  ["a complaint on the line of a suite's indented print", (got) => `  Given a cart ${error(got)}${gocheck('old')}`],
])('%s counts', (_, text) => {
  expect(isSame(text('got 5'), text('got 90'))).toBe(false);
  expect(isSame(text('got 5'), text('got 5'))).toBe(true);
  expect(read(text('got 5')).suite).toBeDefined();
});
