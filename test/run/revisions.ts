import fs from 'node:fs';
import path from 'node:path';
import { Change } from '../../src/git/change.js';
import { parseGoArguments } from '../../src/go/arguments.js';
import { Checkout } from '../../src/run/start/checkout.js';
import { baseWorktree } from '../../src/run/worktree/commits.js';
import { Lifetime } from '../../src/shared/system/lifetime.js';
import { Scratch } from '../../src/shared/system/private-folders.js';

/** File times lag behind the clock by a tick. */
export const tick = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);

/**
 * Gives `work` the two sides of a run that starts now. No Go runs: a side takes a function that plays one process in
 * the package's folder, and gives what each of `times` returned as `seen`. It may report files as `opened`. A package's
 * `firstPass` has the times at which that began and ended.
 */
export async function withRevisions(repo, work, { setUp = null } = {}) {
  await new Lifetime().within(async (lifetime) => {
    const root = repo.repo;
    const baseHint = { kind: 'explicit', ref: repo.base };
    tick();
    const startedAt = Date.now();
    const change = new Change({
      root,
      baseHint,
      inCi: false,
      outputs: [],
      isSelecting: false,
      signal: lifetime.signal,
    });
    await change.snapshot();
    tick();
    const context = {
      ...{ change, root, linkedRoots: [], startedAt, lifetime, scratch: new Scratch(lifetime), onCheckedOut() {} },
      findReaching: async (files, dir) => files.find((file) => file.startsWith(`${dir}/`) || file.startsWith('lib/')),
    };
    const packages = {};
    const packageIn = (dir, firstPass) => {
      const args = parseGoArguments([`./${dir}`]);
      return (packages[dir] ??= {
        ...{ importPath: `./${dir}`, dir: `${root}/${dir}`, job: { cwd: root, env: repo.env, args }, ...firstPass },
        ...{ go: { modFile: `${root}/go.mod`, workFile: '' }, testFlags: { args, inherited: [], seed: null } },
      });
    };
    const runIn =
      (revision) =>
      async (act, { times = 1, dir = 'a', opened = [], firstPass = { startedAt: 0, endedAt: 0 } } = {}) => {
        const play = async ({ location, reset }) => {
          const runs = [];
          while (runs.length < times && (runs.length === 0 || (await reset()))) {
            tick();
            runs.push({ result: { hardFailures: [] }, seen: await act(location.dir, runs.length) });
          }
          return { runs, opened: opened.map((file) => path.resolve(location.dir, file)) };
        };
        for (;;) {
          const { runs, ...outcome } = await revision.run(packageIn(dir, firstPass), play);
          if (runs?.length !== 0) return { ...outcome, seen: runs?.map(({ seen }) => seen) };
        }
      };
    const setup = { command: setUp, env: process.env, listener() {} };
    await work({ head: runIn(new Checkout(context)), base: runIn(baseWorktree(context, setup)) });
  });
}

/** Each file's text, the names in each folder, or null. */
export function contentOf(dir, names) {
  return names.map((name) => {
    const file = path.join(dir, name);
    if (!fs.existsSync(file)) return null;
    return fs.statSync(file).isDirectory() ? fs.readdirSync(file) : fs.readFileSync(file, 'utf8');
  });
}

/** Null removes, a list makes an empty folder, and a text that starts with "new" takes the place of the old file. */
export function edit(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(dir, name);
    if (
      text === null ||
      Array.isArray(text) ||
      text.startsWith('new') ||
      fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()
    ) {
      fs.rmSync(file, { force: true, recursive: true });
    }
    if (text === null) continue;
    fs.mkdirSync(Array.isArray(text) ? file : path.dirname(file), { recursive: true });
    if (!Array.isArray(text)) fs.writeFileSync(file, text);
  }
}
