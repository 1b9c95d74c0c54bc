import { afterAll, beforeAll, expect } from 'vitest';
import { parseCommandLine } from '../support/command-line.js';
import { test } from '../support/fixtures.js';
import { goTests } from '../support/go-source.mjs';
import { runInProcess } from '../support/in-process.js';
import { Sandbox } from '../support/sandbox.mjs';

const BROKEN = goTests('a', { TestA: 't.Error("broken")' });

test.each([
  ['-race --report r.json ./a --plain -run --thorough', ['report=r.json', 'plain=true'], '-race ./a -run --thorough'],
  ['--rerun-failed ./... -args --plain -h', ['rerun-failed=2'], './... -args --plain -h'],
  ['./a -config x --update -- --plain', [], './a -config x --update -- --plain'],
  ['--no-base --base= --no-base=false --base select', ['no-base=true', 'base=', 'no-base=false', 'base=select'], ''],
  ['select --why --thorough --touched=direct ./a', ['why=true', 'thorough=true', 'touched=direct'], './a'],
  ['--base -odd --issue ./a', ['base=-odd', 'issue=true'], './a'],
])("our options are taken from among Go's: %s", async (line, options, words) => {
  const parsed = await parseCommandLine(line.split(' '));
  expect([parsed.options.map(({ name, text }) => `${name}=${text}`), parsed.words.join(' ')]).toEqual([options, words]);
});

// A refusal changes nothing, so all are tried in one repository.
let shared;
beforeAll(() => void (shared = new Sandbox().withChange({})));
afterAll(() => shared.dispose());

test.for([
  ['--rerun-failed 3 ./...', 'write --rerun-failed=3'],
  ['--touched direct', 'write --touched=direct'],
  ['--rerun-faild=3', 'did you mean --rerun-failed?'],
  ['--rerun-fails=3', 'did you mean --rerun-failed?'],
  ['-thorough', 'did you mean --thorough?'],
  ['selct', 'did you mean select?'],
  ['--format=dost', 'did you mean dots?'],
  ['--rerun-failed=-1', 'must be a whole number'],
  ['--report -race', '--report needs a value'],
  ['--fail-on=regression', 'one of flaky, inherited, json-only'],
  ['--report=f/report.json --flakiness-output-dir=f', 'would both write'],
  ['--junitfile=-', 'name /dev/stdout'],
  ['--shard=0/2', 'counts from 1'],
  ['--leg=one', '--leg needs --plan'],
  ['--base=nowhere', 'cannot use the base "nowhere"'],
  ['--base=--output=x', 'cannot use the base "--output=x"'],
  ['--config=absent.yml', 'cannot read absent.yml'],
  ['-- -race ./...', 'leave "--" out'],
  ['./a -- -tags=e2e', 'leave "--" out'],
  ['-update ./...', 'name all packages together'],
  ['./a -v ./b', 'Go would hand ./b to the test binary'],
  ['-C nowhere', 'no such folder'],
  ['merge', "name the legs' reports"],
])('%s is refused in one line', async ([line, message]) => {
  const { exitCode, all } = await runInProcess(shared, line.split(' '));
  expect([exitCode, all.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
});

test('the built command prints a refusal as one line, and exits with 2', async () => {
  expect(await shared.run(['--rerun-faild=3'])).toMatchObject({
    exitCode: 2,
    all: expect.stringMatching(/^gotriage: .*did you mean --rerun-failed\?.*\n$/),
  });
});

test.for([
  ['test ./a', /^test$/],
  ['--plain plan', /^test$/],
  ['plan --legs 2', /^plan$/],
  ['help merge', /^Usage: gotriage merge /],
  ['-help', /^Usage: gotriage \[options]/],
  ['init --version', /^\d+\.\d+\.\d+\S*\n$/],
])('%s means %s', async ([line, wanted]) => {
  const { command = '', printed } = await parseCommandLine(line.split(' '));
  expect(command + printed).toMatch(wanted);
});

test.for([
  ['plan --lges=4', 'unknown option --lges; did you mean --legs?'],
  ['plan -legs=4', 'unknown option -legs; did you mean --legs?'],
  ['select --wibble ./a', 'unknown option --wibble; see gotriage select --help'],
  ['merge -wibble', 'unknown option -wibble; see gotriage merge --help'],
])('a command that runs no tests refuses %s', async ([line, message]) => {
  await expect(parseCommandLine(line.split(' '))).rejects.toThrow(message);
});

test('a package that an unknown option would swallow is refused, with the fix', async ({ repo }) => {
  expect(await repo.withChange({ ...BROKEN, 'doc.go': 'package m\n' }).run(['--wibble', './a'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('name all packages before --wibble, or write --wibble=./a'),
  });
});
