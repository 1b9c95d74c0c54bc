import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    // Otherwise the page's stylesheet would be replaced by an empty one.
    css: true,
    // Most tests wait for go, which a cold build cache makes slow.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
  },
});
