import pLimit from 'p-limit';
import type { GoCommand } from '../../go/arguments.js';
import { listPackagesWithTests, type TestedPackage } from '../../go/packages.js';
import type { WorktreeContext } from '../../run/revision.js';
import { Sources } from '../../run/sources.js';
import { Checkout } from '../../run/start/checkout.js';
import { type BaseSetup, baseWorktree } from '../../run/worktree/commits.js';
import { UserError } from '../../shared/util/errors.js';
import { chanceIfAlike, rateInterval } from '../../shared/util/statistics.js';
import { describeCause, type StressCause } from './causes.js';
import { Pool, type PoolOptions } from './pool.js';
import { Sampler, type SamplerContext, type Unfinished } from './sampler.js';

/** A run tests each package once, and fails if any of them does. */
export interface StressReport {
  schemaVersion: 1;
  runs: number;
  failures: number;
  /** The 95% interval of the failure rate; null with no run. */
  interval: [low: number, high: number] | null;
  /** The commonest first. */
  causes: StressCause[];
  /** `chanceIfAlike` is that of so great a difference, if the two sides fail at one rate. */
  base: { sha: string; runs: number; failures: number; chanceIfAlike: number } | null;
  /** The most processes that ran at once. */
  processes: number;
  /** Seconds. */
  elapsed: number;
  /** The signal that stopped it. */
  interrupted: string | null;
  /** -failfast stopped it at the first failure. */
  failedFast: boolean;
  /** The processes that were stopped after a second or more, and were not known to hang. They are in no count. */
  unfinished: Unfinished[];
}

interface StressRequest extends Omit<WorktreeContext, 'onCheckedOut'>, Omit<PoolOptions, 'processes' | 'roots'> {
  command: GoCommand;
  comparesBase: boolean;
  setup: BaseSetup;
}

/** Runs the tests again and again, on the head and perhaps at the base. After a signal it reports what it has. */
export async function stress(request: StressRequest): Promise<StressReport> {
  const { command, change, lifetime, comparesBase, listener } = request;
  const roots = [request.root ?? command.cwd, ...request.linkedRoots];
  const sources = new Sources(request, roots);
  const onCheckedOut = (root: string): void => void roots.push(root);
  const context = { ...request, signal: lifetime.signal, sources, onCheckedOut };
  const { packages, processes } = await listPackagesWithTests(command, lifetime.signal);
  const checkout = new Checkout(context);
  const samplers = [
    ...packages.map((tested) => new Sampler('head', tested, checkout.locationOf(tested), context)),
    ...(comparesBase ? await samplersAtBase(packages, context) : []),
  ];
  listener({ type: 'phaseStarted', description: 'building' });
  await pLimit(processes).map(samplers, (sampler) => sampler.build());
  const pool = new Pool(samplers, { ...request, processes, roots });
  await pool.run();
  const head = pool.counts.head.tally;
  const base = pool.counts.base.tally;
  return {
    schemaVersion: 1,
    runs: head.runs,
    failures: head.failed,
    interval: head.runs > 0 ? rateInterval(head) : null,
    causes: pool.causes.all().map((cause) => describeCause(cause, head.runs, packages)),
    base: comparesBase
      ? {
          sha: (await change.base()).sha,
          runs: base.runs,
          failures: base.failed,
          chanceIfAlike: chanceIfAlike(head, base),
        }
      : null,
    processes,
    elapsed: (Date.now() - request.startedAt) / 1000,
    interrupted: lifetime.stoppedBy,
    failedFast: pool.hasFailedFast,
    unfinished: pool.unfinished,
  };
}

async function samplersAtBase(
  packages: TestedPackage[],
  context: StressRequest & WorktreeContext & SamplerContext,
): Promise<Sampler[]> {
  const base = baseWorktree(context, context.setup);
  const samplers: Sampler[] = [];
  for (const tested of packages) {
    const ready = await base.makeReady(tested);
    if ('notRun' in ready) throw new UserError(`the base cannot be sampled: ${ready.notRun}`);
    if ('absent' in ready) context.warn(`${tested.importPath} has no tests at the base, so it runs only here`);
    else samplers.push(new Sampler('base', tested, ready.location, context));
    if ('untrusted' in ready && ready.untrusted) {
      context.warn(`the two sides may differ by more than the change: ${ready.untrusted}`);
    }
  }
  return samplers;
}
