import type { PackageReport } from '../../shared/model/report.js';
import { type Leg, type LegRule, MAX_LEGS, type Shard, type Target } from '../../shared/model/selection.js';
import { compareText, groupBy, sum, unique } from '../../shared/util/collections.js';
import { UserError } from '../../shared/util/errors.js';
import { isTopLevel } from '../../shared/util/test-name.js';
import { packageMatcher } from './patterns.js';

export interface LegRequest {
  targets: readonly Target[];
  rules: readonly LegRule[];
  /** The directory that the rules' patterns are relative to. */
  rulesDir: string;
  /** How many legs share what no named leg takes. */
  restLegs: number;
  /** Seconds by import path. */
  times: ReadonlyMap<string, number>;
}

const REST: LegRule = { name: 'rest', packages: null, flags: [], shards: 1 };

/** Building and starting a test binary costs something even when its tests take no time. */
const LEAST_SECONDS = 0.01;

/** Each package goes to the first leg that names it, or else to one of the rest. Empty legs are dropped. */
export function planLegs(request: LegRequest): Leg[] {
  const { named, rest } = divide(request);
  const legs = [...named, ...rest.flat()];
  const twin = legs.find(({ name }, at) => legs.findIndex((other) => other.name === name) !== at);
  if (twin) throw new UserError(`two legs would be named ${twin.name}; rename the one in the configuration`);
  if (legs.length > MAX_LEGS) {
    throw new UserError(`the plan has ${legs.length} legs, more than the limit of ${MAX_LEGS}`);
  }
  return legs;
}

/** The same legs, dealt out to a fixed number of machines. Some may get none. */
export function dealLegs(request: LegRequest): Leg[][] {
  const { named, rest } = divide(request);
  return rest.map((own, machine) => [
    ...named.filter((_, at) => rest.length - 1 - (at % rest.length) === machine),
    ...own,
  ]);
}

/** The sorted top-level tests of a package that belong to one shard. */
export function testsOfShard(tests: readonly string[], { index, total }: Shard): string[] {
  return tests.filter((_, at) => at % total === index - 1);
}

/** A package's time in the newest report that ran it. A cached one took none, but its tests remember theirs. */
export function timesFrom(
  reports: readonly { startedAt: number; packages: PackageReport[]; run: string }[],
): Map<string, number> {
  const times = new Map<string, number>();
  const secondsOf = ({ cached, elapsed, tests }: PackageReport): number =>
    cached ? sum(tests.filter(({ name }) => isTopLevel(name)).map((test) => test.elapsed)) : elapsed;
  // The shards of one run each hold a part of a package.
  for (const parts of groupBy(
    reports.toSorted((a, b) => a.startedAt - b.startedAt),
    ({ run }) => run,
  ).values()) {
    for (const [name, entries] of groupBy(
      parts.flatMap(({ packages }) => packages),
      (entry) => entry.package,
    )) {
      times.set(name, sum(entries.map(secondsOf)));
    }
  }
  return times;
}

/** The first leg that names a package; undefined for the rest. */
export function legOwner(rules: readonly LegRule[], rulesDir: string): (target: Target) => LegRule | undefined {
  const matchers = rules.map((rule) => ({
    rule,
    patterns: (rule.packages ?? []).map((pattern) => packageMatcher(pattern, rulesDir)),
  }));
  return (target) => matchers.find(({ patterns }) => patterns.some((matches) => matches(target)))?.rule;
}

function divide({ targets, rules, rulesDir, restLegs, times }: LegRequest): { named: Leg[]; rest: Leg[][] } {
  const ownerOf = legOwner(rules, rulesDir);
  const owners = groupBy(targets, ownerOf);
  const namesOf = (rule: LegRule | undefined): string[] =>
    unique((owners.get(rule) ?? []).map((target) => target.package));
  const restRule = rules.find(({ packages }) => packages === null) ?? REST;
  return {
    named: rules.flatMap((rule) => legsFor(rule, namesOf(rule))),
    rest: balance(namesOf(undefined), restLegs, times).map((packages, at) =>
      legsFor({ ...restRule, name: restLegs > 1 ? `rest-${at + 1}` : 'rest' }, packages),
    ),
  };
}

function legsFor({ name, flags, shards: total }: LegRule, packages: string[]): Leg[] {
  if (packages.length === 0) return [];
  if (total === 1) return [{ name, packages, flags, shard: null }];
  return Array.from({ length: total }, (_, at) => ({
    name: `${name}-${at + 1}`,
    packages,
    flags,
    shard: { index: at + 1, total },
  }));
}

/** Longest first, each to the lightest leg. A package with no known time counts as the median. */
function balance(packages: string[], parts: number, times: ReadonlyMap<string, number>): string[][] {
  const known = packages.flatMap((name) => times.get(name) ?? []).sort((a, b) => a - b);
  const weightOf = (name: string): number => Math.max(times.get(name) ?? known[known.length >> 1] ?? 1, LEAST_SECONDS);
  const legs = Array.from({ length: parts }, () => ({ seconds: 0, packages: [] as string[] }));
  for (const name of packages.toSorted((a, b) => weightOf(b) - weightOf(a) || compareText(a, b))) {
    const lightest = legs.reduce((best, leg) => (leg.seconds < best.seconds ? leg : best));
    lightest.seconds += weightOf(name);
    lightest.packages.push(name);
  }
  return legs.map((leg) => leg.packages.sort(compareText));
}
