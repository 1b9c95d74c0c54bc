import path from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';

/** Text that each library keeps in the bundle. */
const SIGNS = {
  commander: 'commander.unknownOption',
  execa: 'ExecaError',
  'simple-git': 'plugin:allowEnvironment',
  octokit: 'octokit-rest.js',
  yaml: 'tag:yaml.org,2002:merge',
  tinyglobby: '[tinyglobby',
};

const RECORDER = `const fs = require('node:fs');
process.on('exit', () => {
  const texts = Object.keys(require.cache).map((file) => (file === __filename ? '' : fs.readFileSync(file, 'utf8')));
  fs.writeFileSync(process.env.OUT + '/loaded', texts.join(''));
});`;

async function listLoaded(repo, args, env = {}) {
  const recorder = path.join(repo.out, 'recorder.cjs');
  repo.write({ [path.relative(repo.repo, recorder)]: RECORDER });
  const { exitCode } = await repo.run(args, { env: { NODE_OPTIONS: `--require=${recorder}`, ...env } });
  expect(exitCode).toBe(0);
  const loaded = repo.read('../out/loaded');
  return Object.keys(SIGNS).filter((name) => loaded.includes(SIGNS[name]));
}

test('a green run loads no large library, also when it is recorded, and other commands load theirs', async ({
  repo,
}) => {
  repo.withChange(goTests('a', { TestA: `t.Log(${Date.now()})` }));
  repo.git('switch', '-q', 'main');
  expect(await listLoaded(repo, ['./...'])).toEqual([]);
  expect(await listLoaded(repo, ['./...'])).toEqual([]);
  repo.write({ '.gotriage.yml': 'plain: true\n', 'go.mod': `${repo.read('go.mod')}// edited\n` });
  expect(await listLoaded(repo, ['select', '--base=HEAD'])).toEqual(
    expect.arrayContaining(['commander', 'execa', 'yaml']),
  );
});

test("DEBUG does not make simple-git print git's environment", async ({ repo }) => {
  repo.withChange({}).git('init', '-q', '--bare', path.join(repo.out, 'remote'));
  repo.git('remote', 'add', 'origin', path.join(repo.out, 'remote'));
  const env = { DEBUG: '*', SOME_TOKEN: 'secret' };
  expect(await listLoaded(repo, ['history', 'pull'], env)).toContain('simple-git');
  const { all } = await repo.run(['history', 'pull'], { env });
  expect(all).not.toMatch(/secret|simple-git/);
});
