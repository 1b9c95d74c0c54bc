import zlib from 'node:zlib';
import { ReportUtils } from '@flakiness/sdk';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { hurry } from '../support/hurry.js';
import { serve } from '../support/loopback.js';
import { makeFinding, makeReport } from '../support/reports.js';

async function upload(repo, answer, more = {}) {
  const server = await serve(answer);
  repo.write({ 'report.json': JSON.stringify(makeReport([makeFinding('flaky')])) });
  const env = { FLAKINESS_ENDPOINT: server.address, FLAKINESS_ACCESS_TOKEN: 'secret', ...more };
  return repo.run(['merge', 'report.json', '--flakiness-upload'], { env }).finally(server.stop);
}

test('the report is uploaded', async ({ repo }) => {
  const requests = [];
  const { exitCode, stdout } = await upload(repo, (request) => {
    requests.push(request);
    const start = { uploadToken: 'upload', presignedReportUrl: `${request.url.origin}/report`, webUrl: '/run/1' };
    return { body: { '/api/upload/start': start, '/api/upload/attachments': [] }[request.url.pathname] };
  });
  expect([exitCode, requests[0].headers.authorization, requests.at(-1).url.pathname]).toEqual([
    0,
    'Bearer secret',
    '/api/upload/finish',
  ]);
  expect(JSON.parse(zlib.brotliDecompressSync(requests.find(({ method }) => method === 'PUT').body)).commitId).toBe(
    'a'.repeat(40),
  );
  expect(stdout).toMatch(/uploaded to .*\/run\/1\n\nGREEN /);
});

test.for([
  ['a refusal', 'secret'],
  ['no token', ''],
])('%s is only a warning', async ([, token], { repo }) => {
  const { exitCode, stderr } = await upload(repo, () => ({ status: 401 }), { FLAKINESS_ACCESS_TOKEN: token });
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('warning: the Flakiness report was not uploaded')]);
});

test('a server that hangs is only a warning', async ({ repo }) => {
  const { exitCode, stderr } = await upload(repo, () => null, hurry(repo, 60));
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('not uploaded: there was no answer in 60 seconds')]);
});

test("the environment is the SDK's, with the job's label for a name", async ({ repo }) => {
  repo.withChange(goTests('a', { TestA: '' }));
  const describe = async (...options) => {
    await repo.run(['./a', '--flakiness-output-dir=../out', ...options], { env: { FK_ENV_DB: 'Postgres' } });
    return JSON.parse(repo.read('../out/report.json')).environments;
  };
  const shared = { systemData: ReportUtils.createEnvironment({ name: '' }).systemData, metadata: { db: 'postgres' } };
  expect(await describe()).toEqual([{ name: 'go', ...shared }]);
  expect(await describe('--label=linux go1.26')).toEqual([{ name: 'linux go1.26', ...shared }]);
});
