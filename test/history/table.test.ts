import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { mergeReports } from '../../src/commands/merge/merge-reports.js';
import { findingHistory, knownOnDefaultBranch, typicalTimes } from '../../src/history/known.js';
import { MOST_LISTS, RunCounts } from '../../src/history/run-counts.js';
import { decideState } from '../../src/history/state.js';
import { recordingOf, writeRecording } from '../../src/history/store/write.js';
import { dayTallies, troubledTests } from '../../src/history/table.js';
import { chooseChart, rowNotes } from '../../src/report/formats/history-wording.js';
import { conclude, concludeReport } from '../../src/triage/conclude.js';
import { range } from '../support/go-source.mjs';
import { commitAt, historyOf, HOUR, PACKAGE, runOf, series } from '../support/history.js';
import { makeFinding } from '../support/reports.js';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'history-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

const NOW = Date.now();
const SAVE = { package: PACKAGE, test: 'TestSave' };
const freshDir = () => fs.mkdtempSync(path.join(root, 'dir-'));
const recorded = (reports) => historyOf(freshDir(), reports);
const rowsOf = (history) => troubledTests(history, new RunCounts(history));
const tableOf = (reports) => rowsOf(recorded(reports));
const brief = (reports) => tableOf(reports).map((row) => `${row.test} ${row.state} ${row.failures}/${row.runs}`);
const ago = (hours) => NOW - hours * HOUR;

test.each([
  ['PPP', []],
  ['PFPP', ['TestSave flaky 1/4']],
  ['PFX', ['TestSave broken 2/3']],
  ['XXP', ['TestSave passing 2/3']],
  ['XPXP', ['TestSave passing 2/4']],
  ['FSS', ['TestSave flaky 1/1']],
  [`F${'P'.repeat(98)}`, ['TestSave flaky 1/99']],
  [`F${'P'.repeat(100)}`, ['TestSave recovered 1/101']],
  [`F${'P'.repeat(100)}F`, ['TestSave flaky 2/102']],
  [`XXXXX${'P'.repeat(19)}`, ['TestSave passing 5/24']],
  [`XXXXX${'P'.repeat(20)}`, ['TestSave recovered 5/25']],
])('the runs %s', (letters, rows) => expect(brief(series(letters))).toEqual(rows));

test.each([
  ['PXXP', /^$/],
  ['XPXP', /^broke more than once/],
  ['FXP', /^$/],
  ['PX', /^$/],
])('the note on the runs %s is %s', (letters, note) =>
  expect(rowNotes(tableOf(series(letters))[0]).join()).toMatch(note),
);

test.each([
  [39, 'flaky'],
  [200, 'flaky'],
  [240, 'recovered'],
])('a test that flaked once in 40 runs for ten days, and has passed %i since, is %s', (passes, state) => {
  const [row] = tableOf(series(`${'P'.repeat(39)}F`.repeat(10) + 'P'.repeat(passes)));
  expect(row).toMatchObject({ state, passesInARow: passes });
});

test('a test whose rate has not changed is seldom called recovered', () => {
  const outcomes = fc.sample(fc.noBias(fc.integer({ min: 0, max: 39 })), 100_000);
  const counts = { runs: 0, failures: 0, flakes: 0, passesInARow: 0 };
  let recoveries = 0;
  for (const outcome of outcomes) {
    if (outcome === 0 && counts.failures > 0 && decideState(counts, false) === 'recovered') recoveries++;
    counts.runs++;
    counts.passesInARow = outcome === 0 ? 0 : counts.passesInARow + 1;
    counts.flakes = counts.failures += Number(outcome === 0);
  }
  expect(counts.failures).toBeGreaterThan(2000);
  expect(recoveries / counts.failures).toBeLessThan(0.02);
});

test.each([
  ['flaky', {}, {}],
  ['passing', {}, { head: { sha: commitAt(7) } }],
  ['passing', {}, { onDefaultBranch: false }],
  ['passing', { onDefaultBranch: false }, {}],
  ['broken', { label: 'windows' }, { label: 'linux' }],
])('a test is %s that failed every attempt in %j and then passed in %j', (state, failed, passed) => {
  const reports = [runOf({ TestSave: 'X' }, ago(2), failed), runOf({ TestSave: 'P' }, ago(1), passed)];
  expect(brief(reports)).toEqual([`TestSave ${state} 1/2`]);
});

test.each([
  ['order-dependent', '', ['order-dependent']],
  ['newly-flaky', '', ['newly-flaky']],
  ['flaky', '1 failure was order-dependent', ['flaky', 'order-dependent']],
])('the state is %s, with the note "%s", after the verdicts %j', (state, note, verdicts) => {
  const reports = verdicts.map((verdict, at) => {
    const report = runOf({ TestSave: 'F' }, ago(9 - at));
    return { ...report, findings: [{ ...report.findings[0], verdict }] };
  });
  const [row] = tableOf(reports);
  expect([row.state, rowNotes(row).join()]).toEqual([state, note]);
});

test('a cached pass of the test ends broken, and is no sample', () => {
  const cached = (tests) => runOf(tests, ago(0.5), { cached: true });
  expect(brief([...series('PX'), cached({ TestSave: 'P' })])).toEqual(['TestSave passing 1/2']);
  expect(brief([...series('PX'), cached({ TestOther: 'P' })])).toEqual(['TestSave broken 1/2']);
});

test('with uncommitted edits, a failure counts only if it is not their doing', () => {
  const dir = freshDir();
  const tests = { TestTypo: 'X', TestSave: 'F', TestOld: 'I', TestFine: 'P' };
  writeRecording(dir, recordingOf(runOf(tests, ago(1), { onDefaultBranch: false }), false));
  const history = historyOf(dir);
  const counts = new RunCounts(history);
  expect(
    rowsOf(history)
      .map((row) => row.test)
      .sort(),
  ).toEqual(['TestOld', 'TestSave']);
  expect([counts.runs(PACKAGE, 'TestTypo'), counts.runs(PACKAGE, 'TestFine')]).toEqual([0, 1]);
});

test('the chart of a busy history is by day', () => {
  const today = NOW - (NOW % (24 * HOUR));
  const day = (back, letters) =>
    [...letters].map((letter, at) => runOf({ TestSave: letter }, today - back * 24 * HOUR + at));
  const history = recorded([...day(4, 'PFP'), ...day(3, 'XP'), ...day(1, 'PP'), ...day(0, `F${'P'.repeat(39)}`)]);
  const table = { runs: 47, from: new Date(history.records[0].startedAt).toISOString() };
  const chart = chooseChart(table, NOW, (name) => dayTallies(history, new RunCounts(history), name));
  expect([chart.heading, chart.marksOf(rowsOf(history)[0])]).toEqual(['last 5 days', '▄█·▁▄']);
});

test('a run counts only for the tests that it really ran', () => {
  const reports = [
    runOf({ TestOld: 'P' }, ago(9)),
    runOf({ TestOld: 'P', TestSave: 'P', 'TestSave/big': 'F' }, ago(8)),
    runOf({ TestOld: 'P', TestSave: 'P', 'TestSave/big': 'P' }, ago(7), { cached: true }),
    runOf({ TestSave: 'P', 'TestSave/small': 'P' }, ago(6)),
    runOf({ 'b TestSave/big': 'P' }, ago(5)),
    runOf({ 'TestSave/big': 'X' }, ago(4), { interrupted: 'SIGINT' }),
    runOf({ 'TestSave/big': 'X' }, ago(91 * 24)),
    runOf({ 'TestSave/big': 'X' }, ago(-48)),
  ];
  expect(brief(reports)).toEqual(['TestSave/big flaky 1/1']);
});

test('under --plain only a run of the whole package counts as a pass', () => {
  const plain = (hours, command) => {
    const report = runOf({ TestSave: 'P' }, ago(hours), { failuresOnly: true, command });
    return { ...report, packages: [{ ...report.packages[0], tests: [] }] };
  };
  const reports = [runOf({ TestSave: 'F' }, ago(3)), plain(2, 'gotriage ./...'), plain(1, 'gotriage -run=TestOld')];
  expect(brief(reports)).toEqual(['TestSave flaky 1/2']);
});

test.each([
  ['XXXP', 0],
  ['XXXPPP', 3],
  ['FF', 2],
])('an outage counts against no test: %s', (letters, rows) => {
  const tests = Object.fromEntries([...letters].map((letter, at) => [`p${at} TestSave`, letter]));
  expect(tableOf([runOf(tests, ago(1))])).toHaveLength(rows);
});

test('the costliest is first, and the time lost adds up to that of triage', () => {
  const rows = tableOf([runOf({ TestA: 'F', TestB: 'X' }, ago(2)), runOf({ TestA: 'P', TestB: 'F' }, ago(1))]);
  expect(rows.map((row) => [row.test, row.timeLost, row.recent])).toEqual([
    ['TestB', 4.667, 'XF'],
    ['TestA', 1.333, 'FP'],
  ]);
});

test('a merge stands in for the reports that it was made of', () => {
  const legs = [runOf({ TestSave: 'F' }, ago(2)), runOf({ 'b TestLoad': 'F' }, ago(1))];
  const merge = (startedAt) =>
    concludeReport(
      mergeReports({
        plan: null,
        files: legs.map((report) => ({ file: 'f', report })),
        failOn: [],
        own: { startedAt },
      }),
    );
  const history = recorded([...legs, merge(NOW), merge(NOW + 5)]);
  expect(history.records.map(({ onDefaultBranch }) => onDefaultBranch)).toEqual([true]);
  expect(rowsOf(history).map(({ runs, failures }) => [runs, failures])).toEqual([
    [1, 1],
    [1, 1],
  ]);
});

test.each([
  ['XP', 'TestLoad flaky 1/2 XP'],
  ['XF', 'TestLoad flaky 2/2 XF'],
  ['XXP', 'TestLoad flaky 2/3 XXP'],
])('a merge after one leg ran again counts the other legs once: %s', (letters, row) => {
  const others = [runOf({ TestSave: 'F', 'c TestList': 'P' }, ago(9))];
  const merges = [...letters].map((letter, at) => {
    const leg = runOf({ 'b TestLoad': letter }, ago(8 - at));
    const again = { ...leg, runs: leg.runs.map((span) => ({ ...span, elapsed: 3 + at })) };
    const files = [...others, again].map((report) => ({ file: 'f', report }));
    return concludeReport(mergeReports({ plan: null, files, failOn: [], own: { startedAt: NOW } }));
  });
  const history = recorded(merges);
  expect(rowsOf(history).map((one) => `${one.test} ${one.state} ${one.failures}/${one.runs} ${one.recent}`)).toEqual([
    row,
    'TestSave flaky 1/1 F',
  ]);
  expect(new RunCounts(history).runs('example.com/m/c', 'TestList')).toBe(1);
});

const anyRuns = fc
  .array(
    fc.tuple(
      fc.dictionary(fc.constantFrom('TestSave', 'TestLoad', 'b TestSave'), fc.constantFrom(...'PPPSFX')),
      fc.integer({ min: 1, max: 60 }),
      fc.boolean(),
    ),
    { maxLength: 8 },
  )
  .map((runs) =>
    runs.map(([tests, hours, onDefaultBranch], at) => runOf(tests, ago(hours), { onDefaultBranch, elapsed: at })),
  );

test('records in any order, or twice, give the same table, and it agrees with a plain count', () => {
  let rows = 0;
  const shuffled = anyRuns.chain((runs) =>
    fc.tuple(fc.constant(runs), fc.shuffledSubarray([...runs, ...runs], { minLength: runs.length * 2 })),
  );
  fc.assert(
    fc.property(shuffled, ([runs, others]) => {
      const history = recorded(runs);
      expect(tableOf(others)).toEqual(rowsOf(history));
      rows += rowsOf(history).length;
      for (const row of rowsOf(history)) {
        const outcomes = runs
          .flatMap(({ packages }) => packages.filter((entry) => entry.package === row.package))
          .flatMap(({ tests }) => tests.filter(({ name, outcome }) => name === row.test && outcome !== 'skip'));
        const days = dayTallies(history, new RunCounts(history), row);
        expect([row.runs, row.failures, days.reduce((total, day) => total + day.runs, 0)]).toEqual([
          outcomes.length,
          outcomes.filter(({ outcome }) => outcome === 'fail').length,
          outcomes.length,
        ]);
      }
    }),
    { numRuns: 40 },
  );
  expect(rows).toBeGreaterThan(20);
});

test('no history changes a colour', () => {
  const verdicts = fc.constantFrom('flaky', 'inherited', 'regression', 'unverified', 'new-test', 'crash');
  fc.assert(
    fc.property(anyRuns, verdicts, (runs, verdict) => {
      const finding = makeFinding(verdict, { ...SAVE, change: 'reaches' });
      const known = knownOnDefaultBranch(recorded(runs), SAVE);
      const totals = { counts: { packages: 1 }, base: null };
      const [plain, told] = [finding, { ...finding, history: known && findingHistory(known, finding, new Set()) }];
      expect(conclude([told], totals).verdict).toBe(conclude([plain], totals).verdict);
      if (verdict !== 'flaky') expect(conclude([told], totals)).toEqual(conclude([plain], totals));
    }),
    { numRuns: 40 },
  );
});

test('what was known comes from the default branch alone, with the commits around the breakage', () => {
  const other = runOf({ TestSave: 'P' }, ago(0.5), { onDefaultBranch: false });
  const history = recorded([...series('PXFPSXX', 'TestSave', NOW), other]);
  expect(knownOnDefaultBranch(history, SAVE)).toEqual({
    runs: 6,
    failures: 4,
    flakes: [{ commit: commitAt(2), cause: null }],
    firstSeen: ago(6),
    lastPassed: commitAt(3),
    firstFailed: commitAt(5),
  });
  expect(knownOnDefaultBranch(recorded([other]), SAVE)).toBeNull();
});

test.each([
  [true, {}, []],
  [false, {}, [commitAt(0)]],
  [false, {}, null],
  [false, { cause: 'other' }, []],
  [false, { change: 'adds' }, []],
])('a flake was known before the change: %s for %j and the commits %j', (expected, fields, commits) => {
  const known = { runs: 2, failures: 1, firstSeen: NOW, flakes: [{ commit: commitAt(0), cause: 'reset' }] };
  const finding = makeFinding('flaky', { cause: 'reset', ...fields });
  expect(findingHistory(known, finding, commits && new Set(commits)).flakedBefore ?? false).toBe(expected);
});

test("a package's typical time leaves out runs of a few tests, and one slow run", () => {
  const timed = (tests, hours, elapsed) => {
    const report = runOf(Object.fromEntries(range(tests).map((at) => [`Test${at}`, 'P'])), ago(hours));
    return { ...report, packages: [{ ...report.packages[0], elapsed }] };
  };
  const reports = [
    timed(9, 9, 30),
    timed(10, 8, 30),
    timed(10, 7, 600),
    ...range(4).map((at) => timed(1, at + 1, 0.1)),
  ];
  const times = typicalTimes(recorded(reports), [PACKAGE, 'unknown']);
  expect([...times.keys()]).toEqual([PACKAGE]);
  expect(Math.abs(times.get(PACKAGE) / 30 - 1)).toBeLessThan(0.12);
});

test('only so many lists are counted, and those of the latest runs first', () => {
  const history = recorded([runOf({ 'b TestLoad': 'P' }, ago(3)), runOf({ TestSave: 'P' }, ago(1))]);
  const [old, latest] = history.records;
  const packages = range(MOST_LISTS)
    .map((at) => `${String(at).padStart(6, '.')}A`)
    .join('');
  const counts = new RunCounts({ ...history, records: [old, { ...old, packages }, latest] });
  expect([counts.runs(PACKAGE, 'TestSave'), counts.runs('example.com/m/b', 'TestLoad')]).toEqual([1, 0]);
});

test('each of many packages is found', () => {
  const tests = Object.fromEntries(range(300).map((at) => [`p${at} Test${at}`, 'P']));
  const history = historyOf(freshDir(), [runOf(tests, ago(1))]);
  for (const at of range(300)) {
    const name = { package: `example.com/m/p${at}`, test: `Test${at}` };
    expect(knownOnDefaultBranch(history, name)?.runs).toBe(1);
  }
});
