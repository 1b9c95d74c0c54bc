import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { RunCounts } from '../../src/history/run-counts.js';
import { dayTallies, troubledTests } from '../../src/history/table.js';
import { historyMarkdown } from '../../src/report/formats/history-markdown.js';
import { historyPage } from '../../src/commands/history/page.js';
import { historyText } from '../../src/commands/history/printer.js';
import { NO_PAINT } from '../../src/report/formats/terminal/screen.js';
import { listPath, recordPath } from '../../src/history/store/folder.js';
import { parseList, parseRecord } from '../../src/history/store/parse.js';
import { recordingOf } from '../../src/history/store/write.js';
import { everyVerdict, hostileReport, makeFinding, makeReport } from '../support/reports.js';
import { fuzz, mutations } from './fuzz.js';

const REPORTS = [
  makeReport([makeFinding('flaky')]),
  makeReport([makeFinding('inherited')]),
  everyVerdict(),
  hostileReport(),
];
const RECORDINGS = REPORTS.map((report) => recordingOf({ ...report, onDefaultBranch: true }));
const RECORDS = RECORDINGS.map(({ record }) => record);
const LISTS = RECORDINGS.flatMap(({ lists }) => [...lists]);
const WORDS = [
  ...'{}[]",:\\-/0A_<',
  'null',
  '1e999',
  '__proto__',
  ',"packages":"',
  '"outage":true,',
  '"mergedFrom":[1],',
  '"owners":["<x-live>"],',
  '<x-live>',
  'AAAAAAAA',
  '\\u001b[2J',
];

fuzz(
  'a damaged record is skipped, or gives a table that holds numbers and text',
  mutations(
    RECORDS.map((record) => `${JSON.stringify(record)}\n`),
    WORDS,
    { most: 2 },
  ),
  (text, index) => {
    const record = parseRecord(recordPath(RECORDS[index].id), Buffer.from(text));
    if (typeof record === 'string') return;
    const listsOf = (name) => new Map(LISTS.filter(([, list]) => list.package === name));
    const history = { records: RECORDS.with(index, record), listsOf };
    const counts = new RunCounts(history);
    const tests = troubledTests(history, counts);
    expect(
      tests.filter(({ failures, runs, timeLost }) => !(failures > 0 && failures <= runs && timeLost >= 0)),
    ).toEqual([]);
    const table = {
      gotriageVersion: '0',
      runs: 4,
      outages: 0,
      from: tests[0]?.firstSeen ?? null,
      timeLost: 1,
      tests,
      quarantines: [],
    };
    const view = { now: record.startedAt };
    historyMarkdown(table, view);
    expect(historyText(table, view, { columns: 80, paint: NO_PAINT })).not.toContain('\x1b');
    expect([...historyPage(table, view, (name) => dayTallies(history, counts, name))].join('')).not.toContain(
      '<x-live>',
    );
  },
  0.8,
);

fuzz(
  'a damaged list of tests is skipped, or is the same list',
  mutations(
    LISTS.map(([, list]) => JSON.stringify({ version: 1, ...list })),
    WORDS,
  ),
  (text, index) => {
    const [id, list] = LISTS[index];
    expect(parseList(listPath(id), gzipSync(JSON.stringify({ version: 1, ...list })))).toMatchObject(list);
    const packed = gzipSync(text);
    for (const content of [packed, packed.subarray(0, -9), Buffer.from(text)]) {
      const read = parseList(listPath(id), content);
      if (typeof read !== 'string') expect(read).toMatchObject(list);
    }
  },
  0.2,
);
