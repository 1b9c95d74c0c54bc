import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Authorship } from '../../../src/commands/watch/authorship.js';

/** Plays a watch. `writes(run)` names the files that change during each run, which are new unless they `exist`. */
function session(exist) {
  const authorship = new Authorship(({ file }) => /^[^/]*\.go$/.test(file));
  const contents = new Map(exist.map((file) => [file, 'first']));
  let now = 0;
  const write = (file, content = `at ${now}`) => {
    const change = { file, before: contents.get(file) ?? null, after: content, at: ++now };
    contents.set(file, content);
    return authorship.savesAmong([change]).length > 0;
  };
  const runsUntilQuiet = (writes) => {
    for (let runs = 1; runs < 100; runs++) {
      authorship.runStarted(++now);
      if (writes(runs).some((file) => write(...[file].flat()))) continue;
      authorship.runEnded(++now);
      if (authorship.review().saves.length === 0) return runs;
    }
    return Infinity;
  };
  return { write, runsUntilQuiet, wait: () => (now += 5000) };
}

test.each([
  ['a new file', [], () => ['out.txt'], 1],
  ['a file under a new name each time', [], (run) => [`testdata/${run}.txt`], 2],
  ['a tracked file', ['golden.txt'], () => ['golden.txt'], 2],
  ['a fixture that it puts back', ['testdata/a'], () => ['testdata/a', ['testdata/a', 'first']], 1],
  ['source with the same content', ['gen.go'], () => [['gen.go', 'first']], 1],
])('a test that writes %s costs few runs, and later none', (_, exist, writes, runs) => {
  const { runsUntilQuiet } = session(exist);
  expect([runsUntilQuiet(writes), runsUntilQuiet((run) => writes(run + 100))]).toEqual([runs, 1]);
});

test('nothing that tests write makes it loop', () => {
  const kinds = ['a.go', 'RUN.go', 'a.txt', 'RUN.txt', 'testdata/a', 'testdata/RUN', 'tmpRUN/main.go'];
  fc.assert(
    fc.property(fc.subarray(kinds), fc.subarray(kinds), fc.subarray(kinds), (files, exist, saved) => {
      const { write, runsUntilQuiet } = session(exist);
      saved.forEach((file) => write(file));
      expect(runsUntilQuiet((run) => files.map((file) => file.replace('RUN', run)))).toBeLessThanOrEqual(13);
    }),
  );
});

test('each of several saves during runs is tested', () => {
  expect(session(['a.go']).runsUntilQuiet((run) => (run <= 8 ? ['a.go'] : []))).toBe(9);
  const edits = [['testdata/a'], ['testdata/b'], []];
  expect(session(edits.flat()).runsUntilQuiet((run) => edits[run - 1])).toBe(3);
});

test("a file of the tests' counts when the user saves it, but not in the wake of a run", () => {
  const { write, runsUntilQuiet, wait } = session([]);
  runsUntilQuiet(() => ['tee.txt']);
  expect(write('tee.txt')).toBe(false);
  wait();
  expect(write('tee.txt')).toBe(true);
});
