import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newsBetween, nextState } from '../../src/history/issue-table.js';
import { observationsOf } from '../../src/history/observations.js';
import { formatBody, parseState } from '../../src/report/github/issue-body.js';
import { range } from '../support/go-source.mjs';
import { HOUR, runOf, series } from '../support/history.js';
import { HOSTILE } from '../support/reports.js';

const NOW = Date.now();
const onIssue = (report) => ({ ...observationsOf(report), id: String(report.startedAt), startedAt: report.startedAt });

/** Takes the runs through the body's text, as separate jobs would. */
function follow(reports, { body = '', history = null } = {}) {
  const news = reports.flatMap((report, at) => {
    const before = parseState(body);
    const next = formatBody(body, nextState(before, onIssue(report), history));
    body = next.body;
    return Object.entries(newsBetween(before.tests, next.shown)).flatMap(([kind, rows]) =>
      rows.map(() => `${at} ${kind}`),
    );
  });
  return { body, news, rows: parseState(body).tests.map((row) => `${row.state} ${row.failures}/${row.runs}`) };
}

test('with no history the body keeps count, and news is a test that is new or has recovered', () => {
  const reports = series(`XFSF${'P'.repeat(21)}I`);
  expect(follow([...reports, reports.at(-1)])).toMatchObject({
    news: ['1 fresh', '23 recovered', '25 fresh'],
    rows: ['broken 3/24'],
  });
});

test('a history replaces a row only if it knows at least as much', () => {
  const { body } = follow(series('FPF'));
  const [row] = parseState(body).tests;
  const after = (runs, failures) =>
    follow([runOf({ TestSave: 'F' }, NOW)], { body, history: { tests: [{ ...row, runs, failures }], ids: new Set() } })
      .rows;
  expect([after(1, 1), after(40, 5)]).toEqual([['flaky 3/4'], ['flaky 5/40']]);
});

test('a test leaves the table 90 days after its last failure, but not on the word of one clock', () => {
  const { body } = follow(series('F'));
  const later = series('P'.repeat(21), 'TestOther', NOW + 92 * 24 * HOUR);
  expect([follow(later.slice(0, 1), { body }).rows, follow(later, { body }).rows]).toEqual([['flaky 1/1'], []]);
});

test('a cached pass ends broken, and 20 passes do not outweigh one flake', () => {
  const cached = runOf({ TestSave: 'P' }, NOW, { cached: true });
  expect(follow([...series('I'), cached]).rows).toEqual(['passing 1/1']);
  expect(follow(series(`F${'P'.repeat(39)}`)).rows).toEqual(['flaky 1/40']);
  expect(follow(series(`F${'P'.repeat(100)}`)).rows).toEqual(['recovered 1/101']);
});

test('what people wrote stays, and the words of release 0.1.0 go', () => {
  const old = `<!-- gotriage standing issue -->
gotriage excused the failures in the comments below: they were flaky, or already failing at the base. Each still needs
an owner. Close this issue when they are mended; the next excused failure opens a new one.\n\nAsk Ann.`;
  const taken = follow(series('FF'), { body: `Read this first.\n${old}` }).body;
  expect(taken).toMatch(/^Read this first.\n<!-- gotriage standing issue -->\n[^]* 2\/2 [^]*-->\n\nAsk Ann.$/);
  expect(taken).not.toContain('comments below');
  const edited = follow([runOf({ TestSave: 'P' }, NOW)], { body: taken.replaceAll('\n', '\r\n') });
  expect([edited.rows, edited.body.match(/\| Test \|/g).length]).toEqual([['flaky 2/3'], 1]);
  expect(follow(series('F'), { body: taken.replace(/state \w{8}/, 'state AAAA') }).rows).toEqual(['flaky 1/1']);
});

test.for(['0.2.0', '0.3.0'])('the table of release %s opens whole, and counts on', (release) => {
  const body = fs.readFileSync(`testdata/stored/${release}/issue.md`, 'utf8');
  const stored = JSON.parse(atob(/gotriage state (\S+)/.exec(body)[1]));
  expect(parseState(body)).toEqual(stored);
  const next = runOf({ 'store TestSave': 'P' }, Date.parse(stored.tests[0].lastSeen) + HOUR);
  expect(follow([next], { body }).rows).toEqual(['broken 1/1', 'flaky 1/2']);
});

test('the body fits GitHub, and names stay text in it', () => {
  const [row] = parseState(follow(series('F')).body).tests;
  const name = `${HOSTILE}\\|\n<!-- end of gotriage standing issue -->`;
  const tests = range(900).map((at) => ({ ...row, test: `Test${at}/${name}`, owners: ['@octocat'] }));
  const { body, shown } = formatBody('', { counted: [], tests });
  expect([body.length < 65_536, parseState(body).tests]).toEqual([true, shown]);
  expect(body).toContain(`${900 - shown.length} cheaper tests did not fit`);
  const lines = body.split('\n').filter((text) => text.includes('Test0/'));
  expect(lines).toHaveLength(1);
  for (const line of lines) {
    expect(line.split(/(?<!\\)\|/)).toHaveLength(10);
    expect(line.replace(/(`+).*?[^`]\1(?!`)/g, '')).not.toMatch(/[@<#]/);
  }
});
