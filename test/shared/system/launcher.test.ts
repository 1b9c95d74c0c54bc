import net from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { canLaunch, Launcher } from '../../../src/shared/system/launcher.js';
import { isAlive } from '../../../src/shared/system/private-folders.js';
import { until } from '../../support/fixtures.js';

function open() {
  const launcher = new Launcher();
  onTestFinished(() => launcher.stop());
  const launch = (script) => {
    const program = { words: ['/bin/sh', '-c', script], dir: '/', env: { PATH: process.env.PATH } };
    const launched = { text: '' };
    return Object.assign(
      launched,
      launcher.launch(program, (chunk) => void (launched.text += chunk)),
    );
  };
  return { launcher, launch };
}

test.skipIf(!canLaunch())('the end of the output is known though no stream says so, as on macOS', async () => {
  const { push } = net.Socket.prototype;
  const withheld = vi.spyOn(net.Socket.prototype, 'push').mockImplementation(function (chunk, ...rest) {
    return chunk === null || push.call(this, chunk, ...rest);
  });
  onTestFinished(() => withheld.mockRestore());
  const { launcher, launch } = open();
  for (const [script, text, exit] of [
    ['test -p /dev/stdout && printf one >/dev/stdout; echo two >&2', 'onetwo\n', 0],
    ['printf "no newline"; exit 3', 'no newline', 3],
    ['kill -KILL $$', '', 'SIGKILL'],
    ['(sleep 0.1; echo late) &', 'late\n', 0],
  ]) {
    const launched = launch(script);
    await launched.closed;
    expect([launched.text, await launched.exited]).toEqual([text, exit]);
  }
  await launcher.close();
});

test.skipIf(!canLaunch())('only the program heeds a signal, so that its last words are read', async () => {
  const { launcher, launch } = open();
  const launched = launch('trap "echo stacks; exit 2" QUIT; echo ready; while :; do sleep 0.05 & wait; done');
  await until(() => launched.text !== '');
  launcher.quit();
  await launched.closed;
  expect([launched.text, await launched.exited]).toEqual(['ready\nstacks\n', 2]);
});

test.runIf(process.platform === 'linux')('a server that one program leaves is gone before the next', async () => {
  const { launcher, launch } = open();
  const server = launch('sleep 600 >/dev/null 2>&1 & echo $!');
  await server.closed;
  expect(isAlive(Number(server.text))).toBe(true);
  launcher.killLeftovers();
  await until(() => !isAlive(Number(server.text)));
  expect(await launch('exit 4').exited).toBe(4);
});

test.skipIf(!canLaunch())('DYLD_ variables are set after the shell, from which macOS hides them', async () => {
  const { launcher } = open();
  const script = 'process.stdout.write(process.env.DYLD_LIBRARY_PATH)';
  const program = { words: [process.execPath, '-e', script], dir: '/', env: { DYLD_LIBRARY_PATH: '/opt/my libs' } };
  let text = '';
  await launcher.launch(program, (chunk) => void (text += chunk)).closed;
  expect(text).toBe('/opt/my libs');
});
