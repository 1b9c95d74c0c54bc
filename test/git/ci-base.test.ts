import { expect } from 'vitest';
import { actionsEnv, pullRequestPayload, shallowClone, testMerge } from '../support/actions.js';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';

const ZEROS = '0'.repeat(40);
const GONE = 'f'.repeat(40);

/** main is root, fork, tip. The branch is fork, first, head. GitHub merges head into tip. */
function history(repo) {
  repo.commit();
  repo.withChange(goTests('a', { TestA: '' }), { 'a/one.go': 'package a\n' });
  const [fork, first] = [repo.base, repo.head];
  repo.commit({ 'a/two.go': 'package a\n' });
  repo.git('switch', '-q', 'main');
  const tip = repo.commit({ 'README.md': '' });
  const { merge, head } = testMerge(repo);
  repo.git('switch', '-q', 'main');
  return { fork, first, head, tip, merge };
}

async function baseIn(repo, cwd, env) {
  const { exitCode, stdout, stderr } = await repo.run(['plan'], { cwd, env });
  expect(exitCode, stderr).toBe(0);
  return JSON.parse(stdout).base?.sha;
}

test.for([
  [
    'a pull request, whose payload is stale',
    'merge',
    'tip',
    (c) => ({ event: 'pull_request', payload: pullRequestPayload(c.head, { staleBase: c.fork }) }),
  ],
  [
    "a pull request's own head",
    'head',
    'fork',
    (c) => ({ event: 'pull_request', payload: pullRequestPayload(c.head) }),
  ],
  [
    'pull_request_target',
    'tip',
    'none',
    (c) => ({ event: 'pull_request_target', payload: pullRequestPayload(c.head) }),
  ],
  ['a push', 'head', 'first', (c) => ({ payload: { before: c.first } })],
  ['a new branch', 'head', 'fork', () => ({ payload: { before: ZEROS, created: true } })],
  ['a force push', 'head', 'fork', (c) => ({ payload: { before: c.tip, forced: true } })],
  ['a push whose earlier commit is gone', 'head', 'fork', () => ({ payload: { before: GONE } })],
  ['a force push to the default branch', 'tip', 'none', (c) => ({ payload: { before: c.first, forced: true } })],
  ['a merge group', 'merge', 'tip', (c) => ({ event: 'merge_group', payload: { merge_group: { base_sha: c.tip } } })],
  ['a dispatch', 'head', 'first', () => ({ event: 'workflow_dispatch' })],
  ['a schedule', 'tip', 'none', () => ({ event: 'schedule' })],
  ['a tag', 'tip', 'none', (c) => ({ ref: 'refs/tags/v1', payload: { before: c.fork } })],
])('on GitHub, at depth 1, %s', async ([, checkout, wanted, eventOf], { repo }) => {
  const commits = history(repo);
  const env = actionsEnv(repo, { sha: commits.merge, ...eventOf(commits) });
  expect(await baseIn(repo, shallowClone(repo, commits[checkout]), env)).toBe(commits[wanted]);
});

test.for([
  [
    'a GitLab merged result',
    'merge',
    'tip',
    (c) => ({
      GITLAB_CI: 'true',
      CI_MERGE_REQUEST_EVENT_TYPE: 'merged_result',
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: c.tip,
    }),
  ],
  [
    'a GitLab merge request',
    'head',
    'fork',
    (c) => ({ GITLAB_CI: 'true', CI_MERGE_REQUEST_EVENT_TYPE: 'detached', CI_MERGE_REQUEST_DIFF_BASE_SHA: c.fork }),
  ],
  ['a GitLab push', 'head', 'first', (c) => ({ GITLAB_CI: 'true', CI_COMMIT_BEFORE_SHA: c.first })],
  [
    'a new GitLab branch',
    'head',
    'fork',
    () => ({ GITLAB_CI: 'true', CI_COMMIT_BEFORE_SHA: ZEROS, CI_DEFAULT_BRANCH: 'main' }),
  ],
  [
    'a Buildkite pull request',
    'head',
    'fork',
    () => ({ BUILDKITE: 'true', BUILDKITE_PULL_REQUEST: '7', BUILDKITE_PULL_REQUEST_BASE_BRANCH: 'main' }),
  ],
  ['a Buildkite build of main', 'tip', 'fork', () => ({ BUILDKITE: 'true', BUILDKITE_PULL_REQUEST: 'false' })],
  ['CircleCI', 'head', 'fork', () => ({ CIRCLECI: 'true' })],
  ['a Jenkins pull request', 'merge', 'tip', () => ({ JENKINS_URL: 'jenkins', CHANGE_ID: '7', CHANGE_TARGET: 'main' })],
  ['a Jenkins push', 'head', 'first', (c) => ({ JENKINS_URL: 'jenkins', GIT_PREVIOUS_SUCCESSFUL_COMMIT: c.first })],
])('at depth 1, %s', async ([, checkout, wanted, envOf], { repo }) => {
  const commits = history(repo);
  expect(await baseIn(repo, shallowClone(repo, commits[checkout]), envOf(commits))).toBe(commits[wanted]);
});

test('a full clone never becomes shallow or partial', async ({ repo }) => {
  const { head, tip } = history(repo);
  repo.git('clone', '-q', '--single-branch', '--branch=change', `file://${repo.repo}`, '../full');
  expect(await baseIn(repo, '../full', actionsEnv(repo, { sha: head, payload: { before: tip } }))).toBe(tip);
  expect(repo.git('-C', '../full', 'rev-parse', '--is-shallow-repository')).toBe('false');
  expect(repo.git('-C', '../full', 'config', '--list')).not.toContain('promisor');
});

test('a green run fetches nothing', async ({ repo }) => {
  const { head, first } = history(repo);
  const cwd = shallowClone(repo, head);
  expect((await repo.run(['./a'], { cwd, env: actionsEnv(repo, { payload: { before: first } }) })).exitCode).toBe(0);
  expect(() => repo.git('-C', cwd, 'cat-file', '-e', first)).toThrow();
});

test('a base that cannot be fetched leaves a failure unverified, with the fix, and selects everything', async ({
  repo,
}) => {
  repo.withChange(goTests('a', { TestA: 't.Fail()' }), { 'README.md': '' });
  const { merge, head } = testMerge(repo);
  const cwd = shallowClone(repo, merge);
  repo.git('-C', cwd, 'remote', 'set-url', 'origin', `${repo.root}/gone`);
  const env = actionsEnv(repo, { event: 'pull_request', sha: merge, payload: pullRequestPayload(head) });
  const { report } = await repo.triage(['--touched', '--rerun-failed=0'], { cwd, env });
  expect(report).toMatchObject({
    selection: { mode: 'all' },
    findings: [{ verdict: 'unverified', reason: expect.stringContaining('fetch-depth: 0') }],
  });
});
