import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findTool, test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { PROJECT } from '../support/sandbox.mjs';
import { Runner } from '../support/workflow-runner.js';

function runnerIn(repo, actionPath) {
  const event = { event: 'push', sha: repo.head, payload: { before: repo.base } };
  return Object.assign(new Runner(repo, event, actionPath), { workspace: repo.repo });
}

test('it builds itself from a plain checkout, gives the outputs, and leaves the command on the PATH', async ({
  repo,
}) => {
  const checkout = path.join(repo.out, "the action's");
  for (const name of fs.readdirSync(PROJECT).filter((entry) => !/^(\.|node_modules|dist|test)/.test(entry))) {
    fs.cpSync(path.join(PROJECT, name), path.join(checkout, name), { recursive: true });
  }
  // In place of the download, `npm ci` lends what is installed here.
  const npm = `[ "$1" = ci ] && exec ln -s "${PROJECT}/node_modules" .\nexec "${findTool('npm')}" "$@"`;
  fs.writeFileSync(path.join(repo.out, 'npm'), `#!/bin/sh\n${npm}\n`, { mode: 0o755 });
  repo.env.PATH = `${repo.out}:${repo.env.PATH}`;
  repo.withChange(goTests('a', { TestA: '' }), goTests('a', { TestA: 't.Fail()' }));
  const runner = runnerIn(repo, checkout);
  expect(await runner.runAction(), runner.log).toMatchObject({
    exitCode: 1,
    outputs: {
      verdict: 'red',
      reason: '1 regression from this change',
      base: repo.base,
      tests: '1',
      red: '1',
      excused: '0',
    },
  });
  expect((await runner.runAction({ args: 'plan' })).outputs).toMatchObject({
    'has-work': 'true',
    matrix: expect.stringContaining('rest'),
  });
  expect((await runner.runShell({ run: 'gotriage --version' })).exitCode).toBe(0);
  expect([runner.log.match(/Build gotriage/g).length, fs.existsSync(`${checkout}/dist`)]).toEqual([1, false]);
});
