/** The environment for a run in which a timer of this length fires after two seconds. */
export function hurry(repo, seconds) {
  const preload = '.git/hurry.cjs';
  repo.write({
    [preload]: `
const promises = require('node:timers/promises');
const shorten = (delay) => (delay === ${seconds * 1000} ? 2000 : delay);
const [later, sleep] = [setTimeout, promises.setTimeout];
globalThis.setTimeout = (callback, delay, ...rest) => later(callback, shorten(delay), ...rest);
promises.setTimeout = (delay, ...rest) => sleep(shorten(delay), ...rest);
`,
  });
  return { NODE_OPTIONS: `--require ${JSON.stringify(`${repo.repo}/${preload}`)}` };
}
