import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { RunCounts } from '../../src/history/run-counts.js';
import { pruneIfDue, readHistory } from '../../src/history/store/read.js';
import { HISTORY_REF, pull, purge, push } from '../../src/history/store/share.js';
import { troubledTests } from '../../src/history/table.js';
import { Masker } from '../../src/shared/util/mask.js';
import { test } from '../support/fixtures.js';
import { range } from '../support/go-source.mjs';
import { historyOf, HOUR, runOf, series, store } from '../support/history.js';
import { BIN } from '../support/sandbox.mjs';

const NOW = Date.now();
const DAY = 24 * HOUR;
const rowsOf = (history) => troubledTests(history, new RunCounts(history));
const ratesOf = (history) => rowsOf(history).map((row) => `${row.test} ${row.failures}/${row.runs}`);
const filesOf = (dir, folder) => fs.readdirSync(path.join(dir, folder)).map((name) => path.join(dir, folder, name));

/** A passing run of another package on each of so many days, the last of them `end`. */
const daily = (days, end) => range(days).map((at) => runOf({ 'b TestDaily': 'P' }, end - at * DAY));

test('the records of format 1 open whole', () => {
  const history = historyOf('testdata/stored/history-1', [], Date.UTC(2026, 11, 24));
  expect(history.records).toHaveLength(4);
  expect(rowsOf(history)).toEqual([
    {
      ...{ package: 'example.com/m/a', test: 'TestSave', dir: 'a', state: 'broken', recent: 'FPX' },
      ...{ runs: 3, failures: 2, flakes: 1, excused: 2, timeLost: 4, owners: ['@shop/storage'], labels: ['linux'] },
      ...{ verdicts: { flaky: 1, inherited: 1 }, mixedCommits: 0, passesInARow: 0 },
      ...{ firstSeen: '2026-12-20T00:00:00Z', lastSeen: '2026-12-22T00:00:00Z' },
      since: { sha: 'd'.repeat(40), subject: 'Save less' },
    },
  ]);
});

test('a damaged or later file is skipped with a warning, and a list is written afresh', ({ repo }) => {
  store(repo.out, series('FFFFFFFFP'));
  const spoil = [
    (text) => text.slice(0, -9),
    () => '',
    (text) => text.replace('"flaked"', '"since":null,"flaked"'),
    (text) => text.replace('"failures":[', '"failures":[null,'),
    (text) => text.replace('"timeLost":2', '"timeLost":-1'),
    (text) => text.replace(/"commit":"\w+"/, '"commit":"--output=x"'),
    (text) => text.replace('"version":1', '"version":2'),
  ];
  for (const [at, file] of filesOf(repo.out, 'runs').slice(0, spoil.length).entries()) {
    fs.writeFileSync(file, spoil[at](fs.readFileSync(file, 'utf8')));
  }
  fs.writeFileSync(filesOf(repo.out, 'tests')[0], 'junk');
  const warnings = [];
  const read = () => ratesOf(readHistory(repo.out, (text) => warnings.push(text)));
  expect(read()).toEqual(['TestSave 1/1']);
  expect(warnings.join()).toMatch(/6 damaged history records.*1 history record that only a later.*damaged list/);
  store(repo.out, [runOf({ TestSave: 'P' }, NOW)]);
  expect(read()).toEqual(['TestSave 1/3']);
});

test('old records go, with the lists that only they named and with drafts, but no file of the user', ({ repo }) => {
  const later = NOW + 100 * DAY;
  store(repo.out, [runOf({ TestGone: 'F' }, NOW), runOf({ TestSave: 'F' }, NOW + 50 * DAY), ...daily(100, later)]);
  const [draft, notes] = [`${filesOf(repo.out, 'runs')[1]}.12.tmp`, path.join(repo.out, 'runs', 'notes.12.tmp')];
  for (const file of [draft, notes]) fs.writeFileSync(file, '{');
  pruneIfDue(repo.out, later);
  expect([filesOf(repo.out, 'runs').slice(101), filesOf(repo.out, 'tests').length]).toEqual([[notes], 2]);
  expect(ratesOf(historyOf(repo.out, [], later))).toEqual(['TestSave 1/1']);
});

test.for([-400, -3, 30, 95, 365])('a clock that is %i days off removes no run that counts', (days, { repo }) => {
  store(repo.out, [runOf({ TestSave: 'F' }, NOW - 89 * DAY), runOf({ 'c TestLoad': 'F' }, NOW), ...daily(100, NOW)]);
  const before = historyOf(repo.out, [], NOW).records;
  // It stays wrong for a week.
  store(
    repo.out,
    daily(7, NOW + days * DAY).map((report) => ({ ...report, elapsed: 77 })),
  );
  pruneIfDue(repo.out, NOW + days * DAY);
  const after = historyOf(repo.out, [], NOW);
  expect(after.records).toEqual(expect.arrayContaining(before));
  expect([after.listsOf('example.com/m/a').size, after.listsOf('example.com/m/c').size]).toEqual([1, 1]);
});

test('a kill during a write, a full disk and eight runs at once lose no record', async ({ repo }) => {
  const dir = path.join(repo.repo, '.git', 'gotriage');
  const [earlier, ...reports] = series('FPPPPPPPF');
  store(dir, [earlier]);
  repo.write(Object.fromEntries(reports.map((report, at) => [`${at}.json`, JSON.stringify(report)])));
  repo.write({
    'kill.cjs': `const fs = require('fs'), write = fs.writeFileSync;
      fs.writeFileSync = (to, data) => { write(to, data.slice(0, 40)); if (data.length) process.kill(process.pid, 9); };`,
  });
  const killed = await repo.exec(process.execPath, ['--require=./kill.cjs', BIN, 'merge', '7.json']);
  const full = await repo.exec('bash', ['-c', 'ulimit -f 0; exec "$@"', '-', process.execPath, BIN, 'merge', '7.json']);
  expect([killed.signal, full.exitCode, full.stderr]).toEqual(['SIGKILL', 0, expect.stringContaining('not recorded')]);
  expect(ratesOf(historyOf(dir))).toEqual(['TestSave 1/1']);
  await Promise.all(range(8).map((at) => repo.run(['merge', `${at}.json`])));
  expect(ratesOf(historyOf(dir))).toEqual(['TestSave 2/9']);
});

test('a read-only repository goes on without a record, and only a folder that was asked for is missed', async ({
  repo,
}) => {
  const dir = path.join(repo.repo, '.git', 'gotriage');
  const [earlier, later] = series('FF');
  store(dir, [earlier]);
  // Permissions would not stop root.
  repo.write({
    'run.json': JSON.stringify(later),
    'read-only.cjs': `const fs = require('fs'), open = fs.openSync;
      fs.openSync = (file, flags, mode) => {
        if (flags === 'w') throw Object.assign(new Error('EROFS: read-only file system'), { code: 'EROFS' });
        return open(file, flags, mode);
      };`,
  });
  const merge = (...args) => repo.exec(process.execPath, ['--require=./read-only.cjs', BIN, 'merge', ...args]);
  const [usual, named] = await Promise.all([merge('run.json'), merge(`--history=${dir}`, 'run.json')]);
  expect([usual.exitCode, usual.stderr, usual.stdout]).toEqual([0, '', expect.stringContaining('flaked in 1 of 1')]);
  expect([named.exitCode, named.stderr]).toEqual([0, expect.stringContaining('not recorded')]);
  expect(ratesOf(historyOf(dir))).toEqual(['TestSave 1/1']);
});

describe('sharing', () => {
  function team(repo, members) {
    repo.commit();
    repo.commit({ 'a.txt': 'a' });
    const origin = path.join(repo.root, 'origin');
    repo.git('clone', '-q', '--bare', '.', origin);
    repo.git('-C', origin, 'config', 'uploadpack.allowFilter', 'true');
    const clones = range(members).map((at) => {
      const root = path.join(repo.root, `clone-${at}`);
      repo.git('clone', '-q', at % 2 ? '--filter=blob:none' : '--depth=1', `file://${origin}`, root);
      const warnings = [];
      const [clone, dir] = [{ root, signal: new AbortController().signal }, path.join(root, '.git', 'gotriage')];
      return {
        clone,
        dir,
        remote: 'origin',
        now: NOW,
        masker: new Masker([]),
        warnings,
        warn: (text) => warnings.push(text),
      };
    });
    return { clones, atOrigin: (...args) => repo.git('-C', origin, ...args) };
  }

  test('pushers at once, from shallow and partial clones, touch nothing but the ref', async ({ repo }) => {
    const { clones, atOrigin } = team(repo, 4);
    const [pushers, reader] = [clones.slice(0, 3), clones[3]];
    const stateOf = ({ clone: { root } }) => [
      repo.git('-C', root, 'for-each-ref', 'refs/heads', 'refs/remotes', 'refs/tags'),
      ...['index', 'HEAD', 'shallow', 'FETCH_HEAD'].map(
        (name) => fs.statSync(path.join(root, '.git', name), { throwIfNoEntry: false })?.mtimeMs,
      ),
      fs.readdirSync(root),
    ];
    const before = clones.map(stateOf);
    expect(await pull(reader)).toBeNull();
    series('FPF').forEach((report, at) => store(pushers[at].dir, [report]));
    expect(await Promise.all(pushers.map(push))).toEqual([1, 1, 1]);
    expect([await push(pushers[0]), await pull(reader), await pull(reader), await pull(pushers[0])]).toEqual([
      0, 3, 0, 2,
    ]);
    expect(ratesOf(historyOf(reader.dir))).toEqual(['TestSave 2/3']);
    expect(clones.map(stateOf)).toEqual(before);
    expect(atOrigin('for-each-ref', '--format=%(refname)')).toBe(`${HISTORY_REF}\nrefs/heads/main`);
  });

  test('old records leave the ref and its commits', async ({ repo }) => {
    const {
      clones: [one, two],
      atOrigin,
    } = team(repo, 2);
    store(one.dir, [runOf({ TestGone: 'F' }, NOW - 80 * DAY), runOf({ TestSave: 'F' }, NOW), ...daily(80, NOW)]);
    await push(one);
    store(two.dir, daily(20, NOW + 20 * DAY));
    expect([await push({ ...two, now: NOW + 20 * DAY }), await push({ ...two, now: NOW + 20 * DAY })]).toEqual([20, 0]);
    expect(atOrigin('rev-list', '--objects', HISTORY_REF).match(/\.json/g)).toHaveLength(101 + 2);
    await pull(two);
    expect(ratesOf(historyOf(two.dir))).toEqual(['TestSave 1/1']);
  });

  test('a wrong clock removes no shared run, and pulls them all', async ({ repo }) => {
    const [one, behind, ahead] = team(repo, 3).clones;
    store(one.dir, series('FPF', 'TestSave', NOW));
    await push(one);
    for (const [member, now] of [
      [behind, NOW - 3 * DAY],
      [ahead, NOW + 365 * DAY],
    ]) {
      store(member.dir, daily(1, now));
      expect([await push({ ...member, now }), await push({ ...member, now })]).toEqual([1, 0]);
      await pull({ ...member, now });
      expect(ratesOf(historyOf(member.dir))).toEqual(['TestSave 2/3']);
    }
  });

  test('a long chain of pushes is cut to one commit, which keeps every file', async ({ repo }) => {
    const { clones, atOrigin } = team(repo, 2);
    const [one, reader] = clones;
    repo.git('switch', '-q', '--orphan', 'chain');
    store(repo.repo, series('F', 'TestSave', NOW - DAY));
    for (const at of range(19)) repo.commit({ 'later/"a" format': String(at) });
    repo.git('push', '-q', path.join(repo.root, 'origin'), `HEAD:${HISTORY_REF}`);
    const lengths = [];
    for (const report of series('PFP', 'TestSave', NOW)) {
      store(one.dir, [report]);
      await push(one);
      await pull(reader);
      lengths.push(atOrigin('rev-list', '--count', HISTORY_REF));
    }
    expect([lengths, atOrigin('show', `${HISTORY_REF}:later/"a" format`)]).toEqual([['20', '1', '2'], '18']);
    expect(ratesOf(historyOf(reader.dir))).toEqual(['TestSave 2/4']);
    expect(repo.git('-C', one.clone.root, 'for-each-ref', '--format=%(refname)', 'refs/gotriage')).toBe(HISTORY_REF);
  });

  test('a pull and a push succeed while another process holds the lock of the local ref', async ({ repo }) => {
    const [one, two] = team(repo, 2).clones;
    repo.write({ [`../clone-1/.git/${HISTORY_REF}.lock`]: '' });
    series('FP').forEach((report, at) => store([one, two][at].dir, [report]));
    expect([await push(one), await Promise.all([pull(two), push(two)])]).toEqual([1, [1, 1]]);
  });

  test("a refused push gives the server's reason", async ({ repo }) => {
    const [one] = team(repo, 1).clones;
    const hook = '#!/bin/sh\necho "verify your email at https://me:token@example.com" >&2; exit 1';
    fs.mkdirSync(path.join(repo.root, 'origin/hooks'), { recursive: true });
    fs.writeFileSync(path.join(repo.root, 'origin/hooks/pre-receive'), hook, { mode: 0o755 });
    store(one.dir, series('F'));
    await expect(push(one)).rejects.toThrow(/remote: verify your email at https:\/\/example.com; .*hook declined/);
  });

  test.for(['0.2.0', '0.3.0'])(
    'what release %s pushed opens whole, and a push keeps its files where it reads them',
    async (release, { repo }) => {
      const { clones, atOrigin } = team(repo, 1);
      const { tests, from } = JSON.parse(fs.readFileSync(`testdata/stored/${release}/history.json`, 'utf8'));
      const now = Date.parse(from) + DAY;
      const member = { ...clones[0], now };
      atOrigin(
        'fetch',
        '-q',
        path.resolve(`testdata/stored/${release}/history.bundle`),
        `${HISTORY_REF}:${HISTORY_REF}`,
      );
      const listFiles = () => atOrigin('ls-tree', '-r', HISTORY_REF).split('\n');
      const before = listFiles();
      expect([await pull(member), member.warnings]).toEqual([5, []]);
      expect(rowsOf(historyOf(member.dir, [], now))).toMatchObject(tests);
      store(member.dir, [runOf({ 'b TestNew': 'P' }, now)]);
      await push(member);
      expect(listFiles().filter((file) => !before.includes(file))).toEqual([
        expect.stringMatching(/\truns\/\d{13}-\w{12}\.json$/),
        expect.stringMatching(/\ttests\/\w{9}\.json\.gz$/),
      ]);
      expect(listFiles()).toEqual(expect.arrayContaining(before));
    },
  );

  test('records from before there was masking are masked as they are pushed', async ({ repo }) => {
    const [one, reader] = team(repo, 2).clones;
    store(one.dir, series('FPP', 'TestOpen/made-up-4f9a'));
    expect([await push({ ...one, masker: new Masker(['made-up-4f9a']) }), await push(one)]).toEqual([3, 0]);
    await pull(reader);
    const history = historyOf(reader.dir);
    expect(ratesOf(history)).toEqual(['TestOpen/*** 1/3']);
    expect([...history.listsOf('example.com/m/a').values()].map(({ tests }) => tests)).toEqual([['TestOpen/***']]);
  });

  test('a purge by a clock that is a year ahead bars no later run', async ({ repo }) => {
    const [one, two] = team(repo, 2).clones;
    store(two.dir, [runOf({ TestSave: 'P' }, NOW - HOUR)]);
    await push(two);
    await purge({ ...one, now: NOW + 365 * DAY });
    store(two.dir, [runOf({ TestSave: 'F' }, NOW)]);
    expect(await push(two)).toBe(1);
  });

  test("no clone's push brings back what was purged", async ({ repo }) => {
    const { clones, atOrigin } = team(repo, 3);
    const [one, two, reader] = clones;
    store(two.dir, [...series('FP', 'TestOpen/secret'), runOf({ 'TestOpen/secret': 'F' }, NOW + 2 * HOUR)]);
    await push(two);
    await pull(one);
    const old = atOrigin('rev-parse', HISTORY_REF);
    expect([await purge(one), filesOf(one.dir, 'runs'), filesOf(one.dir, 'tests')]).toEqual([3, [], []]);
    store(two.dir, [runOf({ 'TestOpen/secret': 'P' }, NOW - 9 * HOUR), runOf({ TestSave: 'F' }, NOW + HOUR)]);
    expect([await push(two), two.warnings]).toEqual([1, [expect.stringContaining('left out 4 runs from before')]]);
    const listObjects = () => atOrigin('rev-list', '--objects', HISTORY_REF).match(/(runs|tests)\//g);
    expect(listObjects()).toEqual(['runs/', 'tests/']);
    // As release 0.2.0 would, which knows of no purge.
    repo.git('fetch', '-q', path.join(repo.root, 'origin'), HISTORY_REF, old);
    repo.git('switch', '-q', '--detach', 'FETCH_HEAD');
    repo.git('checkout', old, '--', '.');
    repo.commit({ 'a.txt': 'a' });
    repo.git('push', '-q', path.join(repo.root, 'origin'), `HEAD:${HISTORY_REF}`);
    expect([await pull(reader), await push(reader), listObjects()]).toEqual([1, 0, ['runs/', 'tests/']]);
  });

  test('a pull takes only whole records from the ref, and fixes a damaged one here', async ({ repo }) => {
    const {
      clones: [reader],
    } = team(repo, 1);
    repo.git('switch', '-q', '--orphan', 'odd');
    for (const dir of [repo.repo, reader.dir]) store(dir, series('F', 'TestSave', NOW));
    fs.writeFileSync(filesOf(reader.dir, 'runs')[0], '{');
    fs.symlinkSync('../README', path.join(repo.repo, 'runs', `${NOW}-${'b'.repeat(12)}.json`));
    repo.commit({ README: 'x', [`runs/${NOW}-${'a'.repeat(12)}.json`]: '[]', 'tests/000000000.json.gz': 'x' });
    repo.git('push', '-q', path.join(repo.root, 'origin'), `HEAD:${HISTORY_REF}`);
    expect([await pull(reader), reader.warnings]).toEqual([1, [expect.stringContaining('2 damaged')]]);
    expect([ratesOf(historyOf(reader.dir)), fs.readdirSync(reader.dir, { recursive: true }).length]).toEqual([
      ['TestSave 1/1'],
      4,
    ]);
  });
});
