// blame, stress, watch and history, under the trials that a test run gets in test/shared/system and test/report.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { test, until } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { streamOf } from '../support/reports.js';

const stateOf = (pid) => execaSync('ps', ['-o', 'stat=', '-p', pid], { reject: false }).stdout.trim()[0] ?? 'Z';

/** With HANG set it waits on a child, and otherwise it passes. */
const HANGS = goTests('a', {
  TestA: `if os.Getenv("HANG") == "" { return }
    c := exec.Command("sleep", "600"); c.Start()
    os.WriteFile(os.Getenv("OUT")+"/pids", []byte(fmt.Sprintln(os.Getpid(), c.Process.Pid)), 0o600)
    c.Wait()`,
});

const COMMANDS = [['blame'], ['stress', '--runs=1'], ['--watch']];

async function hanging(repo, command) {
  const file = `${repo.out}/pids`;
  repo.write({ [file]: '', [`${repo.out}/report`]: 'an earlier report' });
  const child = repo.run([...command, `--report=${repo.out}/report`, './a'], { env: { HANG: '1' }, detached: true });
  await until(() => repo.read(file).endsWith('\n'));
  return { child, pids: repo.read(file).trim().split(' ') };
}

test.concurrent.for(COMMANDS)(
  '%s stops and dies with its group, and cleans up after a signal',
  async (command, { repo }) => {
    repo.withChange(HANGS);
    const killed = await hanging(repo, command);
    process.kill(-killed.child.pid, 'SIGSTOP');
    await until(() => killed.pids.every((pid) => stateOf(pid) === 'T'));
    process.kill(-killed.child.pid, 'SIGKILL');
    await killed.child;
    await until(() => killed.pids.every((pid) => stateOf(pid) === 'Z'));
    expect(fs.readdirSync(repo.out)).toEqual(['pids']);

    const { child, pids } = await hanging(repo, command);
    process.kill(child.pid, 'SIGTERM');
    const { exitCode, all } = await child;
    expect([exitCode, repo.leftovers(), all]).toEqual([143, [], expect.not.stringMatching(/^GREEN|this is a bug/m)]);
    await until(() => pids.every((pid) => stateOf(pid) === 'Z'));
  },
);

test.concurrent.for([['blame', './a'], ['stress', '--runs=1', './a'], ['history']])(
  '%s has standard output to itself through a link, and gives up a pipe that nobody reads',
  async ([command, ...rest], { repo }) => {
    repo.withChange(HANGS);
    await repo.run(['--stdin'], { input: streamOf({ TestA: ['fail'] }) });
    fs.symlinkSync('/dev/stdout', `${repo.out}/link`);
    const { exitCode, stdout } = await repo.run([command, `--report=${repo.out}/link`, ...rest]);
    expect([exitCode, JSON.parse(stdout).schemaVersion]).toEqual([0, 1]);

    execFileSync('mkfifo', [`${repo.out}/pipe`]);
    const child = repo.run([command, `--report=${repo.out}/pipe`, ...rest]);
    child.stdout.once('data', () => process.kill(child.pid, 'SIGTERM'));
    expect(await child).toMatchObject({ exitCode: 143, stderr: expect.stringContaining('stopped by SIGTERM') });
  },
);
