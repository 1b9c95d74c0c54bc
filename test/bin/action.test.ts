import fs from 'node:fs';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { ACTION, Runner } from '../support/workflow-runner.js';

const actionlint = findTool('actionlint');
// GitHub's runners have it on every system. Debian has no package, so REQUIRE_TOOLS does not ask for it.
const pwsh = execaSync('which', ['pwsh'], { reject: false }).stdout;

function runnerIn(repo, actionPath) {
  const event = { event: 'push', sha: repo.head, payload: { before: repo.base } };
  return Object.assign(new Runner(repo, event, actionPath), { workspace: repo.repo });
}

test('its inputs stay text, and the tests get no token', async ({ repo }) => {
  const body = `if os.Getenv("GITHUB_TOKEN")+os.Getenv("INPUT_TOKEN") != "" { t.Fatal("a token") }
if got := strings.Join(flag.Args(), "|"); got != "$(touch x)|a b;|$HOME|\\\\d+|*" { t.Fatal(got) }`;
  const runner = runnerIn(repo.withChange({}, goTests('a', { TestA: body })));
  const args = `--label "linux go1.26" \\\n . -args '$(touch x)' a" b;" $HOME \\d+ *`;
  const { outputs } = await runner.runAction({ args, 'working-directory': 'a' });
  expect(outputs, runner.log).toMatchObject({ verdict: 'green', tests: '1' });
  expect((await runner.runAction({ args: "-run 'Test" })).exitCode).toBe(2);
  expect(runner.log).toContain('::error::gotriage: args has a quote that is never closed');
  expect(ACTION.runs.steps.map(({ run }) => run).join()).not.toContain('${{');
});

test.skipIf(!actionlint)("actionlint accepts the action, and the manual's use of it", async ({ repo }) => {
  const examples = [...fs.readFileSync('docs/ci.md', 'utf8').matchAll(/```yaml\n(jobs:.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(0);
  repo.write({ 'action/action.yml': fs.readFileSync('action.yml', 'utf8') });
  for (const [at, [, jobs]] of examples.entries()) {
    repo.write({
      [`.github/workflows/${at}.yml`]: `on: pull_request\n${jobs.replaceAll('OWNER/gotriage@REF', './action')}`,
    });
  }
  expect(await repo.exec(actionlint, [])).toMatchObject({ exitCode: 0, all: '' });
});

test.skipIf(!pwsh)("PowerShell's words reach the tests whole, and it gets the exit code", async ({ repo }) => {
  const body = 'os.WriteFile(os.Getenv("OUT")+"/words", []byte(strings.Join(flag.Args(), " ")), 0o600); t.Fail()';
  const runner = runnerIn(repo.withChange({}, goTests('a', { TestA: body, TestAB: 'panic(1)' })));
  await runner.runAction({ 'install-only': 'true' });
  const words = "--no-base --rerun-failed=0 -run '^TestA$|^TestB$' ./a -args 'a|^b' --x=a,b -x:y 1.50";
  repo.write({ '../out/step.ps1': `gotriage.ps1 ${words}\nexit $LASTEXITCODE\n` });
  const { exitCode } = await runner.runShell({ run: 'pwsh -NoProfile -File "$OUT/step.ps1"' });
  expect([exitCode, repo.read('../out/words')], runner.log).toEqual([1, 'a|^b --x=a,b -x:y 1.50']);
});
