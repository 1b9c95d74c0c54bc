// What Go would report for a scripted package. A script maps each name, with "/" for a subtest, to a function of
// { side, plain, before }, where `before` holds what has run in this process. It returns one of:
//   pass, skip, absent, crash, race
//   "fail: message"    a parent that fails runs none of its subtests
//   "error: message"   a parent that fails and goes on
//   "stop: message"    a subtest whose failure makes its parent return
// A message's first line goes through t.Error, or after "pass: " t.Log, and its other lines are printed directly.
// A top-level name may instead map to { specs }, an Ordered container of Ginkgo: it skips all after a spec that fails.
import { emptyResult } from '../../src/shared/model/results.js';

export const LINES = { 'p_test.go:1': { file: 'p_test.go', line: 1, call: 'error' } };

export function perform(step, importPath, { tests: script, failfast, seconds = 0.01 }, ranBefore = []) {
  const { side, plain, skip } = step;
  const chosen = step.tests && new Set(step.tests);
  const before = [...ranBefore];
  const tests = [];
  const hardFailures = [];
  let endedBeforeFailure = null;
  const isOver = () =>
    hardFailures.some(({ verdict }) => verdict === 'crash') ||
    (failfast && step.purpose === 'first' && endedBeforeFailure !== null);
  const childrenOf = (parent) => Object.keys(script).filter((name) => name.replace(/\/?[^/]*$/, '') === parent);

  function run(name) {
    if (skip.includes(name) || isOver()) return 'skip';
    const behave = script[name];
    const [said, text] = behave.specs ? runSuite(behave.specs, step, before) : split(behave({ side, plain, before }));
    if (said === 'absent') return said;
    before.push(name);
    const row = { name, outcome: 'unfinished', elapsed: name.includes('/') ? 0 : (behave.seconds ?? seconds) };
    tests.push(row);
    if (said === 'crash' || said === 'race') hardFailures.push({ verdict: said, test: name, reason: said, output: '' });
    let failed = !['pass', 'skip'].includes(said);
    for (const child of said === 'pass' || said === 'error' ? childrenOf(name) : []) {
      const outcome = run(child);
      failed ||= !['pass', 'skip', 'absent'].includes(outcome);
      if (outcome === 'stop') break;
    }
    if (hardFailures.some(({ verdict }) => verdict === 'crash')) return 'crash';
    row.outcome = failed ? 'fail' : said;
    if (failed || behave.specs || step.purpose === 'audit') {
      Object.assign(row, behave.specs && plain ? { output: '', nearby: text } : { output: text });
    }
    if (!failed) return said;
    row.startedBefore = tests.length;
    endedBeforeFailure ??= tests.filter(
      (one) => one !== row && one.outcome !== 'unfinished' && !one.name.includes('/'),
    );
    return said === 'stop' ? said : 'fail';
  }

  for (const name of Object.keys(script)) if (!name.includes('/') && (!chosen || chosen.has(name))) run(name);
  const outcome = hardFailures.length > 0 || endedBeforeFailure ? 'fail' : 'pass';
  return {
    ...emptyResult(importPath, outcome),
    elapsed: tests.reduce((total, { elapsed }) => total + elapsed, 0.005),
    summary: outcome === 'pass' ? 'ok' : 'FAIL',
    ranToEnd: !hardFailures.some(({ verdict }) => verdict === 'crash'),
    failuresOnly: plain,
    tests: plain ? tests.filter((row) => ['fail', 'unfinished'].includes(row.outcome) || row.nearby) : tests,
    endedBeforeFailure: plain ? [] : (endedBeforeFailure ?? []).map(({ name }) => name),
    hardFailures,
    lines: LINES,
  };
}

function split(answer) {
  const [, said, message] = /^(\w+)(?:: (.*))?$/s.exec(answer);
  return [said, message === undefined ? '' : `    p_test.go:1: ${message}\n`];
}

function runSuite(specs, { side, plain, suiteFlags = [] }, before) {
  const skipped = suiteFlags.map((flag) => new RegExp(flag.replace('-ginkgo.skip=', '')));
  const selected = Object.keys(specs).filter((name) => !skipped.some((pattern) => pattern.test(`Suite ${name}`)));
  for (const [at, name] of selected.entries()) {
    const [, message] = /^\w+: (.*)$/s.exec(specs[name]({ side, plain, before })) ?? [];
    before.push(name);
    if (message) return ['fail', ginkgoText({ [name]: message }, selected.length, at + 1)];
  }
  return ['pass', ginkgoText({}, selected.length, selected.length)];
}

/** The parts of Ginkgo's text that are read; testdata/failures has the whole. */
export function ginkgoText(failing, selected, ran, seed = 7) {
  const rule = '-'.repeat(30);
  const specs = Object.entries(failing).filter(([, message]) => message);
  return [
    `Running Suite: Suite - /p\nRandom Seed: ${seed}\n\nWill run ${selected} of 9 specs`,
    ...specs.map(
      ([, message]) => `${rule}\n• [FAILED] [0.1 seconds]\n  [FAILED] ${message}\n  In [It] at: p_test.go:1 @ now`,
    ),
    ...(specs.length > 0 ? [`${rule}\nSummarizing ${specs.length} Failures:`] : []),
    ...specs.map(([name]) => `  [FAIL] ${name}`),
    `Ran ${ran} of 9 Specs in 0.1 seconds\n${specs.length > 0 ? 'FAIL' : 'SUCCESS'}! -- totals\n`,
  ].join('\n');
}
