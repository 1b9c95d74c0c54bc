import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findBase } from '../../src/git/find-base.js';
import { openRepository } from '../../src/git/repository.js';
import { test } from '../support/fixtures.js';

const MAIN = { kind: 'branch', branch: 'main', ifHead: 'none' };
const DEFAULT = { kind: 'branch', branch: null, ifHead: 'parentUnlessChanged' };
const explicit = (ref) => ({ kind: 'explicit', ref });

async function baseIn(root, hint, search = {}) {
  const repository = await openRepository(root, new AbortController().signal);
  return findBase(hint, { repository, mayFetch: true, hasLocalChanges: async () => false, ...search });
}

/** The clone dates from `old`. Main has moved on to `tip`, and the clone has fetched only a branch from there. */
function reusedClone(repo, ...cloneOptions) {
  const root = path.join(repo.root, 'clone');
  const git = (...args) => repo.git('-C', root, ...args);
  const old = repo.commit();
  repo.git('clone', '-q', ...cloneOptions, `file://${repo.repo}`, root);
  const { base: tip, head } = repo.withChange({});
  repo.git('switch', '-q', 'main');
  git('fetch', '-q', 'origin', 'change');
  git('switch', '-q', '--detach', head);
  return { root, git, old, tip, cutOff: () => git('remote', 'set-url', 'origin', path.join(repo.root, 'gone')) };
}

test.for([
  ['a named branch', MAIN],
  ['the default branch', DEFAULT],
  ['--base=origin/main', explicit('origin/main')],
  ['--base=main', explicit('main')],
])('a stale ref is fetched in CI only, and doubted if it cannot be: %s', async ([, hint], { repo }) => {
  const { root, git, old, tip, cutOff } = reusedClone(repo);
  const source = expect.any(String);
  expect(await baseIn(root, hint, { mayFetch: false })).toEqual({ sha: old, source });
  cutOff();
  expect(await baseIn(root, hint)).toEqual({ sha: old, source, doubt: expect.stringContaining('fetch-depth: 0') });
  git('remote', 'set-url', 'origin', `file://${repo.repo}`);
  expect(await baseIn(root, hint)).toEqual({ sha: tip, source });
});

test('a stale ref of a shallow clone is fetched', async ({ repo }) => {
  repo.commit();
  const { root, tip } = reusedClone(repo, '--depth=1');
  expect((await baseIn(root, MAIN)).sha).toBe(tip);
});

test('a ref is fetched from its own remote, and a branch that the job made is taken as it is', async ({ repo }) => {
  const { root, git, old, tip, cutOff } = reusedClone(repo);
  git('remote', 'add', 'upstream', `file://${repo.repo}`);
  git('update-ref', 'refs/remotes/upstream/main', old);
  git('branch', 'mine', old);
  cutOff();
  expect(await baseIn(root, explicit('upstream/main'))).toEqual({ sha: tip, source: 'merge base with upstream/main' });
  expect(await baseIn(root, explicit('mine'))).toEqual({ sha: old, source: 'merge base with mine' });
});

test("without a fetch, a ref is current if it holds the event's commit", async ({ repo }) => {
  const { root, old, tip, cutOff } = reusedClone(repo);
  cutOff();
  expect(await baseIn(root, { ...MAIN, knownTip: old })).not.toHaveProperty('doubt');
  expect(await baseIn(root, { ...MAIN, knownTip: tip })).toHaveProperty('doubt');
});

test("without a fetch, a ref is current if this job's checkout fetched it", async ({ repo }) => {
  const { root, git, cutOff } = reusedClone(repo);
  git('fetch', '-q', 'origin');
  cutOff();
  // The second search shows that the first one's failed fetch left the record alone.
  expect(await baseIn(root, MAIN)).not.toHaveProperty('doubt');
  expect(await baseIn(root, MAIN)).not.toHaveProperty('doubt');
  fs.utimesSync(path.join(root, '.git/FETCH_HEAD'), 1000, 1000);
  expect(await baseIn(root, MAIN)).toHaveProperty('doubt');
});

test('without a fetch, the refs of a fresh clone are current', async ({ repo }) => {
  const root = path.join(repo.root, 'clone');
  repo.withChange({}).git('clone', '-q', `file://${repo.repo}`, root);
  repo.git('-C', root, 'remote', 'set-url', 'origin', path.join(repo.root, 'gone'));
  expect(await baseIn(root, MAIN)).toEqual({ sha: repo.base, source: 'merge base with origin/main' });
});

test('during a merge the base is the one that the merge will have', async ({ repo }) => {
  const { base: fork, head } = repo.withChange({});
  repo.git('switch', '-q', 'main');
  const tip = repo.commit();
  const shaOf = async (hint, mergeHeads) => (await baseIn(repo.repo, hint, { mayFetch: false, mergeHeads })).sha;
  expect([await shaOf(DEFAULT, []), await shaOf(DEFAULT, [head])]).toEqual([fork, tip]);
  repo.git('switch', '-q', 'change');
  for (const hint of [DEFAULT, explicit('main'), { kind: 'commit', sha: fork, source: '', otherwise: MAIN }]) {
    expect([await shaOf(hint, []), await shaOf(hint, [tip])]).toEqual([fork, tip]);
  }
});

test('outside CI the base is the newest merge base among all remotes, and a tracked branch of another name', async ({
  repo,
}) => {
  const [old, upstream, develop, pushed] = [1, 2, 3, 4].map(() => repo.commit());
  repo.git('switch', '-q', '-c', 'change');
  repo.commit();
  const tips = { 'origin/main': old, 'upstream/master': upstream, 'origin/develop': develop, 'origin/change': pushed };
  for (const remote of ['origin', 'upstream']) repo.git('remote', 'add', remote, path.join(repo.root, 'gone'));
  for (const [name, sha] of Object.entries(tips)) repo.git('update-ref', `refs/remotes/${name}`, sha);
  const baseWhenTracking = (name, mayFetch = false) => {
    repo.git('branch', '-q', `--set-upstream-to=${name}`);
    return baseIn(repo.repo, DEFAULT, { mayFetch });
  };
  expect(await baseWhenTracking('origin/change')).toEqual({ sha: upstream, source: 'merge base with upstream/master' });
  expect(await baseWhenTracking('origin/develop')).toEqual({ sha: develop, source: 'merge base with origin/develop' });
  expect((await baseWhenTracking('origin/develop', true)).sha).toBe(old);
  repo.git('update-ref', '-d', 'refs/remotes/origin/develop');
  expect((await baseIn(repo.repo, DEFAULT, { mayFetch: false })).sha).toBe(upstream);
});
