import { expect, test } from 'vitest';
import { describeBuild, describeFailure } from '../../../src/triage/describe.js';
import { readHardFailure } from '../../../src/triage/failure/hard.js';

const lines = Object.fromEntries([3, 5, 7].map((line) => [`$ROOT/a.go:${line}`, { file: 'a.go', line }]));
const told = (verdict, output) =>
  describeFailure(readHardFailure({ verdict, test: 'TestA', output }, { roots: ['/repo'], lines }), 'TestA');
const goroutine = (...calls) =>
  `\ngoroutine 9 [sleep]:\n${calls.map(([name, site = '/go/src/x.go:1']) => `${name}(0x1)\n\t${site} +0x1\n`).join('')}`;

test('a timeout is told by where the test stood', () => {
  const waiting = goroutine(['testing.(*T).Run'], ['example.com/m.TestA', '/repo/a.go:7'], ['testing.tRunner']);
  const calls = [['time.Sleep'], ['example.com/m.wait', '/repo/a.go:3'], ['example.com/m.TestA.func1', '/repo/a.go:5']];
  const output = `panic: test timed out after 3s\n${waiting}${goroutine(...calls, ['testing.tRunner'])}`;
  expect(told('timeout', output)).toMatchObject({
    location: { file: 'a.go', line: 3 },
    excerpt: 'stuck in m.wait (sleep), called by m.TestA.func',
  });
});

test('a race is told by its two accesses', () => {
  const access = (what, name, line) =>
    `${what} at 0x1 by goroutine 8:\n  m.${name}()\n      /repo/a.go:${line} +0x4\n\n`;
  expect(
    told('race', `WARNING: DATA RACE\n${access('Write', 'bump', 3)}${access('Previous read', 'get', 5)}`),
  ).toMatchObject({
    location: { file: 'a.go', line: 3 },
    excerpt: 'a.go:3: write in m.bump\na.go:5: previous read in m.get',
  });
});

test('panics at one line share a cause, whatever their values', () => {
  const cause = (value, line) => told('crash', `panic: ${value}\n${goroutine(['m.f', `/repo/a.go:${line}`])}`).cause;
  expect([cause('x', 3) === cause('y', 3), cause('x', 3) === cause('x', 5)]).toEqual([true, false]);
});

test('a compile error has a location only if its file exists', () => {
  const output = '# m/core\ncore/a.go:2:14: undefined: x\n';
  expect(describeBuild(output, (path) => `svc/${path}`).location).toEqual({ file: 'svc/core/a.go', line: 2 });
  expect(describeBuild(output, () => null)).toEqual({ cause: expect.any(String) });
});
