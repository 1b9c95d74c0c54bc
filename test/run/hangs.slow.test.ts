import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { test, until } from '../support/fixtures.js';
import { goFile, goTests } from '../support/go-source.mjs';
import { BIN } from '../support/sandbox.mjs';

const HANG = 'time.Sleep(time.Hour)';
const LIMIT = ['--test-timeout=1s', '--quick'];
const hangsOnce = (name) => `if probe.Run("${name}") == 1 { ${HANG} }`;
const code = (start, stop, value = 1) => ({
  'a/a.go': goFile('a', `func Start() { ${start} }\nfunc Stop() { ${stop} }\nconst N = ${value}`),
});
const NEEDS_ONE = 'if N != 1 { t.Fatal("wrong") }';

test.for([
  ['a new hang is a regression', code('', ''), code(HANG, ''), 'regression'],
  ['an old one is inherited', code('', HANG), code('', HANG, 2), 'inherited'],
  ['one at another place is not', code('', HANG), code(HANG, HANG), 'changed-failure'],
  ['nor one after an ordinary failure', code('', 'panic(1)'), code('', HANG), 'changed-failure'],
])('%s', async ([, base, head, verdict], { repo }) => {
  const body = 'done := make(chan bool); defer func() { if recover() != nil { t.Error("no") } }()';
  const tests = { TestA: `${body}; go func() { Start(); close(done) }(); <-done; Stop()`, TestB: 'probe.Run("b")' };
  repo.withChange({ ...base, ...goTests('a', tests) }, head);
  expect((await repo.triage(['--test-timeout=1s', './a'])).findings).toEqual([`a TestA ${verdict}`]);
  expect(repo.runs('b')).toBeGreaterThan(0);
});

test('an old hang in a subtest does not hide its broken sibling', async ({ repo }) => {
  const TestA = `t.Run("x", func(t *testing.T) { Stop() }); t.Run("y", func(t *testing.T) { ${NEEDS_ONE} })`;
  repo.withChange({ ...code('', HANG), ...goTests('a', { TestA }) }, code('', HANG, 2));
  expect((await repo.triage([...LIMIT, './a'])).findings).toEqual(['a TestA/x inherited', 'a TestA/y regression']);
});

test('a parent that always hangs between its subtests is not cleared', async ({ repo }) => {
  const TestA = `t.Run("x", func(t *testing.T) {}); Stop(); t.Run("y", func(t *testing.T) { ${NEEDS_ONE} })`;
  repo.withChange({ ...code('', HANG), ...goTests('a', { TestA }) }, code('', HANG, 2));
  expect((await repo.triage([...LIMIT, './a'])).findings).toEqual(['a TestA inherited', 'a - unverified']);
});

test('a quarantine covers a stopped test, and not what it cut off', async ({ repo }) => {
  const rule = 'tests:\n  - { test: TestA, timeout: 1s, quarantine: { until: 2999-01-01, owner: me } }\n';
  const tests = goTests('a', { TestA: 'Stop()', TestB: NEEDS_ONE });
  repo.withChange({ '.gotriage.yml': rule, ...code('', ''), ...tests }, code('', HANG, 2));
  const { report } = await repo.triage(['./a']);
  expect(report.findings.map(({ test, colour }) => `${test} ${colour}`)).toEqual(['TestA green', 'TestB red']);
});

test('parallel tests that wait their turn, and a test with a rule of its own, are not stopped', async ({ repo }) => {
  const nap = 't.Parallel(); time.Sleep(500 * time.Millisecond)';
  const group = `t.Parallel(); t.Run("g", func(t *testing.T) { for i := 0; i < 4; i++ { t.Run("", func(t *testing.T) { ${nap} }) } })`;
  const tests = { TestA: group, TestB: group, TestC: nap, TestSlow: 't.Parallel(); time.Sleep(4 * time.Second)' };
  const config = 'test-timeout: 2s\ntests:\n  - { test: TestSlow, timeout: 1m }\n';
  repo.withChange({ '.gotriage.yml': config, ...goTests('a', tests) });
  const { exitCode, findings } = await repo.triage(['-parallel=2', './a']);
  expect([exitCode, findings]).toEqual([0, []]);
});

test.for([[[]], [['-exec=./wrap.sh']], [['-cover']]])(
  'a stop hits one binary and its children, and not its namesake: %j',
  async ([flags], { repo }) => {
    const child = 'c := exec.Command("sleep", "600"); c.Stdout = os.Stdout; c.Run()';
    repo.withChange({
      ...goTests('x/a', { TestA: `if probe.Run("x") == 1 { ${child} }` }),
      ...goTests('y/a', { TestA: 'probe.Run("y"); for i := 0; i < 8; i++ { t.Run("", nap) }' }, NAP),
      'wrap.sh': '#!/bin/sh\n"$@"\nexit $?\n',
    });
    await repo.shell('chmod +x wrap.sh');
    const words = flags.map((flag) => flag.replace('./', `${repo.repo}/`));
    expect((await repo.triage([...LIMIT, '-p=2', ...words, './x/a', './y/a'])).findings).toEqual(['x/a TestA flaky']);
    expect(repo.runs('y')).toBe(1);
  },
);

const NAP = 'func nap(*testing.T) { time.Sleep(300 * time.Millisecond) }';

test('a test that catches the signal and passes is still red', async ({ repo }) => {
  const source = `package a\nimport ("os"; "os/signal"; "syscall"; "testing")
    func TestA(t *testing.T) { c := make(chan os.Signal, 1); signal.Notify(c, syscall.SIGABRT); <-c }\n`;
  repo.withChange({ 'a/a_test.go': source });
  expect((await repo.triage([...LIMIT, '--no-base', './a'])).findings).toEqual(['a TestA timeout']);
});

test('parallel tests that a stop cut off then run', async ({ repo }) => {
  const peer = `t.Parallel(); if probe.Run("b") == 1 { for { t.Run("", nap) } }; ${NEEDS_ONE}`;
  const tests = goTests('a', { TestA: `t.Parallel(); ${hangsOnce('a')}`, TestB: peer }, NAP);
  repo.withChange({ ...code('', ''), ...tests }, code('', '', 2));
  const { findings } = await repo.triage([...LIMIT, '-parallel=2', './a']);
  expect(findings).toEqual(expect.arrayContaining(['a TestA flaky', 'a TestB regression']));
});

test('a reader that is behind does not count against a test', async ({ repo }) => {
  const TestA = 'probe.Run("a"); for i := 0; i < 400; i++ { fmt.Println(strings.Repeat("x", 10000)) }';
  repo.withChange(goTests('a', { TestA }));
  const reader = 'until [ -e "$PROBE_DIR/a" ]; do sleep 0.1; done; sleep 6; tail -n 1';
  const { stdout } = await repo.shell(`node ${BIN} --test-timeout=3s -v ./a | { ${reader}; }`);
  expect([stdout, repo.runs('a')]).toEqual([expect.stringMatching(/passed/), 1]);
});

test('nor does time spent suspended', async ({ repo }) => {
  const TestA = `probe.Run("a")
    for left := 10; left > 0; time.Sleep(50 * time.Millisecond) { if _, err := os.Stat(os.Getenv("OUT") + "/resumed"); err == nil { left-- } }`;
  const running = repo.withChange(goTests('a', { TestA })).run(['--test-timeout=2s', './a'], { detached: true });
  await until(() => repo.runs('a') > 0);
  process.kill(-running.pid, 'SIGSTOP');
  await sleep(3000);
  repo.write({ '../out/resumed': '' });
  process.kill(-running.pid, 'SIGCONT');
  expect([(await running).exitCode, repo.runs('a')]).toEqual([0, 1]);
});

test('a test is named after a minute, but not under --format=brief', async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: 't.Run("x", func(t *testing.T) { time.Sleep(66 * time.Second) })' }));
  const runs = await Promise.all([[], ['--format=brief']].map((words) => repo.run([...words, '-count=1', './a'])));
  expect(runs.map(({ all }) => all.match(/\S+ in \S+ has run for .*/g))).toEqual([
    ['TestA/x in example.com/m/a has run for 1m00s'],
    null,
  ]);
});
