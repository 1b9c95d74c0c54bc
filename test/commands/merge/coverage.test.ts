import path from 'node:path';
import { expect } from 'vitest';
import { joinProfiles } from '../../../src/go/join-profiles.js';
import { test } from '../../support/fixtures.js';
import { goFile } from '../../support/go-source.mjs';
import { runInProcess } from '../../support/in-process.js';

const profile = (mode, ...counts) =>
  [`mode: ${mode}`, ...counts.map((count, at) => `m/a b.go:${at}.1,${at}.9 2 ${count}`), ''].join('\n');

function join(repo, texts) {
  repo.write(Object.fromEntries(texts.entries()));
  return [...joinProfiles(texts.map((_, at) => path.join(repo.repo, `${at}`))).lines].join('');
}

test('profiles join rightly in each mode, and a damaged one is refused', ({ repo }) => {
  for (const [texts, wanted] of [
    [[profile('set', 1, 0, 0), profile('set', 1, 1, 0)], profile('set', 1, 1, 0)],
    [[profile('count', 2, 0), profile('count', 3, 1, 4)], profile('count', 5, 1, 4)],
    [[profile('set'), profile('atomic', 2), profile('atomic', 3)], profile('atomic', 5)],
    [[profile('atomic', 2), profile('count', 3)], profile('count', 5)],
    [[profile('atomic', 7, 0), profile('set', 1, 0)], profile('set', 1, 0)],
    [[`\ufeff${profile('count', 1).replaceAll('\n', '\r\n\r\n')}${profile('count', 2)}`], profile('count', 3)],
    [[], profile('set')],
  ]) {
    expect(join(repo, texts)).toBe(wanted);
  }
  expect(() => join(repo, [profile('set', 1).slice(0, -3)])).toThrow('not a whole cover profile: see line 2');
  expect(() => join(repo, [''])).toThrow('it is empty');
  expect(() => join(repo, [profile('set', 1), profile('set', 1).replace(' 2 ', ' 3 ')])).toThrow('other code');
});

test('blocks that //line puts in one place join, and a file that two Go versions cut differently does not', ({
  repo,
}) => {
  const generated = (count) => `mode: count\nm/gen.go:10.0,12.0 1 ${count}\nm/gen.go:10.0,12.0 2 0\n`;
  expect(join(repo, [generated(1), generated(2)])).toBe(generated(3));
  const older = 'mode: set\nm/a.go:3.23,8.10 3 1\n';
  const newer = 'mode: set\nm/a.go:4.2,6.1 2 1\nm/a.go:8.2,8.10 1 1\n';
  expect(() => join(repo, [older, newer])).toThrow('cut m/a.go into different blocks');
  expect(() => join(repo, [older + newer])).toThrow('cut m/a.go into different blocks');
});

test("the legs' profile is that of one go test, however often it is merged", async ({ repo }) => {
  const calls = (name, code) => ({
    [`${name}/x_test.go`]: `package x\n\nimport ("testing"; "example.com/m/lib")\n\nfunc TestIt(*testing.T) { ${code} }\n`,
  });
  const lib = goFile('lib', 'func A() int { return 1 }\nfunc B() int { return 2 }\nfunc C() int { return 3 }');
  repo.withChange({ 'lib/lib.go': lib, ...calls('a', 'lib.A()'), ...calls('b', 'lib.A(); lib.B()') });
  const flags = ['-covermode=count', '-coverpkg=./lib', './a', './b'];
  for (const at of [1, 2]) await repo.triage([`--shard=${at}/2`, `-coverprofile=${repo.out}/${at}.cov`, ...flags]);
  const merge = (pattern) =>
    runInProcess(repo, ['merge', `--coverage=${pattern}`, '--coverage-output=all.cov', 'report-*.json'], {
      cwd: repo.out,
    });
  await merge('*.cov');
  expect((await merge('*.cov')).stderr).toBe('');
  expect(repo.read(`${repo.out}/all.cov`).match(/\S+$/gm)).toEqual(['count', '2', '1', '0']);
  expect((await repo.exec('go', ['tool', 'cover', `-func=${repo.out}/all.cov`])).stdout).toContain('66.7%');
  expect((await merge('1.cov')).stderr).toContain('finds 1 profile for 2 reports');
  expect(await merge('*.out')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('finds 0 profiles') });
});
