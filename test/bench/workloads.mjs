import fs from 'node:fs';
import path from 'node:path';
import { failsOnce, goFile, goTests, range } from '../support/go-source.mjs';
import { BIN, MODULE } from '../support/sandbox.mjs';
import { blame, hunks, stress } from './blame.mjs';
import { compare } from './compare.mjs';
import { growth } from './growth.mjs';
import { history } from './history.mjs';
import { addFiles, large } from './large.mjs';
import { medians, peakMegabytes, processorTime } from './measure.mjs';
import { watch } from './watch.mjs';

// Each workload fills a sandbox, measures, and returns rows of [what, figures, result, limit].

const ROUNDS = 7;
const gotriage = (...args) => ({ words: [process.execPath, BIN, ...args] });
const goTest = (...args) => ({ words: ['go', 'test', '-json', ...args] });
const emptyNode = { words: [process.execPath, '-e', ''] };
const failing = (command) => ({ ...command, exit: 1 });
const filesOf = (count, make) => Object.assign({}, ...range(count).map(make));
const LINKS_HTTP = 'var _ = http.ListenAndServe\nfunc init() { go http.NewServeMux() }';

async function flakes(sandbox, gotestsum, change, what, limit) {
  const flakesOf = (name) => Object.fromEntries(range(4).map((at) => [`TestFlake${at}`, failsOnce(name + at)]));
  const tests = { ...goTests('a', flakesOf('a'), LINKS_HTTP), ...goTests('b', flakesOf('b'), LINKS_HTTP) };
  sandbox.withChange(tests, { 'other/other.go': 'package other\n', ...change });
  const commands = {
    gotriage: gotriage('-count=1', './...'),
    gotestsum: { words: [gotestsum, '--rerun-fails=2', '--packages=./...', '--', '-count=1'] },
    'first pass': failing(goTest('-count=1', './...')),
  };
  const times = await medians(sandbox, commands, ROUNDS);
  return [[`8 one-time flakes ${what}, against gotestsum`, times, times.gotriage / times.gotestsum, limit]];
}

export const WORKLOADS = {
  compare,
  growth,
  watch,

  flakes: (sandbox, gotestsum) => flakes(sandbox, gotestsum, {}, 'that the change misses', 0.18),

  reached(sandbox, gotestsum) {
    const change = { 'a/new.go': 'package a\n', 'b/new.go': 'package b\n' };
    return flakes(sandbox, gotestsum, change, 'that it reaches, checks included', 0.35);
  },

  async regression(sandbox) {
    const value = (number) => ({ 'c/c.go': `package c\n\nconst Value = ${number}\n` });
    sandbox.withChange(
      { ...goTests('c', { TestValue: 'if Value != 1 { t.Error("changed") }' }), ...value(1) },
      value(2),
    );
    const times = await medians(
      sandbox,
      { checked: failing(gotriage('./c')), quick: failing(gotriage('--quick', './c')) },
      ROUNDS,
    );
    return [['a plain regression, in seconds more than with --quick', times, times.checked - times.quick, 0.5]];
  },

  async slow(sandbox) {
    const value = (number) => ({ 'c/c.go': `package c\n\nconst Value = ${number}\n` });
    const tests = {
      ...goTests('a', { TestFlake: failsOnce('a') }),
      ...goTests('b', { TestOld: 't.Error("broken")' }),
      ...goTests('c', { TestValue: 'if Value != 1 { t.Error("changed") }' }),
      ...goTests('slow', { TestSlow: 'time.Sleep(8 * time.Second)' }),
    };
    sandbox.withChange({ ...tests, ...value(1) }, value(2));
    const commands = {
      gotriage: failing(gotriage('-count=1', './...')),
      'go test': failing(goTest('-count=1', './...')),
    };
    const times = await medians(sandbox, commands, 3);
    return [['three failures beside a slow package, against go test', times, times.gotriage / times['go test'], 1.05]];
  },

  async failures(sandbox) {
    const tests = (count) => Object.fromEntries(range(count).map((at) => [`TestOld${at}`, 't.Error("broken")']));
    sandbox.withChange({ ...goTests('few', tests(400)), ...goTests('many', tests(2000)) }, { 'new.go': 'package m\n' });
    const run = (name) => gotriage('--rerun-failed-max-failures=0', `./${name}`);
    const times = await medians(sandbox, { 2000: run('many'), 400: run('few') }, 3);
    return [['2,000 inherited failures, against 400', times, times[2000] / times[400], 5]];
  },

  async stream(sandbox, gotestsum) {
    const [whole, tenth] = [200_000, 20_000].map((tests) =>
      writeStream(path.join(sandbox.out, `${tests}.json`), tests),
    );
    const commands = {
      gotriage: { ...gotriage('--stdin'), stdin: whole },
      gotestsum: { words: [gotestsum, '--raw-command', '--', 'cat', whole] },
      'a tenth': { ...gotriage('--stdin'), stdin: tenth },
    };
    const times = await medians(sandbox, commands, 5);
    const memory = {
      gotriage: await peakMegabytes(sandbox, commands.gotriage),
      gotestsum: await peakMegabytes(sandbox, commands.gotestsum),
    };
    return [
      ['1,000,000 events, against gotestsum', times, times.gotriage / times.gotestsum, 0.4],
      ['the same, against a tenth of the events', {}, times.gotriage / times['a tenth'], 11],
      ['the same, peak MB', memory, memory.gotriage, 150],
    ];
  },

  async cached(sandbox) {
    sandbox.withChange(chain(20));
    const times = await medians(
      sandbox,
      { gotriage: gotriage('./...'), 'go test': goTest('./...'), node: emptyNode },
      21,
    );
    return [
      ['a cached green run, in empty Node starts added', times, (times.gotriage - times['go test']) / times.node, 2.2],
    ];
  },

  async files(sandbox) {
    addFiles(sandbox, 'assets', 100_000);
    sandbox.withChange(chain(20));
    const commands = { gotriage: gotriage('./...'), 'go test': goTest('./...') };
    const times = await medians(sandbox, commands, 11, processorTime);
    return [['the same among 100,000 files, in processor time', times, times.gotriage / times['go test'], 2.5]];
  },

  async green(sandbox) {
    sandbox.withChange(chain(30));
    const commands = {
      gotriage: gotriage('-count=1', './...'),
      'go test': goTest('-count=1', './...'),
      node: emptyNode,
    };
    // A shared machine's noise is larger than the 5% in question, so this needs more rounds.
    const times = await medians(sandbox, commands, 25);
    return [
      [
        "a green run, against go test, less Node's start",
        times,
        (times.gotriage - times.node) / times['go test'],
        1.05,
      ],
    ];
  },

  async inherited(sandbox) {
    sandbox.withChange(
      { ...chain(20), ...goTests('p19', { TestOld: 't.Error("broken")' }, LINKS_HTTP) },
      { 'p0/new.go': 'package p0\n' },
    );
    const times = await medians(
      sandbox,
      { gotriage: gotriage('./...'), 'first pass': failing(goTest('./...')) },
      ROUNDS,
    );
    return [['one inherited failure, against the first pass', times, times.gotriage / times['first pass'], 3]];
  },

  async output(sandbox) {
    const body = 'line := strings.Repeat("x", 1023) + "\\n"; for i := 0; i < 1<<20; i++ { fmt.Print(line) }; t.Fail()';
    sandbox.withChange(goTests('a', { TestLoud: body }));
    const memory = {
      gotriage: await peakMegabytes(sandbox, failing(gotriage('--rerun-failed=0', '--no-base', './a'))),
    };
    return [['1 GB of output from one test, peak MB', memory, memory.gotriage, 200]];
  },

  large,
  history,
  blame,
  hunks,
  stress,

  async select(sandbox) {
    const importsOf = (at) =>
      at === 0 ? [] : [...new Set([at >> 1, Math.floor(at / 3)])].map((other) => `${MODULE}/p${other}`);
    sandbox.withChange(
      filesOf(2000, (at) => ({
        [`p${at}/p.go`]: goFile(`p${at}`, '', importsOf(at)),
        ...goTests(`p${at}`, { TestP: '' }),
      })),
      { 'p7/new.go': 'package p7\n' },
    );
    const fields =
      'ImportPath,Dir,Standard,ForTest,Match,Imports,TestImports,XTestImports,TestGoFiles,XTestGoFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns,Error';
    const list = { words: ['go', 'list', '-e', '-deps', '-test', `-json=${fields}`, './...'] };
    const times = await medians(sandbox, { gotriage: gotriage('select'), 'go list': list }, ROUNDS);
    return [['selecting among 2,000 packages, against go list', times, times.gotriage / times['go list'], 1.5]];
  },
};

/** Packages of 100 functions, each importing the one before. */
function chain(length) {
  const functions = range(100)
    .map((at) => `func F${at}(x int) int { return x*${at} + 1 }`)
    .join('\n');
  return filesOf(length, (at) => ({
    [`p${at}/p.go`]: goFile(`p${at}`, functions, at > 0 ? [`${MODULE}/p${at - 1}`] : []),
    ...goTests(`p${at}`, { TestF: 'if F1(1) != 2 { t.Fail() }' }),
  }));
}

/** Five events a test, and 1,000 tests a package. */
function writeStream(file, tests) {
  const descriptor = fs.openSync(file, 'w');
  for (const index of range(tests / 1000)) {
    const Package = `${MODULE}/pkg${index}`;
    const line = (Action, rest) =>
      `${JSON.stringify({ Time: '2026-01-02T03:04:05.678901234Z', Action, Package, ...rest })}\n`;
    const cases = range(1000).flatMap((at) => {
      const Test = `TestCase${index}_${at}`;
      const texts = [`=== RUN   ${Test}\n`, `    case_test.go:${at}: checked "${at}"\n`, `--- PASS: ${Test} (0.00s)\n`];
      return [
        line('run', { Test }),
        ...texts.map((Output) => line('output', { Test, Output })),
        line('pass', { Test, Elapsed: 0 }),
      ];
    });
    const closing = ['PASS\n', `ok  \t${Package}\t0.100s\n`].map((Output) => line('output', { Output }));
    fs.writeSync(descriptor, [line('start'), ...cases, ...closing, line('pass', { Elapsed: 0.1 })].join(''));
  }
  fs.closeSync(descriptor);
  return file;
}
