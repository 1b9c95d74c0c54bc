import fs from 'node:fs';
import { afterAll, beforeAll, expect } from 'vitest';
import { actionsEnv, pullRequestPayload, shallowClone, testMerge } from '../support/actions.js';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { runInProcess } from '../support/in-process.js';
import { Sandbox } from '../support/sandbox.mjs';

const ZEROS = '0'.repeat(40);
const FEATURE = 'refs/heads/change';
const QUEUE = 'gh-readonly-queue/main/pr-7-abc';
const GITLAB = { GITLAB_CI: 'true', CI_DEFAULT_BRANCH: 'main' };
const JENKINS = { JENKINS_URL: 'jenkins' };
const GONE = 'f'.repeat(40);

/** main is root, fork, tip. The branch is fork, first, head. GitHub merges head into tip, and a queue adds to that. */
function history(repo) {
  const root = repo.commit();
  repo.withChange(goTests('a', { TestA: '' }), { 'a/one.go': 'package a\n' });
  const [fork, first] = [repo.base, repo.head];
  repo.commit({ 'a/two.go': 'package a\n' });
  repo.git('switch', '-q', 'main');
  const tip = repo.commit({ 'README.md': '' });
  const { merge, head } = testMerge(repo);
  repo.git('switch', '-q', '-c', 'queue', merge);
  const queued = repo.commit();
  repo.git('switch', '-q', 'main');
  return { root, fork, first, head, tip, merge, queued };
}

// The tables' cases only fetch from it, each into a clone of its own.
let origin, commits;
beforeAll(() => {
  origin = new Sandbox();
  commits = history(origin);
});
afterAll(() => origin.dispose());

const clones = {};

/** Copying a clone costs less than fetching it again. */
function cloneAt(name) {
  clones[name] ??= shallowClone(origin, commits[name]);
  const copy = fs.mkdtempSync(`${clones[name]}-`);
  fs.cpSync(clones[name], copy, { recursive: true });
  return copy;
}

async function baseIn(repo, cwd, env) {
  const { exitCode, stdout, stderr } = await runInProcess(repo, ['plan'], { cwd, env });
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
  ['a push to a feature branch', 'head', 'fork', (c) => ({ ref: FEATURE, payload: { before: c.first } })],
  [
    'a push to a protected branch',
    'head',
    'first',
    (c) => ({ ref: FEATURE, isProtected: true, payload: { before: c.first } }),
  ],
  [
    'a push by the merge queue',
    'queued',
    'tip',
    (c) => ({ ref: `refs/heads/${QUEUE}`, isProtected: true, payload: { before: c.merge } }),
  ],
  [
    'a merge group behind another',
    'queued',
    'tip',
    (c) => ({
      event: 'merge_group',
      payload: {
        repository: { default_branch: 'change' },
        merge_group: { base_sha: c.merge, base_ref: 'refs/heads/main' },
      },
    }),
  ],
  ['a dispatch on a feature branch', 'head', 'fork', () => ({ event: 'workflow_dispatch', ref: FEATURE })],
  ['a new branch', 'head', 'fork', () => ({ payload: { before: ZEROS, created: true } })],
  ['a force push', 'head', 'fork', (c) => ({ payload: { before: c.tip, forced: true } })],
  ['a push whose earlier commit is gone', 'head', 'fork', () => ({ payload: { before: GONE } })],
  ['a force push to the default branch', 'tip', 'none', (c) => ({ payload: { before: c.first, forced: true } })],
  ['a merge group', 'merge', 'tip', (c) => ({ event: 'merge_group', payload: { merge_group: { base_sha: c.tip } } })],
  ['a dispatch', 'head', 'first', () => ({ event: 'workflow_dispatch' })],
  ['a schedule', 'tip', 'none', () => ({ event: 'schedule' })],
  ['a tag', 'tip', 'none', (c) => ({ ref: 'refs/tags/v1', payload: { before: c.fork } })],
])('on GitHub, at depth 1, %s', async ([, checkout, wanted, eventOf]) => {
  const { isProtected = false, ...event } = eventOf(commits);
  const env = { ...actionsEnv(origin, { sha: commits.merge, ...event }), GITHUB_REF_PROTECTED: `${isProtected}` };
  expect(await baseIn(origin, cloneAt(checkout), env)).toBe(commits[wanted]);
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
  [
    'a GitLab push to main',
    'tip',
    'root',
    (c) => ({ ...GITLAB, CI_COMMIT_BRANCH: 'main', CI_COMMIT_BEFORE_SHA: c.root }),
  ],
  [
    'a GitLab push to a feature branch',
    'head',
    'fork',
    (c) => ({ ...GITLAB, CI_COMMIT_BRANCH: 'change', CI_COMMIT_BEFORE_SHA: c.first }),
  ],
  [
    'a GitLab push to a protected branch',
    'head',
    'first',
    (c) => ({ ...GITLAB, CI_COMMIT_REF_PROTECTED: 'true', CI_COMMIT_BEFORE_SHA: c.first }),
  ],
  [
    'a manual GitLab run of a feature branch',
    'head',
    'fork',
    () => ({ ...GITLAB, CI_COMMIT_BRANCH: 'change', CI_PIPELINE_SOURCE: 'web' }),
  ],
  [
    'a GitLab merge train',
    'queued',
    'tip',
    (c) => ({
      ...GITLAB,
      CI_MERGE_REQUEST_EVENT_TYPE: 'merge_train',
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: c.merge,
    }),
  ],
  [
    'a Buildkite merge queue',
    'queued',
    'tip',
    (c) => ({
      BUILDKITE: 'true',
      BUILDKITE_MERGE_QUEUE_BASE_BRANCH: 'main',
      BUILDKITE_MERGE_QUEUE_BASE_COMMIT: c.merge,
    }),
  ],
  ['a CircleCI schedule', 'tip', 'none', () => ({ CIRCLECI: 'true', CIRCLE_PIPELINE_TRIGGER_TYPE: 'schedule' })],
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
  ['a Jenkins push to main', 'tip', 'root', (c) => ({ ...JENKINS, GIT_PREVIOUS_SUCCESSFUL_COMMIT: c.root })],
  [
    'a Jenkins push to a feature branch',
    'head',
    'fork',
    (c) => ({ ...JENKINS, BRANCH_NAME: 'change', GIT_PREVIOUS_SUCCESSFUL_COMMIT: c.first }),
  ],
  ['a Jenkins timer', 'tip', 'none', () => ({ ...JENKINS, BUILD_CAUSE: 'TIMERTRIGGER' })],
])('at depth 1, %s', async ([, checkout, wanted, envOf]) => {
  expect(await baseIn(origin, cloneAt(checkout), envOf(commits))).toBe(commits[wanted]);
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
