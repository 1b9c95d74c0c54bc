// Each needs Go's caches to be filled by a real run first.
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { withinModule } from '../support/sandbox.mjs';

const program = (text) => ({ 'cmd/app/main.go': `package main\n\nimport "os"\n\nfunc main() { os.Exit(${text}) }\n` });
const cachedIn = ({ report }) => report.packages.filter(({ cached }) => cached).map((one) => withinModule(one.package));

test('a test that builds a program runs afresh when the change reaches it, and the others stay cached', async ({
  repo,
}) => {
  const runs = 'if exec.Command("go", "run", "../cmd/app").Run() != nil { t.Fail() }';
  repo.withChange({ ...program(0), ...goTests('e2e', { TestApp: runs }), ...goTests('unit', { TestA: '' }) });
  await repo.triage(['./...']);
  repo.commit({ 'other/other.go': 'package other\n' });
  expect(cachedIn(await repo.triage(['./...']))).toEqual(['e2e', 'unit']);
  repo.commit(program(1));
  const broken = await repo.triage(['./...']);
  expect([broken.findings, cachedIn(broken)]).toEqual([['e2e TestApp regression'], ['unit']]);
  expect((await repo.triage(['--no-base', '--rerun-failed=0', './e2e'])).exitCode).toBe(1);
});

test.skipIf(!findTool('cc'))('a package is built again when a header outside it changes', async ({ repo }) => {
  repo.withChange({
    'include/shop.h': '#include "limit.h"\n',
    'include/limit.h': '#define MOST 10\n',
    'a/a.go':
      'package a\n\n// #cgo CFLAGS: -I${SRCDIR}/../include\n// #include <shop.h>\nimport "C"\n\nfunc Most() int { return C.MOST }\n',
    ...goTests('a', { TestMost: 'if Most() != 10 { t.Fail() }' }),
  });
  expect((await repo.triage(['./a'])).exitCode).toBe(0);
  repo.commit({ 'include/limit.h': '#define MOST 1\n' });
  expect((await repo.triage(['./a'])).findings).toEqual(['a TestMost regression']);
});
