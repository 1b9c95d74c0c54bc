// Takes the real policy through scripted packages, on a clock of its own. scripted-go.ts describes the scripts.
import { Scheduler } from '../../src/run/scheduler.js';
import { decide } from '../../src/triage/decide.js';
import { nextSteps } from '../../src/triage/next-steps.js';
import { perform } from './scripted-go.js';

export const CONTEXT = {
  fileOf: () => null,
  reproduce: (subject, tests) => String(tests),
};
export const POLICY = {
  reruns: 2,
  maxFailures: 10,
  abortOnRace: true,
  rerunPanics: false,
  plain: false,
  effort: 'default',
  thoroughBudget: 120,
  baseBudget: 60,
  failOn: [],
  streamOnly: false,
};
const MOST_RUNS = 5000;
/** What a step takes besides its processes. */
const MS_PER_STEP = 30;

/**
 * `options` holds the policy, and of the script: `addedTests`, `editedTests`, `reaches`, `testMain`, `rules`, `failfast`
 * and `seconds` for each test. `untrusted` says of a step what else than the change differed in it. `evidence` replaces
 * fields of the package's, and `base: null` takes the base away.
 */
export function triagePackage(tests, options = {}) {
  const policy = { ...POLICY, ...options };
  const script = { ...options, tests };
  const clock = { now: 0 };
  const subject = { ...firstPassOf('p', script, policy, clock), ...options.evidence };
  const evidence = { ...noEvidence(), packages: [subject], firstPassEnded: true, firstPassSeconds: clock.now / 1000 };
  if (options.base === null) evidence.base = subject.change = null;
  for (let next; ([next] = nextSteps(evidence, policy)).length > 0;) {
    if (subject.runs.push(...take(next.step, 'p', script, clock)) > MOST_RUNS) throw new Error('the policy never ends');
  }
  const findings = decide(evidence, policy, CONTEXT);
  return {
    findings,
    runs: subject.runs,
    verdicts: findings.map(({ verdict }) => verdict),
    isRed: findings.some(({ colour }) => colour === 'red'),
    seconds: clock.now / 1000,
    /** As in "first rerun sample*30". */
    steps: summarise(subject.runs),
    decideAgain: () => decide(JSON.parse(JSON.stringify(evidence)), policy, CONTEXT),
  };
}

/**
 * Takes the real scheduler through several scripted packages. `random` picks the step that ends next, and `processes`
 * is -p. `started` has each later step, with what else was running then.
 */
export async function triageRun(scripts, { random, processes = 2, ...overrides }) {
  const policy = { ...POLICY, ...overrides };
  const evidence = noEvidence();
  const queued = Object.keys(scripts);
  const inFirstPass = new Set(queued);
  const clocks = Object.fromEntries(queued.map((name) => [name, { now: 0 }]));
  const running = [];
  const started = [];
  const host = {
    slots: () => processes - inFirstPass.size,
    isInFirstPass: (name) => inFirstPass.has(name),
    prepare: () => null,
    take: ({ subject: { package: name }, step }) =>
      new Promise((resolve) => {
        started.push({ name, step, beside: running.map((one) => one.name), inFirstPass: inFirstPass.size > 0 });
        running.push({ name, end: () => resolve(take(step, name, scripts[name], clocks[name])) });
      }),
  };
  const scheduler = new Scheduler(evidence, policy, host, new AbortController().signal);
  const startFirstPass = (name) => {
    const end = () => {
      const subject = { ...firstPassOf(name, scripts[name], policy, clocks[name]), ...scripts[name].evidence };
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

function firstPassOf(name, script, { plain }, clock) {
  const { addedTests: added = [], editedTests: edited = [], testMain = 'none', rules = [], reaches = true } = script;
  const after = script.evidence?.changedElsewhere;
  const runs = take({ purpose: 'first', side: 'head', tests: null, skip: [], plain, after }, name, script, clock);
  const change = { added, edited, affected: [], reaches };
  return { package: name, runs, flags: { failfast: script.failfast }, testMain, rules, change };
}

function take(step, name, script, clock) {
  const untrusted = step.purpose !== 'first' && script.untrusted?.(step);
  const ranBefore = step.side === 'head' ? (step.after ?? []).flatMap(({ tests }) => tests) : [];
  clock.now += MS_PER_STEP;
  return Array.from({ length: step.times ?? 1 }, () => {
    const result = perform(step, name, script, ranBefore);
    const startedAt = clock.now;
    clock.now += result.elapsed * 1000;
    return { step, result, startedAt, elapsed: result.elapsed, ...(untrusted && { untrusted }) };
  });
}

function summarise(runs) {
  const names = runs.map(({ step }) => (step.side === 'base' ? `base:${step.purpose}` : step.purpose));
  return names.join(' ').replace(/(?<!\S)(\S+)(?: \1(?!\S))+/g, (all, name) => `${name}*${all.split(' ').length}`);
}

/** A test that gives these answers in turn on each side, and then the last for ever. */
export function answers(head, base = ['pass']) {
  const left = { head: [...head], base: [...base] };
  return ({ side }) => (left[side].length > 1 ? left[side].shift() : left[side][0]);
}
