import fs from 'node:fs';
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';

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

test('a Go that is newer than we know gets one warning, and only once a test has failed', async ({ repo }) => {
  const flaky = (name) => goTests(name, { TestA: `if probe.Run("${name}") == 1 { t.Fatal("reset") }` });
  repo.withChange({ ...flaky('a'), ...flaky('b') });
  const go = findTool('go');
  const script = `[ "$1" = env ] || exec ${go} "$@"\n${go} "$@" | sed 's/"GOVERSION": "[^"]*"/"GOVERSION": "go1.99.0"/'`;
  fs.writeFileSync(`${repo.out}/go`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const run = () => repo.triage(['./a', './b', '--quick'], { env: { PATH: `${repo.out}:${process.env.PATH}` } });
  const { findings, report } = await run();
  expect(findings).toEqual(['a TestA flaky', 'b TestA flaky']);
  expect(report.warnings).toEqual([expect.stringContaining('with go1.99.0 each re-run is a whole go test')]);
  expect((await run()).report.warnings).toEqual([]);
});
