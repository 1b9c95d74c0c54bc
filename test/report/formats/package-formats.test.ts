import { expect, test } from 'vitest';
import { sentenceOf, testPrinter } from '../../../src/report/formats/terminal/formats.js';
import { NO_PAINT } from '../../../src/report/formats/terminal/screen.js';
import { emptyResult } from '../../../src/shared/model/results.js';
import { labelOf } from '../../../src/shared/util/posix-path.js';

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
