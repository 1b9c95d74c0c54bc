import path from 'node:path';
import { globSync } from 'tinyglobby';
import { findImportPath } from '../../go/module.js';
import { listTestsOfPackage } from '../../go/test-functions.js';
import type { Project } from '../../select/project.js';
import type { QuarantineStatus, TroubledTest } from '../../shared/model/history.js';
import type { TestRule } from '../../shared/model/verdict.js';
import { lazy, unique } from '../../shared/util/collections.js';
import { dirOf } from '../../shared/util/posix-path.js';
import { isTopLevel, topLevelOf } from '../../shared/util/test-name.js';
import { namesTest } from '../../triage/test-rules.js';
import type { RunCounts } from '../run-counts.js';
import { hasExpired, rulesMatcher } from './rules.js';

/** A package of the checkout, and the quarantines that name it. */
interface RuledPackage {
  importPath: string;
  rules: TestRule[];
  functions: () => string[];
}

/** With no failure on record, the earlier rate is not known. So many passes make one of 1% unlikely. */
const PASSES_WITHOUT_FAILURE = 300;

/** Marks the tests that a quarantine names. One in force comes before one that has expired. */
export function markQuarantines(tests: TroubledTest[], project: Project, now: number): TroubledTest[] {
  const matching = rulesMatcher(project.rules.tests, project);
  return tests.map((row) => {
    const own = matching(row.package, row.dir ?? null).flatMap((rule) =>
      rule.quarantine && namesTest(rule, row.test)
        ? { ...rule.quarantine, expired: hasExpired(rule.quarantine, now) }
        : [],
    );
    const quarantine = own.find(({ expired }) => !expired) ?? own[0];
    return quarantine ? { ...row, quarantine } : row;
  });
}

/** Which of the configuration's quarantines are still needed. */
export function quarantineStatuses(
  project: Project,
  tests: TroubledTest[],
  counts: RunCounts,
  now: number,
): QuarantineStatus[] {
  const rules = project.rules.tests.filter(({ quarantine }) => quarantine);
  const matching = rulesMatcher(rules, project);
  const packages = rules.length > 0 ? listRuledPackages(project.top, matching) : [];
  const statusOf = (rule: TestRule): QuarantineStatus['status'] => {
    const { test } = rule;
    const failed = tests.filter(
      (row) => namesTest(rule, row.test) && matching(row.package, row.dir ?? null).includes(rule),
    );
    const homes = packages.filter(
      ({ rules: own, functions }) => own.includes(rule) && (test === null || functions().includes(topLevelOf(test))),
    );
    // With no source at hand, as in a job that only merges, nothing shows that a test is gone.
    if (homes.length === 0 && (packages.length > 0 || failed.length === 0)) return 'unmatched';
    if (failed.length > 0) return failed.every(({ state }) => state === 'recovered') ? 'recovered' : 'active';
    const runsOf = (name: string | null): number[] => homes.map(({ importPath }) => counts.runs(importPath, name));
    if (runsOf(test).every((runs) => runs >= PASSES_WITHOUT_FAILURE)) return 'recovered';
    // Only a run shows a subtest's name.
    const isMissing = test !== null && !isTopLevel(test) && !runsOf(test).some(Boolean);
    return isMissing && runsOf(topLevelOf(test)).some(Boolean) ? 'unmatched' : 'active';
  };
  return rules.flatMap((rule) => {
    const { package: name, test, origin, quarantine } = rule;
    if (!quarantine) return [];
    return {
      package: name,
      test,
      origin,
      ...quarantine,
      status: hasExpired(quarantine, now) ? 'expired' : statusOf(rule),
    };
  });
}

function listRuledPackages(top: string, matching: ReturnType<typeof rulesMatcher>): RuledPackage[] {
  const ignore = ['**/node_modules/**', '**/testdata/**', '**/vendor/**'];
  const dirs = unique(globSync('**/*_test.go', { cwd: top, ignore, followSymbolicLinks: false }).map(dirOf));
  return dirs.map((dir) => {
    const importPath = findImportPath(top, dir) ?? dir;
    const functions = lazy(() => listTestsOfPackage(path.join(top, dir)));
    return { importPath, rules: matching(importPath, dir), functions };
  });
}
