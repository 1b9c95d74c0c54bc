import { expect, test } from 'vitest';
import { LiveLine } from '../../../../src/report/formats/terminal/live-line.js';

test('the live line names the deepest tests that run longest, and then the phase', () => {
  const live = new LiveLine(0);
  live.handle({ type: 'packageStarted', package: 'p' }, 0);
  for (const [name, at] of [
    ['TestA', 0],
    ['TestA/slow', 1000],
    ['TestQuick', 4900],
  ]) {
    live.handle({ type: 'testStarted', package: 'p', test: name }, at);
  }
  expect(live.render(5000, 80)).toBe('⠋ 5.0s testing · 0 packages done · TestA/slow 4s');
  live.handle({ type: 'phaseStarted', description: 're-running TestA and TestB' }, 5000);
  expect(live.render(5000, 20)).toBe('⠋ 5.0s re-running …');
});
