import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { CHROMIUM, launchBrowser, newPage } from '../../support/browser.js';
import { test } from '../../support/fixtures.js';
import { range } from '../../support/go-source.mjs';
import { HOUR, runOf, store } from '../../support/history.js';
import { HOSTILE } from '../../support/reports.js';

test.skipIf(!CHROMIUM)(
  'the history page charts, sorts and filters, also on a phone',
  async ({ repo, onTestFinished }) => {
    const dir = path.join(repo.out, 'history');
    const letters = (at) => ({
      TestSave: at % 3 ? 'P' : 'F',
      'b TestLoad': at < 2 ? 'X' : 'P',
      TestFixed: at > 24 ? 'F' : 'P',
    });
    store(
      dir,
      range(30).map((at) => runOf(letters(at), Date.now() - at * 24 * HOUR)),
    );
    store(dir, [runOf({ [`TestOdd/${HOSTILE.replaceAll(' ', '_')}`]: 'X' }, Date.now() - HOUR, { label: HOSTILE })]);
    repo.write({ CODEOWNERS: '/b/ @shop/loading' });
    await repo.run(['history', `--history=${dir}`, '--htmlfile=page.html']);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const troubles = [];
    const page = await newPage(browser, troubles);
    await page.goto(pathToFileURL(path.join(repo.repo, 'page.html')).href);
    const names = async () =>
      (await page.locator('tbody tr:visible b').allTextContents()).map((text) => /Test[A-Z][a-z]+/.exec(text)[0]);
    expect(await names()).toEqual(['TestSave', 'TestFixed', 'TestLoad', 'TestOdd']);
    expect(await page.locator('svg title').first().textContent()).toContain('Failed on 10 of 30 days');
    for (const width of [320, 390, 900, 1200]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      expect((await page.locator('svg').first().boundingBox()).width).toBeGreaterThan(200);
    }
    await page.setViewportSize({ width: 320, height: 800 });
    await page.getByRole('button', { name: 'Failed' }).click();
    expect(await names()).toEqual(['TestOdd', 'TestSave', 'TestFixed', 'TestLoad']);
    await page.getByRole('button', { name: 'Failed' }).click();
    expect((await names())[0]).toBe('TestLoad');
    await page.getByRole('searchbox').fill('BROKEN loading');
    expect([await names(), await page.locator('output').textContent()]).toEqual([['TestLoad'], '1 of 4']);
    expect([troubles, await page.locator('img').count()]).toEqual([[], 0]);
  },
);
