import fs from 'node:fs';
import { expect, vi } from 'vitest';
import { findTempFolders } from '../../../src/run/start/temp-folders.js';
import { Lifetime } from '../../../src/shared/system/lifetime.js';
import { Scratch } from '../../../src/shared/system/private-folders.js';
import { test } from '../../support/fixtures.js';
import { tick } from '../revisions.js';

/** Gives `work` a private folder for `real`, once `firstPass` has run. */
async function withTemp(real, work, firstPass = () => {}) {
  vi.stubEnv('TMPDIR', real);
  tick();
  await new Lifetime()
    .within(async (lifetime) => {
      const scratch = new Scratch(lifetime);
      tick();
      firstPass();
      const temp = await findTempFolders(scratch).acquire();
      await work(temp, temp.env.TMPDIR);
    })
    .finally(() => vi.unstubAllEnvs());
}

test.for([0o700, 0o750, 0o755])(
  'others can read the copy only if they can read the real folder',
  async (mode, { repo }) => {
    const real = `${repo.tmp}/${'long'.repeat(10)}`;
    fs.mkdirSync(real);
    fs.chmodSync(real, mode);
    fs.writeFileSync(`${real}/token`, 'secret');
    await withTemp(real, (_, own) => {
      expect(fs.readFileSync(`${own}/token`, 'utf8')).toBe('secret');
      expect(fs.statSync(own).mode & 0o777).toBe(mode === 0o755 ? 0o755 & ~process.umask() : 0o700);
    });
  },
);

test("a leftover that a test reaches through the user's own link is named", async ({ repo }) => {
  repo.write({ '../tmp/v1/old': '' });
  fs.symlinkSync(`${repo.tmp}/v1`, `${repo.tmp}/absolute`);
  fs.symlinkSync('v1', `${repo.tmp}/relative`);
  const work = (temp, own) => {
    expect(temp.review([`${own}/absolute/old`, `${own}/relative/left`])).toEqual({});
    expect(temp.review([`${own}/absolute/left`]).untrusted).toContain(`${repo.tmp}/absolute/left`);
  };
  await withTemp(repo.tmp, work, () => repo.write({ '../tmp/v1/left': '' }));
});

// Root may write anywhere.
test.skipIf(process.getuid?.() === 0)('a write that only the copy allows is named', async ({ repo }) => {
  fs.mkdirSync(`${repo.tmp}/closed`, 0o555);
  await withTemp(repo.tmp, (temp, own) => {
    tick();
    fs.writeFileSync(`${own}/closed/x`, '');
    expect(temp.release().untrusted).toContain(`writes to ${repo.tmp}/closed`);
  });
});
