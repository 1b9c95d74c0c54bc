import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { findTool, test, until } from '../../support/fixtures.js';
import { goFile, goTests } from '../../support/go-source.mjs';
import { MODULE } from '../../support/sandbox.mjs';
import { Watcher } from '../../support/watcher.js';

const packagesIn = (text) => [...text.matchAll(/^(?:ok|FAIL|\?) *\texample\.com\/m\/(\S+)/gm)].map(([, name]) => name);
const tax = (amount) => ({ 'price/price.go': `package price\n\nconst Tax = ${amount}\n` });
const CART = {
  'cart/cart_test.go': `package cart\n\nimport ("testing"; "${MODULE}/price")\n\nfunc TestTotal(t *testing.T) { if price.Tax != 20 { t.Fatal("wrong tax") } }\n`,
};
/** It tells its process id, and waits for as long as the file "hold" exists. */
const HOLDS = `dir := os.Getenv("OUT"); os.WriteFile(dir+"/pid", []byte(fmt.Sprint(os.Getpid())), 0o600)
  for _, err := os.Stat(dir + "/hold"); err == nil; _, err = os.Stat(dir + "/hold") { probe.Run("held"); time.Sleep(20 * time.Millisecond) }`;
const isRunning = (pid) => /^State:\s+[^Z]/m.test(stateOf(pid));
const stateOf = (pid) => (fs.existsSync(`/proc/${pid}`) ? fs.readFileSync(`/proc/${pid}/status`, 'utf8') : '');

test('each save runs what it reaches, whatever becomes of the tree', async ({ repo }) => {
  const idle = { 'a/a.go': 'package a\n', 'a/testdata/in.txt': 'one', '.gitignore': 'out/\n*.db\n' };
  repo.withChange({ ...tax(20), ...CART, ...idle });
  const watcher = Watcher.start(repo, ['--report=report.json']);
  const after = async (files) => (repo.write(files), packagesIn(await watcher.next()).sort());
  expect(await after({})).toEqual(['a', 'cart', 'price', 'probe']);

  repo.write({ 'out/x.txt': '', 'a/test.db': '', 'README.md': '', 'price/.price.go.swp': '' });
  repo.write({ 'price/price.go.tmp': tax(2)['price/price.go'] });
  fs.renameSync(path.join(repo.repo, 'price/price.go.tmp'), path.join(repo.repo, 'price/price.go'));
  const red = await watcher.next();
  expect([packagesIn(red).sort(), red]).toEqual([['cart', 'price'], expect.stringMatching(/^failed +cart TestTotal/m)]);

  repo.write({ 'a/testdata/in.txt': 'two' });
  expect(await watcher.next()).toMatch(/running 1 package\n[^]*GREEN .* still red from earlier runs: cart TestTotal\n/);
  expect(await after({ 'new/deep/x.go': 'package deep\n' })).toEqual(['new/deep']);
  expect(await after({ 'new/deep/x.go': goFile('deep', '', [`${MODULE}/a`]) })).toEqual(['new/deep']);
  repo.write({ 'a/a.go': 'package a\nfunc (' });
  expect(await watcher.next()).toMatch(/running 2 packages[^]*RED {2}2 build failures/);
  expect(await after({ new: null, 'a/a.go': 'package a\n' })).toEqual(['a']);

  repo.write({ '.gotriage.yml': 'formt: go\n' });
  await watcher.next(/did you mean "format"[^]*nothing runs until/);
  repo.write({ '.gotriage.yml': 'format: pkgname\n' });
  expect(await watcher.next()).toMatch(/running 4 packages\n[^✓∅]*✖ {2}cart/);
  repo.write({ 'go.mod': 'modul\n' });
  expect(await watcher.next()).toMatch(/errors parsing[^]*^RED/m);
  repo.git('checkout', '-qf', 'main');
  expect(await watcher.next()).toMatch(/running 4 packages[^]*^GREEN {2}all tests passed · 1 test in [\d.ms]+\n/m);

  watcher.child.kill('SIGTERM');
  expect([(await watcher.child).exitCode, repo.leftovers()]).toEqual([143, []]);
});

test('a save cancels the run and forgets nothing, and what tests write starts no run', async ({ repo }) => {
  const writes =
    'for _, name := range []string{"kept.txt", fmt.Sprint(os.Getpid(), ".txt")} { os.WriteFile(name, []byte(time.Now().String()), 0o600) }';
  repo.withChange({ ...goTests('slow', { TestSlow: `${HOLDS}\n${writes}` }), 'slow/kept.txt': '', ...tax(20) });
  repo.write({ '../out/hold': '' });
  const watcher = Watcher.start(repo, ['-count=1', '--post-run-command=date +%N >> hook.txt']);
  await until(() => repo.runs('held') > 0);
  const pid = repo.read('../out/pid');
  repo.write(tax(21));
  expect(await watcher.next(/cancelled/)).not.toMatch(/FAIL|RED/);
  expect(isRunning(pid)).toBe(false);
  repo.write({ '../out/hold': null });
  expect(packagesIn(await watcher.next()).sort()).toEqual(['price', 'probe', 'slow']);
  // The user may have edited kept.txt, which one more run rules out.
  expect(await watcher.next()).toMatch(/slow\/kept.txt changed; running 1 package[^]*tests seem to write .*kept.txt/);
  repo.write(tax(22));
  expect(packagesIn(await watcher.next())).toEqual(['price']);
  watcher.child.kill('SIGTERM');
  await watcher.child;
  const records = fs.readdirSync(path.join(repo.repo, '.git/gotriage/runs'), { recursive: true, withFileTypes: true });
  expect([records.filter((entry) => entry.isFile()).length, repo.leftovers()]).toEqual([2, []]);
});

test('in a slow package the failing test answers first, and the whole still decides', async ({ repo }) => {
  const slow = 'if probe.Run("slow") == 1 { time.Sleep(3100 * time.Millisecond) } else { t.Fail() }';
  repo.withChange(goTests('a', { TestSlow: slow, TestFix: 't.Fail()' }));
  const watcher = Watcher.start(repo, ['./a']);
  await watcher.next();
  repo.write(goTests('a', { TestSlow: slow, TestFix: '' }));
  expect(await watcher.next()).toMatch(/passing alone: a TestFix[^]*FAIL: TestSlow[^]*^RED {2}1 failure · 2 tests/m);
  expect(repo.runs('slow')).toBe(2);
});

test('a module outside the repository is watched', async ({ repo }) => {
  repo.withChange({
    '../price/go.mod': `module ${MODULE}/price\n\ngo 1.21\n`,
    '../price/price.go': tax(20)['price/price.go'],
    'go.work': 'go 1.21\n\nuse .\nuse ../price\n',
    ...CART,
  });
  const watcher = Watcher.start(repo, []);
  await watcher.next();
  repo.write({ '../price/price.go': tax(2)['price/price.go'] });
  expect(await watcher.next()).toMatch(/\.\.\/price\/price.go changed; running 1 package[^]*^RED/m);
});

test('running out of watches ends it, with the fix', async ({ repo }) => {
  const refuse = `require('fs').watch = () => { throw Object.assign(new Error('limit'), { code: 'ENOSPC' }); };`;
  repo.withChange({}).write({ '../out/refuse.cjs': refuse });
  expect(await repo.run(['--watch'], { env: { NODE_OPTIONS: `--require ${repo.out}/refuse.cjs` } })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('sysctl fs.inotify.max_user_watches='),
  });
});

test.skipIf(process.platform !== 'linux' || !findTool('script'))(
  'on a terminal keys choose the run, and the terminal is restored',
  async ({ repo }) => {
    repo.withChange({ ...tax(20), ...CART, ...goTests('slow', { TestSlow: HOLDS }) }, tax(2));
    const shell = Watcher.shell(repo);
    const press = (keys, pattern = /q quit/) => (shell.type(keys), shell.next(pattern));
    const modes = async () => /modes (\S+:\S+)/.exec(await press('echo modes $(stty -g)\n', /modes \S+:\S+\s/))[1];
    const before = await modes();

    expect(await press('gotriage --watch\n')).toContain('1 failure');
    expect(await press('f')).toMatch(/running what failed: cart TestTotal[^]*1 test in/);
    expect(await press('c')).toContain('1 regression from this change');
    await press('\x1a', /Stopped[^]*prompt> /);
    expect(await modes()).toBe(before);
    await press('fg\n');
    expect(await press('a')).toMatch(/running 4 packages/);
    await press('q', /prompt> /);
    await press('echo exit $?\n', /exit 1/);
    expect(await modes()).toBe(before);

    await press('gotriage --watch ./slow\n');
    repo.write({ 'slow/new.go': 'package slow\n' });
    await press('q', /prompt> /);
    await press('echo exit $?\n', /exit 1/);

    await press('gotriage --watch ./slow\n');
    repo.write({ '../out/hold': '' });
    await press('r', /0 of 1 package done/);
    await until(() => repo.runs('held') > 0);
    await press('\x03', /prompt> /);
    await press('echo exit $?\n', /exit 130/);
    expect([await modes(), isRunning(repo.read('../out/pid')), repo.leftovers()]).toEqual([before, false, []]);
    shell.type('exit\n');
  },
);

test('a committed file is watched although it is named like a log or a draft', async ({ repo }) => {
  const body =
    'for _, name := range []string{"in.log", "in.orig"} { if text, _ := os.ReadFile(name); len(text) > 0 { t.Error(name) } }';
  repo.withChange({ ...goTests('a', { TestA: body }), 'a/in.log': '', 'a/in.orig': '' });
  const watcher = Watcher.start(repo, ['./a']);
  expect(await watcher.next()).toContain('GREEN');
  for (const name of ['in.log', 'in.orig']) {
    repo.write({ [`a/${name}`]: 'text' });
    expect(await watcher.next()).toContain(`: ${name}`);
  }
});
