import { expect } from 'vitest';
import { keepComment } from '../../../src/report/github/pull-request-comment.js';
import { actionsEnv, pullRequestPayload } from '../../support/actions.js';
import { REPOSITORY, TOKEN } from '../../support/fake-github.js';
import { test } from '../../support/fixtures.js';
import { range } from '../../support/go-source.mjs';
import { makeFinding, makeReport } from '../../support/reports.js';

const RED = makeReport(['flaky', 'regression'].map((verdict) => makeFinding(verdict)));
const keep = (github, report, runId = 1) =>
  keepComment(
    report,
    7,
    { apiUrl: github.url, token: TOKEN, repository: REPOSITORY, runId, runUrl: null },
    new AbortController().signal,
  );

test('it is made only with something to say, red first, and later runs edit it', async ({ github }) => {
  expect([await keep(github, makeReport()), await keep(github, RED, 2), await keep(github, RED, 2)]).toEqual([
    'untouched',
    'created',
    'untouched',
  ]);
  expect(github.comments[0].body).toMatch(/RED: 1 regression.*### ❌ regression.*### ⚠️ flaky/s);
  expect([await keep(github, makeReport(), 10), await keep(github, RED, 9)]).toEqual(['edited', 'untouched']);
  expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining('GREEN: all tests passed')]);
});

test("it is found beyond the first page, past a stranger's copy and another label's", async ({ github }) => {
  const stranger = { issue: 7, user: { login: 'stranger', type: 'User' }, body: '<!-- gotriage comment; run 999 -->' };
  github.comments.push(...range(120).map((at) => ({ id: at + 1, ...stranger })));
  const results = [];
  for (const fields of [{ label: 'linux' }, {}, { label: 'linux', labels: ['linux', 'mac'] }]) {
    results.push(await keep(github, { ...RED, ...fields }));
  }
  expect([results, github.comments.length]).toEqual([['created', 'created', 'edited'], 122]);
});

test('a write that only seemed to fail is not repeated', async ({ github }) => {
  github.intercept = (route, handle) => (route.startsWith('POST') ? handle() && { status: 502 } : handle());
  await keep(github, RED);
  expect(github.comments).toHaveLength(1);
});

test.for([
  ['a fork', { origin: 'stranger/shop' }, 'read-only token'],
  ['a refusal', {}, 'GitHub answered 403'],
])('%s is a warning, and the verdict stands', async ([, payload, warning], { repo, github }) => {
  github.intercept = () => ({ status: 403, body: { message: 'Resource not accessible by integration' } });
  repo.write({ 'report.json': JSON.stringify(makeReport([makeFinding('flaky')])) });
  const env = actionsEnv(repo, { github, event: 'pull_request', payload: pullRequestPayload('a'.repeat(40), payload) });
  expect(await repo.run(['merge', '--comment', 'report.json'], { env })).toMatchObject({
    exitCode: 0,
    all: expect.stringMatching(new RegExp(`warning.*the comment was not written: .*${warning}`)),
  });
});
