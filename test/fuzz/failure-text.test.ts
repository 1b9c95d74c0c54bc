import { expect } from 'vitest';
import { mayBeChance, newComplaints } from '../../src/triage/failure/compare.js';
import { causeOf, excerptOf, locationOf } from '../../src/triage/failure/describe.js';
import { readFailure, sitesIn } from '../../src/triage/failure/read.js';
import { failedSpecs } from '../../src/triage/failure/complaint.js';
import { NAMES, readRecording } from '../triage/failure/recordings.mjs';
import { fuzz, mutations } from './fuzz.js';

const SAMPLES = NAMES.flatMap((name) => Object.values(readRecording(name).head));
const WORDS = [
  ...'():[]/"-.1 ',
  ...[
    'a.go',
    '.go:1',
    '\n    a_test.go:7: ',
    '\n\t',
    '\n        ',
    'goroutine 1 [running]:\n',
    'panic: ',
    '0x',
    '/tmp/',
    '/repo',
    '\x1b[',
    '1.5s',
  ],
  ...['Error Trace:\t', '[FAILED] ', '\n------------------------------\n', 'FAIL: ', '\n\n'],
];
const context = {
  roots: ['/repo', '/base'],
  lines: { 'new_test.go:1': { file: 'new_test.go', line: 1, call: 'error' } },
};

fuzz(
  'any text is read, and is never the same as that with one more complaint',
  mutations(SAMPLES, WORDS),
  (text, index) => {
    const [judged, base] = [text, SAMPLES[index]].map((one) => readFailure(one, context));
    sitesIn(text, context.roots);
    for (const describe of [excerptOf, locationOf, failedSpecs]) describe(judged);
    causeOf(judged, 'TestA');
    const comparison = { judged, head: [judged, base, judged], base: [base] };
    mayBeChance(newComplaints(comparison), comparison);

    const worse = readFailure(`    new_test.go:1: a new fault\n${text}`, context);
    expect(newComplaints({ judged: worse, head: [worse, worse, worse], base: [judged] })).not.toEqual([]);
  },
);
