import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, vi } from 'vitest';
import { driveGit, git, GitUnavailable, pipeGit } from '../../src/git/command.js';
import { listFirstParents } from '../../src/git/log.js';
import { actionsEnv } from '../support/actions.js';
import { test, until } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { isRunning } from '../support/hanging.js';

const WAYS = [
  ['spawn', git],
  ['execa', pipeGit],
  ['simple-git', (clone, ...args) => driveGit(clone, args[0], (client) => client.raw(args))],
];
const cloneOf = (repo, signal = new AbortController().signal) => ({ root: repo.repo, signal });

afterEach(() => vi.unstubAllEnvs());

describe.for(WAYS)('git through %s', ([, run]) => {
  test("an error leaves out the token in a remote's URL", async ({ repo }) => {
    const error = await run(
      cloneOf(repo),
      'rev-parse',
      '--resolve-git-dir',
      'https://made-up-4f9a@git.example/x',
    ).catch((thrown) => thrown);
    expect(error.message).toContain('https://git.example/x');
  });

  /** Git runs an alias that starts with "!" in a shell, as its child. */
  const runScript = (repo, script, signal) => {
    repo.git('config', 'alias.script', `!${script}`);
    return run(cloneOf(repo, signal), 'script');
  };

  test('fails by its exit code, also when it prints no error', async ({ repo }) => {
    const failure = await run(cloneOf(repo), 'rev-parse', '--verify', '-q', 'absent').catch((error) => error);
    expect(failure).toBeInstanceOf(GitUnavailable);
    expect(failure).toMatchObject({ exit: 1, message: 'git rev-parse failed: exit 1' });
    await expect(run(cloneOf(repo), 'cat-file', 'blob', 'absent')).rejects.toThrow(/^git cat-file failed: .*absent/);
  });

  test('fails when it is killed after some output', async ({ repo }) => {
    await expect(runScript(repo, 'echo part; kill -9 $PPID')).rejects.toMatchObject({ exit: 'SIGKILL' });
  });

  test('says that git is missing', async ({ repo }) => {
    vi.stubEnv('PATH', repo.out);
    await expect(run(cloneOf(repo), 'status')).rejects.toThrow(new GitUnavailable('git is not on the PATH'));
  });

  test('fails in a folder that is gone', async ({ repo }) => {
    await expect(run(cloneOf({ repo: path.join(repo.out, 'gone') }), 'status')).rejects.toThrow(GitUnavailable);
  });

  test("keeps the user's variables, and has our settings", async ({ repo }) => {
    const variables = {
      GIT_SSH_COMMAND: 'ssh -i key',
      GIT_ASKPASS: 'ask',
      EDITOR: 'vi',
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'credential.helper',
      GIT_CONFIG_VALUE_0: 'counted',
      GIT_CONFIG_PARAMETERS: "'http.proxy'='given'",
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    const settings = ['credential.helper', 'http.proxy', 'core.hooksPath'].map((key) => `git config ${key}`);
    expect(await runScript(repo, `echo $GIT_SSH_COMMAND $GIT_ASKPASS $EDITOR; ${settings.join('; ')}`)).toBe(
      'ssh -i key ask vi\ncounted\ngiven\n/dev/null\n',
    );
  });

  test("does not follow a hook's GIT_DIR", async ({ repo }) => {
    const head = repo.commit();
    vi.stubEnv('GIT_DIR', repo.out);
    expect(await run(cloneOf(repo), 'rev-parse', 'HEAD')).toBe(`${head}\n`);
  });

  test("trusts another owner's repository only if it is the workspace of GitHub Actions", async ({ repo }) => {
    const head = repo.commit();
    const inner = path.join(repo.repo, 'inner');
    repo.git('init', '-q', inner);
    vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
    const readHead = (root, onActions, workspace) => {
      vi.stubEnv('GITHUB_ACTIONS', onActions);
      vi.stubEnv('GITHUB_WORKSPACE', workspace);
      return run(cloneOf({ repo: root }), 'rev-parse', 'HEAD');
    };
    expect(await readHead(repo.repo, 'true', repo.repo)).toBe(`${head}\n`);
    for (const [root, onActions, workspace] of [
      [repo.repo, '', repo.repo],
      [repo.repo, 'true', repo.root],
      [repo.repo, 'true', '*'],
      [inner, 'true', repo.repo],
    ]) {
      await expect(readHead(root, onActions, workspace)).rejects.toThrow(
        `if you trust its owner, run: git config --global --add safe.directory ${root}`,
      );
    }
  });

  test('has an empty input, and gives output that comes late', async ({ repo }) => {
    expect(await runScript(repo, 'cat; (sleep 0.2; echo late) & echo early')).toBe('early\nlate\n');
  });

  test('does not wait for a child that it leaves behind', async ({ repo }) => {
    const pid = await runScript(repo, 'sleep 600 & echo $!');
    expect(isRunning(pid.trim())).toBe(true);
    process.kill(Number(pid));
  });

  test('is stopped with a child that ignores SIGINT', async ({ repo }) => {
    const file = path.join(repo.out, 'pid');
    const controller = new AbortController();
    const running = runScript(repo, `trap '' INT; sleep 600 & echo $! >${file}; wait`, controller.signal);
    await until(() => fs.existsSync(file) && repo.read(file).endsWith('\n'));
    controller.abort();
    await expect(running).rejects.toThrow('git script ran out of time');
    await until(() => !isRunning(repo.read(file).trim()));
  });
});

test('input that cannot be made is an error, and not a shorter input', async ({ repo }) => {
  function* input() {
    yield Buffer.from('a');
    throw new Error('no more');
  }
  await expect(pipeGit({ ...cloneOf(repo), input: input() }, 'hash-object', '--stdin')).rejects.toThrow('no more');
});

test('a line of first parents ends at the root commit', async ({ repo }) => {
  const root = repo.commit();
  const head = repo.commit();
  repo.commit({ [head]: 'a file with the name of a commit' });
  expect(await listFirstParents(cloneOf(repo), head, 5)).toEqual([
    { sha: head, parents: [root] },
    { sha: root, parents: [] },
  ]);
});

// Only root can give a folder away.
test.skipIf(process.getuid?.() !== 0)(
  "a container job has a base, and any other owner's checkout has the fix",
  async ({ repo }) => {
    repo.withChange(goTests('a', { TestA: 't.Fatal("old")' }), { 'a/a.go': 'package a\n' });
    fs.chownSync(repo.repo, 1001, 1001);
    const env = actionsEnv(repo, { sha: repo.head, payload: { before: repo.base } });
    const inContainer = await repo.triage(['./a'], { env: { ...env, GITHUB_WORKSPACE: repo.repo } });
    expect(inContainer.findings).toEqual(['a TestA inherited']);
    for (const elsewhere of [{ ...env, GITHUB_WORKSPACE: repo.root }, {}]) {
      const { exitCode, report } = await repo.triage(['./a'], { env: elsewhere });
      expect([exitCode, report.findings[0].reason]).toEqual([1, expect.stringContaining('--add safe.directory')]);
    }
  },
);
