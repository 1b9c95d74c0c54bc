import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { gitSpec, packageSource, preferHttps } from '../../../src/commands/init/package-source.js';
import { test } from '../../support/fixtures.js';
import { PROJECT } from '../../support/sandbox.mjs';

test.for([
  ['https://user:secret@github.com/acme/gotriage.git#abc', 'github:acme/gotriage#abc'],
  ['git@github.com:acme/gotriage.git#abc', 'github:acme/gotriage#abc'],
  ['git+ssh://git@github.com/acme/gotriage.git#abc', 'github:acme/gotriage#abc'],
  ['https://secret@git.example:8443/a/b.git#abc', 'git+https://git.example:8443/a/b.git#abc'],
  ['git@git.example:a/b.git#abc', 'git+ssh://git@git.example:a/b.git#abc'],
  ['ssh://me:secret@git.example:22/a/b#abc', 'git+ssh://me@git.example:22/a/b#abc'],
  ['/home/me/gotriage#abc', null],
  ['git+file:///home/me/gotriage#abc', null],
  ['C:/code/gotriage#abc', null],
])('the remote %s', ([remote, spec]) => expect(gitSpec(remote)).toBe(spec));

test("with no --package, init names where its copy came from, and never npm's name", async ({ repo }) => {
  const home = path.join(repo.out, 'node_modules', 'gotriage');
  for (const name of ['bin', 'dist']) fs.cpSync(path.join(PROJECT, name), path.join(home, name), { recursive: true });
  const init = async () => {
    const { all } = await repo.exec(process.execPath, [path.join(home, 'bin', 'gotriage.js'), 'init']);
    const written = repo.read('Makefile') + repo.read('.github/workflows/gotriage.yml');
    repo.write({ Makefile: null, '.github': null });
    expect(written).not.toMatch(/[ =']gotriage@|secret/);
    return all + written;
  };
  fs.rmSync(`${home}/dist/origin.txt`, { force: true });
  expect(await init()).toMatch(/warning: the workflow does not know.*GOTRIAGE \?= gotriage\n.*vars\.GOTRIAGE_PACKAGE/s);
  repo.write({ [`${home}/dist/origin.txt`]: 'https://git.example/packed.git#abc' });
  expect(await init()).toContain(`"$RUNNER_TEMP/gotriage" 'git+https://git.example/packed.git#abc'`);
  const packages = { 'node_modules/gotriage': { resolved: 'git+ssh://git@github.com/acme/locked.git#abc' } };
  repo.write({ [`${home}/../.package-lock.json`]: JSON.stringify({ packages }) });
  expect(await init()).toContain('uses: acme/locked@abc');
  repo.git('init', '-q', home);
  repo.git('-C', home, 'remote', 'add', 'origin', 'https://secret@github.com/acme/cloned');
  repo.git('-C', home, 'commit', '-q', '--allow-empty', '-m', 'first');
  const commit = repo.git('-C', home, 'rev-parse', 'HEAD');
  expect(await init()).toMatch(new RegExp(`push that commit.*uses: acme/cloned@${commit}`, 's'));
});

test('a short commit id is left to npm, since GitHub refuses it after uses', () => {
  const actions = ['3f2a91c', 'a'.repeat(40), 'v1'].map((ref) => packageSource(`acme/gotriage@${ref}`, '.').action);
  expect(actions).toEqual([null, `acme/gotriage@${'a'.repeat(40)}`, 'acme/gotriage@v1']);
});

test.for(['git+ssh://git@git.example:a/b.git#abc', 'git+ssh://me@git.example:22/a/b.git#abc'])(
  'CI, which has no key, gets %s over https',
  (spec) => expect(preferHttps(spec)).toBe('git+https://git.example/a/b.git#abc'),
);
