import fs from 'node:fs';
import { expect } from 'vitest';
import { readLines } from '../../src/go/source/calls.js';
import { findCommandKind } from '../../src/go/source/commands.js';
import { pathLiteralsIn } from '../../src/go/source/literals.js';
import { changedTests, testFunctionsIn, testMainIn } from '../../src/go/source/test-functions.js';
import { goFile } from '../support/go-source.mjs';
import { NAMES, readRecording } from '../triage/failure/recordings.mjs';
import { fuzz, mutations } from './fuzz.js';

const SAMPLES = [
  ...NAMES.flatMap((name) => Object.entries(readRecording(name).files)).flatMap(([file, text]) =>
    file.endsWith('.go') ? text : [],
  ),
  fs.readFileSync('testdata/probe.go', 'utf8'),
  goFile('a', 'func TestMain(m *testing.M) {\n\tcode := m.Run()\n\tos.Exit(code)\n}\nfunc (s *S[K, V]) Run() {}'),
  goFile(
    'a',
    'var (\n\ta, b = filepath.Join(dir, "..", `x`), \'"\'\n)\nfunc TestA(t *testing.T) { exec.Command("go", "build") }',
  ),
];
const WORDS = [
  ...'"\'`\\(){}[];,.',
  '/*',
  '*/',
  '//',
  'func ',
  'var ',
  'import ',
  'Join(',
  'a, ',
  'm.Run()',
  '"C"',
  'Convey(',
  '//go:build ',
];

fuzz(
  'Go source is read or unknown, and a test at its end is never missed',
  mutations(SAMPLES, WORDS),
  (source, index) => {
    const lines = readLines(source);
    for (const line of lines === 'unknown' ? [] : [0, 1, 9, 20, 1e9]) {
      lines.factsAt(line);
      lines.declarationAt(line);
    }
    pathLiteralsIn(source);
    findCommandKind(source);
    testMainIn([source]);
    const longer = `${source}\n;\nfunc TestAppended(t *testing.T) {}\n`;
    const names = testFunctionsIn(longer);
    if (names === 'unknown') return;
    expect(names).toContain('TestAppended');
    expect(changedTests([SAMPLES[index]], [longer]).added).toContain('TestAppended');
  },
);
