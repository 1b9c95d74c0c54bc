import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';

const HANG = 'time.Sleep(time.Hour)';

test('a test that hangs once is stopped and cleared, and the next still gets its verdict', async ({ repo }) => {
  const tests = { TestWait: `if probe.Run("wait") == 1 { ${HANG} }`, TestLater: 'if N != 1 { t.Fatal("wrong") }' };
  const code = (value) => ({ 'a/a.go': `package a\n\nconst N = ${value}\n` });
  repo.withChange({ ...code(1), ...goTests('a', tests) }, code(2));
  const { findings, report } = await repo.triage(['--test-timeout=1s', './a']);
  expect(findings).toEqual(['a TestWait flaky', 'a TestLater regression']);
  expect(report.findings[0]).toMatchObject({
    reason: expect.stringMatching(/^it was stopped after 1.0s; failed, then passed/),
    excerpt: 'stuck in a.TestWait (sleep)',
    reproduce: expect.stringMatching(/-test.timeout=\d+s$/),
    location: { file: 'a/a_test.go', line: 5 },
  });
});

test("Go's timeout names the blocked goroutines, and the selected tests that never ran", async ({ repo }) => {
  const tests = {
    TestPaused: 't.Parallel()',
    TestSet: 'Set(); for i := 0; i < 3; i++ { go Set() }; select {}',
    TestLater: '',
    TestSkipped: '',
  };
  const code = 'package a\n\nimport "sync"\n\nvar mu sync.Mutex\n\nfunc Set() { mu.Lock() }\n';
  repo.withChange({ 'a/a.go': code, ...goTests('a', tests) });
  const { report } = await repo.triage(['--no-base', '-timeout=1s', '-skip=Skipped', './a']);
  expect(report.findings).toMatchObject([
    {
      test: 'TestSet',
      reason: expect.stringContaining('2 tests never ran: TestLater and TestPaused'),
      location: { file: 'a/a.go', line: 7 },
      excerpt: expect.stringMatching(
        /^a\/a\.go:7: 3 goroutines stuck in a\.Set .*\na\/a_test\.go:6: stuck in a\.TestSet .*$/,
      ),
    },
  ]);
});

test("a late goroutine's panic, a late benchmark and a deadlock get their own test and line", async ({
  repo,
  skip,
}) => {
  if ((await repo.shell('go doc testing/synctest.Test')).exitCode !== 0) skip('synctest needs Go 1.25');
  const late = { TestLeaves: 'go func() { <-later; t.Error("late") }()', TestNext: `close(later); ${HANG}` };
  const bench = 'func BenchmarkPool(b *testing.B) { if b.N > 1 { b.Fatal("the pool is empty") } }';
  const bubble = `package c\n\nimport ("testing"; "testing/synctest")\n\nfunc TestBubble(t *testing.T) {
    synctest.Test(t, func(t *testing.T) {
      <-make(chan bool)
    })\n}\n`;
  repo.withChange({
    'go.mod': 'module example.com/m\n\ngo 1.25\n',
    ...goTests('a', late, 'var later = make(chan bool)'),
    ...goTests('b', {}, bench),
    'c/c_test.go': bubble,
  });
  const { report } = await repo.triage(['--no-base', '-bench=.', '-benchtime=5x', '-cpu=2', './a', './b', './c']);
  expect(report.findings.map(({ test, location }) => `${test} ${location.file}:${location.line}`)).toEqual([
    'BenchmarkPool b/b_test.go:5',
    'TestLeaves a/a_test.go:5',
    'TestBubble c/c_test.go:7',
  ]);
});

test.for(['--plain', '--stdin'])('--test-timeout is refused beside %s', async (option, { repo }) => {
  const { exitCode, stderr } = await repo.run(['--test-timeout=1s', option], { input: '' });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`cannot work with ${option}`)]);
});

test('a limit from the configuration only warns where it cannot hold', async ({ repo }) => {
  repo.withChange({ '.gotriage.yml': 'tests:\n  - { test: TestA, timeout: 1s }\n', ...goTests('a', { TestA: '' }) });
  const { exitCode, stderr } = await repo.run(['--plain', './a']);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("only Go's -timeout held")]);
});
