export function topLevelOf(name: string): string {
  const slash = name.indexOf('/');
  return slash < 0 ? name : name.slice(0, slash);
}

export function isTopLevel(name: string): boolean {
  return !name.includes('/');
}

export function isBelow(name: string, ancestor: string): boolean {
  return name[ancestor.length] === '/' && name.startsWith(ancestor);
}

/** Outermost first. A subtest's own name may hold a slash, so some of these need not exist. */
export function ancestorsOf(name: string): string[] {
  const ancestors: string[] = [];
  for (let slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
    ancestors.push(name.slice(0, slash));
  }
  return ancestors;
}

/** The ancestors of any of these names, each once, outermost first. */
export function allAncestorsOf(names: Iterable<string>): Set<string> {
  const ancestors = new Set<string>();
  for (const name of names) {
    const fresh: string[] = [];
    for (let up = parentOf(name); up !== undefined && !ancestors.has(up); up = parentOf(up)) fresh.push(up);
    for (const ancestor of fresh.reverse()) ancestors.add(ancestor);
  }
  return ancestors;
}

/** Finds a name's nearest ancestor among `names`. It looks at each level once, however many lie below it. */
export function ancestorFinder(names: { has(name: string): boolean }): (name: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return (name) => {
    const passed: string[] = [];
    let up = parentOf(name);
    for (; up !== undefined && !names.has(up) && !known.has(up); up = parentOf(up)) passed.push(up);
    const found = up === undefined || names.has(up) ? up : known.get(up);
    for (const level of passed) known.set(level, found);
    return found;
  };
}

/** Lists what a map holds for a name's ancestors, nearest first. Each ancestor's long name is looked up only once. */
export function ancestorLister<Value>(values: ReadonlyMap<string, Value>): (name: string) => Value[] {
  const nearest = ancestorFinder(values);
  const links = new Map<string, Link<Value>>();
  const linkAbove = (name: string): Link<Value> | null => {
    const up = nearest(name);
    if (up === undefined) return null;
    if (!links.has(up)) links.set(up, { name: up, value: values.get(up) as Value });
    return links.get(up) ?? null;
  };
  return (name) => {
    const found: Value[] = [];
    for (let link = linkAbove(name); link; link = link.up ??= linkAbove(link.name)) found.push(link.value);
    return found;
  };
}

interface Link<Value> {
  name: string;
  value: Value;
  up?: Link<Value> | null;
}

function parentOf(name: string): string | undefined {
  const slash = name.lastIndexOf('/');
  return slash < 0 ? undefined : name.slice(0, slash);
}

/** The names that are no other name's ancestor. */
export function deepest(names: readonly string[]): string[] {
  const parents = allAncestorsOf(names);
  return names.filter((name) => !parents.has(name));
}

export function isBenchmark(name: string): boolean {
  return name.startsWith('Benchmark');
}
