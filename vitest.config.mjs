import os from 'node:os';
import { defineConfig } from 'vitest/config';

/** They send signals, or need named pipes, devices or a pseudo-terminal. */
const NEED_POSIX = [
  'test/shared/system/{signals,process-tree}*',
  'test/report/report-files*',
  'test/commands/{test/limits,stopping}*',
];

const unsupported = process.platform === 'win32' ? NEED_POSIX : [];

/** `make test` leaves these out. */
const SLOW = 'test/**/*.slow.test.ts';

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'fast', include: ['test/**/*.test.ts'], exclude: [SLOW, ...unsupported] } },
      { extends: true, test: { name: 'slow', include: [SLOW], exclude: unsupported } },
    ],
    setupFiles: ['test/support/setup.ts'],
    // Otherwise the page's stylesheet would be replaced by an empty one.
    css: true,
    // Most tests wait for go, which a cold build cache makes slow.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // One more than the cores, since several tests only wait for a deadline.
    maxWorkers: os.availableParallelism() + 1,
    isolate: false,
    maxConcurrency: 2,
  },
});
