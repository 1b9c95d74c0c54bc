import { expect } from 'vitest';
import { updateFailures, hiddenByFlags } from '../../../src/commands/last-failed/failure-list.js';
import { retryJobs } from '../../../src/commands/last-failed/retry.js';
import { parseGoArguments } from '../../../src/go/arguments.js';
import { firstPassCommand } from '../../../src/go/command-line.js';
import { readLastFailed } from '../../../src/commands/last-failed/store.js';
import { test } from '../../support/fixtures.js';
import { makeFinding, makeReport } from '../../support/reports.js';

const TOP = '/no/such/repo';
const NAME = 'example.com/m/a';
const command = (flags) => ({ cwd: TOP, env: {}, args: parseGoArguments(flags.split(' ').filter(Boolean)) });

/** A run of one package, from its flags and each name's outcome or verdict. "-" is the package itself. */
function run(flags, results, outcome = 'pass') {
  const isRow = (result) => ['pass', 'skip', 'fail', 'unfinished'].includes(result);
  const entries = Object.entries(results);
  const findings = entries.flatMap(([name, result]) =>
    isRow(result) ? [] : makeFinding(result, { test: name === '-' ? null : name }),
  );
  const tests = entries.flatMap(([name, result]) =>
    name === '-' ? [] : { name, outcome: isRow(result) ? result : 'fail' },
  );
  const packages = [{ package: NAME, dir: 'a', outcome: findings.length > 0 ? 'fail' : outcome, tests }];
  return {
    report: makeReport(findings, { packages }),
    ended: new Map([[{ ...command(flags), targets: null }, new Set([NAME])]]),
  };
}

const FAILED = run('', { TestA: 'fail', 'TestA/x': 'regression', TestB: 'inherited', TestC: 'flaky' });
const BOTH = ['TestA/x TestB'];
const POLLUTED = run('', { TestA: 'pass', TestB: 'order-dependent' });
const RACED = run('-race', { TestA: 'race' });

test.each([
  ['a flake has passed since, and an inherited failure has not', [FAILED], BOTH],
  ['a pass clears', [FAILED, run('-run=TestA', { TestA: 'pass', 'TestA/x': 'pass' })], ['TestB']],
  ['so does a recovery', [FAILED, run('-run=TestB', { TestB: 'flaky' })], ['TestA/x']],
  ["another subtest's pass does not", [FAILED, run('-run=TestA/y', { TestA: 'pass', 'TestA/y': 'pass' })], BOTH],
  ['nor does -skip', [FAILED, run('-skip=TestA/x|TestB', { TestA: 'pass' })], BOTH],
  ['nor a skip under -short', [FAILED, run('-short', { TestA: 'skip', TestB: 'skip' })], BOTH],
  ['nor other tags', [FAILED, run('-tags=e2e', {})], BOTH],
  ['nor a run that was stopped', [FAILED, run('', { TestA: 'unfinished' }, 'unfinished')], BOTH],
  ['nor -failfast', [FAILED, run('-failfast', { Test0: 'regression' })], [...BOTH, '-failfast Test0']],
  ['what is gone leaves, and what skips stays', [FAILED, run('', { TestB: 'skip' })], ['TestB']],
  ['a test that is renamed and skipped stays', [FAILED, run('', { TestA: 'pass', TestNew: 'skip' })], ['TestNew']],
  ['so does a subtest', [FAILED, run('', { TestA: 'pass', 'TestA/new': 'skip', TestB: 'pass' })], ['TestA/new']],
  [
    'a test that skipped before is no new name',
    [run('', { TestA: 'regression', TestB: 'skip' }), run('', { TestB: 'skip' })],
    [],
  ],
  ['a subtest that is gone leaves', [FAILED, run('', { TestA: 'pass', TestB: 'pass' })], []],
  [
    'but not one below a skip',
    [run('', { 'TestA/x/y': 'regression' }), run('', { TestA: 'pass', 'TestA/x': 'skip' })],
    ['TestA/x/y'],
  ],
  ['a gone test stays until all the others have run', [FAILED, run('-run=TestB', {})], BOTH],
  ['a build failure forgets no test', [FAILED, run('', { '-': 'build' }), run('', { TestB: 'skip' })], ['TestB']],
  ['a skip clears no crash', [run('', { TestA: 'crash' }), run('', { TestA: 'skip' })], ['TestA']],
  ['a pass alone clears no polluted test', [POLLUTED, run('-run=TestB', { TestB: 'pass' })], ['TestB']],
  [
    'nor once it has failed again',
    [POLLUTED, run('', { TestB: 'regression' }), run('-run=TestB', { TestB: 'pass' })],
    ['TestB'],
  ],
  ['nor one in another order', [POLLUTED, run('-shuffle=7', { TestA: 'pass', TestB: 'pass' })], ['TestB']],
  ['one in its company does', [POLLUTED, run('', { TestA: 'pass', TestB: 'pass' })], []],
  ['a failure takes the latest flags', [FAILED, run('-v -race', { TestB: 'regression' })], ['-race TestB']],
  ['a hard failure is the whole package', [FAILED, run('', { '-': 'build' })], ['*']],
  ['which a part does not clear', [run('', { '-': 'build' }), run('-run=TestA', { TestA: 'pass' })], ['*']],
  ['a race needs -race to pass', [RACED, run('', { TestA: 'pass' })], ['-race *']],
  ['and then is cleared', [RACED, run('-race', { TestA: 'pass' })], []],
])('%s', (_, runs, wanted) => {
  const list = runs.reduce((before, one) => updateFailures(before, one, TOP), []);
  expect(list.map(({ flags, tests }) => [...flags, ...(tests ?? ['*'])].join(' '))).toEqual(wanted);
});

test.each([
  ['', `-race -run=^TestA$|^TestB$ ${NAME} -args -update`],
  ['-count=3', `-count=3 -run=^TestA$|^TestB$ ${NAME}`],
  ['-run=TestA/one', `-run=TestA/one -run=^TestA$/one ${NAME}`],
])('a stored list runs with the flags "%s"', (flags, wanted) => {
  const jobs = retryJobs(readLastFailed('testdata/stored/0.2.0/last-failed.json'), TOP, command(flags));
  expect(firstPassCommand(jobs[0].args, 'json').slice(3).join(' ')).toBe(wanted);
  expect(jobs[1]).toMatchObject({
    cwd: `${TOP}/tools`,
    env: { GOWORK: 'off' },
    args: { packages: ['example.com/tools'] },
  });
});

test.each([
  ['-race', { TestA: 'race' }, '-count=1', { TestA: 'pass' }, 1],
  ['-race', { TestA: 'race' }, '-race -count=1', { TestA: 'pass' }, 0],
  ['-tags=e2e', { '-': 'build' }, '-count=1', { TestA: 'pass' }, 1],
  ['-tags=e2e', { '-': 'build' }, '-tags=db,e2e -race', { TestA: 'pass' }, 0],
])('a failure with "%s" (%o) that --last-failed runs with "%s"', (before, failed, flags, results, left) => {
  const [list, { report, ended }] = [updateFailures([], run(before, failed), TOP), run(flags, results)];
  const retry = {
    report,
    ended: new Map([...ended].map(([job, names]) => [{ ...job, narrowedFrom: job.args }, names])),
  };
  expect(hiddenByFlags(list, retry, TOP)).toHaveLength(left);
  expect(updateFailures(list, retry, TOP)).toHaveLength(left);
});

test('a polluted test runs with its whole package, under the seed that it failed with', () => {
  const failed = run('-shuffle=on', { TestB: 'order-dependent' });
  failed.report.findings[0].reproduce = 'go test -count=1 -shuffle=42 ./a';
  const [job] = retryJobs(updateFailures([], failed, TOP), TOP, command(''));
  expect(firstPassCommand(job.args, 'json').slice(3)).toEqual(['-shuffle=42', NAME]);
});

test('with nothing changed, a pass alone only shows that the test wants its company', () => {
  const list = updateFailures([], { ...run('', { TestA: 'pass', TestB: 'regression' }), checkout: 'one' }, TOP);
  const alone = run('-run=TestB', { TestB: 'pass' });
  expect(updateFailures(list, { ...alone, checkout: 'one' }, TOP)).toMatchObject([
    { tests: ['TestB'], inCompany: true },
  ]);
  expect(updateFailures(list, { ...alone, checkout: 'two' }, TOP)).toEqual([]);
});

test('a test that another package polluted runs after that package', ({ repo }) => {
  repo.write({ 'go.mod': 'module example.com/m\n', 'b/b_test.go': 'package b\n' });
  const withOther = (results, cached) => {
    results.report.packages.push({ package: 'example.com/m/b', outcome: 'pass', cached, tests: [] });
    return { ...results, changedTestDirs: ['a', 'b'] };
  };
  const list = updateFailures([], withOther(run('', { TestB: 'order-dependent' }), false), repo.repo);
  expect(retryJobs(list, repo.repo, command('')).map(({ args }) => args.packages)).toEqual([
    ['example.com/m/b'],
    [NAME],
  ]);
  expect(updateFailures(list, withOther(run('', { TestB: 'pass' }), true), repo.repo)).toHaveLength(1);
  expect(updateFailures(list, withOther(run('', { TestB: 'pass' }), false), repo.repo)).toEqual([]);
});
