import fs from 'node:fs';
import { expect, test } from 'vitest';
import { testPrinter, sentenceOf } from '../../../../src/report/formats/terminal/formats.js';
import { NO_PAINT } from '../../../../src/report/formats/terminal/screen.js';
import { StreamParser } from '../../../../src/go/testjson/stream-parser.js';
import { emptyResult } from '../../../../src/shared/model/results.js';
import { labelOf } from '../../../../src/shared/util/posix-path.js';
import { streamOf } from '../../../support/reports.js';

const PAGE = { columns: 80, paint: NO_PAINT };

function shown(format, stream, detail = 'packages') {
  let text = '';
  const screen = {
    ...PAGE,
    write: (piece) => (text += piece),
    freshLine: () => (text = text.replace(/[^\n]$/, '$&\n')),
  };
  const parser = new StreamParser({
    mode: 'json',
    listener: testPrinter(format, { detail, closingFail: false }, screen, 'm'),
  });
  parser.pushStdout(stream);
  parser.finish(1);
  return text;
}

const MIXED =
  streamOf({ TestA: ['pass', 'noise\n'], TestB: ['skip'] }, 'm/good') +
  streamOf({ TestC: ['fail', '    c_test.go:1: boom\n'] }, 'm/bad');
const FAILURE = '--- FAIL: TestC (0.00s)\n    c_test.go:1: boom\nFAIL\nFAIL\tm/bad\t0.1s\n';

test.each([
  ['go', 'ok  \tm/good\t0.1s\n'],
  ['quiet', ''],
  ['dots', '.sF\n'],
  ['testname', 'PASS good.TestA (0.00s)\nSKIP good.TestB (0.00s)\nok  \tm/good\t0.1s\nFAIL bad.TestC (0.00s)\n'],
])('--format=%s always shows the failure', (format, before) => {
  expect(shown(format, MIXED)).toBe(before + FAILURE);
});

test.each(['packages', 'everything'])('packages that run at once are printed one after the other (%s)', (detail) => {
  const [one, two] = ['m/one', 'm/two'].map((name) =>
    streamOf({ TestA: ['fail', `${name}\n`], TestB: ['fail', `${name}\n`] }, name).split(/(?<=\n)/),
  );
  const interleaved = one.flatMap((line, at) => [line, two[at]]).join('');
  expect(shown('go', interleaved, detail)).toBe(shown('go', [...one, ...two].join(''), detail));
});

test.each(['go', 'dots', 'quiet', 'testname'])('--format=%s shows the text of every hard failure', (format) => {
  const text = shown(format, fs.readFileSync('testdata/streams/go1.26/stdout', 'utf8'));
  for (const sign of ['undefined: missing', 'panic: boom', 'test timed out', 'found a leak', 'wrong type string']) {
    expect(text).toContain(sign);
  }
});

test.each([
  ['TestParseURLRejectsSpaces/in_the_host', 'Parse URL rejects spaces in the host'],
  ['TestHandleInput_ClosesItAfterReading', 'HandleInput closes it after reading'],
  ['TestListsIDsOfAnS3Bucket', 'Lists IDs of an S3 bucket'],
  ['Test_ÜberAlles', 'Über alles'],
  ['Test', 'Test'],
])('%s reads "%s"', (name, sentence) => expect(sentenceOf(name)).toBe(sentence));

test.each([
  ['example.com/m/v3', 'example.com/m/v3', 'm/v3'],
  ['example.com/m/v3', 'example.com/m', 'm/v3'],
  ['example.com/m/api/v1', 'example.com/m', 'api/v1'],
  ['example.com/mono/x', 'example.com/m', 'example.com/mono/x'],
])('%s in %s is labelled %s', (name, module, label) => expect(labelOf(name, module)).toBe(label));

test.each([
  ['pkgname', '✓  a (0.50s) (coverage: 80.0% of statements)\n✓  b (cached)\n∅  c\n'],
  ['testdox', 'a:\n ✓ Saves a file (0.25s)\n ∅ Loads (0.25s)\n\nb:\n ✓ B (0.25s)\n\n'],
])('%s speaks as each package ends', (format, wanted) => {
  let text = '';
  const screen = { columns: 80, paint: NO_PAINT, write: (more) => (text += more), freshLine: () => {} };
  const print = testPrinter(format, { detail: 'packages', closingFail: true }, screen, 'm');
  const row = (name, outcome = 'pass') => ({ name, outcome, elapsed: 0.25 });
  const tests = [row('TestSaves'), row('TestSaves/a_file'), row('TestLoads', 'skip')];
  for (const result of [
    { ...emptyResult('m/a', 'pass'), tests, elapsed: 0.5, summary: 'ok  \tm/a\t0.5s\tcoverage: 80.0% of statements' },
    { ...emptyResult('m/b', 'pass'), tests: [row('TestB')], cached: true },
    emptyResult('m/c', 'skip'),
  ]) {
    print({ type: 'packageEnded', result });
  }
  expect(text).toBe(wanted);
});
