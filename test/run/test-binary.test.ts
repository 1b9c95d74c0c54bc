import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { failsOnce, goFile, goTests, range } from '../support/go-source.mjs';

/** Fails once, and writes down all that it can tell about how it was started. */
const OBSERVER = goTests(
  'a',
  {
    TestA: `run := probe.Run("a")
    dir, _ := os.Getwd()
    self, _ := os.Executable()
    out, _ := os.Stdout.Stat()
    in, _ := os.Stdin.Stat()
    _, hasDeadline := t.Deadline()
    seen := []string{dir, self, fmt.Sprint(out.Mode().Type(), in.Mode().Type(), hasDeadline, testing.CoverMode())}
    flag.VisitAll(func(f *flag.Flag) { seen = append(seen, "-"+f.Name+"="+f.Value.String()) })
    seen = append(append(seen, flag.Args()...), os.Environ()...)
    os.WriteFile(fmt.Sprint(os.Getenv("OUT"), "/", run), []byte(strings.Join(seen, "\\n")), 0o600)
    if run == 1 { t.Fatal("reset") }`,
  },
  'var _ = flag.String("region", "", "")',
);

const script = (repo, name, text) => {
  repo.write({ [name]: `#!/bin/sh\n${text}\n` });
  fs.chmodSync(`${repo.repo}/${name}`, 0o755);
};

test.for([
  ['no flags', []],
  ['-exec and flags of its own', ['-exec=env WRAPPED=yes', '-short', '-timeout=0', '-args', '-region=eu', 'word']],
  ['coverage', ['-covermode=count', '-coverprofile=../out/cover']],
])('with %s, a re-run is the same binary, started in the same way', async ([, flags], { repo }) => {
  repo.withChange({ ...OBSERVER, 'a/a.go': 'package a\n\nfunc F() {}\n' });
  // A shell would drop the first of these and set the second, and Go keeps the link in the name of the folder.
  const options = { env: { 'odd-name': "it's", UID: '7' }, cwd: '../link' };
  fs.symlinkSync(repo.repo, `${repo.root}/link`);
  expect((await repo.triage(['./a', '-count=1', ...flags], options)).findings).toEqual(['a TestA flaky']);
  // Each process has folders of its own: for coverage, for its binary and for temporary files.
  const seen = (run) =>
    repo
      .read(`${repo.out}/${run}`)
      .replace(/^(-test\.(gocoverdir|coverprofile|outputdir)|GOCOVERDIR)=.+/gm, '$1 is set')
      .replace(/\/run\w{6}(?=\/b\d+\/a\.test$)|(?<=^TMPDIR=.*)\/0$/gm, '')
      .split('\n')
      .filter((line) => !/^-test\.(run|outputdir|testlogfile)\b/.test(line))
      .sort();
  expect(seen(2)).toEqual(seen(1));
  expect(fs.readdirSync(repo.tmp).filter((name) => name.startsWith('go-build'))).toEqual([]);
});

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

test.for([
  ['runs past -timeout', 'time.Sleep(time.Hour)', 'a TestA timeout'],
  ['exits with 0', 'os.Exit(0)', 'a TestA crash'],
  ['is killed', 'syscall.Kill(os.Getpid(), syscall.SIGKILL); time.Sleep(time.Hour)', 'a TestA crash'],
  [
    'leaves a child holding the output',
    'c := exec.Command("sleep", "60"); c.Stdout = os.Stdout; c.Start()',
    'a - crash',
  ],
])('a re-run that %s is red, as under go test', async ([, body, finding], { repo }) => {
  repo.withChange(goTests('a', { TestA: `${failsOnce('a')}; ${body}` }));
  const { exitCode, findings } = await repo.triage(['--no-base', '-timeout=3s', './a']);
  expect([exitCode, findings]).toEqual([1, expect.arrayContaining([finding])]);
});
