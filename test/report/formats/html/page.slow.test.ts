import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { htmlReport } from '../../../../src/report/formats/html/page.js';
import { CHROMIUM, launchBrowser, newPage } from '../../../support/browser.js';
import { test } from '../../../support/fixtures.js';
import { range } from '../../../support/go-source.mjs';
import { makeReport } from '../../../support/reports.js';

test.skipIf(!CHROMIUM)(
  '200,000 tests are filtered with only a page of rows drawn',
  async ({ repo, onTestFinished }) => {
    const rows = range(200_000).map((at) => ({ name: `TestCase${at}`, outcome: 'pass', elapsed: at / 1000 }));
    repo.write({ 'page.html': [...htmlReport(makeReport([], {}, rows))].join('') });
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const troubles = [];
    const page = await newPage(browser, troubles);
    const texts = (selector) => page.locator(selector).allInnerTexts();
    await page.goto(pathToFileURL(`${repo.repo}/page.html`).href);
    expect(await page.locator('#tests tbody tr').count()).toBe(100);
    expect((await texts('#slowest td.test'))[0]).toBe('TestCase199999');
    await page.keyboard.type('/pass case7777');
    expect([await texts('#tests output'), troubles]).toEqual([['11 of 200,001'], []]);
  },
);
