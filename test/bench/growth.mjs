// Each input at ten times its size. Linear work gives at most 10, and less by the cost of starting.
import fs from 'node:fs';
import path from 'node:path';
import { goTests, range } from '../support/go-source.mjs';
import { BIN, MODULE } from '../support/sandbox.mjs';
import { execute } from './measure.mjs';

const LIMIT = 11;

const TESTS = {
  TestRows: 'for i := 0; i < *size; i++ { t.Run(fmt.Sprint("row ", i), func(t *testing.T) { t.Error("old") }) }',
  TestTwins: 'for i := 0; i < *size; i++ { t.Run("row", func(t *testing.T) { if (i+run)%2 == 0 { t.Error("old") } }) }',
  TestLines: 'for i := 0; i < *size; i++ { t.Errorf("request %x was refused", (i+1)*7919*(run+1000)) }',
  TestStack: 'fmt.Printf("goroutine 1 got %v instead\\n", make([][]int, *size)); os.Exit(1)',
};

export async function growth(sandbox) {
  const shared = 'var size, run = flag.Int("size", 0, ""), probe.Run("a")';
  sandbox.withChange(goTests('a', TESTS, shared), { 'a/new.go': 'package a\n' });
  const gotriage = (...args) => [process.execPath, BIN, ...args];
  const failing = (test, exit) => (size) => ({
    words: gotriage('--no-history', '--rerun-failed=2', `-run=${test}`, './a', `-size=${size}`),
    exit,
  });
  const file = (name, text) => {
    fs.writeFileSync(path.join(sandbox.out, name), text);
    return path.join(sandbox.out, name);
  };
  const reports = ['report', 'junitfile', 'htmlfile'].map((name) => `--${name}=${sandbox.out}/${name}`);
  // A stream grows with the square of its depth, so √10 times as deep is ten times the size.
  const deep = (size) => ({
    words: gotriage('--stdin', ...reports),
    stdin: file(`deep${size}`, nested(Math.sqrt(size))),
    exit: 1,
  });
  const aliases = (size) => ({
    words: gotriage(
      '--stdin',
      `--config=${file(`aliases${size}`, `ignore:\n  - &d docs\n${'  - *d\n'.repeat(size)}`)}`,
    ),
    exit: 1,
  });
  const shapes = [
    ['failing subtests', 300, failing('TestRows', 0)],
    ['failing subtests of one name that move', 300, failing('TestTwins', 0)],
    ['varying lines in a failure', 1000, failing('TestLines', 0)],
    ['items in a line like a stack', 50_000, failing('TestStack', 1)],
    ['levels squared, each with a failure', 100_000, deep],
    ['YAML aliases', 900, aliases],
  ];
  const seconds = async (command) => (await execute(sandbox, command)).seconds;
  // Fills Go's build cache on both sides.
  await seconds(failing('TestRows', 0)(1));
  const rows = [];
  for (const [what, size, command] of shapes) {
    const times = { large: await seconds(command(10 * size)), 'a tenth': await seconds(command(size)) };
    rows.push([
      `${(10 * size).toLocaleString('en')} ${what}, against a tenth`,
      times,
      times.large / times['a tenth'],
      LIMIT,
    ]);
  }
  return rows;
}

function nested(depth) {
  const line = (Action, rest) => `${JSON.stringify({ Action, Package: MODULE, ...rest })}\n`;
  const names = range(Math.round(depth)).map((level) => `TestDeep${'/a'.repeat(level)}`);
  const failure = (Test) =>
    line('output', { Test, Output: '    a_test.go:1: broken\n' }) + line('fail', { Test, Elapsed: 0.01 });
  return [
    ...names.map((Test) => line('run', { Test }) + line('run', { Test: `${Test}/b` }) + failure(`${Test}/b`)),
    ...names.toReversed().map((Test) => line('fail', { Test, Elapsed: 1 })),
    line('output', { Output: 'FAIL\n' }),
    line('fail'),
  ].join('');
}
