import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BinaryOutput } from '../../src/go/testjson/binary-output.js';
import { StreamParser } from '../../src/go/testjson/stream-parser.js';
import { hasPassed } from '../../src/triage/observe.js';
import { groupBy } from '../../src/shared/util/collections.js';
import { fuzz, mutations } from './fuzz.js';

/** Each package of each recorded stream, by itself. */
const PACKAGES = fs
  .readdirSync('testdata/streams')
  .filter((name) => name.startsWith('go'))
  .flatMap((version) => {
    const lines = fs.readFileSync(`testdata/streams/${version}/stdout`, 'utf8').split(/(?<=\n)/);
    const own = lines.filter((line) => line.includes('"Package":'));
    return [...groupBy(own, (line) => JSON.parse(line).Package).values()].map((group) => group.join(''));
  });
const LAST_EVENT = /^\{.*"Action":"(pass|fail|skip)","Package":"[^"]*","Elapsed".*\}$/m;
const RED = PACKAGES.filter((text) => /"Action":"fail"/.test(text));

const WORDS = [
  ...'{}[]",:\\/ ',
  ...[
    '\\n',
    '\\u0016',
    '\\u0016=== RUN   ',
    '--- FAIL: ',
    '--- PASS: ',
    'PASS\\n',
    'panic: ',
    'goroutine 1 [running]:\\n',
  ],
  ...['null', '1e999', '"Test":"",', '"Test":"__proto__",', '"Package":null,', '"OutputType":"error",', 'a.go:1: '],
];

function isGreen(text, mode = 'foreign', exit = null) {
  const parser = new StreamParser({ mode });
  for (let at = 0; at < text.length; at += 4099) parser.pushStdout(text.slice(at, at + 4099));
  const { packages, problems } = parser.finish(exit);
  return problems.length === 0 && packages.length > 0 && packages.every(hasPassed);
}

test('a whole stream of a passing package is green', () => {
  const passing = PACKAGES.filter((text) => text.includes('/passing"'));
  expect(new Set(passing.flatMap((text) => [isGreen(text), isGreen(text, 'json', 0)]))).toEqual(new Set([true]));
});

fuzz(
  'a red stream stays red, in whatever way it is damaged',
  mutations(RED, WORDS),
  (text) => {
    expect([
      isGreen(text),
      isGreen(text, 'json', 1),
      isGreen(text, 'plain', 1),
      isGreen(text, 'verbose', 1),
    ]).not.toContain(true);
  },
  0.5,
);

fuzz(
  "a stream without its package's last event is red",
  mutations(
    PACKAGES.map((text) => text.replace(LAST_EVENT, '')),
    WORDS,
    { most: 2 },
  ),
  (text) => expect([isGreen(text), isGreen(text, 'json', 0)]).toEqual([false, false]),
  0.25,
);

/** What the binaries printed, with the marks that Go had taken out. */
const PRINTED = RED.map((text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => (JSON.parse(line).Output ?? '').replace(/^(?==== |--- |PASS\n|FAIL\n)/, '\x16'))
    .join(''),
);

fuzz(
  'a binary that exits with 1 has not passed, whatever it prints',
  mutations(PRINTED, [
    ...'\x16\x0e\x0f\x1b( ',
    '\x16PASS\n',
    '\x16--- PASS: ',
    '\x16=== RUN   ',
    '\x16=== NAME  ',
    '\x16=== ATTR  ',
    ' (1.2.3s)',
  ]),
  (text, index) => {
    const lines = [];
    const output = new BinaryOutput('m', index % 2 === 0, (event) =>
      lines.push(JSON.stringify({ ...event, Package: 'm' })),
    );
    output.push(text);
    output.end(1, 0, null);
    // With an exit code of 0, so that the events alone have to show it.
    expect(isGreen(`${lines.join('\n')}\n`, 'json', 0)).toBe(false);
  },
  0.25,
);
