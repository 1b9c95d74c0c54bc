// Takes the policy through what real Go printed for each scenario. RECORD=1 runs them live and records them again.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import * as verdicts from '../../src/triage/decide.js';
import { nextSteps } from '../../src/triage/next-steps.js';
import { runInProcess } from '../support/in-process.js';
import { PROJECT } from '../support/sandbox.mjs';
import { build, commandLineOf, findMismatches, readScenarios } from '../support/scenario.mjs';
import { CONTEXT } from '../support/simulator.js';

const FOLDER = path.join(PROJECT, 'testdata', 'scenarios', 'recorded');
/** How often a step is taken at once, and against which budget, depends on the time. */
const keyOf = ({ purpose, side, tests, skip, plain, suiteFlags, after }) =>
  JSON.stringify([purpose, side, tests?.toSorted(), skip, plain, suiteFlags, after]);

describe.each(['verdict', 'thorough', 'libraries'])('%s', (kind) => {
  const judged = readScenarios(kind).filter(({ all }) => all('finding').length > 0);
  test.each(judged.map((scenario) => [scenario.name, scenario]))('%s', async (name, scenario) => {
    const file = path.join(FOLDER, `${name}.json`);
    if (process.env.RECORD) fs.writeFileSync(file, await record(scenario));
    const findings = replay(JSON.parse(fs.readFileSync(file, 'utf8')));
    expect(findMismatches(scenario, { findings })).toEqual([]);
    expect(findings.some(({ colour }) => colour === 'red')).toBe(scenario.one('exit') === '1');
  });
});

function replay({ policy, evidence, outcomes }) {
  let clock = 0;
  const runOf = (step, at) => ({ step, ...outcomes[at], startedAt: ++clock, elapsed: 0.001 });
  const unused = new Map();
  for (const subject of evidence.packages) {
    const recorded = subject.runs.flatMap(([step, ...indexes]) => indexes.map((at) => ({ step, at })));
    unused.set(
      subject,
      recorded.filter(({ step }) => step.purpose !== 'first'),
    );
    subject.runs = recorded.flatMap(({ step, at }) => (step.purpose === 'first' ? runOf(step, at) : []));
  }
  for (let next; ([next] = nextSteps(evidence, policy)).length > 0;) {
    const { subject, step } = next;
    const taken = unused
      .get(subject)
      .filter((one) => keyOf(one.step) === keyOf(step))
      .slice(0, step.times ?? 1);
    if (taken.length === 0) throw new Error(`the recording lacks ${keyOf(step)}; record it again with RECORD=1`);
    unused.set(
      subject,
      unused.get(subject).filter((one) => !taken.includes(one)),
    );
    subject.runs.push(...taken.map(({ at }) => runOf(step, at)));
  }
  return verdicts.decide(evidence, policy, CONTEXT);
}

/** Runs that differ only in their times are stored once, and folders under names that hold on any machine. */
async function record(scenario) {
  const repo = build(scenario);
  const spy = vi.spyOn(verdicts, 'decide');
  try {
    const args = (await repo.shell(`printf '%s\\0' ${commandLineOf(scenario)}`)).stdout.split('\0').slice(0, -1);
    const { all } = await runInProcess(repo, args, { cwd: scenario.one('cwd', '.') });
    expect(spy, all).toHaveBeenCalledOnce();
    const [evidence, policy] = spy.mock.calls[0];
    const outcomes = [];
    const withoutTimes = (key, value) =>
      /^(startedAt|elapsed|firstPassSeconds)$/.test(key)
        ? 0
        : key === 'summary'
          ? value.replace(/\d+\.\d+s/, '0s')
          : value;
    const packages = evidence.packages.map((subject) => {
      const runs = [];
      for (const { step, ...outcome } of subject.runs) {
        const text = JSON.stringify(outcome, withoutTimes);
        if (!outcomes.includes(text)) outcomes.push(text);
        if (runs.length === 0 || keyOf(runs.at(-1)[0]) !== keyOf(step)) runs.push([step]);
        runs.at(-1).push(outcomes.indexOf(text));
      }
      return { ...subject, runs };
    });
    const rest = JSON.stringify({ policy, evidence: { ...evidence, packages } }, withoutTimes);
    const folders = JSON.parse((await repo.exec('go', ['env', '-json', 'GOROOT', 'GOMODCACHE'])).stdout);
    return `${rest.slice(0, -1)},"outcomes":[\n${outcomes.join(',\n')}\n]}\n`
      .replaceAll(process.env.PATH, '/usr/bin')
      .replaceAll(repo.root, '/tmp/sandbox')
      .replaceAll(folders.GOMODCACHE, '/go/pkg/mod')
      .replaceAll(folders.GOROOT, '/go');
  } finally {
    spy.mockRestore();
    await repo.dispose();
  }
}
