import fc from 'fast-check';
import { expect } from 'vitest';
import { parseConfig } from '../../../src/cli/config/config-file.js';
import { loadSettings } from '../../../src/cli/config/settings.js';
import { UserError } from '../../../src/shared/util/errors.js';
import { test } from '../../support/fixtures.js';
import { mutated } from '../../support/mutate.js';

const CLEAN = `rerun-failed: 3
fail-on: [flaky]
redact: [LICENCE, SEED]
thorough-budget: 1m30s
ignore: ["docs/**"]
inputs:
  ./db/...: [migrations]
legs:
  db: { packages: [./db/...], flags: -p 2, shards: 2 }
  rest: {}
`;

function load(repo, text, { flags = {}, env = {}, dir = '' } = {}) {
  repo.write({ '.gotriage.yml': text });
  const given = Object.entries(flags).map(([name, value]) => ({ name, text: value, origin: `--${name}` }));
  return loadSettings({ flags: given, env, dir: `${repo.repo}${dir}`, root: repo.repo });
}

test('the file gives options and rules, also from a folder below it', async ({ repo }) => {
  expect(await load(repo, CLEAN, { dir: '/a/b' })).toMatchObject({
    options: { 'rerun-failed': 3, 'fail-on': ['flaky'], redact: ['LICENCE', 'SEED'], 'thorough-budget': 90 },
    rules: {
      ignore: ['docs/**'],
      inputs: [{ packages: './db/...', globs: ['migrations'] }],
      legs: [
        { name: 'db', packages: ['./db/...'], flags: ['-p', '2'], shards: 2 },
        { name: 'rest', packages: null },
      ],
    },
  });
});

test('of --quick and --thorough, the one from the stronger source stands', async ({ repo }) => {
  const env = { GOTRIAGE_THOROUGH: '1' };
  expect((await load(repo, 'quick: true', { env })).options).toMatchObject({ quick: false, thorough: true });
  const flags = { quick: 'true' };
  expect((await load(repo, '', { env, flags })).options).toMatchObject({ quick: true, thorough: false });
  await expect(load(repo, 'quick: true\nthorough: true')).rejects.toThrow(/opposite things/);
});

test.for([
  ['a BOM', `\ufeff${CLEAN}`, CLEAN],
  ['lone CRs after a comment', `# ours\n${CLEAN}`.replaceAll('\n', '\r'), CLEAN],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n'), CLEAN],
  ['blank lines and a document marker', `\n---\n${CLEAN.replaceAll('\n', '\n\n')}`, CLEAN],
  ['other letter case', CLEAN.replace('rerun-failed', 'Rerun-Failed').replace('flaky', 'FLAKY'), CLEAN],
  ['comments only', '\ufeff# nothing\r\n  # yet\r\n', 'base:\n'],
  ['no content', '', 'base:\n'],
])('a file with %s reads as a clean one', async ([, saved, clean], { repo }) => {
  const meaning = async (text) => ({ ...(await load(repo, text)), origins: null });
  expect(await meaning(saved)).toEqual(await meaning(clean));
});

test.for([
  ['plain: true\nrerun-faild: 3\n', ':2: unknown key "rerun-faild"; did you mean "rerun-failed"?'],
  ['\nthorough: maybe\n', ':2: thorough: "maybe" must be true or false'],
  ['legs:\n\tdb: x\n', ':2: indent with spaces'],
  ['ignore:\n  - *.md\n', ':2: put quotes around'],
  ['plain:\u00a0on\nthorough: on\n', ':1: this line holds a no-break space'],
  ['ignore:\n  - data\n  - !data/keep\n', ':3: put quotes around'],
  ['plain: on\nplain: off\n', ':2: this key is set twice'],
  [Buffer.from('\ufeffplain: true\n', 'utf16le'), 'save it as UTF-8'],
  [`# ${'x'.repeat(2 ** 20)}`, 'larger than the limit of 1 MB'],
])('a bad file is refused with the cause (%#)', async ([text, message], { repo }) => {
  await expect(load(repo, text)).rejects.toThrow(message);
});

test('flag beats environment beats file, and an empty variable is unset', async ({ repo }) => {
  const reruns = async (sources) => (await load(repo, CLEAN, sources)).options['rerun-failed'];
  expect(await reruns({ env: { GOTRIAGE_RERUN_FAILED: '' } })).toBe(3);
  expect(await reruns({ env: { GOTRIAGE_RERUN_FAILED: '4' } })).toBe(4);
  expect(await reruns({ env: { GOTRIAGE_RERUN_FAILED: '4' }, flags: { 'rerun-failed': '5' } })).toBe(5);
  expect((await load(repo, 'no-base: YES', { flags: { base: 'main' } })).options).toMatchObject({
    base: 'main',
    'no-base': false,
  });
  await expect(reruns({ env: { GOTRIAGE_PLAIN: '2' } })).rejects.toThrow('GOTRIAGE_PLAIN: "2" must be true or false');
});

test('a mutated file is read or refused, never a crash', () => {
  fc.assert(
    fc.property(mutated(CLEAN, ':-[]{}*&!|>"#\n\t ?%@'), (text) => {
      try {
        return Array.isArray(parseConfig(text, 'file').options);
      } catch (error) {
        return error instanceof UserError && /^file:\d+: /.test(error.message);
      }
    }),
    { numRuns: 1500, examples: [['['.repeat(20_000)], ['ignore: &a [*a]'], ['base: !!binary aGk=']] },
  );
});
