import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/cli/config/config-file.js';

const rulesOf = (text) => parseConfig(`tests:\n${text}`, 'file').rules.tests;
const HEAD = '  - test: TestA\n    quarantine:';

test('a rule has its place, and names a subtest as Go prints it', () => {
  const text = `  - { package: ./e2e/..., rerun-failed: 5, Rerun-Delay: 2s }
  - test: TestUpload/a large one\r
    quarantine: { until: 2027-02-01, owner: "@shop/storage", match: (?i)reset }`;
  expect(rulesOf(text)).toEqual([
    { package: './e2e/...', test: null, reruns: 5, delay: 2, origin: 'file:2' },
    {
      package: null,
      test: 'TestUpload/a_large_one',
      quarantine: { until: '2027-02-01', owner: '@shop/storage', match: '(?i)reset' },
      origin: 'file:3',
    },
  ]);
});

test.each([
  ['  package: ./a', 'file:2: tests must be a list'],
  ['  - rerun-failed: 2', 'needs a package or a test'],
  ['  - package: ./a', 'sets nothing'],
  ['  - { package: ./a, rerun-fails: 2 }', 'did you mean "rerun-failed"'],
  ['  - { package: ./a, rerun-delay: 2 }', 'a duration with a unit'],
  ['  - package: ./a\n    test:\n    rerun-failed: 1', 'file:3: test is empty'],
  ['  - { test: "Test.*", rerun-failed: 1 }', 'not a pattern'],
  [`${HEAD} true`, 'needs until and owner'],
  [`${HEAD} { until: 2027-02-01 }`, 'needs until and owner'],
  [`${HEAD} { owner: me }`, 'needs until and owner'],
  [`${HEAD} { until: 2027-02-30, owner: me }`, 'must be a date'],
  [`${HEAD} { until: 01/02/2027, owner: me }`, 'must be a date'],
  [`${HEAD} { until: 2027-02-01, owner: me, match: "(" }`, 'must be a regular expression'],
  [`${HEAD} { until: 2027-02-01, owner: me, match: "" }`, 'match is empty'],
  [`${HEAD}\n      until: 2027-02-01\n      owner: @shop/storage`, 'file:5: put quotes around'],
])('%j is refused', (text, message) => expect(() => rulesOf(text)).toThrow(message));
