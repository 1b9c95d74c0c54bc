import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { htmlReport } from '../../../../src/report/formats/html/page.js';
import { CHROMIUM, launchBrowser, newPage } from '../../../support/browser.js';
import { test } from '../../../support/fixtures.js';
import {
  everyVerdict,
  hostileCause,
  hostileReport,
  makeFinding,
  makeReport,
  manyCauses,
  STARTED,
  TESTIFY,
  twoCauses,
} from '../../../support/reports.js';

describe.skipIf(!CHROMIUM)('the page in Chromium', () => {
  let browser, dir, page, plainPage;
  const troubles = [];
  let pages = 0;
  beforeAll(async () => {
    dir = fs.mkdtempSync(path.join(os.tmpdir(), 'gotriage-page-'));
    browser = await launchBrowser();
  });
  afterAll(async () => {
    fs.rmSync(dir, { recursive: true });
    await browser.close();
  });
  // Each page also has to cause no console error, dialog or request.
  afterEach(async () => {
    await (page === plainPage ? page.goto('about:blank') : page.close());
    expect(troubles.splice(0)).toEqual([]);
  });

  /** A new page costs a process, so the tests that need no options share one. */
  async function visit(file, options) {
    page = options ? await newPage(browser, troubles, options) : (plainPage ??= await newPage(browser, troubles));
    await page.goto(pathToFileURL(file).href);
  }
  async function open(report, options) {
    const file = `${dir}/${pages++}.html`;
    fs.writeFileSync(file, [...htmlReport(report)].join(''));
    await visit(file, options);
  }
  const texts = (selector) => page.locator(selector).allInnerTexts();
  const boxOf = (selector) => page.locator(selector).first().boundingBox();
  const filter = (text) => page.getByRole('searchbox').fill(text);

  test('the built command writes the verdict first, then each finding with its attempts', async ({ repo }) => {
    repo.write({ 'report.json': JSON.stringify(everyVerdict()) });
    await repo.run(['merge', 'report.json', `--htmlfile=${repo.out}/new/page.html`]);
    await visit(`${repo.out}/new/page.html`);
    expect(await page.locator('body').innerText()).toMatch(/^✗ RED .* from this change/);
    expect((await texts('h3')).map(([sign]) => sign).join('')).toBe('✗'.repeat(11) + '⚠'.repeat(3));
    expect(await texts('article:has-text("Test-regression") li')).toEqual(['✗ first', '✗ rerun', '✓ compare']);
  });

  test('thirty failures of two causes are two cards, each with its text once', async () => {
    await open(twoCauses());
    expect(await texts('h3')).toEqual([
      '✗ regression 10 tests in a, one cause',
      '✗ unverified 20 tests in a, one cause',
    ]);
    const [text] = await texts('#findings');
    expect(text).toMatch(/^30 findings, 2 causes.*17 pass at the base, 2 fail at the base too/s);
    expect(text.match(/connection refused|go test/g)).toHaveLength(3);
    await page.getByText('Show 15 more').click();
    expect((await texts('.members > details > summary')).at(-1)).toBe('⚠ inherited a TestOld');
  });

  test('a rare verdict is drawn among hundreds, and a row leads to a finding that was not', async () => {
    await open(manyCauses());
    expect((await texts('article'))[1]).toContain('undefined: missing');
    await page.getByRole('link', { name: 'TestMany99', exact: true }).click();
    const { y } = await boxOf('article:has-text("TestMany99")');
    expect(y > 0 && y < 200).toBe(true);
  });

  test('the filter narrows findings and tests by text and by result, with red first', async () => {
    const skip = { name: 'TestFailover', outcome: 'skip', elapsed: 0, skipReason: 'no printer' };
    const findings = [makeFinding('flaky', { output: 'Connection refused' }), makeFinding('regression')];
    await open(makeReport(findings, {}, [skip]));
    for (const [text, cards, tests] of [
      ['connection REFUSED', 1, ['Test-flaky']],
      ['fail', 2, ['Test-regression', 'Test-flaky']],
      ['red', 1, ['Test-regression']],
      ['skip', 0, ['TestFailover\nno printer']],
    ]) {
      await filter(text);
      expect([(await texts('article')).length, await texts('#tests td.test')]).toEqual([cards, tests]);
    }
  });

  test('a link opens one finding of a cause, and Back brings the filter and its box back together', async () => {
    await open(twoCauses());
    await filter('refused');
    await page.getByRole('link', { name: 'TestStore18' }).click();
    await page.getByText('go test -run TestStore18 ./a').waitFor();
    await filter('cart');
    await page.goto('about:blank');
    for (const expected of [
      ['cart', '10 of 30', '10 of 31'],
      ['refused', '20 of 30', '20 of 31'],
    ]) {
      await page.goBack();
      expect([await page.getByRole('searchbox').inputValue(), ...(await texts('output'))]).toEqual(expected);
    }
  });

  test("an inherited failure stands beside the base's, with each attempt that differs", async () => {
    const finding = makeFinding('inherited', { output: 'boom\n', baseOutput: 'at the base' });
    finding.attempts[1].output = 'the second time';
    await open(makeReport([finding]));
    expect(await texts('pre:visible')).toEqual(['boom', 'at the base', 'the second time']);
    expect((await boxOf('pre:text("at the base")')).y).toBe((await boxOf('pre')).y);
  });

  test.for([
    ['its excerpt', { excerpt: TESTIFY }],
    ['its location', {}],
    ['an excerpt that is not in it', { excerpt: 'a_test.go:7: reworded' }],
  ])('a long log opens at %s, and keeps the rest', async ([, fields]) => {
    const output = `${'    a_test.go:3: a log line\n'.repeat(200)}    ${TESTIFY}\n`;
    await open(makeReport([makeFinding('regression', { output, ...fields })]));
    expect((await texts('pre:visible'))[0]).toMatch(/^a_test.go:7:/);
    await page.getByText(/200 earlier lines|Whole log/).click();
    expect((await texts('pre:visible')).join('').match(/a log line/g)).toHaveLength(200);
  });

  test.for([320, 390])('at %i px nothing overflows, and the timeline and names get the whole width', async (width) => {
    const tests = [{ name: 'TestUploadOfALargeFile', outcome: 'pass', elapsed: 1 }];
    const entry = { package: 'example.com/m/a', dir: '2024/day01', outcome: 'fail', startedAt: STARTED, elapsed: 700 };
    const findings = [makeFinding('changed-failure', { baseOutput: 'x'.repeat(300) }), ...twoCauses().findings];
    await open(makeReport(findings, { packages: [{ ...entry, tests }] }), { viewport: { width, height: 700 } });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
    for (const selector of ['.track', '.axis', '#slowest td.test', '#tests td.test']) {
      expect((await boxOf(selector)).width).toBeGreaterThan(width - 30);
    }
    const name = page.locator('.row > span', { hasText: '2024/day01' });
    expect(await name.evaluate((element) => getComputedStyle(element).direction)).toBe('ltr');
  });

  test('without scripts it shows the causes, and says what it lacks', async () => {
    await open(twoCauses(), { javaScriptEnabled: false });
    const [text] = await texts('body');
    expect(text).toMatch(/lacks its filter.*connection refused.*TestOld.*Timeline/s);
    expect(await page.locator('input:visible, button:visible').count()).toBe(0);
  });

  test('the command is copied by keyboard', async () => {
    await open(makeReport([makeFinding('flaky')]));
    await page.getByRole('button', { name: 'Copy' }).press('Enter');
    await page.getByText('Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('go test ./a');
  });

  test('it follows a dark colour scheme', async () => {
    await open(makeReport(), { colorScheme: 'dark' });
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(18, 21, 26)');
  });

  test.for([
    [hostileReport(), true],
    [hostileCause(), true],
    [hostileCause(), false],
  ])("a test's text stays text (%#)", async ([report, javaScriptEnabled]) => {
    await open(report, javaScriptEnabled ? undefined : { javaScriptEnabled });
    expect(await page.locator('img').count()).toBe(0);
    expect((await texts('pre'))[0]).toContain('</script><img src=x');
  });
});
