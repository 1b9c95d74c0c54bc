import fc from 'fast-check';
import { expect } from 'vitest';
import { BinaryOutput } from '../../../src/go/testjson/binary-output.js';
import { test } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';

const TESTS = goTests('a', {
  TestNested: 't.Log("before"); t.Run("x y", func(t *testing.T) { t.Error("one\\ntwo") }); t.Log("after")',
  TestParallel: 'for _, n := range []string{"p", "q"} { t.Run(n, func(t *testing.T) { t.Parallel(); t.Log("é") }) }',
  TestImitates: 'fmt.Print("--- FAIL: TestOther (0.00s)\\n=== RUN   TestOther\\nPASS\\nno newline")',
  TestSkips: 't.Skip("why")',
  TestPanics: 'panic("boom")',
});

/** What a reader of the events can tell: what happened to each test, and what it printed. */
function digest(events) {
  const byTest = {};
  for (const { Action, Test = '', Output } of events) {
    byTest[Test] = (byTest[Test] ?? '') + (Action === 'output' ? Output : `<${Action}>`);
  }
  byTest[''] = byTest[''].replace(/\t[\d.]+s\b/, '');
  return byTest;
}

test("a binary's output gives the events that go test -json gives, however it is cut into chunks", async ({ repo }) => {
  repo.withChange(TESTS).write({ '../keep': '"$@" > "$OUT/raw" 2>&1; code=$?; cat "$OUT/raw"; exit $code\n' });
  const marksErrors = Number(/go1\.(\d+)/.exec((await repo.exec('go', ['version'])).stdout)[1]) >= 27;
  for (const [flag, exit, ...unmarked] of [
    ['-skip=Panics|Imitates', 1, '-test.v=true'],
    ['-skip=Panics', 1],
    ['-run=Panics', 2],
    ['-run=Skips', 0],
    ['-run=None', 0],
  ]) {
    const { stdout } = await repo.exec('go', [
      'test',
      '-json',
      `-exec=sh ${repo.root}/keep`,
      flag,
      './a',
      '-args',
      ...unmarked,
    ]);
    const [wanted, raw] = [digest(stdout.trim().split('\n').map(JSON.parse)), repo.read(`${repo.out}/raw`)];
    const check = (size) => {
      const events = [];
      const output = new BinaryOutput('example.com/m/a', marksErrors, (event) => events.push(event));
      for (let at = 0; at < raw.length; at += size) output.push(raw.slice(at, at + size));
      output.end(exit, 0, null);
      expect(digest(events)).toEqual(wanted);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 200 }), check), { numRuns: 20, examples: [[1], [raw.length]] });
  }
});
