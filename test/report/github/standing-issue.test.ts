import { expect } from 'vitest';
import { parseState } from '../../../src/report/github/issue-body.js';
import { actionsEnv, pullRequestPayload } from '../../support/actions.js';
import { test } from '../../support/fixtures.js';
import { range } from '../../support/go-source.mjs';
import { series, store } from '../../support/history.js';
import { makeFinding, makeReport } from '../../support/reports.js';
import { hurry } from '../../support/hurry.js';
import { runInProcess } from '../../support/in-process.js';

const TITLE = 'gotriage: flaky or already-failing tests';
const NOW = Date.now();
const MERGE = ['merge', '--issue', 'report.json'];

/** `isBuilt` runs the built command, which costs many times as much. */
function record(
  repo,
  github,
  { verdicts = ['flaky', 'inherited'], env = {}, event = {}, startedAt = NOW, isBuilt } = {},
) {
  const findings = verdicts.map((verdict) => makeFinding(verdict));
  repo.write({ 'report.json': JSON.stringify(makeReport(findings, { startedAt })) });
  const step = { env: { ...actionsEnv(repo, { github, ...event }), ...env } };
  return isBuilt ? repo.run(MERGE, step) : runInProcess(repo, MERGE, step);
}

test('the issue is created once, its table is edited in place, and a new test gets one comment', async ({
  repo,
  github,
}) => {
  for (const run of [99, 99, 100]) {
    const env = { GITHUB_RUN_ID: String(run), GOTRIAGE_NO_HISTORY: 'true' };
    expect((await record(repo, github, { env, startedAt: NOW + run, isBuilt: true })).stderr).toBe('');
  }
  expect([github.issues.map(({ title }) => title), github.comments.length]).toEqual([[TITLE], 1]);
  expect(github.issues[0].body).toContain('| `a Test-flaky` | ⚠️ flaky | 2/2 (100%) |');
  for (const text of [
    'flaky: `a Test-flaky`',
    'inherited',
    'got 1, want 2',
    'https://github.example/acme/shop/actions/runs/99',
  ]) {
    expect(github.comments[0].body).toContain(text);
  }
});

test("it is found beyond the first page, past a pull request, a closed issue and a stranger's", async ({
  repo,
  github,
}) => {
  github.addIssue({ title: TITLE, pull_request: {} });
  github.addIssue({ title: TITLE, state: 'closed' });
  github.addIssue({
    title: TITLE,
    body: '<!-- gotriage standing issue -->',
    user: { login: 'stranger', type: 'User' },
  });
  for (const at of range(150)) github.addIssue({ title: `other ${at}` });
  const [{ number }] = [github.addIssue({ title: TITLE }), github.addIssue({ title: TITLE })];
  await record(repo, github);
  expect([github.comments.map(({ issue }) => issue), github.issues.length]).toEqual([[number], 155]);
});

test.for([[[]], [['regression']]])(
  'a run that excused nothing opens no issue (%j)',
  async ([verdicts], { repo, github }) => {
    await record(repo, github, { verdicts });
    expect(github.requests).toEqual(['GET /issues', 'GET /issues']);
  },
);

test("an edit that another job's has overwritten is made again", async ({ repo, github }) => {
  const env = { GOTRIAGE_NO_HISTORY: 'true' };
  await record(repo, github, { verdicts: ['inherited'], env });
  const others = github.issues[0].body;
  github.issues[0].body = '';
  github.intercept = (route, handle) => {
    const reply = handle();
    if (route !== 'PATCH /issues/1') return reply;
    github.issues[0].body = others;
    github.intercept = (_, usual) => usual();
    return reply;
  };
  await record(repo, github, { verdicts: ['flaky'], env, startedAt: NOW + 1 });
  expect(github.issues[0].body).toMatch(/Test-flaky.*1\/1[^]*Test-inherited.*1\/1/);
  expect(github.comments).toHaveLength(2);
});

test('a secret that the table held already is masked at the next edit', async ({ repo, github }) => {
  repo.write({ 'report.json': JSON.stringify(series('F', 'TestOpen/made-up-4f9a')[0]) });
  await runInProcess(repo, MERGE, { env: actionsEnv(repo, { github }) });
  await record(repo, github, { verdicts: [], env: { DB_PASSWORD: 'made-up-4f9a' } });
  expect(parseState(github.issues[0].body).tests.map((row) => row.test)).toEqual(['TestOpen/***']);
  expect([github.issues[0].body.includes('made-up'), github.comments.length]).toEqual([false, 1]);
});

test('a green run says so when the history shows that a test has recovered', async ({ repo, github }) => {
  const reports = series(`F${'P'.repeat(99)}`);
  store(`${repo.repo}/.git/gotriage`, reports.slice(1, -1));
  for (const report of [reports[0], reports.at(-1), reports.at(-1)]) {
    repo.write({ 'report.json': JSON.stringify(report) });
    await runInProcess(repo, MERGE, { env: actionsEnv(repo, { github }) });
  }
  expect(github.comments.map(({ body }) => body.split('\n')[1])).toEqual([
    'New in the table: `a TestSave`.',
    'Recovered: `a TestSave`.',
  ]);
  expect(github.issues[0].body).toContain('recovered | 1/100');
});

test.for([
  ['POST /issues', true],
  ['POST /issues/1/comments', true],
  ['POST /issues/1/comments', false],
  ['PATCH /issues/1', false],
])(
  'a retry after a 502 from %s never writes twice (it went through: %s)',
  async ([failing, wentThrough], { repo, github }) => {
    let hasFailed = false;
    github.intercept = (route, handle) => {
      if (route !== failing || hasFailed) return handle();
      hasFailed = true;
      if (wentThrough) handle();
      return { status: 502 };
    };
    expect((await record(repo, github)).stderr).toBe('');
    expect([github.issues.length, github.comments.length]).toEqual([1, 1]);
  },
);

test.for([
  [
    'a fork',
    { event: { event: 'pull_request', payload: pullRequestPayload('a'.repeat(40), { origin: 'other/shop' }) } },
  ],
  ['GITHUB_TOKEN is not set', { env: { GITHUB_TOKEN: '' } }],
  ['issues are disabled', { reply: { status: 410 } }],
  ['rate limit', { reply: { status: 403, headers: { 'x-ratelimit-remaining': '0' } } }],
  ['rate limit', { reply: { status: 429, headers: { 'retry-after': '3600' } } }],
  ['permissions', { reply: { status: 403, body: { message: 'Resource not accessible by integration' } } }],
  ['answered 500', { reply: { status: 500 } }],
  ['other than a list', { reply: { body: 'nonsense' } }],
  ['did not answer in time', { reply: null, isBuilt: true }],
])('%s only warns', async ([warning, { reply, ...options }], { repo, github }) => {
  if (reply !== undefined) github.intercept = () => reply;
  const { exitCode, stdout, stderr } = await record(repo, github, { env: hurry(repo, 10), ...options });
  expect([exitCode, stdout, stderr, github.comments]).toEqual([
    0,
    expect.stringMatching(/\nGREEN .*\n$/),
    expect.stringContaining(warning),
    [],
  ]);
  expect(github.requests.length).toBeLessThanOrEqual(2);
});

const MEMBER = { user: { login: 'ann', type: 'User' }, author_association: 'MEMBER' };

test.for([
  ["a workflow's issue, however new", 5100, {}, 1],
  ["a member's issue on the second page", 150, MEMBER, 3],
])('among 5,100 open issues, few requests find %s', async ([, position, author, requests], { repo, github }) => {
  for (const at of range(5101)) github.addIssue(at === position ? { title: TITLE, ...author } : MEMBER);
  await record(repo, github);
  expect(github.comments.map(({ issue }) => issue)).toEqual([position + 1]);
  expect(github.requests.filter((route) => route === 'GET /issues')).toHaveLength(requests);
});
