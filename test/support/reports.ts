import { colourOf, VERDICTS } from '../../src/shared/model/verdict.js';
import { conclude } from '../../src/triage/conclude.js';
import { countTests } from '../../src/triage/summarise.js';

export const STARTED = Date.UTC(2026, 0, 2);

/** Text that breaks whichever format fails to keep it as text. */
export const HOSTILE =
  '</pre></script><img src=x onerror=alert(1)>]]>&amp; ``` ` | @octocat #12 \x1b[31m\x1b]0;t\x07\0\ufffd\ud800 ##[error]x\r::error::y';

export function makeFinding(verdict, fields = {}) {
  const attempt = (side, outcome, purpose) => ({
    side,
    outcome,
    purpose,
    startedAt: STARTED,
    elapsed: 0.01,
    ...(outcome === 'fail' && { output: 'boom\n' }),
  });
  const later =
    verdict === 'flaky'
      ? [attempt('head', 'pass', 'rerun')]
      : [attempt('head', 'fail', 'rerun'), attempt('base', 'pass', 'compare')];
  return {
    package: 'example.com/m/a',
    test: verdict === 'build' ? null : `Test-${verdict}`,
    verdict,
    colour: colourOf(verdict, []),
    reason: `the reason for ${verdict}`,
    attempts: [attempt('head', 'fail', 'first'), ...later],
    reproduce: 'go test ./a',
    output: '    a_test.go:7: got 1, want 2\n',
    location: { file: 'a/a_test.go', line: 7 },
    ...fields,
  };
}

/** A report whose verdict, rows and counts follow from its findings. */
export function makeReport(findings = [], fields = {}, rows = []) {
  const failed = findings.flatMap(({ test }) => (test ? [{ name: test, outcome: 'fail', elapsed: 0.01 }] : []));
  const tests = [{ name: 'TestFine', outcome: 'pass', elapsed: 0.25 }, ...rows, ...failed];
  const outcome = findings.length > 0 ? 'fail' : 'pass';
  const packages = fields.packages ?? [
    { package: 'example.com/m/a', dir: 'a', outcome, cached: false, startedAt: STARTED, elapsed: 1, tests },
  ];
  const base = { sha: 'b'.repeat(40), source: 'merge base with main' };
  const totals = { counts: countTests(packages), failuresOnly: false, interrupted: fields.interrupted ?? null };
  return {
    schemaVersion: 1,
    gotriageVersion: '0.1.0',
    ...conclude(findings, { ...totals, idleReason: null, base }),
    base,
    head: { sha: 'a'.repeat(40) },
    command: 'gotriage ./...',
    startedAt: STARTED,
    elapsed: 2,
    thorough: false,
    ...totals,
    ...{ findings, warnings: [], selection: null, leg: null, runs: [], packages },
    ...fields,
  };
}

export const everyVerdict = () => makeReport(VERDICTS.map((verdict) => makeFinding(verdict)));

/** Findings named `${prefix}0` and so on. `fields` may be a function of the position. */
export const manyFindings = (amount, verdict, prefix, fields = {}) =>
  Array.from({ length: amount }, (_, at) =>
    makeFinding(verdict, { test: `${prefix}${at}`, ...(typeof fields === 'function' ? fields(at) : fields) }),
  );

/** A failure as testify words it, with what was got and wanted well below its first line. */
export const TESTIFY = [
  'a_test.go:7: ',
  '    \tError Trace:\t/work/a/helper_test.go:20',
  '    \t            \t\t\t\t/work/a/a_test.go:7',
  '    \tError:      \tNot equal: ',
  '    \t            \texpected: 200',
  '    \t            \tactual  : 404',
].join('\n');

/** Thirty failures: twenty of one cause, of which the first is excused, and ten of another. */
export const twoCauses = () =>
  makeReport([
    makeFinding('inherited', { test: 'TestOld', cause: 'db', output: 'connection refused\n' }),
    ...manyFindings(19, 'unverified', 'TestStore', (at) => ({
      cause: 'db',
      output: 'connection refused\n',
      atBase: at < 17 ? 'passes' : 'fails',
      reproduce: `go test -run TestStore${at} ./a`,
    })),
    ...manyFindings(10, 'regression', 'TestCart', { cause: 'total' }),
  ]);

/** Hundreds of findings that share nothing, with a lone build failure and a lone flake at the far end. */
export const manyCauses = () =>
  makeReport([
    ...manyFindings(600, 'crash', 'TestMany', (at) => ({ output: `wrong row ${at}\n`.repeat(30) })),
    makeFinding('build', { output: 'undefined: missing\n' }),
    makeFinding('flaky'),
  ]);

export const hostileReport = (fields = {}) =>
  makeReport(
    ['flaky', 'inherited', 'changed-failure'].map((verdict, at) =>
      makeFinding(verdict, {
        ...fields,
        test: `Test${at}/${HOSTILE}`,
        reason: HOSTILE,
        output: HOSTILE,
        baseOutput: HOSTILE,
        reproduce: HOSTILE,
        location: { file: HOSTILE, line: 1 },
      }),
    ),
    { command: HOSTILE, warnings: [HOSTILE] },
  );

export const hostileCause = () =>
  hostileReport({ cause: HOSTILE, spec: HOSTILE, excerpt: HOSTILE, baseExcerpt: HOSTILE });

/** A `go test -json` stream of one package, from each test's outcome and output. */
export function streamOf(tests, name = 'example.com/m/a') {
  const line = (Action, rest) =>
    `${JSON.stringify({ Time: '2026-01-02T00:00:00Z', Action, Package: name, ...rest })}\n`;
  const failed = Object.values(tests).some(([outcome]) => outcome === 'fail');
  const events = Object.entries(tests).flatMap(([Test, [outcome, ...texts]]) => [
    line('run', { Test }),
    ...[`=== RUN   ${Test}\n`, ...texts, `--- ${outcome.toUpperCase()}: ${Test} (0.00s)\n`].map((Output) =>
      line('output', { Test, Output }),
    ),
    line(outcome, { Test, Elapsed: 0 }),
  ]);
  const closing = (failed ? ['FAIL\n', `FAIL\t${name}\t0.1s\n`] : ['PASS\n', `ok  \t${name}\t0.1s\n`]).map((Output) =>
    line('output', { Output }),
  );
  return [line('start'), ...events, ...closing, line(failed ? 'fail' : 'pass', { Elapsed: 0.1 })].join('');
}
