import pLimit from 'p-limit';
import type { TestedPackage } from '../../go/packages.js';
import { runFirstPass } from '../../run/first-pass.js';
import type { Run, Step } from '../../shared/model/evidence.js';
import type { Listener } from '../../shared/model/results.js';
import { sum, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { topLevelOf } from '../../shared/util/test-name.js';
import { firstLine } from '../../shared/util/text.js';
import { hasPassed } from '../../triage/observe.js';
import { failuresIn, type RunFailure } from '../../triage/describe.js';
import type { CommitRunner, RunnerContext } from './commit-runner.js';

/** A package with failures at the start, as it is to be run at every commit. */
export interface FailingPackage {
  tested: TestedPackage;
  failures: RunFailure[];
}

const PACKAGES_SET_UP_AT_ONCE = 4;

/** Runs the user's command at the start, in the worktree. `tests` is how many ran. */
export async function failuresOfAll(
  packages: TestedPackage[],
  runner: CommitRunner,
  start: string,
  { scratch, lifetime, listener }: RunnerContext & { listener: Listener },
): Promise<{ failing: FailingPackage[]; tests: number }> {
  const worktree = runner.worktree.at(start);
  const inTurn = pLimit(PACKAGES_SET_UP_AT_ONCE);
  const all = await lifetime.all(
    packages.map((tested) => inTurn(async () => ({ tested, ...(await worktree.makeReady(tested)) }))),
  );
  for (const one of all) if ('notRun' in one) throw new UserError(`HEAD cannot be tested: ${one.notRun}`);
  const ready = all.filter((one) => 'location' in one);
  if (!ready[0]) return { failing: [], tests: 0 };
  const { cwd, env, testFlags } = ready[0].location;
  const args = { ...testFlags.args, packages: ready.flatMap(({ location }) => location.target) };
  const { signal } = lifetime;
  const pass = await runFirstPass([{ cwd, env, args, targets: null }], {
    listener,
    hooks: {},
    plain: false,
    rerunsCrashes: true,
    scratch,
    signal,
    onPackage: () => {},
  });
  signal.throwIfAborted();
  const failing: FailingPackage[] = [];
  for (const { run, binary } of pass.packages.filter((ended) => !hasPassed(ended.run.result))) {
    const own = ready.find(({ tested }) => tested.importPath === run.result.package);
    if (!own) throw new UserError(`${run.result.package} fails at HEAD, and the checkout has no package of that name`);
    const result = await runner.addLines(start, run.result, own.tested, own.location.dir);
    const tested = asAtFirst(own.tested, run);
    const failures = failuresIn({ ...run, result, ...(own.untrusted && { untrusted: own.untrusted }) }, runner.roots);
    if (binary) await runner.keep(tested, binary);
    failing.push({ tested, failures });
  }
  const [problem] = pass.problems.keys();
  if (problem && failing.every(({ failures }) => failures.length === 0)) {
    throw new UserError([`at HEAD, ${problem.reason}`, firstLine(problem.output)].filter(Boolean).join(': '));
  }
  return { failing, tests: sum(pass.packages.map(({ run }) => run.result.tests.length)) };
}

/** Has tests that are known to fail at the start do so once more: alone, or else with their package. */
export async function failuresOfSome(
  given: TestedPackage,
  names: string[],
  runner: CommitRunner,
  start: string,
): Promise<FailingPackage> {
  const tested = withoutVet(given);
  const failures = [] as RunFailure[];
  for (const tests of [unique(names.map(topLevelOf)), null]) {
    const wanted = names.filter((name) => !failures.some(({ test }) => test === name));
    const step: Step = { purpose: 'sample', side: 'base', tests, skip: [], plain: false };
    const [run] = wanted.length > 0 ? await runner.take(start, tested, step, Infinity) : [];
    if (run) failures.push(...failuresIn(run, runner.roots).filter(({ test }) => wanted.includes(test ?? '')));
  }
  return { tested, failures };
}

function asAtFirst(tested: TestedPackage, { result }: Run): TestedPackage {
  const seeded = {
    ...tested,
    startedAt: result.startedAt,
    testFlags: { ...tested.testFlags, seed: result.shuffleSeed },
  };
  return result.hardFailures.some(({ verdict }) => verdict === 'build') ? seeded : withoutVet(seeded);
}

/** It takes time, and today's checks would turn old commits away. */
function withoutVet(tested: TestedPackage): TestedPackage {
  const { job, testFlags } = tested;
  const args = { ...job.args, flags: [...job.args.flags, { name: 'vet', value: 'off' }] };
  return { ...tested, job: { ...job, args }, testFlags: { ...testFlags, args } };
}
