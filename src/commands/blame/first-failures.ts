import pLimit from 'p-limit';
import type { TestedPackage } from '../../go/packages.js';
import type { EarlierRuns } from '../../history/store/earlier-runs.js';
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
import { keepPassed, listKnownFlakes, type PassedFlakes, repeatFlakes } from './known-flakes.js';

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
  { scratch, lifetime, listener, earlierRuns }: RunnerContext & { listener: Listener; earlierRuns: EarlierRuns },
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
  const passedFlakes: PassedFlakes[] = [];
  const knownFlakes = listKnownFlakes(earlierRuns);
  const byName = new Map(ready.map((one) => [one.tested.importPath, one]));
  for (const { run, binary } of pass.packages) {
    const flakes = keepPassed(knownFlakes.get(run.result.package) ?? [], run.result);
    if (hasPassed(run.result) && flakes.length === 0) continue;
    const own = byName.get(run.result.package);
    if (!own) throw new UserError(`${run.result.package} fails at HEAD, and the checkout has no package of that name`);
    const result = await runner.addLines(start, run.result, own.tested, own.location.dir);
    const tested = asAtFirst(own.tested, run);
    const failures = failuresIn({ ...run, result, ...(own.untrusted && { untrusted: own.untrusted }) }, runner.roots);
    if (binary) await runner.keep(tested, binary);
    failing.push({ tested, failures });
    if (flakes.length > 0) passedFlakes.push({ tested, flakes });
  }
  const flaked = await repeatFlakes(passedFlakes, runner, start, listener);
  signal.throwIfAborted();
  for (const { tested, failures } of failing) failures.push(...(flaked.get(tested) ?? []));
  const failed = new Set(failing.flatMap(({ tested, failures }) => (failures.length > 0 ? tested.importPath : [])));
  const [problem] = pass.problems.keys();
  if (problem && failed.size === 0) {
    throw new UserError([`at HEAD, ${problem.reason}`, firstLine(problem.output)].filter(Boolean).join(': '));
  }
  // A test that skips itself when its data or its program is missing has not passed.
  for (const { tested, untrusted } of ready) {
    if (!untrusted || failed.has(tested.importPath)) continue;
    const text = `${tested.importPath} may pass only because ${untrusted}`;
    if (failed.size === 0) throw new UserError(`HEAD cannot be tested: ${text}`);
    listener({ type: 'noted', text });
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

/** An old commit may fail today's go vet, which also takes time. */
function withoutVet(tested: TestedPackage): TestedPackage {
  const { job, testFlags } = tested;
  const args = { ...job.args, flags: [...job.args.flags, { name: 'vet', value: 'off' }] };
  return { ...tested, job: { ...job, args }, testFlags: { ...testFlags, args } };
}
