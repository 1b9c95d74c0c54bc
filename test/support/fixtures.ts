import { execaSync } from 'execa';
import { test as base } from 'vitest';
import { FakeGitHub } from './fake-github.js';
import { Sandbox } from './sandbox.mjs';

export const test = base.extend({
  repo: async ({}, use) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    await sandbox.dispose();
  },
  github: async ({}, use) => {
    const server = await new FakeGitHub().start();
    await use(server);
    await server.stop();
  },
});

/** The path of the first of these programs that is installed. Without one its tests are skipped, aloud. */
export function findTool(...names) {
  const found = names.map((name) => execaSync('which', [name], { reject: false }).stdout).find(Boolean);
  if (!found && process.env.REQUIRE_TOOLS) throw new Error(`${names[0]} is not installed`);
  if (!found) process.stderr.write(`SKIPPED: the tests that need ${names[0]}, which is not installed\n`);
  return found;
}

export async function until(condition) {
  const deadline = Date.now() + 120_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/** Numbers in [0, 1) that depend only on the seed (mulberry32). */
export function seededRandom(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
