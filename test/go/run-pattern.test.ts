import fc from 'fast-check';
import { expect } from 'vitest';
import { ARGUMENT_LIMIT, exactPattern, inBatches, runPattern, skipPattern } from '../../src/go/run-pattern.js';
import { test } from '../support/fixtures.js';
import { goFile } from '../support/go-source.mjs';

test('a generated pattern selects its test under real Go, and no sibling', async ({ repo }) => {
  const unit = fc.constantFrom(...'ab \\.+*?()|[]{}^$#-é"\t\u200b');
  const names = fc.sample(fc.string({ unit, maxLength: 5 }), 60);
  const code = `func TestT(t *testing.T) { for _, name := range []string{${names.map((name) => JSON.stringify(name))}} { t.Run(name, func(*testing.T) {}) } }
func TestT2(t *testing.T) {}`;
  repo.withChange({ 'a/a_test.go': goFile('a', code) });
  await repo.exec('go', ['test', '-c', '-o', `${repo.out}/a.test`, './a']);
  const ran = async (flag) =>
    [...(await repo.exec(`${repo.out}/a.test`, ['-test.v', flag])).stdout.matchAll(/^=== RUN +(.*)$/gm)].map(
      ([, name]) => name,
    );
  const all = await ran('-test.run=');
  const subtests = all.filter((name) => name.includes('/'));
  expect(subtests).toHaveLength(names.length);
  for (const name of subtests) expect(await ran(`-test.run=${exactPattern([name])}`)).toEqual(['TestT', name]);
  const some = subtests.slice(0, 20);
  expect(await ran(`-test.run=${exactPattern(some)}`)).toEqual(['TestT', ...some]);
  expect(await ran(`-test.skip=${skipPattern(some, 'T2')}`)).toEqual(['TestT', ...subtests.slice(20)]);
});

test.each([
  ['', '^TestA$'],
  ['A', '^TestA$'],
  ['TestA/x', '^TestA$/x'],
  ['TestA/x|TestB/y', '^TestA$/x'],
  ['Test/(x|y)/z', '^TestA$/(x|y)/z'],
  ['TestA/x|TestA', '^TestA$'],
  ['(?i)testa/[/|]', '^TestA$/[/|]'],
])("a re-run keeps the subtests of the user's -run %j", (given, wanted) => {
  expect(runPattern(['TestA'], given)).toBe(wanted);
});

test('batches keep every item and fit on a command line', () => {
  const items = Array.from({ length: 5000 }, (_, at) => `${'é'.repeat(30)}${at}`);
  const batches = inBatches(items, (item) => item);
  expect(batches.flat()).toEqual(items);
  expect(batches.filter((batch) => Buffer.byteLength(batch.join(' ')) > ARGUMENT_LIMIT)).toEqual([]);
});
