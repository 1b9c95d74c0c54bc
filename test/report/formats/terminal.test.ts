import fs from 'node:fs';
import { expect, test } from 'vitest';
import { findingsText, verdictLine } from '../../../src/report/formats/terminal/findings.js';
import { testPrinter } from '../../../src/report/formats/terminal/formats.js';
import { LiveLine } from '../../../src/report/formats/terminal/live-line.js';
import { NO_PAINT } from '../../../src/report/formats/terminal/screen.js';
import { StreamParser } from '../../../src/go/testjson/stream-parser.js';
import { range } from '../../support/go-source.mjs';
import { hostileReport, makeFinding, makeReport, streamOf } from '../../support/reports.js';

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

test('a finding gives its verdict, test, reason, failure, attempts and command', () => {
  const report = makeReport([
    makeFinding('flaky'),
    makeFinding('changed-failure', { reason: 'a long reason '.repeat(6).trim(), baseOutput: '    a_test.go:7: nil\n' }),
  ]);
  expect(`${findingsText(report, PAGE)}\n${verdictLine(report, NO_PAINT)}`).toBe(`
flaky            a Test-flaky  the reason for flaky
                 a/a_test.go:7: got 1, want 2
                 head: fail pass
                 go test ./a

changed-failure  a Test-changed-failure
                 a long reason a long reason a long reason a long reason a long
                 reason a long reason
                 here: a/a_test.go:7: got 1, want 2
                 base: a_test.go:7: nil
                 head: fail fail · base: pass
                 go test ./a

base bbbbbbb is the merge base with main
passing alone does not prove a flake; --thorough checks order and failure rates

RED  1 changed failure from this change (1 flaky test passed on a re-run) · 3 tests in 2.0s`);
});

test('of two long failures the lines that differ are shown', () => {
  const common = range(40)
    .map((at) => `    a_test.go:7: row ${at}\n`)
    .join('');
  expect(
    findingsText(
      makeReport([makeFinding('changed-failure', { output: `${common}the new one\n`, baseOutput: common })]),
      PAGE,
    ),
  ).toContain('the new one');
});

test('findings hold no control character', () => {
  expect(findingsText(hostileReport(), PAGE)).not.toMatch(/[\0-\x09\x0b-\x1f]/);
});

test('the live line names the deepest tests that run longest, and then the phase', () => {
  const live = new LiveLine(0);
  live.handle({ type: 'packageStarted', package: 'p' }, 0);
  for (const [name, at] of [
    ['TestA', 0],
    ['TestA/slow', 1000],
    ['TestQuick', 4900],
  ]) {
    live.handle({ type: 'testStarted', package: 'p', test: name }, at);
  }
  expect(live.render(5000, 80)).toBe('⠋ 5.0s testing · 0 packages done · TestA/slow 4s');
  live.handle({ type: 'phaseStarted', description: 're-running TestA and TestB' }, 5000);
  expect(live.render(5000, 20)).toBe('⠋ 5.0s re-running …');
});
