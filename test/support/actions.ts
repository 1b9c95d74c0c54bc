import fs from 'node:fs';
import path from 'node:path';
import { REPOSITORY, TOKEN } from './fake-github.js';

/** Clones one commit of the sandbox's repository as actions/checkout does, and returns the clone's path. */
export function shallowClone(repo, sha) {
  const dir = fs.mkdtempSync(path.join(repo.root, 'clone-'));
  repo.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
  repo.git('init', '-q', '--template=', dir);
  repo.git('-C', dir, 'remote', 'add', 'origin', `file://${repo.repo}`);
  repo.git('-C', dir, 'fetch', '-q', '--no-tags', '--depth=1', 'origin', sha);
  repo.git('-C', dir, 'checkout', '-q', '--detach', sha);
  return dir;
}

/** The commit that GitHub tests for a pull request from `change` into `main`. */
export function testMerge(repo, target = 'main') {
  const head = repo.git('rev-parse', 'change');
  repo.git('switch', '-q', '--detach', target);
  repo.git('merge', '-q', '--no-ff', '-m', 'test merge', head);
  repo.git('update-ref', 'refs/pull/7/merge', 'HEAD');
  const merge = repo.git('rev-parse', 'HEAD');
  repo.git('switch', '-q', 'change');
  return { merge, head, base: repo.git('rev-parse', target) };
}

export function pullRequestPayload(head, { origin = REPOSITORY, base = 'main', staleBase = '1'.repeat(40) } = {}) {
  return {
    pull_request: {
      number: 7,
      head: { sha: head, ref: 'change', repo: { full_name: origin } },
      base: { ref: base, sha: staleBase },
    },
  };
}

/** The environment of one step. */
export function actionsEnv(repo, { event = 'push', payload = {}, sha = '', ref = 'refs/heads/main', github } = {}) {
  const dir = fs.mkdtempSync(path.join(repo.root, 'step-'));
  const files = {
    GITHUB_EVENT_PATH: 'event.json',
    GITHUB_OUTPUT: 'output',
    GITHUB_STEP_SUMMARY: 'summary',
    GITHUB_ENV: 'env',
  };
  const paths = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, path.join(dir, file)]));
  for (const file of Object.values(paths)) fs.writeFileSync(file, '');
  fs.writeFileSync(paths.GITHUB_EVENT_PATH, JSON.stringify({ repository: { default_branch: 'main' }, ...payload }));
  return {
    ...paths,
    ...{ CI: 'true', GITHUB_ACTIONS: 'true', GITHUB_EVENT_NAME: event, GITHUB_SHA: sha, GITHUB_REF: ref },
    ...{
      GITHUB_REPOSITORY: REPOSITORY,
      GITHUB_SERVER_URL: 'https://github.example',
      GITHUB_RUN_ID: '99',
      GITHUB_RUN_ATTEMPT: '1',
    },
    GITHUB_WORKFLOW_REF: `${REPOSITORY}/.github/workflows/gotriage.yml@refs/pull/7/merge`,
    ...(github && { GITHUB_API_URL: github.url, GITHUB_TOKEN: TOKEN }),
  };
}

export function stepOutputs(env) {
  const lines = fs.readFileSync(env.GITHUB_OUTPUT, 'utf8').split('\n').filter(Boolean);
  return Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2)));
}

/** The commands that the runner would obey in a log, by the rules of its two parsers. */
export function obeyedCommands(log) {
  const obeyed = [];
  let resumeToken = null;
  for (const line of log.split(/\r\n|\r|\n/)) {
    const [whole, name, rest] = /^\s*::([\w-]+)(?: .*?)?::(.*)/.exec(line) ?? /##\[([\w-]+).*?\](.*)/.exec(line) ?? [];
    if (resumeToken !== null) resumeToken = name === resumeToken ? null : resumeToken;
    else if (name === 'stop-commands') resumeToken = rest;
    else if (name) obeyed.push(whole);
  }
  return resumeToken === null ? obeyed : [...obeyed, 'commands were never resumed'];
}
