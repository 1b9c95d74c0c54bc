import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goFile, range } from '../support/go-source.mjs';

const pkg = (dir, ...imports) => ({
  [`${dir}/code.go`]: goFile(
    path.basename(dir),
    '',
    imports.map((name) => `example.com/m/${name}`),
  ),
});

test('500 packages whose names do not fit on one command line all run', async ({ repo }) => {
  const long = 'directory'.repeat(27);
  repo.withChange({}, Object.assign({}, ...range(500).map((at) => pkg(`${long}/p${at}`))));
  const { exitCode, report } = await repo.triage(['--touched', '-vet=off']);
  expect([exitCode, report.counts.packages]).toEqual([0, 500]);
});
