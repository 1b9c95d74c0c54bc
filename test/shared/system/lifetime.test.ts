import { expect, vi } from 'vitest';
import { afterRunningFor } from '../../../src/shared/system/lifetime.js';
import { test } from '../../support/fixtures.js';

test('time spent suspended counts against no limit', () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const onEnd = vi.fn();
  const cancel = afterRunningFor(30, onEnd);
  now.mockReturnValue(3_600_000);
  vi.advanceTimersToNextTimer();
  const left = cancel();
  now.mockRestore();
  vi.useRealTimers();
  expect([onEnd.mock.calls, left]).toEqual([[], 29]);
});
