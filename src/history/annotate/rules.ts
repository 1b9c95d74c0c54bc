import type { Change } from '../../git/change.js';
import { readCommittedFile } from '../../git/changes.js';
import { findPackageDir } from '../../go/module.js';
import type { Project } from '../../select/project.js';
import { packageMatcher } from '../../select/rules/patterns.js';
import { type Quarantine, ruleName, type RulesOf, type TestRule } from '../../shared/model/verdict.js';
import { pathInside, relativePath } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { isoDate } from '../../shared/util/text.js';

export interface RulesRequest {
  project: Project;
  cwd: string;
  now: number;
  /** Whether a rule's own `reruns` and `delay` count. A flag or a variable beats them, as it does any key. */
  follows: { reruns: boolean; delay: boolean };
  warn: (text: string) => void;
}

/** The configuration's rules for single tests, as a run follows them. A quarantine that has expired only warns. */
export function applyRules({ project, cwd, now, follows, warn }: RulesRequest): RulesOf {
  const rules = project.rules.tests.map(({ reruns, delay, quarantine, ...rule }): TestRule => {
    const isExpired = quarantine !== undefined && hasExpired(quarantine, now);
    if (isExpired) {
      const { until, owner } = quarantine;
      warn(`${rule.origin}: the quarantine of ${ruleName(rule)} ended on ${until}; ${owner} can renew or remove it`);
    }
    return {
      ...rule,
      ...(reruns !== undefined && follows.reruns && { reruns }),
      ...(delay !== undefined && follows.delay && { delay }),
      ...(quarantine && !isExpired && { quarantine }),
    };
  });
  const matching = rulesMatcher(rules, project);
  const { top } = project;
  return (importPath, dir) =>
    matching(importPath, dir ? pathInside(top, dir) : findPackageDir(top, relativePath(top, cwd), importPath));
}

export function hasExpired({ until }: Quarantine, now: number): boolean {
  return until < isoDate(now);
}

/** Gives those of the rules that name a package. Its directory is from the project's top. */
export function rulesMatcher(
  rules: readonly TestRule[],
  { rulesDir }: Project,
): (importPath: string, dir: string | null) => TestRule[] {
  const matchers = rules.map((rule) => packageMatcher(rule.package ?? 'all', rulesDir));
  return (importPath, dir) =>
    rules.filter((_, at) => matchers[at]?.({ package: importPath, dir: dir ?? '', module: '' }));
}

/** The quarantines in force that the base lacks, or has only for a shorter time or another failure. */
export async function findAddedQuarantines(
  project: Project,
  change: Change,
  now: number,
  parseRules: (text: string, file: string) => Promise<TestRule[]>,
): Promise<string[]> {
  const own = project.rules.tests.filter(({ quarantine }) => quarantine && !hasExpired(quarantine, now));
  const { configFile } = project;
  const base = own.length > 0 && configFile !== null ? await change.base().catch(() => null) : null;
  if (!base || configFile === null) return [];
  const earlier = await readCommittedFile(await change.repository, base.sha, configFile)
    .then((text) => parseRules(text ?? '', configFile))
    .catch(() => []);
  const isWithin = ({ package: name, test, quarantine }: TestRule, old: TestRule): boolean =>
    old.package === name &&
    old.test === test &&
    (old.quarantine?.until ?? '') >= (quarantine?.until ?? '') &&
    [undefined, quarantine?.match].includes(old.quarantine?.match);
  return unique(own.filter((rule) => !earlier.some((old) => isWithin(rule, old))).map(ruleName));
}
