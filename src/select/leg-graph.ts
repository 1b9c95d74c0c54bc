import { parseGoArguments } from '../go/arguments.js';
import { type GoFlag, LOADING_FLAGS } from '../go/flags.js';
import { unique } from '../shared/util/collections.js';
import type { LegRule } from '../shared/model/plan.js';
import type { Graph, GraphPackage } from '../shared/model/selection.js';
import { legOwner } from './rules/legs.js';

/**
 * The graph as the legs will build it. A leg's own tags can add packages and imports, so Go lists the repository
 * once for each set of them. A package is testable if it is so in its own leg.
 */
export async function graphForLegs(
  rules: LegRule[],
  rulesDir: string,
  load: (flags: GoFlag[]) => Promise<Graph>,
): Promise<Graph> {
  const flagsOf = (rule: LegRule | undefined): GoFlag[] =>
    parseGoArguments(rule?.flags ?? []).flags.filter(({ name }) => LOADING_FLAGS.has(name));
  const keyOf = (rule: LegRule | undefined): string => JSON.stringify(flagsOf(rule));
  const rest = rules.find(({ packages }) => packages === null);
  const ownerOf = legOwner(rules, rulesDir);
  const joined: Graph = { modules: [], packages: [], dependencies: [] };
  const packages = new Map<string, GraphPackage>();
  for (const [key, rule] of new Map([rest, ...rules].map((leg) => [keyOf(leg), leg]))) {
    const graph = await load(flagsOf(rule));
    if (!joined.modules.some(({ error }) => error)) joined.modules = graph.modules;
    joined.dependencies = [...joined.dependencies, ...graph.dependencies];
    for (const entry of graph.packages) {
      const known = packages.get(entry.dir);
      const isOwn = entry.testable && keyOf(ownerOf(entry) ?? rest) === key;
      const imports = unique([...(known?.imports ?? []), ...entry.imports]);
      const embeds = unique([...(known?.embeds ?? []), ...entry.embeds]);
      const tested = isOwn ? entry : (known ?? { ...entry, testable: false, testImports: [] });
      packages.set(entry.dir, { ...tested, imports, embeds });
    }
  }
  return { ...joined, packages: [...packages.values()] };
}
