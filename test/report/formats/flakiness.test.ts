import fs from 'node:fs';
import { Schema } from '@flakiness/flakiness-report';
import { expect } from 'vitest';
import { test } from '../../support/fixtures.js';
import { everyVerdict, hostileReport, makeReport } from '../../support/reports.js';
import { runInProcess } from '../../support/in-process.js';

async function convert(repo, report) {
  repo.write({ 'report.json': JSON.stringify(report) });
  await runInProcess(repo, ['merge', 'report.json', '--flakiness-output-dir=new/flakiness']);
  return JSON.parse(repo.read('new/flakiness/report.json'));
}

test.for([[everyVerdict()], [hostileReport()], [makeReport([], { head: null })]])(
  'the official validator accepts the report (%#)',
  async ([report], { repo }) => {
    expect(Schema.Report.safeParse(await convert(repo, report)).error).toBeUndefined();
    expect(fs.readdirSync(`${repo.repo}/new/flakiness`)).toEqual(['attachments', 'report.json']);
  },
);

test('each run on the head is an attempt, the base is an annotation, and a build error has no test', async ({
  repo,
}) => {
  const { suites, unattributedErrors } = await convert(repo, everyVerdict());
  const attemptsOf = (verdict) => suites[0].tests.find(({ title }) => title === `Test-${verdict}`).attempts;
  expect(attemptsOf('flaky')).toMatchObject([
    { status: 'failed', errors: [{ location: { file: 'a/a_test.go', line: 7 } }] },
    { status: 'passed' },
  ]);
  expect(attemptsOf('regression')).toMatchObject([
    { annotations: [{ type: 'gotriage' }, { description: 'base: pass' }] },
    { status: 'failed' },
  ]);
  expect(unattributedErrors).toMatchObject([{ message: 'example.com/m/a: the reason for build' }]);
});
