import fs from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseConfig } from '../../src/cli/config/config-file.js';
import { readLastFailed } from '../../src/commands/last-failed/store.js';
import { readPlan, readReport } from '../../src/report/stored-files.js';
import { UserError } from '../../src/shared/util/errors.js';
import { htmlReport } from '../../src/report/formats/html/page.js';
import { jsonReport } from '../../src/report/formats/json.js';
import { junitReport } from '../../src/report/formats/junit.js';
import { markdownReport } from '../../src/report/formats/markdown.js';
import { mergeReports } from '../../src/commands/merge/merge-reports.js';
import { concludeReport } from '../../src/triage/conclude.js';
import { test } from '../support/fixtures.js';
import { mutated } from '../support/mutate.js';
import { everyVerdict, makeFinding, makeReport } from '../support/reports.js';

const JSON_SIGNS = '{}[]",:-09e\\n';
const own = { schemaVersion: 1, gotriageVersion: '', command: '', startedAt: 0 };

function readBack(repo, read, text) {
  repo.write({ 'file.json': text });
  try {
    return read(`${repo.repo}/file.json`);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

test('a report reads back whole, also with a BOM, CRLF and fields of a later release', ({ repo }) => {
  const text = [...jsonReport({ novelty: 1, ...everyVerdict() })].join('');
  expect(readBack(repo, readReport, `\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(everyVerdict());
});

test.for(fs.readdirSync('testdata/stored').filter((name) => /^\d/.test(name)))(
  'the report, plan and configuration that release %s stored open whole',
  (release) => {
    const textOf = (name) => fs.readFileSync(`testdata/stored/${release}/${name}`, 'utf8');
    expect(readReport(`testdata/stored/${release}/report.json`)).toMatchObject(JSON.parse(textOf('report.json')));
    expect(readPlan(`testdata/stored/${release}/plan.json`)).toMatchObject(JSON.parse(textOf('plan.json')));
    const { options, rules } = parseConfig(textOf('gotriage.yml'), release);
    const setRules = Object.values(rules).filter((rule) => rule.length > 0);
    expect(options.length + setRules.length).toBe(textOf('gotriage.yml').match(/^[a-z-]+:/gm).length);
  },
);

test.for(['0.2.0', '0.3.0'])('the list of failed tests that release %s stored opens whole', (release) => {
  const file = `testdata/stored/${release}/last-failed.json`;
  expect(readLastFailed(file)).toEqual(JSON.parse(fs.readFileSync(file, 'utf8')).failed);
});

test('the last run that release 0.3.0 kept is shown', async ({ repo }) => {
  repo.withChange({});
  repo.write({ '.git/gotriage-last-run/report.json': fs.readFileSync('testdata/stored/0.3.0/last-run.json') });
  expect((await repo.run(['show', 'TestToken'])).stdout).toContain('an expired token was accepted');
});

test.for([
  ['', 'it is empty'],
  ['{"schemaVersion": 1, "verd', 'cut short'],
  ['null', 'not a whole gotriage report'],
  ['{"schemaVersion": 2}', 'needs a later gotriage'],
  [JSON.stringify({ ...makeReport(), findings: undefined }), 'findings is missing'],
])('a bad report is refused with the cause (%#)', ([text, message], { repo }) => {
  expect(readBack(repo, readReport, text)).toContain(message);
});

test('an oversized file is refused unread', ({ repo }) => {
  repo.write({ 'big.json': '' });
  fs.truncateSync(`${repo.repo}/big.json`, 2 ** 30);
  expect(() => readReport(`${repo.repo}/big.json`)).toThrow('limit of 256 MB');
  expect(() => readPlan(`${repo.repo}/big.json`)).toThrow('limit of 64 MB');
});

test('a mutated red report is refused or stays red, and still renders', ({ repo }) => {
  let accepted = 0;
  fc.assert(
    fc.property(mutated(JSON.stringify(makeReport([makeFinding('regression')])), JSON_SIGNS), (text) => {
      const report = readBack(repo, readReport, text);
      if (typeof report === 'string') return;
      accepted++;
      const merged = concludeReport(mergeReports({ plan: null, files: [{ file: '', report }], failOn: [], own }));
      for (const render of [markdownReport, htmlReport]) expect([...render(merged)].join('')).toContain('RED');
      expect([...junitReport(merged)].join('')).toMatch(/<failure|<error/);
    }),
    { numRuns: 1000 },
  );
  expect(accepted).toBeGreaterThan(20);
});

test('a mutated plan is refused, or is red without its legs', ({ repo }) => {
  let accepted = 0;
  fc.assert(
    fc.property(mutated(fs.readFileSync('testdata/stored/0.1.0/plan.json', 'utf8'), JSON_SIGNS), (text) => {
      const plan = readBack(repo, readPlan, text);
      if (typeof plan === 'string') return;
      accepted++;
      expect(concludeReport(mergeReports({ plan, files: [], failOn: [], own })).verdict).toBe('red');
    }),
    { numRuns: 500 },
  );
  expect(accepted).toBeGreaterThan(20);
});
