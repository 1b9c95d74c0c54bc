import fs from 'node:fs';
import { expect } from 'vitest';
import { actionsEnv, obeyedCommands, stepOutputs } from '../../support/actions.js';
import { test } from '../../support/fixtures.js';
import { failsOnce, goTests } from '../../support/go-source.mjs';
import { streamOf } from '../../support/reports.js';

const FORGES =
  'fmt.Print("::add-mask::x\\r::error::forged\\n"); t.Run("##[error]forged", func(t *testing.T) { t.Error("\\n::set-env name=A::b") })';
const SPIES =
  'for _, v := range os.Environ() { if strings.Contains(v, "token-for-tests") || strings.Contains(v, "/step-") && (strings.HasSuffix(v, "/output") || strings.HasSuffix(v, "/env")) { t.Error(v) } }';

test('findings are annotated and summarised, and tests can neither forge commands nor see the token', async ({
  repo,
  github,
}) => {
  repo.withChange(
    goTests('pkg/a', { TestForges: '' }),
    goTests('pkg/a', { TestFlake: failsOnce('f'), TestForges: FORGES, TestSpies: SPIES }),
  );
  const env = actionsEnv(repo, { payload: { before: repo.base }, github });
  const { stdout, stderr, findings, lastLine } = await repo.triage(['-v', '--rerun-failed=1', './...'], {
    env,
    cwd: 'pkg',
  });
  expect(findings).toEqual(['pkg/a TestFlake flaky', 'pkg/a TestForges/##[error]forged new-test']);
  expect([...obeyedCommands(stdout), ...obeyedCommands(stderr)]).toEqual([
    expect.stringMatching(/^::error file=pkg\/a\/a_test.go,line=6,title=new-test/),
    expect.stringMatching(/^::warning file=pkg\/a\/a_test.go,line=5,title=flaky/),
  ]);
  expect(lastLine).toMatch(/^RED /);
  expect(stepOutputs(env)).toMatchObject({ verdict: 'red', base: repo.base, red: '1', excused: '1' });
  expect(repo.read(env.GITHUB_STEP_SUMMARY)).toContain('RED: 1 failing new test');
});

test('commands are resumed also after an error', async ({ repo }) => {
  const { exitCode, stdout } = await repo.withChange({}).run(['--base=nowhere'], { env: actionsEnv(repo) });
  expect(stdout).toContain('::stop-commands::');
  expect([exitCode, obeyedCommands(stdout)]).toEqual([2, []]);
});

test('a summary that would pass the cap, or outputs that cannot be written, only warn', async ({ repo }) => {
  const env = { ...actionsEnv(repo), GITHUB_OUTPUT: repo.out };
  fs.truncateSync(env.GITHUB_STEP_SUMMARY, 2 ** 20 - 10);
  const { exitCode, stderr } = await repo.run(['--stdin'], { env, input: streamOf({ TestA: ['pass'] }) });
  expect([exitCode, stderr.match(/warning/g).length, fs.statSync(env.GITHUB_STEP_SUMMARY).size]).toEqual([
    0,
    2,
    2 ** 20 - 10,
  ]);
});
