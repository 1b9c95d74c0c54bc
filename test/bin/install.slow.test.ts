import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { goTests } from '../support/go-source.mjs';
import { PROJECT, Sandbox } from '../support/sandbox.mjs';

let source, repo;

/** The project as a fresh clone has it, so that no build here disturbs the bundle that other tests are running. */
beforeAll(async () => {
  [source, repo] = [new Sandbox(), new Sandbox()];
  for (const name of [
    'bin',
    'src',
    'docs',
    'package.json',
    'package-lock.json',
    'tsconfig.json',
    'tsup.config.ts',
    'LICENSE',
    '.gitignore',
  ]) {
    fs.cpSync(path.join(PROJECT, name), path.join(source.repo, name), { recursive: true });
  }
  source.commit();
  repo.withChange(
    { '.gotriage.yml': 'rerun-failed: 0\n', ...goTests('a', { TestA: '' }) },
    goTests('a', { TestA: 't.Fail()' }),
  );
});

afterAll(() => Promise.all([source.dispose(), repo.dispose()]));

async function npm(...args) {
  const registry = Object.entries(process.env).filter(([name]) =>
    /^npm_config_(registry|cache|cafile|userconfig)$/i.test(name),
  );
  const { exitCode, all } = await source.exec('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    env: { ...Object.fromEntries(registry), NODE_EXTRA_CA_CERTS: process.env.CERTIFICATES_FOR_NPM },
  });
  expect(exitCode, all).toBe(0);
}

async function expectWorking(command, installed) {
  expect((await repo.exec(command, ['./a'])).stdout).toContain('RED  1 regression');
  expect(fs.readFileSync(path.join(installed, 'dist', 'THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
    /^commander .*\(MIT\)/m,
  );
}

test('installed from a tarball, it runs its main job', async () => {
  const prefix = path.join(source.root, 'packed');
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(source.repo, 'node_modules'));
  await npm('pack', `--pack-destination=${source.out}`);
  await npm('install', `--prefix=${prefix}`, path.join(source.out, fs.readdirSync(source.out)[0]));
  await expectWorking(`${prefix}/node_modules/.bin/gotriage`, `${prefix}/node_modules/gotriage`);
});

test('installed globally from a git URL, it runs its main job', async () => {
  const prefix = path.join(source.root, 'global');
  await npm('install', '-g', `--prefix=${prefix}`, `git+file://${source.repo}`);
  await expectWorking(`${prefix}/bin/gotriage`, `${prefix}/lib/node_modules/gotriage`);
});
