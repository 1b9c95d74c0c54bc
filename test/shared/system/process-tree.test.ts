import fs from 'node:fs';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { findTool, test, until } from '../../support/fixtures.js';
import { goTests } from '../../support/go-source.mjs';
import { BIN } from '../../support/sandbox.mjs';

const TOUCH = { 'a/new.go': 'package a\n' };
const stateOf = (pid) => execaSync('ps', ['-o', 'stat=', '-p', pid], { reject: false }).stdout.trim()[0] ?? 'Z';
const hasEnded = (pid) => stateOf(pid) === 'Z';

async function pidsIn(repo) {
  const file = `${repo.out}/pids`;
  await until(() => fs.existsSync(file) && repo.read(file).endsWith('\n'));
  return repo.read(file).trim().split(/\s+/);
}

test('what stops or kills the process group reaches a test at the base', async ({ repo }) => {
  const hang =
    'os.WriteFile(os.Getenv("OUT")+"/pids", []byte(fmt.Sprintln(os.Getpid())), 0o600); time.Sleep(time.Hour)';
  repo.withChange(goTests('a', { TestA: hang }), goTests('a', { TestA: 't.Fail()' }));
  const child = repo.run(['--rerun-failed=0', './a'], { detached: true });
  const [pid] = await pidsIn(repo);
  process.kill(-child.pid, 'SIGSTOP');
  await until(() => stateOf(pid) === 'T');
  process.kill(-child.pid, 'SIGKILL');
  expect((await child).signal).toBe('SIGKILL');
  await until(() => hasEnded(pid));
});

test.skipIf(process.platform !== 'linux' || !findTool('script'))('every run has the terminal', async ({ repo }) => {
  repo.withChange(
    goTests('a', { TestA: 'if _, err := os.Open("/dev/tty"); err != nil { t.Skip() }; t.Fail()' }),
    TOUCH,
  );
  await repo.exec('script', ['-qec', `'${process.execPath}' '${BIN}' --report="$OUT/report" ./a`, '/dev/null']);
  const [{ verdict, attempts }] = JSON.parse(repo.read(`${repo.out}/report`)).findings;
  expect([verdict, new Set(attempts.map(({ outcome }) => outcome))]).toEqual(['inherited', new Set(['fail'])]);
});

test("a signal during the base's checkout ends git and its filters", async ({ repo }) => {
  repo.withChange(
    { ...goTests('a', { TestA: 't.Fail()' }), '.gitattributes': '*.bin filter=slow', 'x.bin': 'x' },
    TOUCH,
  );
  repo.git('config', 'filter.slow.smudge', 'echo $PPID $$ > "$OUT/pids"; exec sleep 600');
  const child = repo.run(['./a']);
  const pids = await pidsIn(repo);
  process.kill(child.pid, 'SIGTERM');
  expect([(await child).exitCode, repo.leftovers()]).toEqual([143, []]);
  await until(() => pids.every(hasEnded));
});

test.skipIf(process.platform !== 'linux')("only the first pass leaves a test's child running", async ({ repo }) => {
  const start = `c := exec.Command("sleep", "600"); c.Start()
    f, _ := os.OpenFile(os.Getenv("OUT")+"/pids", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); fmt.Fprintln(f, c.Process.Pid)`;
  await repo.withChange(goTests('a', { TestA: `${start}; t.Fail()` }), TOUCH).run(['./a']);
  const [first, ...later] = await pidsIn(repo);
  process.kill(Number(first));
  expect(later.length).toBeGreaterThan(2);
  await until(() => later.every(hasEnded));
});
