import { emptyResult } from '../../src/shared/model/results.js';
import { Scheduler } from '../../src/run/scheduler.js';
import { decide } from '../../src/triage/decide.js';
import { nextSteps } from '../../src/triage/next-steps.js';

const CONTEXT = {
  fileOf: () => null,
  reproduce: (subject, tests) => String(tests),
};
const POLICY = {
  reruns: 2,
  maxFailures: 10,
  abortOnRace: true,
  rerunPanics: false,
  plain: false,
  thorough: false,
  failOn: [],
  streamOnly: false,
};
const MOST_RUNS = 2000;

/**
 * Takes the real policy through a scripted package. Each test is a function of { side, plain, before } that returns
 * "pass", "skip", "absent", "crash", "race" or "fail: message". `budget` counts the runs that --thorough may add, and
 * `untrusted` says of a step what else than the change differed in it. `evidence` replaces fields of the package's.
 * `shortcut` yields steps to take without asking the policy.
 */
export function triagePackage(tests, options = {}) {
  const { addedTests = [], editedTests = [], testMain, untrusted, rules, budget = Infinity, ...overrides } = options;
  const policy = { ...POLICY, ...overrides };
  const script = { tests, addedTests, editedTests, testMain, untrusted, rules };
  const subject = { ...firstPassOf('p', script, policy), ...options.evidence };
  const evidence = { ...noEvidence(), packages: [subject], firstPassEnded: true };
  if (budget === 0) evidence.spentBudgets.push('thorough');
  for (let spent = 0, next; ([next] = nextSteps(evidence, policy)).length > 0;) {
    if (subject.runs.push(take(next.step, 'p', script)) > MOST_RUNS) throw new Error('the policy never ends');
    for (const step of options.shortcut?.(subject.runs) ?? []) subject.runs.push(take(step, 'p', script));
    if (next.budget === 'thorough' && ++spent >= budget) evidence.spentBudgets.push('thorough');
  }
  const findings = decide(evidence, policy, CONTEXT);
  const decideAgain = () => decide(JSON.parse(JSON.stringify(evidence)), policy, CONTEXT);
  return { findings, runs: subject.runs, verdicts: findings.map(({ verdict }) => verdict), decideAgain };
}

/**
 * Takes the real scheduler through several scripted packages. `random` picks the process that ends next, and
 * `processes` is -p. `started` has each later step, with what else was running then.
 */
export async function triageRun(scripts, { random, processes = 2, ...overrides }) {
  const [policy, evidence] = [{ ...POLICY, ...overrides }, noEvidence()];
  const [queued, running, started] = [Object.keys(scripts), [], []];
  const inFirstPass = new Set(queued);
  const host = {
    slots: () => processes - inFirstPass.size,
    isInFirstPass: (name) => inFirstPass.has(name),
    prepare: () => null,
    take: ({ subject: { package: name }, step }) =>
      new Promise((resolve) => {
        started.push({ name, step, beside: running.map((one) => one.name), inFirstPass: inFirstPass.size > 0 });
        running.push({ name, end: () => resolve([take(step, name, scripts[name])]) });
      }),
  };
  const budgets = { thorough: Infinity, base: Infinity };
  const scheduler = new Scheduler(evidence, policy, host, budgets, new AbortController().signal);
  const startFirstPass = (name) => {
    const end = () => {
      const subject = firstPassOf(name, scripts[name], policy);
      if (subject.runs[0].result.outcome !== 'pass') evidence.packages.push(subject);
      inFirstPass.delete(name);
      evidence.firstPassEnded = inFirstPass.size === 0;
      queued.splice(0, 1).forEach(startFirstPass);
      scheduler.update();
    };
    running.push({ name, end });
  };
  queued.splice(0, processes).forEach(startFirstPass);
  while (running.length > 0) {
    if (started.length > MOST_RUNS) throw new Error('the policy never ends');
    running.splice(Math.floor(random() * running.length), 1)[0].end();
    await new Promise(setImmediate);
  }
  await scheduler.done;
  return { findings: decide(evidence, policy, CONTEXT), started };
}

function noEvidence() {
  const base = { sha: 'b'.repeat(40), source: 'the script' };
  return { packages: [], problems: [], firstPassEnded: false, base, roots: [], spentBudgets: [] };
}

function firstPassOf(name, script, { plain }) {
  const { addedTests: added = [], editedTests: edited = [], testMain = 'none', rules = [] } = script;
  const runs = [take({ purpose: 'first', side: 'head', tests: null, skip: [], plain }, name, script)];
  return { package: name, runs, flags: {}, testMain, rules, change: { added, edited, affected: [], reaches: true } };
}

function take(step, name, script) {
  const untrusted = step.purpose !== 'first' && script.untrusted?.(step);
  return { step, result: perform(step, name, script.tests), startedAt: 0, elapsed: 0, ...(untrusted && { untrusted }) };
}

function perform({ side, plain, tests: wanted, skip }, importPath, tests) {
  const result = { ...emptyResult(importPath, 'pass'), ranToEnd: true, failuresOnly: plain };
  const [before, chosen] = [[], wanted && new Set(wanted)];
  for (const [name, behave] of Object.entries(tests)) {
    if ((chosen && !chosen.has(name)) || skip.includes(name)) continue;
    const [outcome, message] = behave({ side, plain, before }).split(': ');
    if (outcome === 'absent') continue;
    before.push(name);
    if (outcome === 'crash') {
      const hardFailures = [{ verdict: 'crash', test: name, reason: 'it exited', output: '' }];
      return {
        ...result,
        outcome: 'fail',
        ranToEnd: false,
        hardFailures,
        tests: [...result.tests, { name, outcome: 'unfinished', elapsed: 0 }],
      };
    }
    if (outcome === 'race') result.hardFailures.push({ verdict: 'race', test: name, reason: 'it races', output: '' });
    if (outcome === 'fail' || outcome === 'race') {
      result.outcome = 'fail';
      result.tests.push({
        name,
        outcome: 'fail',
        elapsed: 0,
        output: `    p_test.go:1: ${message}\n`,
        startedBefore: before.length,
      });
    } else if (!plain) result.tests.push({ name, outcome, elapsed: 0 });
  }
  return result;
}
