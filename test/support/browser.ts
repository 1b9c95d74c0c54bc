import { chromium } from 'playwright-core';
import { findTool } from './fixtures.js';

export const CHROMIUM = findTool('chromium', 'chromium-browser', 'google-chrome');

export function launchBrowser() {
  const args = ['--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** A page that is offline. Each console message, error, dialog and request that it causes is added to `troubles`. */
export async function newPage(browser, troubles, options) {
  const page = await browser.newPage({ offline: true, permissions: ['clipboard-read', 'clipboard-write'], ...options });
  for (const event of ['console', 'pageerror', 'dialog']) {
    page.on(event, (detail) => troubles.push(`${event} ${detail.text?.() ?? detail}`));
  }
  page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
  return page;
}
