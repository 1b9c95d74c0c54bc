import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { test, until } from '../support/fixtures.js';
import { range } from '../support/go-source.mjs';
import { streamOf } from '../support/reports.js';
import { BIN } from '../support/sandbox.mjs';

const GOTRIAGE = `'${process.execPath}' '${BIN}' --stdin`;
const GREEN = streamOf({ TestA: ['pass'] });
/** Its reports are larger than a pipe holds. */
const LARGE = streamOf(Object.fromEntries(range(8000).map((at) => [`TestRow${at}`, ['pass']])));

/** A named pipe that is open for reading, and is not read until the test does. */
function namedPipe(repo) {
  const file = `${repo.out}/pipe`;
  execFileSync('mkfifo', [file]);
  // Open for writing too, so that it does not end before the writer comes.
  return { file, fd: fs.openSync(file, fs.constants.O_RDWR | fs.constants.O_NONBLOCK) };
}

test('a report on a standard stream has it to itself, be it a pipe, a socket or a file', async ({ repo }) => {
  fs.symlinkSync('/dev/stdout', `${repo.out}/link`);
  const misspelt = { input: GREEN, env: { GOTRIAGE_REPROT: 'x' } };
  for (const tail of [
    '--report=/dev/stdout',
    '--report=/dev/fd/1 | cat',
    '--report="$OUT/link" | cat',
    '--report="$OUT/same" > "$OUT/same"; cat "$OUT/same"',
    '--report=/dev/stderr 3>&1 1>&2 2>&3',
    '--report=/dev/fd/3 3>&1 1>&2',
  ]) {
    const { stdout, stderr } = await repo.shell(`${GOTRIAGE} ${tail}`, misspelt);
    expect([tail, JSON.parse(stdout).verdict]).toEqual([tail, 'green']);
    expect(stderr).toMatch(/GOTRIAGE_REPROT[^]*\nGREEN .*\n$/);
  }
  expect((await repo.run(['--stdin', '--jsonfile=/dev/stdout'], { input: LARGE })).stdout).toBe(LARGE);
});

test('two outputs that would mix are refused, and an earlier report stays', async ({ repo }) => {
  repo.write({ old: 'earlier' });
  fs.symlinkSync('old', `${repo.repo}/link`);
  for (const [args, message] of [
    [['--report=/dev/stdout', '--junitfile=/dev/fd/1'], '--report and --junitfile would both write'],
    [['-json', '--report=/dev/stdout'], '-json and --report would both write'],
    [['--report=old', '--htmlfile=link'], '--report and --htmlfile would both write'],
    [['--report=/dev/stdout', '--junitfile=/dev/stderr'], 'the verdict needs one of them'],
  ]) {
    const result = await repo.run(['--stdin', ...args], { input: GREEN });
    expect(result).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(repo.read('old')).toBe('earlier');
});

test('a report goes through links, also to a file that is not there, and keeps its permissions', async ({ repo }) => {
  const links = { first: 'second', second: 'new/junit.xml', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${repo.repo}/${name}`);
  fs.writeFileSync(`${repo.repo}/secret`, '', { mode: 0o600 });
  const { stderr } = await repo.run(['--stdin', '--junitfile=first', '--htmlfile=loop', '--report=secret'], {
    input: GREEN,
  });
  expect(stderr).toBe('gotriage: cannot write loop: its links form a loop\n');
  expect(Object.keys(links).map((name) => fs.readlinkSync(`${repo.repo}/${name}`))).toEqual(Object.values(links));
  expect(repo.read('new/junit.xml')).toContain('TestA');
  expect(fs.statSync(`${repo.repo}/secret`).mode & 0o777).toBe(0o600);
});

test('a killed run leaves no earlier report, and the next one removes its draft', async ({ repo }) => {
  const args = ['--stdin', ...['report', 'junitfile', 'jsonfile'].map((name) => `--${name}=${repo.out}/${name}`)];
  await repo.run(args, { input: GREEN });
  const child = repo.run(args, { stdin: 'pipe' });
  const draft = `jsonfile.${child.pid}.tmp`;
  await until(() => fs.readdirSync(repo.out).includes(draft));
  process.kill(child.pid, 'SIGKILL');
  await child;
  expect(fs.readdirSync(repo.out)).toEqual([draft]);
  await repo.run(args, { input: GREEN });
  expect(fs.readdirSync(repo.out)).toEqual(['jsonfile', 'junitfile', 'report']);
});

test('a signal while a report is being read changes nothing', async ({ repo }) => {
  const { file, fd } = namedPipe(repo);
  const child = repo.run(['--stdin', `--report=${file}`, '--junitfile=junit'], { input: LARGE });
  await until(() => fs.existsSync(`${repo.repo}/junit`));
  const reader = new net.Socket({ fd: fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK) });
  await once(reader, 'readable');
  fs.closeSync(fd);
  process.kill(child.pid, 'SIGTERM');
  expect(JSON.parse(await text(reader)).counts.tests).toBe(8000);
  expect(await child).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/\nGREEN .*\n$/) });
});

test.concurrent.for([
  ['has stalled', '--htmlfile', true],
  ['never comes', '--jsonfile', false],
])(
  'with a reader that %s, a signal ends the run, and the other reports are red',
  async ([, option, opens], { repo }) => {
    const { file, fd } = namedPipe(repo);
    if (!opens) fs.closeSync(fd);
    const child = repo.run(['--stdin', `${option}=${file}`, '--report=report'], { input: opens ? LARGE : GREEN });
    await until(() => fs.existsSync(`${repo.repo}/report`));
    process.kill(child.pid, 'SIGTERM');
    const { exitCode, stdout, stderr } = await child;
    if (opens) fs.closeSync(fd);
    expect([exitCode, stdout, stderr, JSON.parse(repo.read('report'))]).toMatchObject([
      143,
      expect.stringMatching(/\nRED {2}stopped by SIGTERM .*\n$/),
      expect.stringContaining('nothing reads it'),
      { verdict: 'red', interrupted: 'SIGTERM' },
    ]);
  },
);

test.concurrent('an exit by force takes the green reports with it', async ({ repo }) => {
  const { fd } = namedPipe(repo);
  const child = repo.run(['--stdin', '--report=report', '--format=testname'], { stdio: ['pipe', fd, 'pipe'] });
  child.stdin.end(LARGE);
  await until(() => fs.existsSync(`${repo.repo}/report`));
  const signals = setInterval(() => child.kill('SIGINT'), 100);
  const { exitCode } = await child;
  clearInterval(signals);
  fs.closeSync(fd);
  expect([exitCode, fs.existsSync(`${repo.repo}/report`)]).toEqual([130, false]);
});

test('a plan or report is read from a pipe or a socket, up to its limit', async ({ repo }) => {
  const gotriage = `'${process.execPath}' '${BIN}'`;
  await repo.run(['--stdin', '--report=leg'], { input: LARGE });
  const piped = await repo.exec('bash', ['-c', `${gotriage} merge <(cat leg)`]);
  expect(piped).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/GREEN .*8,?000 tests/) });
  const planned = await repo.run(['merge', '--plan=/dev/stdin'], { input: '{"schemaVersion":1,"legs":[]}' });
  expect(planned).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('the plan is empty') });
  const endless = await repo.exec('bash', ['-c', `yes | ${gotriage} --plan=/dev/stdin --leg=a`]);
  expect(endless).toMatchObject({ exitCode: 2, all: expect.stringContaining('larger than the limit of 64 MB') });
  expect((await repo.run(['merge', '--plan=/dev/zero'])).all).toContain('it is not UTF-8 text');
});

test('an earlier green report neither outlasts a missing plan nor stands in for the legs', async ({ repo }) => {
  for (const args of [['merge'], ['--leg=a']]) {
    repo.write({ old: 'green' });
    const { exitCode } = await repo.run([...args, '--plan=missing', '--report=old']);
    expect([exitCode, fs.existsSync(`${repo.repo}/old`)]).toEqual([2, false]);
  }
  await repo.run(['--stdin', '--report=legs/a.json'], { input: GREEN });
  const merge = () => repo.run(['merge', 'legs/*.json', '--report=legs/all.json']);
  expect((await merge()).exitCode).toBe(0);
  fs.rmSync(`${repo.repo}/legs/a.json`);
  expect(await merge()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('matches no report') });
});

test('the joined cover profile does not replace its only source', async ({ repo }) => {
  repo.write({ cover: 'mode: set\n' });
  const { exitCode } = await repo.run(['merge', 'leg', '--coverage=cover', '--coverage-output=cover']);
  expect([exitCode, repo.read('cover')]).toEqual([2, 'mode: set\n']);
});

test('a signal ends the wait for a plan', async ({ repo }) => {
  execFileSync('mkfifo', [`${repo.out}/pipe`]);
  const child = repo.run([`--plan=${repo.out}/pipe`, '--leg=a']);
  // This returns once gotriage has opened the other end.
  const writer = await fs.promises.open(`${repo.out}/pipe`, 'w');
  process.kill(child.pid, 'SIGTERM');
  expect((await child).signal).toBe('SIGTERM');
  await writer.close();
});

test('a configuration that is a pipe or a device is refused', async ({ repo }) => {
  execFileSync('mkfifo', [`${repo.out}/pipe`]);
  for (const args of [['--config=/dev/zero'], [`--config=${repo.out}/pipe`]]) {
    expect(await repo.run(args)).toMatchObject({ failed: true, all: expect.stringContaining('a device or a pipe') });
  }
  expect((await repo.run(['--config=/dev/null', '--stdin'], { input: GREEN })).exitCode).toBe(0);
});
