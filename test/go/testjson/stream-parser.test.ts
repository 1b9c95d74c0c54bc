import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EventReader } from '../../../src/go/testjson/event-reader.js';
import { LineSplitter } from '../../../src/go/testjson/line-splitter.js';
import { parseEvent } from '../../../src/go/testjson/go-event.js';
import { StreamParser } from '../../../src/go/testjson/stream-parser.js';
import { streamOf } from '../../support/reports.js';
import { withinModule } from '../../support/sandbox.mjs';
import { range } from '../../support/go-source.mjs';

const VERSIONS = fs.readdirSync('testdata/streams').filter((name) => name.startsWith('go'));
const recorded = (version, stream = 'stdout') => fs.readFileSync(`testdata/streams/${version}/${stream}`, 'utf8');
const linesAbout = (version, name) =>
  recorded(version)
    .split(/(?<=\n)/)
    .filter((line) => line.includes(`"Package":"example.com/m/${name}"`));

function parse(chunks, { stderr = '', exit = null } = {}) {
  const parser = new StreamParser({ mode: exit === null ? 'foreign' : 'json' });
  for (const chunk of chunks) parser.pushStdout(chunk);
  parser.pushStderr(stderr);
  return parser.finish(exit);
}

const looksGreen = ({ packages, problems }) =>
  problems.length === 0 &&
  packages.every(
    (entry) =>
      ['pass', 'skip'].includes(entry.outcome) &&
      entry.hardFailures.length === 0 &&
      entry.tests.every(({ outcome }) => outcome !== 'fail'),
  );

describe.each(VERSIONS)('%s', (version) => {
  const text = recorded(version);
  const { packages, problems } = parse([text], { stderr: recorded(version, 'stderr'), exit: 1 });
  const named = (name) => packages.find((entry) => withinModule(entry.package) === name);

  test('each way of ending is told apart', () => {
    const hard = [
      ...packages.flatMap((entry) => entry.hardFailures.map((failure) => ({ ...failure, package: entry.package }))),
      ...problems,
    ];
    expect(
      hard.map((failure) => `${withinModule(failure.package)} ${failure.test ?? '-'} ${failure.verdict}`).sort(),
    ).toEqual([
      'broken - build',
      'exits TestExit crash',
      'hangs TestHang timeout',
      'leaks - crash',
      'panics TestPanic/sub crash',
      'untested - build',
      'vanishes - crash',
      'vetted - build',
    ]);
    expect(named('broken').hardFailures[0].output).toContain('undefined: missing');
    expect(named('vetted').hardFailures[0].output).toContain('wrong type string');
  });

  test('failures keep their text, and passes let go of it', () => {
    const tests = Object.fromEntries(
      named('ordinary').tests.map(({ name, outcome, output }) => [name, [outcome, output]]),
    );
    expect(tests).toEqual({
      TestPass: ['pass', undefined],
      TestSkip: ['skip', undefined],
      TestImitation: ['pass', undefined],
      TestTable: ['fail', '    a_test.go:12: setting up\n'],
      'TestTable/good': ['pass', undefined],
      'TestTable/bad_one': ['fail', '    a_test.go:18: got 1,\n        want 2 €\n'],
      Example: ['fail', 'got:\na\nwant:\nb\n'],
    });
  });

  test('a stream parses alike however it is cut into chunks', () => {
    const whole = parse([text]);
    const cuts = fc.array(fc.nat(text.length), { maxLength: 60 }).map((list) => [0, ...list.sort((a, b) => a - b)]);
    fc.assert(
      fc.property(
        cuts,
        (at) => void expect(parse(at.map((from, index) => text.slice(from, at[index + 1])))).toEqual(whole),
      ),
    );
  });

  test('a truncated stream is never green', () => {
    const passing = linesAbout(version, 'passing').join('').trimEnd();
    expect(looksGreen(parse([passing]))).toBe(true);
    for (const exit of [null, 0, 'SIGKILL']) {
      const green = range(passing.length).filter((length) => looksGreen(parse([passing.slice(0, length)], { exit })));
      expect(green, `exit ${exit}`).toEqual([]);
    }
  });

  test('no few mutations make a failing stream green', () => {
    const mutation = fc.tuple(
      fc.nat(),
      fc.constantFrom('drop', 'repeat', 'cut', 'splice'),
      fc.nat(200),
      fc.string({ unit: 'binary', maxLength: 4 }),
    );
    fc.assert(
      fc.property(
        fc.constantFrom(...['ordinary', 'panics', 'hangs', 'exits', 'leaks'].map((name) => linesAbout(version, name))),
        fc.array(mutation, { maxLength: 3 }),
        (whole, mutations) => {
          const lines = [...whole];
          for (const [index, kind, at, noise] of mutations) {
            const line = lines[index % lines.length];
            lines[index % lines.length] = {
              drop: '',
              repeat: line + line,
              cut: line.slice(0, at),
              splice: line.slice(0, at) + noise + line.slice(at + 1),
            }[kind];
          }
          return !looksGreen(parse(lines));
        },
      ),
      { numRuns: 400 },
    );
  });
});

test('the quick reader agrees with JSON.parse', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '"', '\\', '\n', '\t', '\x1b', '€', '/', '}', ','),
    maxLength: 4,
  });
  const event = fc.tuple(
    fc.constantFrom('run', 'output', 'pass', 'fail'),
    fc.constantFrom('p', 'q'),
    text,
    text,
    fc.nat(3),
    fc.nat(160),
  );
  fc.assert(
    fc.property(fc.array(event), (events) => {
      const reader = new EventReader();
      for (const [Action, Package, Test, output, shape, damage] of events) {
        const rest = [{}, { Output: output }, { Output: `=== RUN   ${Test}\n` }, { Elapsed: damage / 100 }][shape];
        const whole = JSON.stringify({ Time: 't', Action, Package, Test, ...rest });
        const line = whole.slice(0, damage) + whole.slice(damage + 1);
        const comparable = (read) =>
          typeof read === 'string' ? read : { ...read, Time: undefined, isKnownFraming: undefined };
        expect(comparable(reader.read(line))).toEqual(comparable(parseEvent(line)));
      }
    }),
    { numRuns: 500 },
  );
});

test('events and fields from a later Go are ignored', () => {
  const [start, ...rest] = streamOf({ TestA: ['pass'] }).split(/(?<=\n)/);
  const novel = '{"Action":"novel","Package":"example.com/m/a","Test":"TestA","Extra":[1]}\n';
  expect(
    looksGreen(
      parse([
        start,
        ...rest.map((line) => line.replace('"Action"', '"OutputType":"frame","Action"')).toSpliced(1, 0, novel),
      ]),
    ),
  ).toBe(true);
});

test('a long failure keeps its head and its tail', () => {
  const filler = Array(6000).fill(`${'x'.repeat(1023)}\n`);
  const [{ output, clipped }] = parse([streamOf({ TestA: ['fail', 'first\n', ...filler, 'last\n'] })]).packages[0]
    .tests;
  expect([output.startsWith('first\n'), output.endsWith('last\n'), output.length < 200_000, clipped]).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test('a line beyond the limit is cut, and the next is whole', () => {
  const lines = [];
  const splitter = new LineSplitter((line, cut) => lines.push([line, cut]), 4);
  for (const chunk of ['abc', 'def', 'g\nhi\n']) splitter.push(chunk);
  expect(lines).toEqual([
    ['abcd', true],
    ['hi', false],
  ]);
});

test.each([[0], [1], [3]])('an exit of %i that no event explains is a problem', (exit) => {
  expect(parse(exit === 0 ? [] : [streamOf({ TestA: ['pass'] })], { exit }).problems).toHaveLength(1);
});

const NOT_REMOVED = 'go: unlinkat C:\\Temp\\go-build1\\b001\\a.test.exe: Access is denied.\r\n';

test.each([
  [NOT_REMOVED, []],
  ['go: downloading example.com/x v1.0.0\ngo: failed to trim cache: read-only file system\n', []],
  [`go: no such tool "covdata"\n${NOT_REMOVED}`, ['unverified']],
  [`# example.com/m/b\nlink: undefined symbol\n${NOT_REMOVED}`, ['build']],
  ['', ['unverified']],
])('after tests that passed, go fails with %j', (stderr, verdicts) => {
  const { packages, problems } = parse([streamOf({ TestA: ['pass'] })], { stderr, exit: 1 });
  expect([packages[0].outcome, problems.map(({ verdict }) => verdict)]).toEqual(['pass', verdicts]);
});

test('a failure to clean up does not excuse a go that tested nothing', () => {
  expect(parse([], { stderr: NOT_REMOVED, exit: 1 }).problems).toHaveLength(1);
});
