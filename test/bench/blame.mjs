import fs from 'node:fs';
import { goFile, goTests, range } from '../support/go-source.mjs';
import { BIN, MODULE } from '../support/sandbox.mjs';
import { execute, medians } from './measure.mjs';

const [COMMITS, REACHING_EVERY, CULPRIT] = [200, 10, 130];
const RUNS = 500;

/** Every tenth commit changes a package that the test imports. Both tools have built each commit once before. */
export async function blame(sandbox) {
  const price = (at) => ({
    'price/price.go': goFile('price', `const Tax = ${at < CULPRIT ? 20 : 2}\n\nfunc Edit() int { return ${at} }`),
  });
  const test = `import "testing"\nimport "${MODULE}/price"\nfunc TestTotal(t *testing.T) { if price.Tax != 20 { t.Fatal("wrong tax") } }`;
  const { base: good } = sandbox.withChange({ ...price(0), 'cart/cart_test.go': `package cart\n${test}\n` });
  for (const at of range(COMMITS + 1).slice(2)) {
    sandbox.commit(at % REACHING_EVERY === 0 ? price(at) : { 'other/other.go': `package other // ${at}\n` });
  }
  const bisect = `git bisect start HEAD ${good} && git bisect run go test -count=1 ./cart && git bisect reset`;
  const commands = {
    gotriage: { words: [process.execPath, BIN, 'blame', './cart'] },
    'git bisect': { words: ['sh', '-c', bisect] },
  };
  const times = await medians(sandbox, commands, 3);
  return [['the culprit among 200 commits, against git bisect run', times, times.gotriage / times['git bisect'], 1]];
}

/**
 * One commit edits every function of a table, and the test names none of them, so the suspects are wrong. Go's linker
 * counts the builds. Those of the commit and its parent are left out, since the search for the commit has made them.
 */
export async function hunks(sandbox) {
  const [tool, links, report] = ['tool', 'links', 'report.json'].map((name) => `${sandbox.out}/${name}`);
  const script = `#!/bin/sh\ncase "$1 $2" in */link\\ -o) printf . >>'${links}';; esac\nexec "$@"\n`;
  fs.writeFileSync(tool, script, { mode: 0o755 });
  const rows = [];
  sandbox.withChange({ 'a/a.go': 'package a\n' });
  for (const [size, limit] of [
    [50, 10],
    [500, 16],
  ]) {
    const table = (valueAt) => {
      const functions = range(size).map((at) => `func f${at}() int { return ${valueAt(at)} }\n\n`);
      return {
        'a/a.go': `package a\n\n${functions.join('')}var all = []func() int{${range(size).map((at) => `f${at}`)}}\n`,
      };
    };
    const counts = [];
    for (const guilty of [0.1, 0.5, 0.98].map((share) => size * share)) {
      const test = goTests('a', { TestAll: 'for _, f := range all { if f() != 1 { t.Fatal("wrong") } }' });
      sandbox.commit({ ...table(() => '1'), ...test });
      sandbox.commit(table((at) => (at === guilty ? '3 - 1' : '2 - 1')));
      fs.writeFileSync(links, '');
      const flags = ['--good=HEAD~', '--blame-budget=1h', `--report=${report}`, `-toolexec=${tool}`];
      await execute(sandbox, { words: [process.execPath, BIN, 'blame', ...flags, './a'] });
      const lines = String(JSON.parse(sandbox.read(report)).culprits[0].hunks?.map(({ line }) => line));
      if (lines !== String(3 + 2 * guilty)) throw new Error(`blame named the lines ${lines} for function ${guilty}`);
      counts.push(fs.statSync(links).size - 2);
    }
    rows.push([
      `builds for one guilty hunk among ${size}, the most of ${counts.join(', ')}`,
      {},
      Math.max(...counts),
      limit,
    ]);
  }
  return rows;
}

export async function stress(sandbox) {
  sandbox.withChange(goTests('a', { TestQuick: '' }));
  const xargs = `go test -c -o "$OUT/a.test" ./a && cd a && seq ${RUNS} | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I{} "$OUT/a.test"`;
  const commands = {
    gotriage: { words: [process.execPath, BIN, 'stress', `--runs=${RUNS}`, './a'] },
    // Go does not link again if the file is there.
    xargs: { words: ['sh', '-c', `${xargs} && rm "$OUT/a.test"`] },
  };
  const times = await medians(sandbox, commands, 5);
  return [['500 runs of a quick test, against go test -c and xargs -P', times, times.gotriage / times.xargs, 2.3]];
}
