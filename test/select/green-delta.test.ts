import fs from 'node:fs';
import { afterAll, beforeAll, expect } from 'vitest';
import { actionsEnv, pullRequestPayload, shallowClone, testMerge } from '../support/actions.js';
import { test } from '../support/fixtures.js';
import { goTests, range } from '../support/go-source.mjs';
import { hurry } from '../support/hurry.js';
import { Sandbox, withinModule } from '../support/sandbox.mjs';
import { runInProcess } from '../support/in-process.js';

const closedAt = (time) => ({ id: 3, number: 3, head: 'acme:change', base: { ref: 'release' }, closed_at: time });
const WHOLE = ['a', 'b', 'c'];
let version = 0;
const edit = (...dirs) => Object.fromEntries(dirs.map((dir) => [`${dir}/code.go`, `package ${dir} // ${version++}\n`]));

/** A pull request that edits a, b and c, and whose head has run with this conclusion. */
function open(repo, github, { conclusion = 'success', base = {}, own = {} } = {}) {
  repo.git('config', 'uploadpack.allowFilter', 'true');
  repo.withChange({ ...edit(...WHOLE, 'x', 'y'), ...base }, { ...edit(...WHOLE), ...own });
  if (conclusion) github.addRun(repo.head, conclusion);
  return repo.head;
}

function commitOn(repo, branch, files) {
  repo.git('switch', '-q', branch);
  repo.commit(files);
  repo.git('switch', '-q', 'change');
}

function mergeMain(repo, files = edit('x'), ...options) {
  commitOn(repo, 'main', files);
  repo.git('merge', '-q', '--no-edit', ...options, 'main');
  return repo.git('rev-parse', 'HEAD');
}

function checkOut(repo, github, options = {}) {
  const tested = testMerge(repo, options.target);
  return stepIn({ repo, tested, cwd: shallowClone(repo, tested.merge) }, github, options);
}

function stepIn(
  { repo, tested, cwd },
  github,
  { target = 'main', event = 'pull_request', payload = {}, head, env = {} } = {},
) {
  const context = {
    event,
    sha: tested.merge,
    github,
    payload: pullRequestPayload(head ?? tested.head, { base: target, ...payload }),
  };
  return { cwd, env: { ...actionsEnv(repo, context), ...env } };
}

/** `step.isBuilt` runs the built command, which costs twice as much. */
async function plan(repo, { isBuilt, ...step }) {
  const args = ['plan', '--since-green'];
  const { exitCode, stdout, stderr } = await (isBuilt ? repo.run(args, step) : runInProcess(repo, args, step));
  expect(exitCode, stderr).toBe(0);
  const { selection, base } = JSON.parse(stdout);
  return {
    packages: selection.packages.map((target) => withinModule(target.package)),
    since: selection.since.sha,
    base: base.sha,
    log: stderr,
  };
}

async function expectWholeDiff(repo, step, reason, packages = WHOLE) {
  const result = await plan(repo, step);
  expect([result.packages, result.since, result.log.match(/--since-green.*/g)]).toEqual([
    packages,
    result.base,
    [expect.stringContaining(reason)],
  ]);
}

/** A pull request that has merged main once, checked out, for the cases that differ only in what GitHub says. */
let merged;
beforeAll(() => {
  const repo = new Sandbox();
  const earlierHead = open(repo, null, { conclusion: null });
  mergeMain(repo);
  const tested = testMerge(repo);
  merged = { repo, earlierHead, tested, cwd: shallowClone(repo, tested.merge) };
});
afterAll(() => merged.repo.dispose());

test('after a clean merge only its delta is selected, and the log and the summary say so', async ({ repo, github }) => {
  const green = open(repo, github);
  mergeMain(repo);
  const step = checkOut(repo, github);
  const result = await plan(repo, { ...step, isBuilt: true });
  expect(result).toMatchObject({ packages: ['x'], since: green, base: repo.git('rev-parse', 'main') });
  const line = `delta since green head ${green.slice(0, 7)}: 1 file (pull request diff: 3 files)`;
  for (const text of [result.log, repo.read(step.env.GITHUB_STEP_SUMMARY)]) expect(text).toContain(line);
});

test('failures are still compared with the real base', async ({ repo, github }) => {
  const green = open(repo, github, { base: goTests('x', { TestX: '' }) });
  mergeMain(repo, goTests('x', { TestX: 't.Error("main broke it")' }));
  const { findings, report } = await repo.triage(
    ['--touched', '--since-green', '--rerun-failed=0'],
    checkOut(repo, github),
  );
  expect([findings, report.base.sha, report.selection.since.sha]).toEqual([
    ['x TestX inherited'],
    repo.git('rev-parse', 'main'),
    green,
  ]);
});

test.for([
  ['a merge and a resolution', ['a', 'x'], (repo) => mergeMain(repo) && repo.commit(edit('a'))],
  ['two merges in one push', ['x', 'y'], (repo) => mergeMain(repo) && mergeMain(repo, edit('y'))],
  ['main moving on after the merge', ['x', 'y'], (repo) => mergeMain(repo) && commitOn(repo, 'main', edit('y'))],
  [
    'a second merge after a green one',
    ['y'],
    (repo, github) => (github.addRun(mergeMain(repo), 'success'), mergeMain(repo, edit('y'))),
  ],
  [
    'a cancelled run on the merge between',
    ['x', 'y'],
    (repo, github) => (github.addRun(mergeMain(repo), 'cancelled'), mergeMain(repo, edit('y'))),
  ],
  [
    'a server that ignores filters',
    ['x'],
    (repo) => mergeMain(repo) && repo.git('config', 'uploadpack.allowFilter', 'false'),
  ],
  [
    'a server that refuses filtered fetches',
    ['x'],
    (repo) => mergeMain(repo) && repo.git('config', 'uploadpackfilter.allow', 'false'),
  ],
  [
    "an earlier use of the branch's name",
    ['x'],
    (repo, github) => mergeMain(repo) && github.pulls.push(closedAt('2026-01-05T00:00:00Z')),
  ],
  ['policy that main edits', ['x'], (repo) => mergeMain(repo, { ...edit('x'), '.github/NOTES.md': '' })],
])('the delta is used after %s', async ([, packages, act], { repo, github }) => {
  open(repo, github);
  act(repo, github);
  expect((await plan(repo, checkOut(repo, github))).packages).toEqual(packages);
});

test('a re-run clears a red', async ({ github }) => {
  const jobs = [
    { name: 'gotriage', conclusion: 'failure' },
    { name: 'gotriage', conclusion: 'success', run_attempt: 2 },
  ];
  github.addRun(merged.earlierHead, 'success', { jobs });
  expect((await plan(merged.repo, stepIn(merged, github))).packages).toEqual(['x']);
});

test('a stacked pull request follows its own base branch', async ({ repo, github }) => {
  const head = open(repo, github);
  repo.git('branch', 'parent', 'main');
  commitOn(repo, 'parent', edit('y'));
  repo.git('merge', '-q', '--no-edit', 'parent');
  await expectWholeDiff(repo, checkOut(repo, github, { target: 'parent' }), 'has no verdict');
  github.addRun(head, 'success', { pull_requests: [{ number: 7, base: { ref: 'parent' } }] });
  expect((await plan(repo, checkOut(repo, github, { target: 'parent' }))).packages).toEqual(['y']);
});

const pullRequests = (...numbers) => ({ pull_requests: numbers.map((number) => ({ number, base: { ref: 'main' } })) });
const failing = (pattern, reply) => (route, handle, url) => (pattern.test(route + url.search) ? reply : handle());

test.for([
  ['a red head', 'is red', (github, sha) => github.addRun(sha, 'failure')],
  ['no run', 'has no verdict', () => {}],
  [
    'a run of another workflow',
    'has no verdict',
    (github, sha) => github.addRun(sha, 'success', { path: '.github/workflows/lint.yml' }),
  ],
  ['a run of a push', 'has no verdict', (github, sha) => github.addRun(sha, 'success', { event: 'push' })],
  ['a run of another pull request', 'has no verdict', (github, sha) => github.addRun(sha, 'success', pullRequests(8))],
  [
    'a run that two pull requests share',
    'another pull request',
    (github, sha) => github.addRun(sha, 'success', pullRequests(7, 8)),
  ],
  [
    'a run that a closed pull request into another base may have caused',
    'another pull request',
    (github, sha) => (github.addRun(sha, 'success'), github.pulls.push(closedAt('2026-03-02T12:30:00Z'))),
  ],
  [
    'a run of another branch',
    'has no verdict',
    (github, sha) => github.addRun(sha, 'success', { head_branch: 'twin' }),
  ],
  [
    'a run of a fork',
    'has no verdict',
    (github, sha) => github.addRun(sha, 'success', { head_repository: { full_name: 'x/shop' } }),
  ],
  ['a skipped gate', 'has no verdict', (github, sha) => github.addRun(sha, 'skipped')],
  [
    'two gates',
    'several jobs',
    (github, sha) =>
      github.addRun(sha, 'success', { jobs: Array(2).fill({ name: 'gotriage', conclusion: 'success' }) }),
  ],
])('the whole diff is used after %s', async ([, reason, addRuns], { github }) => {
  addRuns(github, merged.earlierHead);
  await expectWholeDiff(merged.repo, stepIn(merged, github), reason);
});

test.for([
  ['an unfinished run', 'has not finished', (github, sha) => github.addRun(sha, null, { status: 'in_progress' })],
  ['a red run with no gate', 'no gate job', (github, sha) => github.addRun(sha, 'startup_failure', { jobs: [] })],
  [
    'a red run on the second page',
    'is red',
    (github, sha) => range(100).forEach((at) => github.addRun(sha, at === 99 ? 'failure' : 'success')),
  ],
  [
    'a retarget on the second page',
    'another base branch',
    (github) => github.events.push(...Array(100).fill({ event: 'labeled' }), { event: 'base_ref_changed' }),
  ],
  [
    'an automatic retarget',
    'another base branch',
    (github) => github.events.push({ event: 'automatic_base_change_succeeded' }),
  ],
  ['an API error', 'answered 500', (github) => (github.intercept = failing(/jobs/, { status: 500 }))],
  [
    'a page that fails',
    'answered 502',
    (github) => github.events.push(...Array(101).fill({})) && (github.intercept = failing(/&page=2/, { status: 502 })),
  ],
  [
    'a list shorter than its total',
    'to its end',
    (github) => (github.intercept = failing(/yml\/runs/, { body: { total_count: 2, workflow_runs: github.runs } })),
  ],
])('a green run does not count beside %s', async ([, reason, spoil], { github }) => {
  github.addRun(merged.earlierHead, 'success');
  spoil(github, merged.earlierHead);
  await expectWholeDiff(merged.repo, stepIn(merged, github), reason);
});

test.for([
  ['another event', 'not pull_request', { event: 'pull_request_review' }],
  ['a fork', 'from a fork', { payload: { origin: 'other/shop' } }],
  ['no token', 'GITHUB_TOKEN is not set', { env: { GITHUB_TOKEN: '' } }],
  ["a head that is not the tested merge's parent", 'not the merge', { head: 'c'.repeat(40) }],
])('with %s the API is not asked', async ([, reason, options], { github }) => {
  github.addRun(merged.earlierHead, 'success');
  await expectWholeDiff(merged.repo, stepIn(merged, github, options), reason);
  expect(github.requests).toEqual([]);
});

test.for([
  ['a request', 30, 'did not answer in time'],
  ['the whole search', 120, 'not decided within 120 seconds'],
])('when GitHub hangs, the whole diff is used after the deadline of %s', async ([, seconds, reason], { github }) => {
  github.intercept = () => null;
  const step = stepIn(merged, github, { env: hurry(merged.repo, seconds) });
  await expectWholeDiff(merged.repo, { ...step, isBuilt: true }, reason);
});

test('a plain new commit costs no API call', async ({ repo, github }) => {
  open(repo, github);
  repo.commit(edit('a'));
  await expectWholeDiff(repo, checkOut(repo, github), 'a new commit');
  expect(github.requests).toEqual([]);
});

function mergeAnother(repo) {
  repo.git('branch', 'other', 'main');
  commitOn(repo, 'other', { 'a/other.go': 'package a\n' });
  repo.git('merge', '-q', '--no-edit', 'other');
}

test.for([
  [
    'a new commit on a green merge',
    'new commit on the green head',
    (repo, github) => (github.addRun(mergeMain(repo), 'success'), repo.commit(edit('a'))),
  ],
  [
    'two commits on a merge',
    'a new commit',
    (repo) => mergeMain(repo) && repo.commit(edit('a')) && repo.commit(edit('b')),
  ],
  ['a red merge between', 'is red', (repo, github) => (github.addRun(mergeMain(repo), 'failure'), mergeMain(repo))],
  ['a force push', 'has no verdict', (repo) => (repo.git('commit', '-q', '--amend', '-m', 'amended'), mergeMain(repo))],
  ['a merge of another branch', 'merges something other than main', mergeAnother],
  ['more merges than are looked at', 'none of its recent merges', (repo) => range(10).forEach(() => mergeMain(repo))],
  [
    "a merge that kept the branch's side",
    "kept the branch's side of x/code.go",
    (repo) => mergeMain(repo, edit('x'), '--strategy=ours'),
    [...WHOLE, 'x'],
  ],
  [
    'a go.mod edit on main',
    'reaches 6 packages',
    (repo) => mergeMain(repo, { 'go.mod': 'module example.com/m\n\ngo 1.20\n' }),
  ],
])('the whole diff is used after %s', async ([, reason, act, packages], { repo, github }) => {
  open(repo, github);
  act(repo, github);
  await expectWholeDiff(repo, checkOut(repo, github), reason, packages);
});

test('the whole diff is used when the history cannot be deepened', async ({ repo, github }) => {
  open(repo, github);
  mergeMain(repo);
  const step = checkOut(repo, github);
  repo.git('-C', step.cwd, 'fetch', '-q', '--depth=1', 'origin', repo.git('rev-parse', 'main'));
  repo.git('-C', step.cwd, 'remote', 'set-url', 'origin', `${repo.root}/gone`);
  await expectWholeDiff(repo, step, 'git fetch failed');
});

test.for([
  ['.github/NOTES.md', {}, WHOLE],
  ['ci/NOTES.md', { '.gotriage.yml': 'policy-paths: [ci]\n' }, WHOLE],
  ['.gotriage.yml', { '.gotriage.yml': 'policy-paths: [ci]\n' }, ['a', 'b', 'c', 'probe', 'x', 'y']],
])('a pull request that edits %s keeps its whole diff', async ([file, base, packages], { repo, github }) => {
  open(repo, github, { base, own: { [file]: '# edited\n' } });
  mergeMain(repo);
  await expectWholeDiff(repo, checkOut(repo, github), `edits CI policy (${file})`, packages);
});

test('a policy list that git cannot read is not taken for an empty one', async ({ repo, github }) => {
  open(repo, github, { base: { '.gotriage.yml': 'policy-paths: [ci]\n' }, own: { 'ci/NOTES.md': '# edited\n' } });
  mergeMain(repo);
  const step = checkOut(repo, github);
  // A blobless, sparse clone that has lost its remote has the file's name, but not its content.
  const cwd = `${repo.root}/sparse`;
  const git = (...args) => repo.git('-C', cwd, ...args);
  repo.git('clone', '-q', '--filter=blob:none', '--no-checkout', `file://${repo.repo}`, cwd);
  git('sparse-checkout', 'set', '--no-cone', '/*', '!/.gotriage.yml');
  git('fetch', '-q', 'origin', step.env.GITHUB_SHA);
  git('checkout', '-q', '--detach', step.env.GITHUB_SHA);
  git('diff', '--stat', 'HEAD^1');
  git('remote', 'set-url', 'origin', `${repo.root}/gone`);
  await expectWholeDiff(repo, { ...step, cwd }, 'git cat-file failed');
});

test.for([
  ['in the checkout', (repo, cwd) => `${cwd}/.gotriage.yml`],
  ['outside the checkout', (repo) => `${repo.root}/shared.yml`],
])('the policy list of an uncommitted file %s counts', async ([, place], { repo, github }) => {
  open(repo, github, { base: { '.gitignore': '.gotriage.yml\n' }, own: { 'ci/NOTES.md': '# edited\n' } });
  mergeMain(repo);
  const { cwd, env } = checkOut(repo, github);
  const file = place(repo, cwd);
  fs.writeFileSync(file, 'policy-paths: [ci]\n');
  await expectWholeDiff(repo, { cwd, env: { ...env, GOTRIAGE_CONFIG: file } }, 'edits CI policy (ci/NOTES.md)');
});
