import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseGoArguments } from '../../src/go/arguments.js';
import { widened } from '../../src/go/command-line.js';
import { alternativesFor, exactPattern, fitsInArgument, runPattern, skipPattern } from '../../src/go/run-pattern.js';
import { makeJobs } from '../../src/select/jobs.js';
import { test } from '../support/fixtures.js';
import { goFile, goTests, range } from '../support/go-source.mjs';

/** Names that share nothing, so that no pattern can be shorter than they are. */
const unlike = (amount) =>
  range(amount).map((at) => `Test${createHash('sha512').update(String(at)).digest('hex').toUpperCase()}`);

test('a factored pattern selects its names and no other', () => {
  const level = fc.string({ unit: fc.constantFrom(...'ab|(.$é😀😁'), maxLength: 3 });
  const name = fc.array(level, { minLength: 1, maxLength: 4 }).map((levels) => levels.join('/'));
  fc.assert(
    fc.property(fc.array(name, { size: 'medium' }), fc.array(name, { size: 'medium' }), (names, others) => {
      const alternatives = alternativesFor([...names, 'x'.repeat(3000)]);
      const isSelected = (levels) =>
        alternatives.some(
          (own) => own.length === levels.length && own.every((source, at) => new RegExp(source, 'u').test(levels[at])),
        );
      for (const one of [...names, ...others]) expect(isSelected(one.split('/'))).toBe(names.includes(one));
    }),
  );
});

test('Go skips exactly the rows of a list that is far longer than an argument', async ({ repo }) => {
  const row =
    't.Run(fmt.Sprint("parses (the) request é ", strings.Repeat("x", 250), i), func(t *testing.T) { t.Run("body", func(*testing.T) {}) })';
  repo.withChange(goTests('a', { TestT: `for i := 0; i < 500; i++ { ${row} }` }));
  const names = range(500).map((at) => `TestT/parses_(the)_request_é_${'x'.repeat(250)}${at}/body`);
  const skip = skipPattern(
    names.filter((_, at) => at % 7 > 0),
    '',
  );
  const { stdout } = await repo.exec('go', ['test', '-v', `-skip=${skip}`, './a']);
  expect(stdout.match(/(?<=^=== RUN +)\S+body$/gm)).toEqual(names.filter((_, at) => at % 7 === 0));
});

test('a step whose names do not fit is widened, and says so', () => {
  const flags = { args: parseGoArguments([]), inherited: [], seed: null };
  const names = unlike(1000);
  expect(widened(flags, { tests: names.slice(0, 50), skip: names.slice(0, 50) })).toBeNull();
  expect(widened(flags, { tests: names, skip: [] })).toEqual({ tests: null, skip: [] });
  const { skip } = widened(flags, { tests: null, skip: names });
  expect([skip.length > 50, fitsInArgument(exactPattern(skip))]).toEqual([true, true]);
  expect(runPattern(names.slice(0, 50), 'Test/row').match(/\/row/g)).toHaveLength(1);
});

test('the shards of a huge package run every test, also one that the source does not show', ({ repo }) => {
  const names = unlike(2000);
  repo.write({ 'a/a_test.go': goFile('a', names.map((name) => `func ${name}(t *testing.T) {}`).join('\n')) });
  const selection = { packages: [{ package: 'm/a', dir: 'a', module: '.' }], standalone: [] };
  const command = { cwd: repo.repo, env: {}, args: parseGoArguments([]) };
  const flags = [1, 2].flatMap((index) =>
    makeJobs(
      { name: 'leg', packages: ['m/a'], flags: [], shard: { index, total: 2 } },
      selection,
      repo.repo,
      command,
    ).map(({ args }) => args.flags[0]),
  );
  const runners = flags.map(({ name, value }) => [new RegExp(value), name === 'run']);
  const isRun = (name) => runners.some(([pattern, runsMatches]) => pattern.test(name) === runsMatches);
  expect([...names, 'TestUnseen'].filter((name) => !isRun(name))).toEqual([]);
  expect(flags.filter(({ value }) => !fitsInArgument(value))).toEqual([]);
});

test("failing subtests that -skip cannot hold do not hide their parent's new failure", async ({ repo }) => {
  const table =
    'for i := 0; i < 50; i++ { t.Run(strings.Repeat(fmt.Sprint(i+10), 1250), func(t *testing.T) { t.Error("old") }) }';
  repo.withChange(goTests('a', { TestT: `${table}\n` }), goTests('a', { TestT: `${table}\nt.Fail()\n` }));
  const { report } = await repo.triage(['--rerun-failed=0', './a']);
  expect(report.findings.filter(({ colour }) => colour === 'red')).toMatchObject([
    { verdict: 'unverified', reason: expect.stringContaining('too long for one command line') },
  ]);
});
