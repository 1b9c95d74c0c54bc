import { expect, test } from 'vitest';
import { findingsText } from '../../../../src/report/formats/terminal/findings.js';
import { NO_PAINT } from '../../../../src/report/formats/terminal/screen.js';
import {
  hostileCause,
  makeFinding,
  makeReport,
  manyCauses,
  manyFindings,
  TESTIFY,
  twoCauses,
} from '../../../support/reports.js';

const shown = (report) => findingsText(report, { columns: 80, paint: NO_PAINT });

test('thirty failures of two causes are two blocks, and a cause with any red finding is red', () => {
  expect(shown(twoCauses())).toMatchInlineSnapshot(`
    "
    unverified  20 tests in a, one cause
                connection refused
                at a/a_test.go:7
                19 unverified failures: the reason for unverified
                  17 pass at the base: a TestStore0, TestStore1 and 15 more
                  2 fail at the base too: a TestStore17, TestStore18
                1 inherited: the reason for inherited
                  a TestOld
                go test -run TestStore0 ./a

    regression  10 tests in a, one cause
                a/a_test.go:7: got 1, want 2
                the reason for regression
                a TestCart0, TestCart1, TestCart2, TestCart3, TestCart4, TestCart5,
                TestCart6, TestCart7, TestCart8, TestCart9
                go test ./a

    base bbbbbbb is the merge base with main
    --blame finds the commit at which an inherited failure began
    "
  `);
});

test('the package that holds a compile error gives the command for all that import it', () => {
  const names = ['api', 'core', 'web'];
  const findings = names.map((name) =>
    makeFinding('build', {
      package: name,
      cause: 'c',
      location: { file: 'core/c.go', line: 2 },
      reproduce: `go test ./${name}`,
    }),
  );
  expect(shown(makeReport(findings))).toMatch(
    /^\nbuild +3 packages, one cause\n.* core, api, web\n +go test .\/core\n/s,
  );
});

test('hundreds of failures fit two screens, and each is shown, named or counted', () => {
  const text = shown(manyCauses());
  const lines = text.split('\n');
  expect(lines.length).toBeLessThanOrEqual(46);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(text).toContain('undefined: missing');
  expect(text).toContain('Not shown: 1 flaky');
  expect(text.match(/^crash /gm).length + Number(/(\d+) crashes/.exec(text)[1])).toBe(600);
});

test('no rows are kept for counts when every cause is shown or named', () => {
  const fields = (cause) => ({ cause, excerpt: 'wrong\n'.repeat(7) });
  const findings = ['a', 'b', 'c'].flatMap((cause) => manyFindings(4, 'regression', 'Test', fields(cause)));
  const text = shown(makeReport(findings));
  expect(text.match(/go test/g)).toHaveLength(3);
  expect(text.split('\n').length).toBeLessThanOrEqual(46);
});

test('a cause that gets one row says if it fails at the base too', () => {
  const findings = [
    ...manyFindings(11, 'unverified', 'TestNew', { atBase: 'passes' }),
    makeFinding('unverified', { test: 'TestOld', atBase: 'fails' }),
  ];
  expect(shown(makeReport(findings)).match(/\w+ \(fails at the base too\)/g)).toEqual([
    'TestOld (fails at the base too)',
  ]);
});

test('ten findings are all shown in full', () => {
  const findings = manyFindings(10, 'regression', 'Test', { output: 'wrong\n'.repeat(30) });
  expect(shown(makeReport(findings)).match(/go test/g)).toHaveLength(10);
});

test('an inherited failure shows its whole complaint, once, and none of its log', () => {
  const output = `${'    a_test.go:3: a log line\n'.repeat(30)}${TESTIFY}`;
  const fields = { output, excerpt: TESTIFY, baseOutput: output, baseExcerpt: TESTIFY };
  const text = shown(makeReport([makeFinding('inherited', fields)]));
  expect(text.match(/a\/a_test.go:7:\n|expected: 200|actual {2}: 404|a log line/g)).toEqual([
    'a/a_test.go:7:\n',
    'expected: 200',
    'actual  : 404',
  ]);
});

test('a changed failure shows the complaint of each side', () => {
  const fields = { excerpt: 'got 500', baseOutput: 'noise\ngot 404\n', baseExcerpt: 'got 404' };
  expect(shown(makeReport([makeFinding('changed-failure', fields)]))).toMatch(/here: got 500\n.*\n +base: got 404\n/);
});

test('a finding names its spec, and what it does at the base', () => {
  const text = shown(makeReport([makeFinding('crash', { spec: 'has a title', atBase: 'fails', attempts: [] })]));
  expect(text).toMatch(/a Test-crash \[has a title\].*fails at the base too/s);
});

test.each([
  ['passes', 'it passes at base bbbbbbb'],
  ['passes', 'it builds at the base'],
  ['fails', 'it fails at base bbbbbbb too'],
  ['fails', 'it does not build at base bbbbbbb either'],
  ['absent', 'it is not there at base bbbbbbb'],
])('what a test does at the base is said once: %s, %s', (atBase, remark) => {
  const fields = { atBase, reason: `not re-run; ${remark}`, cause: 'c', attempts: [] };
  for (const tests of [1, 3]) {
    const text = shown(makeReport(manyFindings(tests, 'unverified', 'Test', fields)));
    expect(text.match(/at\s+(the\s+)?base/g)).toHaveLength(1);
  }
});

test('reasons that differ only in what the base does are one reason', () => {
  const findings = [
    ['passes', 'it passes'],
    ['absent', 'it is not there'],
  ].map(([atBase, remark]) =>
    makeFinding('unverified', { atBase, reason: `not re-run; ${remark} at base bbbbbbb`, cause: 'c' }),
  );
  expect(shown(makeReport(findings))).toMatch(/ not re-run\n +1 passes at the base.*\n +1 is not at the base/);
});

test('a cause holds no control character', () => {
  const text = shown(hostileCause());
  expect(text).toMatch(/3 specs in a, one cause.*@octocat.*::error::y/s);
  expect(text).not.toMatch(/[\0-\x09\x0b-\x1f]/);
});
