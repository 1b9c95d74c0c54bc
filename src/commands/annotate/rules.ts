import type { Setup } from '../../cli/setup.js';
import type { Change } from '../../git/change.js';
import { contentAt } from '../../git/changes.js';
import { dirOfPackage } from '../../go/module.js';
import { ruleName } from '../../report/formats/history-wording.js';
import type { Project } from '../../select/project.js';
import { packageMatcher } from '../../select/rules/patterns.js';
import type { OptionName } from '../../shared/model/settings.js';
import type { Quarantine, RulesOf, TestRule } from '../../shared/model/verdict.js';
import { pathInside, relativePath } from '../../shared/system/files.js';
import { unique } from '../../shared/util/collections.js';
import { isoDate } from '../../shared/util/text.js';

export function hasExpired({ until }: Quarantine, now: number): boolean {
  return until < isoDate(now);
}

/** The rules that a run follows. A flag or a variable beats them as it does any key, and an old quarantine only warns. */
export function rulesInForce({ settings: { sources }, cwd, startedAt, warn }: Setup, project: Project): RulesOf {
  const isOpen = (name: OptionName): boolean => (sources[name] ?? 'file') === 'file';
  const rules = project.rules.tests.map(({ reruns, delay, quarantine, ...rule }): TestRule => {
    const isExpired = quarantine !== undefined && hasExpired(quarantine, startedAt);
    if (isExpired) {
      const { until, owner } = quarantine;
      warn(`${rule.origin}: the quarantine of ${ruleName(rule)} ended on ${until}; ${owner} can renew or remove it`);
    }
    return {
      ...rule,
      ...(reruns !== undefined && isOpen('rerun-failed') && { reruns }),
      ...(delay !== undefined && isOpen('rerun-delay') && { delay }),
      ...(quarantine && !isExpired && { quarantine }),
    };
  });
  const matching = rulesMatcher(rules, project);
  const { top } = project;
  return (importPath, dir) =>
    matching(importPath, dir ? pathInside(top, dir) : dirOfPackage(top, relativePath(top, cwd), importPath));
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
export async function addedQuarantines(project: Project, change: Change, now: number): Promise<string[]> {
  const own = project.rules.tests.filter(({ quarantine }) => quarantine && !hasExpired(quarantine, now));
  const { configFile } = project;
  const base = own.length > 0 && configFile !== null ? await change.base().catch(() => null) : null;
  if (!base || configFile === null) return [];
  const { parseConfig } = await import('../../cli/config/config-file.js');
  const earlier = await contentAt(await change.repository, base.sha, configFile)
    .then((text) => parseConfig(text ?? '', configFile).rules.tests)
    .catch(() => []);
  const isWithin = ({ package: name, test, quarantine }: TestRule, old: TestRule): boolean =>
    old.package === name &&
    old.test === test &&
    (old.quarantine?.until ?? '') >= (quarantine?.until ?? '') &&
    [undefined, quarantine?.match].includes(old.quarantine?.match);
  return unique(own.filter((rule) => !earlier.some((old) => isWithin(rule, old))).map(ruleName));
}
