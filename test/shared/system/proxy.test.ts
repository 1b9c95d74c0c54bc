import http from 'node:http';
import net from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { findProxy } from '../../../src/shared/system/proxy.js';
import { actionsEnv } from '../../support/actions.js';
import { test } from '../../support/fixtures.js';
import { hurry } from '../../support/hurry.js';
import { serve } from '../../support/loopback.js';
import { makeFinding, makeReport } from '../../support/reports.js';

const PROXY = 'http://proxy:3128';

test.for([
  ['https://api.github.com', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://api.github.com', { HTTPS_PROXY: '', https_proxy: 'proxy:3128' }, PROXY],
  ['https://api.github.com', { HTTP_PROXY: PROXY }, null],
  ['http://git.corp', { HTTP_PROXY: PROXY }, PROXY],
  ['https://localhost:8443', { HTTPS_PROXY: PROXY }, null],
  ['https://127.0.0.2', { HTTPS_PROXY: PROXY }, null],
  ['https://[::1]', { HTTPS_PROXY: PROXY }, null],
])('%s with %j goes through %s', ([url, env, wanted]) => {
  expect(findProxy(new URL(url), env)).toBe(wanted);
});

test.for([
  ['api.github.com', ['*', 'a.com, GitHub.com', '.github.com', '*.github.com', 'github.com:443'], true],
  ['api.github.com', ['', ',', 'hub.com', '.api.github.com', 'github.com:80', '10.0.0.0/8'], false],
  ['10.1.2.3', ['10.1.2.3', '10.1.2.3:443', '10.0.0.0/8'], true],
  ['10.1.2.3', ['10.0.0.0/16', '10.0.0.0/99', '10.0.0.0/', 'fd00::/8'], false],
  ['[fd00::1]', ['fd00::1', '[fd00::1]:443', 'fd00::/8'], true],
])('%s is left out by NO_PROXY=%j: %s', ([host, lists, isLeftOut]) => {
  const proxies = lists.map((no_proxy) => findProxy(new URL(`https://${host}`), { HTTPS_PROXY: PROXY, no_proxy }));
  expect(proxies).toEqual(lists.map(() => (isLeftOut ? null : PROXY)));
});

/** A proxy on loopback that takes every host for 127.0.0.1. */
async function startProxy() {
  const tunnels = [];
  const server = http.createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push(`${url.split(':')[0]} ${atob(headers['proxy-authorization'].split(' ')[1])}`);
    const target = net.connect(Number(url.split(':')[1]), '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const socket of [client, target]) socket.on('error', () => {});
    client.pipe(target).pipe(client);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { tunnels, address: `http://ann:secret@127.0.0.1:${server.address().port}` };
}

function publish(repo, github, env, ...options) {
  repo.write({ 'report.json': JSON.stringify(makeReport([makeFinding('flaky')], { startedAt: Date.now() })) });
  const GITHUB_API_URL = github.url.replace('127.0.0.1', 'github.localhost');
  const step = { ...actionsEnv(repo, { github }), GITHUB_API_URL, NO_PROXY: '', no_proxy: '', ...env };
  return repo.run(['merge', 'report.json', '--issue', ...options], { env: step });
}

test('GitHub and Flakiness.io are reached through the proxy', async ({ repo, github }) => {
  const { tunnels, address } = await startProxy();
  const service = await serve(({ url }) => {
    const start = { uploadToken: 'upload', presignedReportUrl: `${endpoint}/report`, webUrl: '/run/1' };
    return { body: { '/api/upload/start': start, '/api/upload/attachments': [] }[url.pathname] };
  });
  onTestFinished(service.stop);
  const endpoint = service.address.replace('127.0.0.1', 'flakiness.localhost');
  const env = { HTTP_PROXY: address, FLAKINESS_ENDPOINT: endpoint, FLAKINESS_ACCESS_TOKEN: 'token' };
  const { stdout, stderr } = await publish(repo, github, env, '--flakiness-upload');
  expect([stderr, github.comments.length, stdout]).toEqual(['', 1, expect.stringContaining('uploaded to')]);
  expect([...new Set(tunnels)].sort()).toEqual(['flakiness.localhost ann:secret', 'github.localhost ann:secret']);
});

test('a proxy that cannot be used is a warning without its password', async ({ repo, github }) => {
  const { exitCode, all } = await publish(repo, github, { HTTP_PROXY: 'socks5://ann:secret@127.0.0.1:1' });
  expect([exitCode, github.requests]).toEqual([0, []]);
  expect(all).toContain('HTTP_PROXY is not an http or https address');
  expect(all).not.toContain('secret');
});

test('a proxy that never answers is a warning, and does not keep gotriage running', async ({ repo, github }) => {
  const server = net.createServer((socket) => socket.on('error', () => {}).resume());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const env = { HTTP_PROXY: `127.0.0.1:${server.address().port}`, ...hurry(repo, 10) };
  const { exitCode, stderr } = await publish(repo, github, env);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('did not answer in time')]);
});
