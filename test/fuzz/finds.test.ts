// What the fuzzers have found. A reader that is not linear takes minutes over the long ones, and so fails as a hang.
import { expect, test } from 'vitest';
import { splitArguments } from '../../src/cli/split-arguments.js';
import { readFailure } from '../../src/triage/failure/read.js';
import { pathLiteralsIn } from '../../src/go/source/literals.js';
import { changedTests } from '../../src/go/source/test-functions.js';
import { readRecording } from '../triage/failure/recordings.mjs';
import { withoutHanging } from './fuzz.js';

const MANY = 500_000;

test.for([
  ['calls of Join that nest', () => pathLiteralsIn(`${'Join('.repeat(MANY / 4)}"a", "b")`), ['a/b', 'a', 'b']],
  [
    'a long import path',
    () => changedTests([], [`import "${'a'.repeat(MANY)}.org/b"\nfunc TestA() {}`]).added,
    ['TestA'],
  ],
  ['many arguments', () => splitArguments(Array(MANY).fill('./a')).words.length, MANY],
  ['many arguments after --', () => splitArguments(['--', ...Array(MANY).fill('a')]).words.length, MANY + 1],
])('%s', ([, read, wanted]) => {
  expect(withoutHanging(read)).toEqual(wanted);
});

test("an error before a Ginkgo spec counts, also when the spec's rule is damaged", () => {
  const [text] = Object.values(readRecording('ginkgo-setup').head);
  const damaged = `    new_test.go:1: a new fault\n${text.replace('-'.repeat(30), 'x$&')}`;
  expect(readFailure(damaged, { roots: [], lines: {} }).complaints.map(({ message }) => message)).toContain(
    'a new fault',
  );
});
