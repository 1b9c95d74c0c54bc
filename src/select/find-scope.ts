import os from 'node:os';
import type { GoCommand } from '../go/arguments.js';
import { goContext, addGoFlags } from '../go/toolchain.js';
import type { Listener } from '../shared/model/results.js';
import type { Plan } from '../shared/model/selection.js';
import type { Options } from '../shared/model/settings.js';
import { unique } from '../shared/util/collections.js';
import { count } from '../shared/util/text.js';
import type { SelectionRequest } from './choose-packages.js';
import type { Scope, Times } from './scope.js';

export interface ScopeRequest extends Omit<SelectionRequest, 'reach' | 'inLegs'> {
  options: Pick<Options, 'touched' | 'shard' | 'leg' | 'all-modules'>;
  plan: Plan | null;
  times: Times;
  head: string | null;
  listener: Listener;
}

export const NO_SCOPE: Scope = { jobs: [], selection: null, leg: null, idleReason: null };

/** What to test: the user's own patterns, a selection, a leg or a shard. Selection loads only where it is needed. */
export async function findScope(request: ScopeRequest): Promise<Scope> {
  const { project, options, plan, listener } = request;
  const command = await addGoFlagsForShards(request);
  const { touched, shard } = options;
  if (!plan && !touched && !shard && !options['all-modules']) {
    return { ...NO_SCOPE, jobs: [{ ...command, targets: null }] };
  }
  const { scopeOfLeg, scopeOfSelection, scopeOfShard } = await import('./scope.js');
  if (plan) return announceLeg(scopeOfLeg(project.top, command, plan, options.leg ?? '', request.head), listener);
  const { choosePackages, describeSelection } = await import('./choose-packages.js');
  listener({ type: 'phaseStarted', description: 'selecting packages' });
  const selection = await choosePackages({ ...request, reach: touched, inLegs: shard !== null });
  describeSelection(selection, listener);
  return shard
    ? announceLeg(scopeOfShard(project, command, selection, shard, request.times), listener)
    : scopeOfSelection(project.top, command, selection);
}

/** A shard's own -run and -skip override those in GOFLAGS, so it has to know them and carry them on. */
async function addGoFlagsForShards({ command, options, plan, project, signal }: ScopeRequest): Promise<GoCommand> {
  const isSharded = plan
    ? plan.legs.some(({ name, shard }) => name === options.leg && shard !== null)
    : options.shard !== null && project.rules.legs.some(({ shards }) => shards > 1);
  return isSharded ? { ...command, env: await addGoFlags(goContext(command.cwd, command.env, signal)) } : command;
}

function announceLeg(scope: Scope, listener: Listener): Scope {
  const packages = unique(scope.jobs.flatMap(({ args }) => args.packages)).length;
  const memory = Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / 2 ** 30;
  const machine = `${count(os.availableParallelism(), 'core')} and ${memory.toFixed(1)} GB of memory`;
  listener({ type: 'noted', text: `leg ${scope.leg?.name} has ${count(packages, 'package')}, on ${machine}` });
  return scope;
}
