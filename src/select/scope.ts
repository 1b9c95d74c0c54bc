import { type GoCommand, type Job, parseGoArguments } from '../go/arguments.js';
import { binaryWords } from '../go/command-line.js';
import { spell } from '../go/flags.js';
import type { FoundBase } from '../shared/model/evidence.js';
import { type LegIdentity, SCHEMA_VERSION } from '../shared/model/report.js';
import type { Leg, Plan, Selection, Shard } from '../shared/model/selection.js';
import { digest } from '../shared/system/digest.js';
import { suggest, UserError } from '../shared/util/errors.js';
import { listOf, shortSha } from '../shared/util/text.js';
import { makeJobs } from './jobs.js';
import type { Project } from './project.js';
import { dealLegs, type LegRequest, planLegs } from './rules/legs.js';

/** What one invocation is to test. */
export interface Scope {
  jobs: Job[];
  selection: Selection | null;
  leg: LegIdentity | null;
  /** Why having no job is green. */
  idleReason: string | null;
}

export type Times = ReadonlyMap<string, number>;

export function makePlan(
  { args }: GoCommand,
  selection: Selection,
  request: LegRequest,
  commits: { head: string | null; base: FoundBase | null },
): Plan {
  const legs = planLegs(request);
  const flags = [...args.flags.map(spell), ...binaryWords(args.binary)];
  const head = commits.head === null ? null : { sha: commits.head };
  return {
    schemaVersion: SCHEMA_VERSION,
    id: digest(JSON.stringify([head, flags, legs])),
    head,
    base: commits.base,
    flags,
    legs,
    selection,
  };
}

export function scopeOfSelection(top: string, command: GoCommand, selection: Selection): Scope {
  const leg = { name: '', packages: selection.packages.map((target) => target.package), flags: [], shard: null };
  const idleReason = `nothing ran: ${selection.changedFiles === 0 ? 'nothing has changed' : 'the change reaches no package'}`;
  return { jobs: makeJobs(leg, selection, top, command), selection, leg: null, idleReason };
}

export function scopeOfLeg(top: string, command: GoCommand, plan: Plan, name: string, head: string | null): Scope {
  const names = plan.legs.map((leg) => leg.name);
  const leg = plan.legs.find((candidate) => candidate.name === name);
  if (!leg) {
    const near = suggest(name, names);
    throw new UserError(
      `the plan has no leg "${name}"; ${near ? `did you mean ${near}?` : `it has ${listOf(names, 8) || 'none'}`}`,
    );
  }
  if (plan.head && head !== plan.head.sha) {
    throw new UserError(
      `the plan is for commit ${shortSha(plan.head.sha)}, but ${head ? shortSha(head) : 'no commit'} is checked out`,
    );
  }
  // Tags that chose the packages have to reach their tests too.
  const planned = parseGoArguments(plan.flags);
  const args = {
    ...command.args,
    flags: [...planned.flags, ...command.args.flags],
    binary: [...planned.binary, ...command.args.binary],
  };
  return scopeOfLegs(top, { ...command, args }, [leg], plan.selection, { name, plan: plan.id, of: names });
}

/** Each machine works the same plan out for itself; `merge` checks that they agree. */
export function scopeOfShard(
  project: Project,
  command: GoCommand,
  selection: Selection,
  { index, total }: Shard,
  times: Times,
): Scope {
  const hands = dealLegs(legRequest(project, selection, total, times));
  const names = hands.map((_, at) => `shard-${at + 1}`);
  return scopeOfLegs(project.top, command, hands[index - 1] ?? [], selection, {
    name: `shard-${index}`,
    plan: digest(JSON.stringify(hands)),
    of: names,
  });
}

function scopeOfLegs(
  top: string,
  command: GoCommand,
  legs: Leg[],
  selection: Selection | null,
  identity: LegIdentity,
): Scope {
  const own = new Set(legs.flatMap((leg) => leg.packages));
  return {
    jobs: legs.flatMap((leg) => makeJobs(leg, selection, top, command)),
    selection: selection && { ...selection, packages: selection.packages.filter((target) => own.has(target.package)) },
    leg: identity,
    idleReason: 'nothing ran: no package is selected for this part',
  };
}

export function legRequest(
  { rules, rulesDir }: Project,
  selection: Selection,
  restLegs: number,
  times: Times,
): LegRequest {
  return {
    targets: selection.packages,
    rules: rules.legs,
    rulesDir,
    restLegs,
    times,
  };
}
