import fs from 'node:fs';
import { expect, vi } from 'vitest';
import { Change } from '../../src/git/change.js';
import { parseGoArguments } from '../../src/go/arguments.js';
import { listPackagesWithTests } from '../../src/go/packages.js';
import { Executor } from '../../src/run/executor.js';
import { Checkout } from '../../src/run/start/checkout.js';
import { baseWorktree } from '../../src/run/worktree/commits.js';
import { Lifetime } from '../../src/shared/system/lifetime.js';
import { Scratch } from '../../src/shared/system/private-folders.js';
import { test } from '../support/fixtures.js';
import { goTests, range } from '../support/go-source.mjs';
import { tick } from './revisions.js';

const PLACES = `self, _ := os.Executable()
  places := []string{"left", self + ".ini", os.TempDir() + "/left", os.TempDir() + "/fixtures/left"}`;
const TESTS = {
  ...goTests('a', {
    TestQuiet: '',
    TestLeaves: `${PLACES}
      for _, file := range places {
        if _, err := os.Stat(file); err == nil { t.Error("found", file) }
        os.WriteFile(file, nil, 0o600)
      }
      if _, err := os.ReadFile(os.TempDir() + "/fixtures/rates"); err != nil { t.Error(err) }`,
    TestNames: 't.Error(os.TempDir() + "/x")',
    TestReads: 'if info, err := os.Lstat(os.TempDir() + "/large"); err != nil || !info.IsDir() { t.Error(err) }',
    TestSpoilt: 'os.ReadFile(os.TempDir() + "/golden")',
    TestFixedPath: 'os.WriteFile(os.Getenv("TEMP") + "/fixed", nil, 0o600)',
    TestHangs:
      'if probe.Run("hangs") == 3 { os.WriteFile(os.Getenv("OUT") + "/hangs", nil, 0o600); time.Sleep(time.Hour) }',
    TestVictim: 'if _, err := os.Stat("../b/row"); err == nil { t.Error("spoilt") }',
  }),
  ...goTests('b', { TestPolluter: 'os.WriteFile("row", nil, 0o600)' }),
};

test('each process of a batch starts as the first pass did, on either side', async ({ repo, onTestFinished }) => {
  const large = Object.fromEntries(range(301).map((at) => [`../tmp/large/${at}`, '']));
  repo.withChange(
    { ...TESTS, ...large, '../tmp/fixtures/rates': '', '../tmp/golden': 'x'.repeat(2 ** 21) },
    { 'c/c.go': 'package c\n' },
  );
  vi.stubEnv('TMPDIR', repo.tmp);
  onTestFinished(() => vi.unstubAllEnvs());
  tick();
  await new Lifetime().within(async (lifetime) => {
    const { signal } = lifetime;
    const [root, scratch] = [repo.repo, new Scratch(lifetime)];
    const baseHint = { kind: 'explicit', ref: repo.base };
    const change = new Change({ root, baseHint, inCi: false, outputs: [], isSelecting: false, signal });
    await change.snapshot();
    const command = { cwd: root, env: repo.env, args: parseGoArguments(['-vet=off', './a', './b']) };
    const [a, b] = (await listPackagesWithTests(command, signal)).packages;
    const context = {
      ...{ change, root, linkedRoots: [], startedAt: scratch.startedAt, lifetime, scratch, onCheckedOut() {} },
      findReaching: async () => undefined,
    };
    const revisions = { head: new Checkout(context), base: baseWorktree(context, { command: null }) };
    const [head, base] = Object.values(revisions).map(
      (revision) => new Executor({ revision, scratch, signal, plain: false }),
    );
    const stepOf = (name, times) => ({ purpose: 'sample', side: 'head', tests: [name], skip: [], plain: false, times });
    const take = (executor, name, times, limits) =>
      executor.take(stepOf(name, times), a, { signal, seconds: 60, ...limits });
    const outcomes = (runs) =>
      runs.map(({ result, untrusted }) => untrusted ?? result.tests[0].output ?? result.outcome);
    // As the first pass would.
    repo.write({ '../tmp/left': '', '../tmp/fixtures/left': '', '../tmp/golden': 'rewritten' });

    const quiet = await take(head, 'TestQuiet', 20);
    expect([outcomes(quiet), new Set(quiet.map(({ step }) => step)).size]).toEqual([range(20).map(() => 'pass'), 1]);
    expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);

    const controller = new AbortController();
    const timer = setInterval(() => fs.existsSync(`${repo.out}/hangs`) && controller.abort(), 10);
    const cutShort = await take(head, 'TestHangs', 5, { signal: controller.signal }).finally(() =>
      clearInterval(timer),
    );
    expect(outcomes(cutShort)).toEqual(['pass', 'pass']);

    for (const executor of [head, base]) {
      const runs = [...(await take(executor, 'TestLeaves', 4)), ...(await take(executor, 'TestLeaves', 4))];
      expect(new Set(outcomes(runs))).toEqual(new Set(['pass']));
      expect(runs.length).toBeGreaterThan(4);
    }
    expect(outcomes(await take(head, 'TestNames', 1))).toEqual([expect.stringContaining(`${repo.tmp}/x\n`)]);
    expect(outcomes(await take(head, 'TestReads', 1))).toEqual(['pass']);
    expect(outcomes(await take(head, 'TestSpoilt', 1))).toEqual([expect.stringContaining(`uses ${repo.tmp}/golden`)]);
    expect(outcomes(await take(head, 'TestFixedPath', 2))).toEqual([
      'pass',
      expect.stringContaining(`uses ${repo.tmp}/fixed`),
    ]);

    const after = [{ package: b.importPath, tests: ['TestPolluter'] }];
    const spoilt = await head.take({ ...stepOf('TestVictim', 1), after }, a, { signal, seconds: 60, others: [b] });
    expect(outcomes([...spoilt, ...(await take(head, 'TestVictim', 1))])).toEqual([
      expect.stringContaining('spoilt'),
      'pass',
    ]);
    expect(fs.existsSync(`${root}/b/row`)).toBe(false);
  });
  expect(fs.readdirSync(repo.tmp).filter((name) => !name.startsWith('gotriage-'))).toEqual([
    'fixed',
    'fixtures',
    'golden',
    'large',
    'left',
  ]);
});
