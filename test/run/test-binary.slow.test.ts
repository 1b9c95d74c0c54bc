import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { failsOnce, goFile, goTests } from '../support/go-source.mjs';

const script = (repo, name, text) => {
  repo.write({ [name]: `#!/bin/sh\n${text}\n` });
  fs.chmodSync(`${repo.repo}/${name}`, 0o755);
};

test('each side is linked once, and the result cache keeps working', async ({ repo }) => {
  repo.withChange(
    { ...goTests('a', { TestA: 't.Error("old")' }), ...goTests('b', { TestB: '' }) },
    { 'a/a.go': 'package a\n' },
  );
  script(repo, '../tool', 'case "$1 $2" in */link\\ -o) echo "$3" >> "$OUT/links";; esac\nexec "$@"');
  const args = [`-toolexec=${repo.root}/tool`, './a', './b'];
  expect((await repo.triage(args)).findings).toEqual(['a TestA inherited']);
  expect(repo.read(`${repo.out}/links`).match(/a\.test$/gm)).toHaveLength(2);
  expect((await repo.triage([args[0], './b'])).report.packages).toMatchObject([{ cached: true }]);
});

test('the binaries of a package that passed, and of one that is not run again, are removed while the run goes on', async ({
  repo,
}) => {
  const othersAreGone = `self, _ := os.Executable()
    for tries := 0; tries < 3000; tries++ {
      if others, _ := filepath.Glob(filepath.Join(self, "../../*/p?.test")); len(others) == 0 { return }
      time.Sleep(20 * time.Millisecond)
    }
    t.Fatal("binaries pile up")`;
  const last = goFile('z', `func TestZ(t *testing.T) { ${othersAreGone} }`).replace('(', '("path/filepath"; ');
  repo.withChange({ 'z/z_test.go': last, ...goTests('p0', { TestP: '' }), ...goTests('p1', { TestP: 'panic(1)' }) });
  const { findings } = await repo.triage(['--no-base', '-vet=off', '-p=1', '-count=1', './...']);
  expect(findings).toEqual(['p1 TestP crash']);
});

test('a package is triaged while a slower one still runs', async ({ repo }) => {
  const waitsForRerun = `for tries := 0; tries < 3000; tries++ {
      if _, err := os.Stat(os.Getenv("OUT") + "/rerun"); err == nil { return }
      time.Sleep(20 * time.Millisecond)
    }
    t.Fatal("no re-run came")`;
  repo.withChange({
    ...goTests('a', { TestA: `${failsOnce('a')}; os.WriteFile(os.Getenv("OUT")+"/rerun", nil, 0o600)` }),
    ...goTests('b', { TestSlow: waitsForRerun }),
  });
  expect((await repo.triage(['-p=2', './a', './b'])).findings).toEqual(['a TestA flaky']);
});

test('a re-run that hangs, exits with 0, is killed or leaves a child holding the output is red, as under go test', async ({
  repo,
}) => {
  const bodies = {
    hangs: 'time.Sleep(time.Hour)',
    exits: 'os.Exit(0)',
    killed: 'syscall.Kill(os.Getpid(), syscall.SIGKILL); time.Sleep(time.Hour)',
    holds: 'c := exec.Command("sleep", "60"); c.Stdout = os.Stdout; c.Start()',
  };
  const tests = Object.entries(bodies).map(([dir, body]) => goTests(dir, { TestA: `${failsOnce(dir)}; ${body}` }));
  repo.withChange(Object.assign({}, ...tests));
  const { exitCode, findings } = await repo.triage(['--no-base', '-vet=off', '-timeout=3s', './...']);
  const wanted = ['hangs TestA timeout', 'exits TestA crash', 'killed TestA crash', 'holds - crash'];
  expect([exitCode, findings]).toEqual([1, expect.arrayContaining(wanted)]);
});

test('a re-run has as much room for a socket in a long temporary folder as the first pass had', async ({ repo }) => {
  const TMPDIR = `${repo.tmp}/`.padEnd(90, 'x');
  fs.mkdirSync(TMPDIR);
  const TestA = `if len(os.TempDir()) != 90 { t.Fatal("too long") }
    if _, err := os.Stat(os.TempDir() + "/left"); err == nil { t.Fatal("stale") }
    os.WriteFile(os.TempDir() + "/left", nil, 0o600); ${failsOnce('a')}`;
  repo.withChange(goTests('a', { TestA }));
  expect((await repo.triage(['./a'], { env: { TMPDIR } })).findings).toEqual(['a TestA flaky']);
  expect(fs.readdirSync(repo.tmp)).toHaveLength(1);
});
